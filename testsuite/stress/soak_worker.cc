#include "testsuite/stress/soak_worker.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <initializer_list>

#include "testsuite/stress/faults.h"
#include "testsuite/stress/model.h"
#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

constexpr size_t kAlignedTo = 256;

template <class Visit>
void for_each_stamp(size_t size, Visit visit) {
  constexpr size_t kWordsPerPage = 512;
  const size_t last = size / sizeof(uint64_t) - 1;
  for (size_t index = 0; index < last; index += kWordsPerPage) visit(index);
  visit(last);
}

void stamp(const StampedBlock& block) {
  for_each_stamp(block.size, [&](size_t index) { block.words[index] = block.stamp + index; });
}

void require_stamps(const StampedBlock& block, size_t kept_bytes = SIZE_MAX) {
  for_each_stamp(block.size, [&](size_t index) {
    REQUIRE(index >= kept_bytes / sizeof(uint64_t) || block.words[index] == block.stamp + index);
  });
}

void release(StampedBlock& block) {
  if (!block.words) return;
  require_stamps(block);
  omp_free(block.words, block.stamp % 2 != 0 ? block.allocator : kNullAllocator);
  block = {};
}

Handle create(std::initializer_list<Trait> traits) {
  return omp_init_allocator(kDefaultMemSpace, static_cast<int>(traits.size()), traits.begin());
}

}  // namespace

Commons::Commons()
    : aligned(create({{kAlignment, kAlignedTo}, {kFallback, kNullFb}})),
      pool(create({{kPoolSize, kPoolBytes}, {kFallback, kNullFb}})),
      pinned_or_ordinary(create({{kPinned, kTrue}})) {
  REQUIRE(aligned && pool && pinned_or_ordinary);
}

size_t Commons::live_bytes() const {
  size_t bytes = 0;
  for (const Mailbox& mailbox : mailboxes) bytes += mailbox.block.size;
  return bytes;
}

void Commons::free_all() {
  for (Mailbox& mailbox : mailboxes) release(mailbox.block);
}

size_t Worker::live_bytes() const {
  size_t bytes = 0;
  for (const StampedBlock& block : blocks_) bytes += block.size;
  return bytes;
}

void Worker::free_all() {
  for (StampedBlock& block : blocks_) release(block);
}

void Worker::run_batch(size_t number) {
  if (number % 2048 == 100) fork_child();
  if (number % 512 == 200) REQUIRE(omp_pause_resource_all(kSoftPause) == 0);
  // Its blocks outlive it. A fault may leave it null, which names the default allocator.
  const Handle passing = create({{kPoolSize, 64 << 10}});
  for (size_t calls = 0; calls < kBatch;) {
    StampedBlock& block = blocks_[choices_.below(std::size(blocks_))];
    const size_t action = choices_.below(16);
    if (action < 2) {
      hand_over(block);
      continue;
    }
    if (!block.words)
      allocate(block, passing);
    else if (action == 2 && block.allocator)
      reallocate(block);
    else
      release(block);
    ++calls;
  }
  omp_destroy_allocator(passing);
}

// Pinned blocks are smaller, to stay mostly within a lock limit of 8 MiB.
size_t Worker::pick_size(bool pinned) {
  const size_t kind = choices_.below(1 << 16);
  const size_t most = kind >= 16384         ? 128
                      : kind >= 2048        ? (pinned ? 256 : 1024)
                      : kind >= 128         ? (pinned ? 512 : 16 << 10)
                      : kind >= 4 || pinned ? (pinned && kind >= 16 ? 512 : 256 << 10)
                                            : 3 << 20;
  return sizeof(uint64_t) + choices_.below(most);
}

void Worker::allocate(StampedBlock& block, Handle passing) {
  const Handle handle = choices_.among<Handle>(
      {kNullAllocator, kDefaultMemAlloc, kDefaultMemAlloc, kHighBwMemAlloc, kUnifiedSharedMemAlloc,
       kPinnedMemAlloc, commons_.aligned, commons_.pool, commons_.pinned_or_ordinary, passing});
  const bool pinned = handle == kPinnedMemAlloc || handle == commons_.pinned_or_ordinary;
  const size_t size = pick_size(pinned), routine = choices_.below(32);
  const size_t alignment = handle == commons_.aligned ? kAlignedTo : routine == 1 ? 64 : 16;
  const size_t faults_before = faults::injected_in_this_thread();
  auto* words = static_cast<uint64_t*>(routine == 0   ? omp_calloc(1, size, handle)
                                       : routine == 1 ? omp_aligned_alloc(alignment, size, handle)
                                                      : omp_alloc(size, handle));
  if (!words) {
    REQUIRE(handle == kPinnedMemAlloc || handle == commons_.pool ||
            faults::injected_in_this_thread() != faults_before);
    ++commons_.refusals;
    return;
  }
  REQUIRE((reinterpret_cast<uintptr_t>(words) & (alignment - 1)) == 0);
  if (routine == 0) for_each_stamp(size, [&](size_t index) { REQUIRE(words[index] == 0); });
  const bool unfit = handle == passing || handle == commons_.pinned_or_ordinary ||
                     handle == kUnifiedSharedMemAlloc;
  stamp(block = {words, size, choices_.noise(), unfit ? kNullAllocator : handle});
}

void Worker::reallocate(StampedBlock& block) {
  // Only big blocks are resized by mremap, so they stay big.
  const size_t size = block.size >= 1 << 20 ? (1 << 20) + choices_.below(3 << 20)
                                            : pick_size(block.allocator == kPinnedMemAlloc);
  require_stamps(block);
  void* moved = omp_realloc(block.words, size, kNullAllocator, block.allocator);
  if (!moved) {
    ++commons_.refusals;
    return require_stamps(block);
  }
  block.words = static_cast<uint64_t*>(moved);
  require_stamps(block, size);
  stamp(block = {block.words, size, choices_.noise(), block.allocator});
}

void Worker::hand_over(StampedBlock& block) {
  Commons::Mailbox& mailbox = commons_.mailboxes[choices_.below(std::size(commons_.mailboxes))];
  if (mailbox.busy.test_and_set(std::memory_order_acquire)) return;
  std::swap(block, mailbox.block);
  mailbox.busy.clear(std::memory_order_release);
}

void Worker::fork_child() {
  const uint64_t seed = choices_.noise();
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    constexpr unsigned kSecondsUntilHung = 300;
    alarm(kSecondsUntilHung);
    faults::stop();
    {
      World world;
      Actor actor(world, Choices(seed));
      actor.run(300);
      free_all();
      actor.run(300);
    }
    _exit(0);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  ++commons_.forks;
}

}  // namespace ompmem::stress
