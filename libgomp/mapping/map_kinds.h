// What the entries of a target construct mean, for GCC 12 to 16. The numbers are libgomp's ABI.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompmem::mapping {

// The low byte is the kind; the high one is the logarithm of the alignment.
using MapKind = uint16_t;

enum : uint8_t {
  kAlloc = 0x00,
  kTo = 0x01,
  kFrom = 0x02,
  kToFrom = 0x03,
  kPointer = 0x04,
  kToPointerSet = 0x05,
  kForcePresent = 0x06,
  kDelete = 0x07,
  kFirstprivate = 0x0c,
  kFirstprivateInt = 0x0d,
  kUseDevicePtr = 0x0e,
  kZeroLengthSection = 0x0f,
  kUseDevicePtrIfPresent = 0x10,
  kAlwaysTo = 0x11,
  kAlwaysFrom = 0x12,
  kAlwaysToFrom = 0x13,
  kRelease = 0x17,
  kStruct = 0x1c,
  kAlwaysPointer = 0x1d,
  kPointerToZeroLengthSection = 0x1e,
  kDeleteZeroLengthSection = 0x1f,
  kAttach = 0x50,
  kDetach = 0x51,
  kAttachZeroLengthSection = 0x52,
  kUnorderedStruct = 0x5c,
  kImplicitAlloc = 0x60,
  kImplicitTo = 0x61,
  kImplicitFrom = 0x62,
  kImplicitToFrom = 0x63,
  kAlwaysPresentTo = 0x95,
  kAlwaysPresentFrom = 0x96,
  kAlwaysPresentToFrom = 0x97,
};

// GCC 16 marks the entry of an iterator, whose address is a table's, with this size.
inline constexpr size_t kIteratorSize = SIZE_MAX;

enum class Role {
  kUnknown,
  kValue,   // The kernel gets a copy of its own.
  kData,    // The address is that of data to be mapped, copied or translated.
  kAttach,  // It is that of a slot, whose pointer is to be translated. The size is a bias.
  kDetach,
};

constexpr uint8_t kind_of(MapKind kind) { return kind & 0xff; }

constexpr MapKind with_kind(MapKind old, uint8_t kind) { return (old & 0xff00) | kind; }

constexpr Role role_of(MapKind kind) {
  switch (kind_of(kind)) {
    case kAlloc ... kToFrom:
    case kToPointerSet ... kDelete:
    case kUseDevicePtr ... kAlwaysToFrom:
    case kRelease:
    case kStruct:
    case kUnorderedStruct:
    case kDeleteZeroLengthSection:
    case kImplicitAlloc ... kImplicitToFrom:
    case kAlwaysPresentTo ... kAlwaysPresentToFrom: return Role::kData;
    case kPointer:
    case kAlwaysPointer:
    case kPointerToZeroLengthSection:
    case kAttach:
    case kAttachZeroLengthSection: return Role::kAttach;
    case kDetach: return Role::kDetach;
    case kFirstprivate:
    case kFirstprivateInt: return Role::kValue;
    default: return Role::kUnknown;
  }
}

// Whether an entry maps or copies the program's data. Pointers that libgomp sets up are none.
constexpr bool moves_data(MapKind kind) {
  switch (kind_of(kind)) {
    case kAlloc ... kToFrom:
    case kImplicitAlloc ... kImplicitToFrom:
    case kAlwaysTo ... kAlwaysToFrom:
    case kAlwaysPresentTo ... kAlwaysPresentToFrom: return true;
    default: return false;
  }
}

// The kind for a data region wrapped around a target region with the same entries, such that the
// two together copy what the target region would have copied alone.
constexpr MapKind for_enclosing_region(MapKind kind) {
  switch (kind_of(kind)) {
    // Attached twice, a pointer would still be the device's when `always` copies its holder back.
    case kAttach:
    case kAttachZeroLengthSection:
    case kFirstprivate: return with_kind(kind, kFirstprivateInt);
    case kAlwaysTo ... kAlwaysToFrom: return with_kind(kind, kAlloc);
    case kAlwaysPresentTo ... kAlwaysPresentToFrom: return with_kind(kind, kForcePresent);
    default: return kind;
  }
}

}  // namespace ompmem::mapping
