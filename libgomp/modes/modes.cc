#include "libgomp/modes/modes.h"

#include <unistd.h>

#include "libgomp/linux/budget.h"
#include "libgomp/modes/device_pool.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/modes/static_data.h"
#include "libgomp/os/lock_all.h"
#include "libgomp/pins/table.h"
#include "libgomp/pointers/query.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/tracing/constructs.h"

namespace ompmem::modes {
namespace {

using tracing::format::Obstacle;

constinit std::atomic<bool> is_pinning{false};
constinit std::atomic<size_t> unmet_lock_limit{kUnlimited};
constinit std::atomic<pid_t> limited_process{0};

void take_part_in(const offload::Copy& copy, Callback<size_t, size_t> perform) {
  const Obstacle obstacle = is_pinning ? pinnable::pin_for(copy) : Obstacle::kNoMode;
  const pinnable::SteadyPins steady(is_pinning);
  for (size_t done = 0, piece; done < copy.extent; done += piece) {
    char* const host = copy.host + done;
    piece = pins::table::uniform_size(host, copy.extent - done);
    if (!copy.is_divisible && piece != copy.extent) return;
    if (tracing::is_on()) [[unlikely]] {
      const ompmem_kind kind = pointers::kind_of(host);
      tracing::Construct::note_copy(
          {MemoryKind::of(kind), host, copy.is_divisible ? piece : copy.size}, copy.device.number,
          copy.is_to_host ? tracing::format::kFromDevice : 0,
          kind == OMPMEM_KIND_PAGEABLE ? obstacle : Obstacle::kUnknown);
    }
    perform(done, piece);
  }
}

constexpr offload::Participant kParticipant{device_pool::allocate, device_pool::free,
                                            device_pool::close, take_part_in,
                                            tracing::Construct::note_launch};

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
