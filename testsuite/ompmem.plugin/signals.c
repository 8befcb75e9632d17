// An HSA marker is reached when its signal falls below 1. HSA has no fence and no streams.
// test-links: unlinked
// test-backends: hsa-*
#include "testsuite/ompmem.plugin/plugins.h"
#include "testsuite/support/process.h"

static void a_slow_signal_holds_back_no_other(void) {
  char slow_byte = 0, fast_byte = 0;
  const uintptr_t slow = new_queue(0), fast = new_queue(0);
  sim()->submit(slow, &slow_byte, 1, 1);
  sim()->submit(fast, &fast_byte, 1, 1);
  const struct ompmem_plugin_marker slow_marker = mark(slow), fast_marker = mark(fast);
  CHECK(slow_marker.queue != fast_marker.queue && !is_reached(&fast_marker));
  wait_for(fast_marker);
  CHECK(fast_byte == 1 && slow_byte == 0 && !is_reached(&slow_marker));
  sim()->complete(slow);
  CHECK(is_reached(&slow_marker));
}

static void* wait_for_signal(void* signal) {
  wait_for(mark((uintptr_t)signal));
  return NULL;
}

// A negative value is how the runtime reports a failed copy.
static void any_value_below_one_will_do(void) {
  const uint64_t signal = new_signal(2);
  const struct ompmem_plugin_marker marker = mark(signal);
  const pthread_t waiter = start_thread(wait_for_signal, (void*)signal);
  set_signal(signal, 1);
  CHECK(!is_reached(&marker));
  set_signal(signal, -1);
  CHECK(is_reached(&marker));
  join_thread(waiter);
}

int main(void) {
  CHECK(open_plugin_of_backend() > 0);
  CHECK(!dlsym(plugin, "GOMP_OFFLOAD_fence") && !dlsym(plugin, "GOMP_OFFLOAD_current_context") &&
        !dlsym(plugin, "GOMP_OFFLOAD_mark_stream"));
  if (on_simulator()) a_slow_signal_holds_back_no_other();
  any_value_below_one_will_do();
  struct ompmem_plugin_marker marker;
  CHECK(!HOOK(mark_signal)(0, &marker) && blames("signal"));
  return 0;
}
