#include "testsuite/drivers/cuda/objects.h"

namespace sim::cuda {
namespace {

constinit Objects* all_objects = nullptr;
constinit uintptr_t last_handle_number = 0x1000;  // Above the handles of the default streams.
constinit thread_local ThreadState thread_state;

}  // namespace

uintptr_t new_handle_number() { return last_handle_number += 0x10; }

Objects& objects() {
  if (all_objects == nullptr) all_objects = new Objects;
  return *all_objects;
}

ThreadState& this_thread() { return thread_state; }

}  // namespace sim::cuda
