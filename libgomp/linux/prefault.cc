#include "libgomp/linux/prefault.h"

#include <unistd.h>

#include <atomic>

#include "libgomp/numa/node_survey.h"
#include "libgomp/os/populate.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/process.h"

namespace ompmem::linux {
namespace {

// On a busy machine a helper may wait some milliseconds for its processor, and the caller for it.
constexpr size_t kLeastShare = 16 * kMiB;

// The process in which a thread has helpers; a forked child's is another.
constinit std::atomic<pid_t> busy_process{0};

void keep_those_of(int node, cpu_set_t& processors) {
  cpu_set_t local{};
  if (numa::for_each_cpu_of<1024>(node, CPU_SETSIZE, [&](int it) { CPU_SET(it, &local); }) ||
      numa::allowed_nodes().count() > 1)
    CPU_AND(&processors, &processors, &local);
}

}  // namespace

Prefault::Prefault(size_t size) {
  if (size < 2 * kLeastShare) return;
  const KeepErrno keep;
  unsigned own = 0, node = 0;
  if (!os::may_start_helpers() || getcpu(&own, &node) != 0 ||
      sched_getaffinity(0, sizeof processors_, &processors_) != 0)
    return;
  runtimes::add_bound_processors(processors_);
  CPU_CLR(own, &processors_);
  if (CPU_COUNT(&processors_) != 0) keep_those_of(static_cast<int>(node), processors_);
  const size_t wanted = std::min<size_t>(CPU_COUNT(&processors_), size / kLeastShare - 1);
  if (const pid_t self = getpid(); wanted != 0 && busy_process.exchange(self) != self)
    helpers_ = wanted;
}

Prefault::~Prefault() {
  if (helpers_ != 0) busy_process = 0;
}

void Prefault::run(char* base, size_t size) const {
  if (helpers_ != 0) os::populate(base, size, processors_, helpers_);
}

}  // namespace ompmem::linux
