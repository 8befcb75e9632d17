#pragma once

#include <cstdint>

namespace ompmem {

// The lock order, outermost first. A build with --enable-checker stops a thread that takes a lock
// while it holds one of the same or a later rank.
enum class LockRank : uint8_t {
  // Held over calls of a provider, a driver or libgomp, and so not across fork.
  kShortage,  // A provider may use another heap, so a thread may hold several.
  kAttachments,
  kUsmAssociations,
  kPinning,
  kDeviceOpening,
  kReductions,
  // The rest are held over no such call. These are held across fork.
  kObjectWalk,
  kPinnableRanges,
  kLlvmRecords,
  kAllocators,
  kPools,
  kOnePool,  // Its deferred frees, or the blocks of a custom one.
  kProviders,
  kLedger,
  kHeaps,
  kThreadCaches,
  kSizeClass,
  kExtents,
  kTraceFile,
  // A child has no devices and needs neither of these.
  kUsmRanges,
  kTransfers,
  // Held across fork too.
  kAddressIndexes,
  kMetadata,
};

}  // namespace ompmem
