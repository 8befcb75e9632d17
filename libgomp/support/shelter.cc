#include "libgomp/support/shelter.h"

#include "libgomp/support/keep_dlerror.h"
#include "libgomp/support/no_cancellation.h"
#include "libgomp/support/thread_stack.h"

namespace ompmem {

void run_sheltered(Callback<> action) {
  const NoCancellation steady;
  run_with_room([&] {
    const KeepDlerror keep;
    action();
  });
}

}  // namespace ompmem
