#include "libgomp/openmp/allocators.h"

#include <bit>

#include "libgomp/device/usm.h"
#include "libgomp/linux/heaps.h"
#include "libgomp/support/metadata.h"
#include "libgomp/watch/watch.h"

namespace ompmem::openmp {

constinit std::atomic<BinRef> fast_bins[kFastHandles] = {};

namespace {

// A private handle is tag, generation, index. No address starts like the tag.
constexpr Handle kPrivateTag = Handle{0x6f6d} << 48;
constexpr unsigned kGenerationShift = 24;
constexpr uint64_t kIndexMask = (1 << kGenerationShift) - 1;

// While no task has changed it, the unified space means the same to every thread.
constinit std::atomic<bool> one_default_device{true};

constexpr size_t kRecordsPerBlock = 1024;
constexpr size_t kRecordBlocks = 4096;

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
    linux::Kind unused_kind;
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
    linux::trim_heaps_like(unused_kind);
    return true;
  }

  const Source* connect(Allocator& allocator, linux::Kind kind) {
    const Lock lock(mutex_);
    if (const Source* known = allocator.known_source(kind)) return known;
    pool::Heap* heap = linux::heap_of(kind);
    has_unified_credit_ |= allocator.is_private() && allocator.traits_.follows_default_device();
    Source* source =
        heap ? metadata::create<Source>(Source{kind, heap, nullptr, allocator.sources_}) : nullptr;
    if (!source) return nullptr;
    // Threads have bins for only so many lanes, and a machine may have many nodes.
    const bool has_fast_path = !kind.placement.follows_thread() && !kind.placement.divides_blocks();
    if (has_fast_path && !allocator.is_private() && !watch::is_on() && !tracing::is_on())
      source->plain_lists =
          heap->add_plain_lists(allocator.label(allocator.traits_.alignment, 0, 0));
    allocator.sources_.store(source, std::memory_order_release);
    return source;
  }

  void open_fast_path(Handle handle, const Allocator& allocator, const pool::CentralLists& lists) {
    const Lock lock(mutex_);
    if (fast_bins[handle] != kUnopened) return;
    is_unified_[handle] = allocator.traits_.follows_default_device();
    fast_bins[handle] = is_unified_[handle] && !one_default_device
                            ? kClosed
                            : pool::bins_of(lists, allocator.traits_.alignment);
  }

  void close_fast_path(Handle handle) {
    const Lock lock(mutex_);
    fast_bins[handle] = kClosed;
  }

  void close_unified_fast_paths() {
    const Lock lock(mutex_);
    if (!one_default_device) return;
    one_default_device = false;
    for (Handle handle = 0; handle < kFastHandles; ++handle)
      if (is_unified_[handle]) fast_bins[handle] = kClosed;
    if (has_unified_credit_) pool::ThreadCache::recall_credit(nullptr);
  }

  void on_fork(ForkPhase phase) { hold_across_fork(mutex_, phase); }

 private:
  // A shared record is never destroyed, so it cannot name an fb_data that might be. Nor
  // would OMPMEM_CHECK see the use of one after its destruction.
  static bool can_share(const Traits& traits) {
    return !watch::is_checking() && traits.pool_size == kNoPoolSize &&
           traits.alignment <= pool::kPageSize && traits.fb_data < kFastHandles;
  }

  // Live allocators; a predefined one counts from its first use on.
  size_t& users_of(linux::Kind kind) {
    return users_[static_cast<size_t>(kind.space)][kind.pinned];
  }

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
    Allocator* record = vacant_;
    if (record)
      vacant_ = record->next_;
    else if ((record = new_record(kSharedRecords + private_count_)))
      ++private_count_;
    else
      return nullptr;
    record->traits_ = traits;
    for (const Source* source = record->sources_.exchange(nullptr); source;)
      metadata::destroy(const_cast<Source*>(std::exchange(source, source->next)));
    record->quota_.begin(++record->generation_, traits.pool_size);
    return record;
  }

  Mutex mutex_;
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
  Allocator* record = registry.at(label.owner() & kIndexMask);
  return record && record->owner() == label.owner() ? record : nullptr;
}

uint64_t Allocator::owner() const {
  return uint64_t{generation_.load(std::memory_order_relaxed)} << kGenerationShift | index_;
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

linux::Kind Allocator::current_kind(size_t size) const {
  linux::Kind kind = traits_.kind;
  if (traits_.follows_default_device()) [[unlikely]] {
    const int device = device::usm_default();
    if (device == device::kHostDevice)
      kind.space = linux::Space::kHost;
    else
      kind.device = device;
  }
  if (kind.placement != numa::Placement{}) [[unlikely]]
    kind.placement = kind.is_placeable() ? resolve(kind.placement, size <= pool::kLargestSmall)
                                         : numa::Placement{};
  return kind;
}

const Source* Allocator::known_source(linux::Kind kind) const {
  const Source* source = sources_.load(std::memory_order_acquire);
  while (source && source->kind != kind) source = source->next;
  return source;
}

const Source* Allocator::source(linux::Kind kind) {
  const Source* known = known_source(kind);
  return known ? known : registry.connect(*this, kind);
}

pool::Label Allocator::label(size_t alignment, size_t size, size_t usable_size) const {
  return pool::Label(owner(), alignment)
      .with_slack(is_private() || tracing::is_on() ? usable_size - size : 0);
}

void Allocator::borrow_credit(const Source& source) {
  static constinit const std::atomic<bool> kAlways{true};
  if (!is_private() || traits_.alignment > pool::kPageSize || watch::is_on() || tracing::is_on() ||
      source.kind.placement.follows_thread())
    return;
  pool::ThreadCache::borrow_credit({.key = handle(),
                                    .label = {owner(), traits_.alignment},
                                    .first_bin = source.heap->labelled_lists().first_bin,
                                    .alignment_mask = static_cast<uint32_t>(traits_.alignment - 1),
                                    .quota = has_pool_size() ? &quota_ : nullptr,
                                    .era = generation_.load(std::memory_order_relaxed),
                                    .bytes = 0,
                                    .most_bytes = 0},
                                   traits_.follows_default_device() ? one_default_device : kAlways);
}

void Allocator::borrow_credit_for_frees() {
  if (!is_private() || traits_.follows_default_device()) return;
  if (const Source* source = known_source(current_kind())) borrow_credit(*source);
}

void* Allocator::allocate_traced(size_t size, const void* caller) {
  if (!pool::is_small(size, traits_.alignment) || watch::is_on()) return nullptr;
  const Source* source = known_source(current_kind());
  if (!source || !charge(size)) return nullptr;
  const pool::SizeClass size_class = pool::class_of(pool::last_byte(size, traits_.alignment));
  void* block = pool::ThreadCache::pop(source->heap->labelled_lists().first_bin + size_class);
  if (!block) {
    refund(size);
    return nullptr;
  }
  // The store follows the event, whose atomic operation would wait for its cache line.
  pool::Label& label = pool::page_map::labelled_page_of(block).label(block, size_class);
  __builtin_prefetch(&label, 1);
  tracing::allocated({linux::traced_as(source->kind), block, size}, caller);
  label = pool::Label(owner(), traits_.alignment).with_slack(pool::kClassSize[size_class] - size);
  return block;
}

bool Allocator::free_traced(void* block, const void* caller) {
  const pool::page_map::LabelledPage page = pool::page_map::labelled_page_of(block);
  if (page.bin() == 0 || watch::is_on()) return false;
  const pool::SizeClass size_class = page.bin() % pool::kClassCount;
  const pool::Label label = page.label(block, size_class);
  Allocator* allocator = owner_of(label);
  const Source* source = allocator ? allocator->sources_.load(std::memory_order_acquire) : nullptr;
  while (source && source->heap->labelled_lists().first_bin + size_class != page.bin())
    source = source->next;
  if (!source) return false;
  const size_t size = pool::kClassSize[size_class] - label.slack();
  tracing::freeing({linux::traced_as(source->kind), block, size}, caller);
  if (!pool::ThreadCache::push(page.bin(), block)) pool::Block::at(block).free();
  allocator->refund(size);
  return true;
}

bool is_foreign(Handle handle) {
  constexpr Handle kLowestAddress = 64 * kKiB;
  return handle >= kLowestAddress && handle < 2 * pool::kLargestRequest &&
         handle % alignof(void*) == 0;
}

void open_fast_path(Handle handle, Allocator& allocator) {
  if (handle >= kFastHandles || fast_bins[handle].load(std::memory_order_relaxed) != kUnopened)
    return;
  const Source* source = allocator.source(allocator.current_kind());
  if (source && source->kind.placement.follows_thread()) close_fast_path(handle);
  if (source && source->plain_lists)
    registry.open_fast_path(handle, allocator, *source->plain_lists);
}

void close_fast_path(Handle handle) { registry.close_fast_path(handle); }

void close_unified_fast_paths() { registry.close_unified_fast_paths(); }

void on_fork(ForkPhase phase) { registry.on_fork(phase); }

}  // namespace ompmem::openmp
