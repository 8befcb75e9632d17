#include "testsuite/stress/providers.h"

#include "testsuite/stress/block.h"
#include "testsuite/stress/entry_points.h"
#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

ompmem_status take_pages(void* state, size_t size, size_t alignment, void** memory) {
  REQUIRE(size % 4096 == 0 && alignment >= 4096 && (alignment & (alignment - 1)) == 0);
  return Backing::take(state, size, alignment, memory);
}

void record_event(void* ledger, const ompmem_provider_event* event) {
  if (event->status != OMPMEM_SUCCESS)
    REQUIRE(!event->is_free && event->status == OMPMEM_ERROR_OUT_OF_MEMORY);
  else if (event->is_free)
    static_cast<Ledger*>(ledger)->remove(event->memory, event->size);
  else
    static_cast<Ledger*>(ledger)->add(event->memory, event->size);
}

}  // namespace

void Ledger::add(const void* memory, size_t size) {
  const std::lock_guard lock(mutex_);
  pieces_.push_back({memory, size});
  bytes_ += size;
}

void Ledger::remove(const void* memory, size_t size) {
  const std::lock_guard lock(mutex_);
  for (ompmem_range& piece : pieces_) {
    if (piece.address != memory || piece.size != size) continue;
    piece = pieces_.back();
    pieces_.pop_back();
    bytes_ -= size;
    return;
  }
  fail(__FILE__, __LINE__, "what comes back was handed out, with that size");
}

ompmem_status Backing::take(void* state, size_t size, size_t alignment, void** memory) {
  Backing& self = *static_cast<Backing*>(state);
  REQUIRE(!self.destroyed);
  if (size >= kImpossible) return ompmem_set_error(OMPMEM_ERROR_OUT_OF_MEMORY, ENOMEM, "too large");
  if (self.ignores_alignment) alignment = 16;
  ompmem_status status = OMPMEM_SUCCESS;
  switch (self.origin) {
    case kMalloc: REQUIRE(posix_memalign(memory, alignment, size) == 0); break;
    case kOmpAlloc: *memory = omp_aligned_alloc(alignment, size, kDefaultMemAlloc); break;
    case kPool: status = ompmem_pool_aligned_alloc(self.pool, alignment, size, memory); break;
    case kProvider: status = ompmem_provider_alloc(self.provider, size, alignment, memory); break;
  }
  if (status != OMPMEM_SUCCESS) return status;
  REQUIRE(*memory && has_alignment(*memory, alignment));
  self.ledger.add(*memory, size);
  return OMPMEM_SUCCESS;
}

ompmem_status Backing::give(void* state, void* memory, size_t size) {
  Backing& self = *static_cast<Backing*>(state);
  REQUIRE(!self.destroyed);
  self.ledger.remove(memory, size);
  switch (self.origin) {
    case kMalloc: free(memory); break;
    case kOmpAlloc: omp_free(memory, kDefaultMemAlloc); break;
    case kPool: REQUIRE_OK(ompmem_pool_free(self.pool, memory)); break;
    case kProvider: REQUIRE_OK(ompmem_provider_free(self.provider, memory)); break;
  }
  return OMPMEM_SUCCESS;
}

void Backing::destroy(void* state) {
  Backing& self = *static_cast<Backing*>(state);
  REQUIRE(!self.destroyed && self.ledger.bytes() == 0);
  self.destroyed = true;
}

void Provider::open(Choices& choices, ompmem_pool outer) {
  const size_t type = choices.below(4);
  if (outer || type == 2)
    open_custom(choices, outer);
  else if (type == 3)
    open_buffer(choices);
  else
    open_builtin(choices);
  if (choices.one_in(3)) add_tracing();
}

// The host's USM and device memory are pageable.
void Provider::open_builtin(Choices& choices) {
  const ompmem_kind asked = choices.among(
      {OMPMEM_KIND_PAGEABLE, OMPMEM_KIND_PINNED, OMPMEM_KIND_USM, OMPMEM_KIND_DEVICE});
  REQUIRE_OK(ompmem_get_provider(asked, OMPMEM_HOST, &handle_));
  if (asked == OMPMEM_KIND_PINNED) kind_ = asked;
}

void Provider::open_custom(Choices& choices, ompmem_pool outer) {
  is_custom_ = true;
  backing_.origin = outer ? Backing::kPool : choices.among({Backing::kMalloc, Backing::kOmpAlloc});
  backing_.pool = outer;
  backing_.ignores_alignment = choices.one_in(2);
  const ompmem_provider_ops ops = {OMPMEM_OPS_VERSION, take_pages, Backing::give, nullptr, nullptr,
                                   Backing::destroy};
  REQUIRE_OK(ompmem_provider_create(&ops, &backing_, kind_, OMPMEM_HOST, &handle_));
}

void Provider::open_buffer(Choices& choices) {
  buffer_size_ = (128 << 10) + choices.below(512 << 10);
  if (choices.one_in(3)) buffer_ = static_cast<char*>(omp_alloc(buffer_size_, kPinnedMemAlloc));
  if (buffer_)
    kind_ = OMPMEM_KIND_PINNED;
  else
    buffer_ = static_cast<char*>(omp_alloc(buffer_size_, kDefaultMemAlloc));
  REQUIRE_OK(ompmem_provider_create_buffer(buffer_, buffer_size_, &handle_));
}

void Provider::add_tracing() {
  is_traced_ = true;
  ompmem_provider inner = handle_;
  REQUIRE_OK(ompmem_provider_create_tracing(inner, record_event, &traced_, &handle_));
  REQUIRE_OK(ompmem_provider_destroy(inner));
}

void Provider::destroy_handle() {
  REQUIRE(!backing_.destroyed);
  REQUIRE_OK(ompmem_provider_destroy(handle_));
  if (is_custom_ || is_traced_ || buffer_)
    REQUIRE(ompmem_provider_destroy(handle_) == OMPMEM_ERROR_INVALID_HANDLE);
  handle_ = nullptr;
}

void Provider::close() {
  if (handle_) destroy_handle();
  REQUIRE(backing_.destroyed == is_custom_);
  REQUIRE(traced_.bytes() == 0);
  omp_free(buffer_, kNullAllocator);
}

void Provider::require_holds(size_t reserved_bytes, size_t limit) const {
  if (is_custom_) REQUIRE(limit == 0 || backing_.ledger.bytes() <= limit);
  if (is_custom_ && !is_traced_) REQUIRE(reserved_bytes == backing_.ledger.bytes());
  // The adaptor's events leave out what the provider below it needs as padding.
  if (is_traced_) REQUIRE(reserved_bytes >= traced_.bytes());
  if (is_traced_ && !is_custom_) REQUIRE(reserved_bytes == traced_.bytes());
}

bool Provider::may_have_given(const char* address, size_t size) const {
  return !buffer_ || (address >= buffer_ && address + size <= buffer_ + buffer_size_);
}

}  // namespace ompmem::stress
