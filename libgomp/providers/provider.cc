#include "libgomp/providers/provider.h"

#include <bit>
#include <cstring>

#include "libgomp/device/memory.h"
#include "libgomp/device/table.h"
#include "libgomp/linux/refusal.h"
#include "libgomp/support/address_index.h"
#include "libgomp/support/list.h"

namespace ompmem::providers {
namespace {

// A region that a user has taken. Its owner is the provider.
struct Loan : AddressIndex::Entry {
  pool::Region region;
  Links<Loan> links;
};

constinit HandleTable<Provider, 0x7072> handles;
constinit List<Loan> loans;
constinit AddressIndex loans_by_address;

void enter(Loan& loan) {
  loans.push_back(&loan);
  loans_by_address.insert(loan);
}

void remove(Loan& loan) {
  loans.remove(&loan);
  loans_by_address.erase(loan);
}

}  // namespace

constinit Mutex Provider::mutex{LockRank::kProviders};

std::optional<MemoryKind> resolve_kind(ompmem_kind kind, int device) {
  if (kind == OMPMEM_KIND_PAGEABLE || kind == OMPMEM_KIND_PINNED) return MemoryKind::of(kind);
  if (kind != OMPMEM_KIND_USM && kind != OMPMEM_KIND_DEVICE) {
    fail(OMPMEM_ERROR_INVALID_ARGUMENT, "%d is no kind of memory; use an OMPMEM_KIND_*", kind);
    return std::nullopt;
  }
  const std::optional<int> number = device == OMPMEM_HOST ? device : device::resolve(device);
  if (!number) return std::nullopt;
  return *number == OMPMEM_HOST ? MemoryKind{} : MemoryKind::of(kind, *number);
}

ompmem_status check_alignment(size_t alignment) {
  if (alignment == 0 || is_power_of_two(alignment)) return OMPMEM_SUCCESS;
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "the alignment is %zu, but must be a power of two",
              alignment);
}

ompmem_status check_size(size_t size) {
  if (size <= pool::kLargestRequest) return OMPMEM_SUCCESS;
  return fail(OMPMEM_ERROR_OUT_OF_MEMORY, "no machine has %zu bytes; check how that is computed",
              size);
}

Provider* Provider::find(Handle handle) {
  Provider* provider = handles.find(handle);
  if (!provider)
    fail(OMPMEM_ERROR_INVALID_HANDLE,
         "%#zx is no provider, or has been destroyed; get or create one first", handle);
  return provider;
}

ompmem_status Provider::publish(Provider* provider, Handle& handle) {
  if (!provider) return fail_for_metadata();
  {
    const Lock lock(mutex);
    if (auto* slot = provider->handle_ == 0 ? handles.take() : nullptr) {
      slot->object = provider;
      slot->handle = provider->handle_ = slot->next_handle();
    }
    if ((handle = provider->handle_)) return OMPMEM_SUCCESS;
  }
  if (!provider->is_builtin_) provider->destroy();
  return fail(OMPMEM_ERROR_OUT_OF_MEMORY, "no room for another provider; destroy some");
}

ompmem_status Provider::withdraw() {
  if (is_builtin_) return OMPMEM_SUCCESS;
  {
    const Lock lock(mutex);
    if (!handles.withdraw(handle_))
      return fail(OMPMEM_ERROR_INVALID_HANDLE, "the provider has been destroyed; do that once");
    handles.vacate(index_of(handle_));
  }
  drop();
  return OMPMEM_SUCCESS;
}

void Provider::drop() {
  if (--references_ != 0) return;
  List<Loan> own;
  {
    const Lock lock(mutex);
    for (Loan* next = loans.front(); Loan* loan = next;) {
      next = loans.next(loan);
      if (loan->owner != this) continue;
      remove(*loan);
      own.push_back(loan);
    }
  }
  while (Loan* loan = own.pop_front()) {
    release(loan->region);
    metadata::destroy(loan);
  }
  destroy();
}

Failure Provider::describe(Failure failure, size_t size) const {
  return linux::describe_refusal(kind_, size, failure);
}

Failure Provider::zero(void* memory, size_t size) {
  if (!kind_.is_host_accessible()) return device::memory::zero(kind_.device, memory, size);
  memset(memory, 0, size);
  return {};
}

Failure Provider::copy(void* to, const void* from, size_t size) {
  if (!kind_.is_host_accessible()) return device::memory::copy(kind_.device, to, from, size);
  memcpy(to, from, size);
  return {};
}

ompmem_status Provider::lend(size_t size, size_t alignment, void*& memory) {
  if (const ompmem_status status = check_alignment(alignment); status || size == 0) return status;
  if (const ompmem_status status = check_size(std::max(size, alignment))) return status;
  Loan* loan = metadata::create<Loan>();
  const Failure failure = loan ? acquire(loan->region, align_up(size, policy().granule),
                                         std::max(alignment, pool::kPageSize), false)
                               : kNoRecords;
  if (failure) {
    metadata::destroy(loan);
    return describe(failure, size).status;
  }
  memory = loan->begin = loan->region.base;
  loan->end = loan->begin + loan->region.size;
  loan->owner = this;
  const Lock lock(mutex);
  enter(*loan);
  return OMPMEM_SUCCESS;
}

ompmem_status Provider::take_back(void* memory) {
  if (!memory) return OMPMEM_SUCCESS;
  const auto is_it = [&](const Loan::Entry& it) { return it.owner == this && it.begin == memory; };
  Loan* loan = nullptr;
  {
    // The record goes first: once the memory is released, its address may be another thread's.
    const Lock lock(mutex);
    if ((loan = static_cast<Loan*>(loans_by_address.find(memory, is_it).original))) remove(*loan);
  }
  if (!loan)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "%p is not from this provider, or was freed; pass what ompmem_provider_alloc gave",
                memory);
  const Failure failure = release(loan->region);
  const Lock lock(mutex);
  failure ? enter(*loan) : metadata::destroy(loan);
  if (failure.cause == Cause::kDescribed) return failure.status;
  return fail(OMPMEM_ERROR_DRIVER, "the driver refused to free %p; try again later", memory);
}

const Provider* Provider::lender_of(const void* address, ompmem_range& region) {
  const AddressIndex::Found loan = loans_by_address.find(address);
  region = {loan.begin, loan.size()};
  return static_cast<const Provider*>(loan.owner);
}

void Provider::on_fork(ForkPhase phase) {
  mutex.hold_across_fork(phase);
  if (phase != ForkPhase::kRepair) return;
  for (Loan& loan : loans)
    if (auto* lender = static_cast<Provider*>(loan.owner); !lender->survives_fork())
      lender->disown(loan.region);
}

}  // namespace ompmem::providers
