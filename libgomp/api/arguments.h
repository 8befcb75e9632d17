// What the entry points of ompmem.h do with their arguments.
#pragma once

#include <algorithm>
#include <cstring>

#include "libgomp/heaps/pool.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/export.h"

namespace ompmem::api {

// What a call returns that interrupts another. To set the error's text could take a lock.
inline constexpr ompmem_status kInterrupting = OMPMEM_ERROR_UNSUPPORTED;

inline ompmem_status require(const void* pointer, const char* name) {
  if (pointer) return OMPMEM_SUCCESS;
  fail(OMPMEM_ERROR_INVALID_ARGUMENT, "`%s` is null; pass an address", name);
  return OMPMEM_ERROR_INVALID_ARGUMENT;
}

// Checks where a result is to go, and stores that of a failure.
template <class T>
ompmem_status clear(T* result, const char* name) {
  if (result) *result = T{};
  return require(result, name);
}

// Runs `make(handle)` and stores the handle that it gives.
template <class Opaque, class Make>
ompmem_status make_handle(Opaque* result, Make make) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  Handle handle = 0;
  ompmem_status status = clear(result, "the place for the handle");
  if (!status && !(status = make(handle))) *result = reinterpret_cast<Opaque>(handle);
  return status;
}

template <class Action>
ompmem_status with(ompmem_provider handle, Action action) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  providers::Provider* provider = providers::Provider::find(address_of(handle));
  return provider ? action(*provider) : OMPMEM_ERROR_INVALID_HANDLE;
}

template <class Action>
ompmem_status with(ompmem_pool handle, Action action) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  heaps::Pool* pool = heaps::Pool::find(address_of(handle));
  return pool ? action(*pool) : OMPMEM_ERROR_INVALID_HANDLE;
}

// A structure that starts with struct_size may be an older or a newer program's.
template <class Struct>
ompmem_status check_size(const Struct* theirs, const char* name) {
  constexpr size_t kMostEver = 4 * kKiB;
  if (const ompmem_status status = require(theirs, name)) return status;
  const size_t size = theirs->struct_size;
  if (size >= sizeof size && size <= kMostEver && size % sizeof size == 0) return OMPMEM_SUCCESS;
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
              "the struct_size of `%s` is %zu; set the structure up with its _INIT macro", name,
              size);
}

template <class Struct>
ompmem_status read(const Struct* theirs, const char* name, Struct& ours) {
  if (const ompmem_status status = check_size(theirs, name)) return status;
  const auto* bytes = reinterpret_cast<const char*>(theirs);
  const size_t common = std::min(theirs->struct_size, sizeof ours);
  memcpy(&ours, theirs, common);
  if (std::all_of(bytes + common, bytes + theirs->struct_size, [](char it) { return it == 0; }))
    return OMPMEM_SUCCESS;
  return fail(OMPMEM_ERROR_UNSUPPORTED,
              "`%s` sets a member that this ompmem does not know; use a newer library", name);
}

// For one whose size has been checked. Members that we do not know become zero.
template <class Struct>
void write(Struct ours, Struct* theirs) {
  const size_t size = ours.struct_size = theirs->struct_size;
  memset(theirs, 0, size);
  memcpy(theirs, &ours, std::min(size, sizeof ours));
}

}  // namespace ompmem::api
