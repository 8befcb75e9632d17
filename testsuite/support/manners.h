// What a caller of malloc may count on, checked for any piece of work.
#ifndef OMPMEM_TESTSUITE_SUPPORT_MANNERS_H
#define OMPMEM_TESTSUITE_SUPPORT_MANNERS_H

#include "testsuite/support/process.h"

#include <errno.h>
#include <gnu/libc-version.h>

// NOLINTBEGIN(modernize-*): this header is C.

struct observed_work {
  const char* name;
  void (*run)(void);
  bool reads_error_first;
  bool has_returned;
};

static inline void* observe_work(void* data) {
  struct observed_work* work = (struct observed_work*)data;
  CHECK(dlopen("/no/such/library.so", RTLD_NOW) == NULL);
  const char* text = work->reads_error_first ? dlerror() : NULL;
  CHECK_EQ(pthread_cancel(pthread_self()), 0);
  errno = EDOM;
  work->run();
  const int error = errno;
  int state = PTHREAD_CANCEL_DISABLE;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  CHECK_EQ(state, PTHREAD_CANCEL_ENABLE);
  if (error != EDOM) FAIL("%s set errno to %d", work->name, error);
  if (text == NULL) text = dlerror();
  if (strverscmp(gnu_get_libc_version(), "2.34") >= 0 &&
      (text == NULL || strstr(text, "/no/such/library.so") != text || dlerror() != NULL))
    FAIL("%s disturbed dlerror()", work->name);
  work->has_returned = true;
  return NULL;
}

// Runs the work twice, each time in a new thread that has the smallest stack, is due to be
// cancelled and has an error of the loader's: first unread, and then read but still in use.
static inline void check_manners_of(const char* name, void (*run)(void)) {
  const size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK_EQ(pthread_attr_setstacksize(&attributes, least > 16 * KIB ? least : 16 * KIB), 0);
  CHECK_EQ(pthread_attr_setguardsize(&attributes, MIB), 0);
  for (int round = 0; round < 2; round++) {
    struct observed_work work = {name, run, round == 1, false};
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, &attributes, observe_work, &work), 0);
    join_thread(thread);
    if (!work.has_returned) FAIL("%s was cancelled", name);
  }
  pthread_attr_destroy(&attributes);
}
#define CHECK_MANNERS(work) check_manners_of(#work, work)

// All that foreign code may do to the thread that calls it.
static inline void be_rude(void) {
  volatile char frame[64 * KIB];
  for (size_t i = sizeof frame; i > 0; i -= KIB) frame[i - 1] = 0;
  pthread_testcancel();
  CHECK(dlsym(RTLD_DEFAULT, "no_such_symbol") == NULL);
  errno = EILSEQ;
}

// NOLINTEND(modernize-*)

#endif
