// The worker's forks, and what its children do.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "testsuite/stress/faults.h"
#include "testsuite/stress/model.h"
#include "testsuite/stress/require.h"
#include "testsuite/stress/soak_worker.h"

namespace ompmem::stress {
namespace {

// The parent keeps the time, since a child can hang before fork returns.
void require_child_succeeds(pid_t child) {
  auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  int status = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const bool child_hangs = std::chrono::steady_clock::now() > deadline;
    if (child_hangs) kill(child, SIGKILL);
    REQUIRE(!child_hangs);
    usleep(1000);
  }
  REQUIRE(status == 0);
}

}  // namespace

void Worker::fork_child() {
  const uint64_t seed = choices_.noise();
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    faults::stop();
    commons_.pools.use_in_child();
    {
      World world(true);
      Actor actor(world, Choices(seed));
      actor.run(300);
      free_inherited();
      actor.run(300);
    }
    _exit(0);
  }
  require_child_succeeds(child);
  ++commons_.forks;
}

// Another thread forks while this one is within a fence, or is releasing a block whose stream has
// finished. Any thread may get to do that work, so it can take several attempts.
void Worker::fork_during_deferred_free(bool on_stream) {
  const auto fork_in_thread = [](void* worker) {
    std::thread(&Worker::fork_child, static_cast<Worker*>(worker)).join();
  };
  const SharedPool& pool = on_stream ? commons_.pools.custom() : commons_.pools.with_own_fence();
  faults::stop();  // The new thread needs a stack.
  do {
    void* block = nullptr;
    REQUIRE_OK(ompmem_pool_calloc(pool.handle, 1, 64, &block));
    if (on_stream) {
      stream_->read_and_free(block, 64);
      stream_->complete();
    } else {
      REQUIRE_OK(ompmem_free(block));
    }
    SharedPools::interrupt_next_callback(fork_in_thread, this);
    REQUIRE_OK(ompmem_pool_trim(pool.handle));
  } while (SharedPools::interrupt_next_callback(nullptr, nullptr));
  if (!stream_) faults::start(choices_.noise());
}

}  // namespace ompmem::stress
