// libgomp opens a device under that device's lock, which a loading module's offload image needs.
// So the wrapper of that hook must not wait for the loader.
// test-needs: gcc
// test-backends: cuda-sim
// test-flags: -rdynamic
// test-prepare: module slow.so constructor-calls-back.c
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"
#include "testsuite/support/usm.h"

#include <semaphore.h>

static sem_t is_loading, is_open;

void while_loading(void) {
  sem_post(&is_loading);
  sem_wait(&is_open);
}

static void* load(void* path) { return open_library(path, RTLD_NOW); }

int main(void) {
  enum { SECONDS_UNTIL_DEADLOCKED = 60 };
  require_device();
  alarm(SECONDS_UNTIL_DEADLOCKED);
  CHECK(sem_init(&is_loading, 0, 0) == 0 && sem_init(&is_open, 0, 0) == 0);
  const pthread_t loader = start_thread(load, "./slow.so");
  sem_wait(&is_loading);
  CHECK(omp_target_alloc(8, 0) != NULL);
  sem_post(&is_open);
  join_thread(loader);
  CHECK_EQ(sim()->device(0).contexts_created, 0);
  return 0;
}
