#include "testsuite/stress/soak_worker.h"

#include <algorithm>
#include <initializer_list>

#include "testsuite/stress/faults.h"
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
  const size_t routine = block.stamp % (block.pool ? 4 : 32),
               faults_before = faults::injected_in_this_thread();
  if (routine == 2 || (routine == 3 && block.pool)) {
    // A deferred free needs a record, which a fault can deny it.
    while ((routine == 2 ? ompmem_free(block.words)
                         : ompmem_pool_free(block.pool->handle, block.words)) != OMPMEM_SUCCESS)
      REQUIRE(faults::injected_in_this_thread() != faults_before);
  } else {
    omp_free(block.words, routine % 2 != 0 ? block.allocator : kNullAllocator);
  }
  block = {};
}

Handle create(std::initializer_list<Trait> traits) {
  return omp_init_allocator(kDefaultMemSpace, static_cast<int>(traits.size()), traits.begin());
}

}  // namespace

Commons::Commons()
    : aligned(create({{kAlignment, kAlignedTo}, {kFallback, kNullFb}})),
      pool(create({{kPoolSize, kPoolBytes}, {kFallback, kNullFb}})),
      pinned_or_ordinary(create({{kPinned, kTrue}})),
      small_then_fenced(create({{kPoolSize, 4 << 10},
                                {kFallback, kAllocatorFb},
                                {kFbData, pools.with_own_fence().allocator}})) {
  REQUIRE(aligned && pool && pinned_or_ordinary && small_then_fenced);
}

size_t Commons::live_bytes() const {
  size_t bytes = 0;
  for (const Mailbox& mailbox : mailboxes) bytes += mailbox.block.size;
  return bytes;
}

void Commons::free_all() {
  for (Mailbox& mailbox : mailboxes) release(mailbox.block);
}

Worker::Worker(Commons& commons, uint64_t seed) : commons_(commons), choices_(seed) {
  if (on_simulated_gpu()) stream_.emplace();
}

size_t Worker::live_bytes() const {
  size_t bytes = 0;
  for (const StampedBlock& block : blocks_) bytes += block.size;
  return bytes;
}

void Worker::free_all() {
  for (StampedBlock& block : blocks_) release(block);
  if (stream_) stream_->free_all();
}

// A child may free the driver's blocks, but not touch them.
void Worker::free_inherited() {
  for (StampedBlock& block : blocks_) {
    if (stream_)
      omp_free(block.words, kNullAllocator);
    else
      release(block);
  }
}

void Worker::run_batch(size_t number) {
  // The simulated driver is slow, so its runs are short, and fork more often.
  const size_t period = stream_ ? 128 : 2048;
  if (number % period == 100) fork_child();
  if (number % period == 60) fork_during_deferred_free(false);
  if (number % period == 20 && stream_) fork_during_deferred_free(true);
  if (number % 16 == 0) use_passing_pool(choices_);
  if (number % 16 == 8) REQUIRE_OK(ompmem_pool_trim(commons_.pools.pick(choices_).handle));
  inspect(blocks_[choices_.below(std::size(blocks_))]);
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
    if (stream_ && calls % 128 == 0) stream_->change_scratch(choices_);
    if (stream_ && calls % 1024 == 0) stream_->complete();
    if (!block.words && action == 2)
      allocate_from_pool(block);
    else if (!block.words)
      allocate(block, passing);
    else if (action == 2 && block.allocator)
      reallocate(block);
    else
      release_or_defer(block);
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

void Worker::allocate_from_pool(StampedBlock& block) {
  const SharedPool& pool = commons_.pools.pick(choices_);
  // OpenMP's big ordinary blocks are malloc's, so only these are resized by mremap.
  const bool is_big = pool.is_builtin && !pool.may_refuse && choices_.one_in(1024);
  const size_t size = is_big ? 1 << 20 : pick_size(pool.may_refuse), routine = choices_.below(8);
  const size_t faults_before = faults::injected_in_this_thread();
  const bool is_fallback = routine == 0 && &pool == &commons_.pools.with_own_fence();
  void* address = nullptr;
  if (routine < 3) {
    address = omp_alloc(size, is_fallback ? commons_.small_then_fenced : pool.allocator);
  } else {
    const ompmem_status status = routine == 3 ? ompmem_pool_calloc(pool.handle, 1, size, &address)
                                              : ompmem_pool_alloc(pool.handle, size, &address);
    REQUIRE(status == (address ? OMPMEM_SUCCESS : OMPMEM_ERROR_OUT_OF_MEMORY));
  }
  auto* words = static_cast<uint64_t*>(address);
  if (!words) {
    REQUIRE(pool.may_refuse || faults::injected_in_this_thread() != faults_before);
    ++commons_.refusals;
    return;
  }
  REQUIRE(reinterpret_cast<uintptr_t>(words) % pool.alignment == 0);
  if (routine == 3) for_each_stamp(size, [&](size_t index) { REQUIRE(words[index] == 0); });
  block = {words, size, choices_.noise(), pool.allocator, &pool};
  if (is_fallback) block = {words, size, block.stamp};
  stamp(block);
}

void Worker::release_or_defer(StampedBlock& block) {
  if (!stream_ || !choices_.one_in(block.pool ? 4 : 64)) return release(block);
  require_stamps(block);
  if (block.pool == &commons_.pools.with_drivers_fence() && choices_.one_in(2)) {
    stream_->start_reading(block.words, block.size);
    return release(block);
  }
  stream_->read_and_free(block.words, block.size);
  block = {};
}

// Queries the block and, if it is pageable, pins it for a moment.
void Worker::inspect(const StampedBlock& block) {
  if (!block.allocator) return;
  const char* within = reinterpret_cast<char*>(block.words) + choices_.below(block.size);
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  REQUIRE_OK(ompmem_query(within, &info));
  REQUIRE(info.base == block.words && info.size >= block.size);
  if (block.pool) REQUIRE(info.kind == block.pool->kind);
  if (info.kind != OMPMEM_KIND_PAGEABLE) return;
  const ompmem_status status = ompmem_pin(block.words, block.size, nullptr);
  REQUIRE(status == OMPMEM_SUCCESS || status == OMPMEM_ERROR_OUT_OF_MEMORY);
  REQUIRE_OK(ompmem_query(within, &info));
  REQUIRE((info.kind == OMPMEM_KIND_PINNED) == (status == OMPMEM_SUCCESS));
  if (status != OMPMEM_SUCCESS) return;
  REQUIRE_OK(ompmem_unpin(block.words, block.size));
  ++commons_.pins;
}

void Worker::reallocate(StampedBlock& block) {
  // Only big blocks are resized by mremap, so they stay big.
  const size_t size = block.size >= 1 << 20 ? (1 << 20) + choices_.below(3 << 20)
                                            : pick_size(block.allocator == kPinnedMemAlloc ||
                                                        (block.pool && block.pool->may_refuse));
  require_stamps(block);
  void* moved = block.words;
  if (!block.pool || choices_.one_in(2))
    moved = omp_realloc(block.words, size, kNullAllocator, block.allocator);
  else if (ompmem_pool_realloc(block.pool->handle, size, &moved) != OMPMEM_SUCCESS)
    moved = nullptr;
  if (!moved) {
    ++commons_.refusals;
    return require_stamps(block);
  }
  block.words = static_cast<uint64_t*>(moved);
  require_stamps(block, size);
  stamp(block = {block.words, size, choices_.noise(), block.allocator, block.pool});
}

void Worker::hand_over(StampedBlock& block) {
  Commons::Mailbox& mailbox = commons_.mailboxes[choices_.below(std::size(commons_.mailboxes))];
  if (mailbox.busy.test_and_set(std::memory_order_acquire)) return;
  std::swap(block, mailbox.block);
  mailbox.busy.clear(std::memory_order_release);
}

}  // namespace ompmem::stress
