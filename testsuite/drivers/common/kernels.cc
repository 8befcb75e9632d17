#include "testsuite/drivers/common/kernels.h"

#include <pthread.h>

#include <algorithm>

#include "testsuite/drivers/common/state.h"
#include "testsuite/drivers/common/symbols.h"

namespace sim {
namespace {

void record_arguments(const Memory& memory, uintptr_t array, sim_launch& launch) {
  constexpr size_t word_size = sizeof(uintptr_t);
  launch.argument_count = 0;
  const Allocation* block = memory.find(array);
  if (block == nullptr) return;

  const uintptr_t end = block->base + block->size;
  size_t count = std::min<size_t>((end - array) / word_size, SIM_MAX_ARGUMENTS);
  memory.copy(reinterpret_cast<uintptr_t>(launch.arguments), array, count * word_size);
  // libgomp puts newly mapped data right behind the array.
  for (size_t i = 0; i < count; ++i) {
    const uintptr_t word = launch.arguments[i];
    if (word >= array + (i + 1) * word_size && word < end)
      count = std::min(count, (word - array) / word_size);
  }
  std::fill(launch.arguments + count, std::end(launch.arguments), 0);
  launch.argument_count = count;
}

// A new thread has no team and default control variables, like the initial thread of a device.
void run_on_new_thread(void (*region)(void*), uintptr_t argument_array) {
  auto body = [=] { region(reinterpret_cast<void*>(argument_array)); };
  const auto start = [](void* closure) -> void* {
    (*static_cast<decltype(body)*>(closure))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, start, &body) == 0)
    pthread_join(thread, nullptr);
  else
    body();  // Under mlockall there may be no room for another stack.
}

}  // namespace

Kernel describe_kernel(std::string_view name) {
  // PTX does not allow dots in names, and GCC writes dollar signs for them.
  std::string host_name(name);
  std::replace(host_name.begin(), host_name.end(), '$', '.');

  Kernel kernel{.name = std::string(name)};
  kernel.is_region = host_name.find("._omp_fn.") != std::string::npos;
  if (kernel.is_region)
    kernel.host_version = reinterpret_cast<void (*)(void*)>(find_local_function(host_name));
  return kernel;
}

WorkQueue::Action begin_launch(LockedState& state, const Kernel& kernel, int device,
                               uintptr_t argument_array) {
  ++state->counts.launches;
  const uint64_t number = ++state->last_launch_number;
  sim_launch& launch = state->last_launch;
  launch = {};
  launch.device = device;
  kernel.name.copy(launch.kernel, sizeof launch.kernel - 1);
  record_arguments(state->memory, argument_array, launch);

  return [=, region = kernel.host_version](LockedState& locked) {
    // The array may have been filled by a copy that was still pending at the launch.
    if (locked->last_launch_number == number)
      record_arguments(locked->memory, argument_array, locked->last_launch);
    if (region == nullptr || !locked->run_kernels) return;

    locked->memory.open_device(device);
    locked.unlocked([&] { run_on_new_thread(region, argument_array); });
    locked->memory.close_device(device);
    if (locked->last_launch_number == number) locked->last_launch.ran = 1;
  };
}

}  // namespace sim
