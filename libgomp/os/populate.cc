#include "libgomp/os/populate.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <new>

#include "libgomp/os/mapping.h"
#include "libgomp/support/process.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem::os {
namespace {

constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, of Linux 5.14.
constexpr unsigned kMostHelpers = 15;
constexpr size_t kStackSize = 16 * kKiB;

struct Job {
  char* base;
  size_t size;
  size_t share;  // Each thread's own run of the mapping, so that no two meet at one page table.
  unsigned threads;
  std::atomic<size_t> done[kMostHelpers + 1] = {};
};

struct Helper {
  enum State { kWaiting, kWorking, kDismissed };
  Job* job;
  unsigned number;
  std::atomic<State> state{kWaiting};
  pid_t thread = 0;
};

struct Crew {
  Job job;
  Helper helpers[kMostHelpers] = {};
};

// A thread that has finished its own share goes on with the others'.
void work(Job& job, unsigned number) {
  for (unsigned turn = 0; turn < job.threads; ++turn) {
    const unsigned owner = (number + turn) % job.threads;
    for (size_t step; (step = job.done[owner].fetch_add(kHugePage)) < job.share;) {
      const size_t offset = owner * job.share + step;
      if (offset >= job.size) break;
      if (syscall(SYS_madvise, job.base + offset, std::min(kHugePage, job.size - offset),
                  kPopulateWrite) != 0)
        return;
    }
  }
}

// It shares its starter's thread-local storage, of which it touches only errno.
int help(void* argument) {
  auto& helper = *static_cast<Helper*>(argument);
  while (helper.state == Helper::kWaiting) syscall(SYS_sched_yield);
  if (helper.state == Helper::kWorking) work(*helper.job, helper.number);
  return 0;
}

// The C library's wrapper would leave its own signals open.
uint64_t set_signal_mask(uint64_t mask) {
  uint64_t before = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
  return before;
}

void start(Helper& helper, char* stack_end, const cpu_set_t& processors) {
  constexpr int kAsThread =
      CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
  helper.thread = clone(help, stack_end, kAsThread, &helper);
  if (helper.thread > 0 && sched_setaffinity(helper.thread, sizeof processors, &processors) != 0)
    helper.state = Helper::kDismissed;
}

// In a child that a signal handler has forked, no helper exists.
void await(const Helper& helper) {
  const auto is_gone = [&] {
    return syscall(SYS_tgkill, getpid(), helper.thread, 0) != 0 && errno == ESRCH;
  };
  for (int tries = 0; helper.thread > 0 && !is_gone();)
    ++tries < 1000 ? void(sched_yield()) : nap();
}

}  // namespace

// A seccomp filter may punish clone with death, real-time helpers would keep others from their
// processors, and the tools take any clone but the C library's for a fork.
bool may_start_helpers() {
  const int scheduler = sched_getscheduler(0);
  return prctl(PR_GET_SECCOMP) == 0 && (scheduler == SCHED_OTHER || scheduler == SCHED_BATCH) &&
         !sanitizers::has_address_sanitizer() && !sanitizers::has_leak_sanitizer() &&
         !sanitizers::has_thread_sanitizer() && !sanitizers::has_valgrind();
}

void populate(char* base, size_t size, const cpu_set_t& processors, unsigned helpers) {
  // Two threads that met in one huge page would both clear it.
  const size_t head = std::min(size, padding(base, kHugePage));
  base += head;
  size -= head;
  const KeepErrno keep;
  helpers = std::min(helpers, kMostHelpers);
  const size_t whole = align_up((helpers + 1) * kStackSize, system_page_size());
  char* const memory = map(whole, 1, Use::kSparse);
  if (!memory) return;
  const size_t share = align_up(divide_up(size, helpers + 1), kHugePage);
  Crew& crew = *new (memory) Crew{{base, size, share, helpers + 1}};
  const uint64_t mask = set_signal_mask(UINT64_MAX);
  for (unsigned i = 0; i < helpers; ++i) {
    Helper& helper = *new (&crew.helpers[i]) Helper{&crew.job, i + 1};
    start(helper, memory + (i + 2) * kStackSize, processors);
  }
  // Only now is each on its processors.
  for (Helper& helper : crew.helpers)
    if (helper.state == Helper::kWaiting) helper.state = Helper::kWorking;
  set_signal_mask(mask);
  work(crew.job, 0);
  for (const Helper& helper : crew.helpers) await(helper);
  unmap(memory, whole);
}

}  // namespace ompmem::os
