#include "libgomp/modes/modes.h"

#include <unistd.h>

#include "libgomp/device/table.h"
#include "libgomp/linux/budget.h"
#include "libgomp/modes/device_pool.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/modes/static_data.h"
#include "libgomp/modes/steady_pins.h"
#include "libgomp/modes/traced.h"
#include "libgomp/offload/hooks.h"
#include "libgomp/offload/progress.h"
#include "libgomp/os/lock_all.h"
#include "libgomp/pins/registrations.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/tracing/constructs.h"

namespace ompmem::modes {
namespace {

using tracing::format::Obstacle;

constinit std::atomic<bool> is_pinning{false};
constinit std::atomic<size_t> unmet_lock_limit{kUnlimited};
constinit std::atomic<pid_t> limited_process{0};

void* allocate(const offload::OpenDevice& device, size_t size) {
  void* memory = device_pool::allocate(device, size);
  if (!memory) memory = tracing::is_on() ? traced::allocate(device, size) : device.allocate(size);
  if (memory) count_block(device.number, 1);
  return memory;
}

bool free(const offload::OpenDevice& device, void* memory) {
  count_block(device.number, -1);
  if (const std::optional<bool> is_freed = device_pool::free(device, memory)) return *is_freed;
  return tracing::is_on() ? traced::free(device, memory) : device.free(memory);
}

void launch(const offload::OpenDevice& device) {
  tracing::Construct::note_launch();
  device_pool::make_room(device);
}

void take_part_in(const offload::Copy& copy, Callback<size_t, size_t> perform) {
  const Obstacle obstacle = is_pinning ? pinnable::pin_for(copy) : Obstacle::kNoMode;
  const SteadyPins steady;
  for (size_t done = 0, piece; done < copy.extent; done += piece) {
    char* const host = copy.host + done;
    piece = pins::uniform_size(host, copy.extent - done);
    if (!copy.is_divisible && piece != copy.extent) return;
    if (tracing::is_on()) [[unlikely]]
      traced::note_copy(copy, host, copy.is_divisible ? piece : copy.size, obstacle);
    perform(done, piece);
  }
}

constexpr offload::Participant kParticipant{allocate, free, device_pool::close, take_part_in,
                                            launch};

}  // namespace

void start() {
  // The outputs are decided at their first use, so the variables must stand for them here.
  for (const char* name : {"OMPMEM_DEVICE_POOL", "OMPMEM_STATS", "OMPMEM_TRACE"})
    if (!environment(name).empty()) offload::participant = &kParticipant;
}

void enter() {
  device_pool::use_by_default();
  offload::participant = &kParticipant;
}

void lock_all_memory() {
  limited_process = getpid();
  unmet_lock_limit = os::lock_all_memory();
}

void explain_lock_limit() {
  if (unmet_lock_limit == kUnlimited || limited_process != getpid() || plugins::have_devices())
    return;
  if (const size_t limit = unmet_lock_limit.exchange(kUnlimited); limit != kUnlimited)
    report_notice(
        "-foffload-memory=pinned does not lock all memory, since threads could not start under the "
        "lock limit of %s; set 'ulimit -l unlimited' (Docker: --ulimit memlock=-1; systemd and "
        "Slurm: LimitMEMLOCK=infinity)",
        SizeText(limit).c_str());
}

void trim() {
  pinnable::trim();
  device_pool::free_spares();
}

void report_idle_settings() {
  if (!offload::knows_requirements() || !offload::counts_devices() || plugins::were_dropped())
    return;
  const auto report_if_set = [](const char* name, const char* need) {
    if (!environment(name).empty()) report_notice("%s has no effect without %s", name, need);
  };
  if (!is_pinning && !tracing::is_on())
    report_if_set("OMPMEM_PIN_THRESHOLD",
                  "the pinned mode; use ompmem run --offload-memory=pinned");
  for (const char* name : {"OMPMEM_REQUIRES_USM", "OMPMEM_USM_LIBRARIES"})
    if (!is_unified())
      report_if_set(name, "the unified mode; use ompmem run --offload-memory=unified");
  if (offload::has_wrapped_hooks() || device::count_in_libgomp() == 0) return;
  constexpr char kHooks[] =
      "libgomp's offload hooks; check OMPMEM_OFFLOAD_HOOKS, and see OMPMEM_DEBUG=1";
  report_if_set("OMPMEM_DEVICE_POOL", kHooks);
  if (is_pinning && settings().offload_hooks)
    report_notice("the pinned mode could not pin what was copied, for want of %s", kHooks);
}

void count_block(int device, int change) {
  if (is_unified() && device >= 0 && device < device::kMostDevices)
    device::table[device].blocks += change;
}

void pin_copies() {
  is_pinning = true;
  static_data::add_lasting_objects();
}

bool pins_copies() { return is_pinning.load(std::memory_order_relaxed); }

size_t pin_threshold() {
  static constinit size_t threshold = 0;
  static constinit Once once;
  // Below the default, a copy's latency hides what pinning gains.
  once.run([] {
    threshold =
        std::max(linux::read_size("OMPMEM_PIN_THRESHOLD").value_or(64 * kKiB), system_page_size());
  });
  return threshold;
}

}  // namespace ompmem::modes
