#include "libgomp/openmp/allocators.h"

#include <bit>

#include "libgomp/device/usm.h"
#include "libgomp/heaps/quotas.h"
#include "libgomp/numa/placement.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/metadata.h"
#include "libgomp/watch/watch.h"

namespace ompmem::openmp {

constinit std::atomic<BinRef> fast_bins[kRows][kFastHandles] = {};
constinit std::atomic<BinsByDevice*> by_device[kFastHandles] = {};

namespace {

// A private handle is tag, generation, index. No address starts like the tag.
constexpr Handle kPrivateTag = Handle{0x6f6d} << 48;
constexpr uint64_t kIndexMask = (1 << pool::Label::kRecordBits) - 1;

// While no task has changed it, the unified space means the same to every thread.
constinit std::atomic<bool> one_default_device{true};

constexpr size_t kRecordsPerBlock = 1024;
constexpr size_t kRecordBlocks = heaps::quotas::kMostOwners / kRecordsPerBlock;

}  // namespace

// Lookups take no lock. The first kSharedRecords indices are the shared records.
class Registry {
 public:
  Allocator* at(size_t index) const {
    if (index >= kRecordBlocks * kRecordsPerBlock) return nullptr;
    Allocator* block = blocks_[index / kRecordsPerBlock].load(std::memory_order_acquire);
    return block ? &block[index % kRecordsPerBlock] : nullptr;
  }

  Allocator* shared_at(size_t index) const {
    return index < shared_count_.load(std::memory_order_acquire) ? at(index) : nullptr;
  }

  Allocator* predefined(Handle handle) {
    if (Allocator* known = predefined_[handle].load(std::memory_order_acquire)) return known;
    const auto* entry = std::ranges::find(kPredefined, handle, &Predefined::handle);
    if (entry == std::end(kPredefined)) return nullptr;
    const Lock lock(mutex_);
    Allocator* allocator = shared_record(entry->traits, kSharedRecords);
    if (allocator && !predefined_[handle].exchange(allocator)) ++users_of(entry->traits.kind);
    return allocator;
  }

  Handle create(const Traits& traits) {
    const Lock lock(mutex_);
    Allocator* allocator = can_share(traits)
                               ? shared_record(traits, kSharedRecords - std::size(kPredefined))
                               : nullptr;
    if (!allocator && !(allocator = private_record(traits))) return kNullAllocator;
    ++allocator->users_;
    ++users_of(traits.kind);
    return allocator->handle();
  }

  // Without users, a record is beyond destroy().
  Handle predefine(const Traits& traits) {
    const Lock lock(mutex_);
    Allocator* allocator = lasting_;
    while (allocator && allocator->traits_ != traits) allocator = allocator->next_;
    if (allocator) return allocator->handle();
    allocator = shared_record(traits, kSharedRecords - std::size(kPredefined));
    if (!allocator && !(allocator = private_record(traits))) return kNullAllocator;
    allocator->next_ = std::exchange(lasting_, allocator);
    ++users_of(traits.kind);
    return allocator->handle();
  }

  bool destroy(Handle handle) {
    MemoryKind unused_kind;
    {
      const Lock lock(mutex_);
      Allocator* allocator = handle >= kFirstSharedHandle ? Allocator::find(handle) : nullptr;
      if (!allocator || allocator->users_ == 0) return false;
      --allocator->users_;
      // A record whose generation has come full circle is not used again.
      if (allocator->is_private() && ++allocator->generation_ != 0)
        allocator->next_ = std::exchange(vacant_, allocator);
      unused_kind = allocator->traits_.kind;
      if (--users_of(unused_kind) != 0) return true;
    }
    watch::empty_quarantine();
    heaps::Pool::trim_like(unused_kind);
    return true;
  }

  // The calling task's default device, where the bins depend on it.
  struct Device {
    int (*routine)();  // Null if no runtime can be asked without more ado.
    unsigned number;
    bool fits_table() const { return routine && number < BinsByDevice::kDevices; }
  };

  void open_fast_path(Handle handle, unsigned row, BinRef bins, std::optional<Device> device) {
    const Lock lock(mutex_);
    if (fast_bins[row][handle] == kClosed) return;
    is_unified_[handle] |= device.has_value();
    if (!is_unified_[handle] || one_default_device) return fast_bins[row][handle].store(bins);
    set_all_rows(handle, kByDevice);
    if (!device || !device->fits_table()) return;
    BinsByDevice* table = by_device[handle];
    if (!table && !(table = metadata::create_zeroed<BinsByDevice>())) return;
    table->default_device = device->routine;
    table->bins[row][device->number] = bins;
    by_device[handle] = table;
  }

  void close_fast_path(Handle handle) {
    const Lock lock(mutex_);
    set_all_rows(handle, kClosed);
  }

  void divide_unified_fast_paths() {
    const Lock lock(mutex_);
    if (!one_default_device) return;
    one_default_device = false;
    for (Handle handle = 0; handle < kFastHandles; ++handle)
      if (is_unified_[handle] && fast_bins[0][handle] != kClosed) set_all_rows(handle, kByDevice);
    if (has_unified_credit_) pool::ThreadCache::recall_credit(nullptr);
  }

  void on_fork(ForkPhase phase) { mutex_.hold_across_fork(phase); }

 private:
  static void set_all_rows(Handle handle, BinRef bins) {
    for (auto& row : fast_bins) row[handle] = bins;
  }

  // A shared record is never destroyed, so it cannot name an fb_data that might be. Nor
  // would OMPMEM_CHECK see the use of one after its destruction.
  static bool can_share(const Traits& traits) {
    return !watch::is_checking() && traits.pool_size == kNoPoolSize &&
           traits.alignment <= pool::kLargestPlainAlignment && traits.fb_data < kFastHandles;
  }

  // Live allocators; a predefined one counts from its first use on.
  size_t& users_of(MemoryKind kind) { return users_[static_cast<size_t>(kind.space)][kind.pinned]; }

  Allocator* new_record(size_t index) {
    if (index >= kRecordBlocks * kRecordsPerBlock) return nullptr;
    auto& block = blocks_[index / kRecordsPerBlock];
    if (!block) block = metadata::create_zeroed<Allocator>(kRecordsPerBlock);
    Allocator* record = at(index);
    if (record) record->index_ = index;
    return record;
  }

  Allocator* shared_record(const Traits& traits, size_t limit) {
    const size_t count = shared_count_;
    for (size_t index = 0; index < count; ++index)
      if (at(index)->traits_ == traits) return at(index);
    Allocator* record = count < limit ? new_record(count) : nullptr;
    if (!record) return nullptr;
    record->traits_ = traits;
    shared_count_ = count + 1;
    return record;
  }

  Allocator* private_record(const Traits& traits) {
    if (!vacant_ && (vacant_ = new_record(kSharedRecords + private_count_))) ++private_count_;
    if (!vacant_) return nullptr;
    const pool::Label next_owner(vacant_->owner() + (1 << pool::Label::kRecordBits), 1);
    if (traits.pool_size != kNoPoolSize && !heaps::quotas::open(next_owner, traits.pool_size))
      return nullptr;
    Allocator* record = std::exchange(vacant_, vacant_->next_);
    record->traits_ = traits;
    record->fixed_pool_ = nullptr;
    ++record->generation_;
    has_unified_credit_ |= traits.follows_default_device();
    return record;
  }

  Mutex mutex_{LockRank::kAllocators};
  size_t users_[2][2] = {};
  bool has_unified_credit_ = false;
  std::atomic<size_t> shared_count_{0};
  size_t private_count_ = 0;
  Allocator* vacant_ = nullptr;
  Allocator* lasting_ = nullptr;
  bool is_unified_[kFastHandles] = {};
  std::atomic<Allocator*> predefined_[kFirstSharedHandle] = {};
  std::atomic<Allocator*> blocks_[kRecordBlocks] = {};
};

namespace {
constinit Registry registry;
}  // namespace

Allocator* Allocator::find(Handle handle) {
  if (handle < kFirstSharedHandle) return registry.predefined(handle);
  if (handle < kFastHandles) return registry.shared_at(handle - kFirstSharedHandle);
  Allocator* record = registry.at(handle & kIndexMask);
  const bool live = record && record->generation_.load(std::memory_order_relaxed) % 2 == 1;
  return live && record->handle() == handle ? record : nullptr;
}

Allocator* Allocator::owner_of(pool::Label label) {
  Allocator* record = registry.at(label.record());
  return record && record->owner() == label.owner() ? record : nullptr;
}

Handle Allocator::handle() const {
  return is_private() ? kPrivateTag | owner() : kFirstSharedHandle + index_;
}

Handle Allocator::create(const Traits& traits) { return registry.create(traits); }

Handle Allocator::predefine(const Traits& traits) { return registry.predefine(traits); }

bool Allocator::destroy(Handle handle) {
  pool::ThreadCache::return_own_credit(handle);
  return registry.destroy(handle);
}

MemoryKind Allocator::current_kind(size_t size) const {
  MemoryKind kind = traits_.kind;
  if (traits_.follows_default_device()) [[unlikely]] {
    const int device = device::usm_default();
    if (device == OMPMEM_HOST)
      kind.space = Space::kHost;
    else
      kind.device = device;
  }
  // A driver moves unified memory as it sees fit.
  if (kind.placement != Placement{}) [[unlikely]]
    kind.placement = kind.space == Space::kHost
                         ? numa::resolve(kind.placement, size <= pool::kLargestSmall)
                         : Placement{};
  return kind;
}

heaps::Pool* Allocator::find_pool(size_t size) {
  heaps::Pool* pool = heaps::Pool::shared(current_kind(size));
  if (!traits_.follows_default_device() && traits_.kind.placement == Placement{})
    fixed_pool_ = pool;
  return pool;
}

bool Allocator::claim_row(unsigned row) {
  static constinit std::atomic<int> rows_left{32};
  if (rows_.load(std::memory_order_relaxed) >> row & 1) return true;
  if (rows_left.load(std::memory_order_relaxed) <= 0) return false;
  if ((rows_.fetch_or(1 << row) >> row & 1) == 0) --rows_left;
  return true;
}

void Allocator::borrow(uint64_t owner, CreditTerms terms, bool follows_default_device) {
  static constinit const std::atomic<bool> kAlways{true};
  const pool::Label label(owner, terms.alignment);
  pool::ThreadCache::borrow_credit({.key = kPrivateTag | owner,
                                    .label = label,
                                    .first_bin = terms.first_bin,
                                    .alignment_mask = terms.alignment - 1,
                                    .quota = heaps::quotas::of(label),
                                    .era = terms.generation,
                                    .bytes = 0,
                                    .most_bytes = 0},
                                   follows_default_device ? one_default_device : kAlways);
}

void Allocator::borrow_credit(const heaps::Pool& pool) {
  if (traits_.alignment > pool::kPageSize || !heaps::allows_plain_lists() ||
      pool.kind().placement.follows_thread())
    return;
  const CreditTerms terms{generation_.load(std::memory_order_relaxed),
                          pool.heap()->labelled_lists().first_bin,
                          static_cast<uint32_t>(traits_.alignment)};
  if (!traits_.follows_default_device() && terms_for_frees_ != std::bit_cast<uint64_t>(terms))
    terms_for_frees_ = std::bit_cast<uint64_t>(terms);
  borrow(owner(), terms, traits_.follows_default_device());
}

void Allocator::borrow_credit_for_frees(pool::Label label) {
  const Allocator* owner = owner_of(label);
  if (!owner) return;
  const auto terms = std::bit_cast<CreditTerms>(owner->terms_for_frees_.load());
  if (terms.generation == label.generation()) borrow(label.owner(), terms, false);
}

bool is_foreign(Handle handle) {
  constexpr Handle kLowestAddress = 64 * kKiB;
  return handle >= kLowestAddress && handle < 2 * pool::kLargestRequest &&
         handle % alignof(void*) == 0;
}

void open_fast_path(Handle handle, Allocator& allocator, size_t size, size_t alignment) {
  if (handle >= kFastHandles || !has_row(alignment) || size > pool::kLargestSmall ||
      !heaps::allows_plain_lists())
    return;
  const unsigned row = row_of(alignment);
  const BinRef known = current_bins(handle, row);
  if (known != kUnopened && (fixed_bins(handle, row) != kByDevice || by_device[handle])) return;
  const heaps::Pool* pool = allocator.current_pool();
  if (pool && pool->kind().placement.follows_thread()) return close_fast_path(handle);
  alignment = std::max(alignment, allocator.traits().alignment);
  if (!pool || !allocator.may_be_plain(pool->kind(), 1, alignment)) return;
  std::optional<Registry::Device> device;
  if (allocator.traits().follows_default_device() && device::any_has_usm())
    device = {runtimes::default_device_routine(), unsigned(runtimes::default_device())};
  if (known != kUnopened && !(device && device->fits_table())) return;
  if (const pool::CentralLists* lists = pool->heap()->plain_lists(allocator.label(alignment)))
    registry.open_fast_path(handle, row, pool::bins_of(*lists, alignment), device);
}

void close_fast_path(Handle handle) { registry.close_fast_path(handle); }

void divide_unified_fast_paths() { registry.divide_unified_fast_paths(); }

void on_fork(ForkPhase phase) { registry.on_fork(phase); }

}  // namespace ompmem::openmp
