#include "libgomp/support/shelter.h"

#include <pthread.h>

#include "libgomp/support/keep_dlerror.h"
#include "libgomp/support/thread_stack.h"

namespace ompmem {

void run_sheltered(Callback<> action) {
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  run_with_room([&] {
    const KeepDlerror keep;
    action();
  });
  pthread_setcancelstate(cancel_state, nullptr);
}

}  // namespace ompmem
