// The numbers that GCC's <omp.h> and omp_lib compile into programs. They are spelled out because
// one binary serves programs from several GCC releases, whose headers each know only some.
#pragma once

#include <cstdint>

namespace ompmem::openmp {

using Handle = uintptr_t;
enum : Handle {
  kNullAllocator = 0,
  kDefaultMemAlloc = 1,
  kLargeCapMemAlloc = 2,
  kConstMemAlloc = 3,
  kHighBwMemAlloc = 4,
  kLowLatMemAlloc = 5,
  kCgroupMemAlloc = 6,
  kPteamMemAlloc = 7,
  kThreadMemAlloc = 8,
  // GCC's devel/omp branches.
  kBranchPinnedMemAlloc = 9,
  kUnifiedSharedMemAlloc = 10,
  kHostMemAlloc = 11,
  // GCC 15 and 16.
  kPinnedMemAlloc = 200,
  kManagedMemAlloc = 201,
};

using SpaceHandle = uintptr_t;
enum : SpaceHandle {
  kDefaultMemSpace = 0,
  kLargeCapMemSpace = 1,
  kConstMemSpace = 2,
  kHighBwMemSpace = 3,
  kLowLatMemSpace = 4,
  // GCC's devel/omp branches.
  kUnifiedSharedMemSpace = 5,
  kHostMemSpace = 6,
  // GCC 16.
  kManagedMemSpace = 200,
  // LLVM 22, where 0 is the null space, which omp_init_allocator takes for the default too.
  kLlvmDefaultMemSpace = 99,
  // Ours, since the 0 that OpenMP 6.0 gives it is taken.
  kNullMemSpace = UINTPTR_MAX,
};

enum TraitKey : int {
  kSyncHint = 1,
  kAlignment = 2,
  kAccess = 3,
  kPoolSize = 4,
  kFallback = 5,
  kFbData = 6,
  kPinned = 7,
  kPartition = 8,
  // OpenMP 6.0.
  kPinDevice = 9,
  kPreferredDevice = 10,
  kTargetAccess = 12,
  kAtomicScope = 13,
  kPartSize = 14,
};

enum TraitValue : uintptr_t {
  kDefault = UINTPTR_MAX,
  kFalse = 0,
  kTrue = 1,
  kContended = 3,
  kUncontended = 4,
  kSerialized = 5,
  kPrivate = 6,
  kAll = 7,
  kThread = 8,
  kPteam = 9,
  kCgroup = 10,
  kDefaultMemFb = 11,
  kNullFb = 12,
  kAbortFb = 13,
  kAllocatorFb = 14,
  kEnvironment = 15,
  kNearest = 16,
  kBlocked = 17,
  kInterleaved = 18,
  // OpenMP 6.0 gives `all` a new number, and kAll's to `device`. We read kAll as `all`, which
  // promises more, and so need a number of our own for `device`.
  kAllSince6 = 19,
  kSingle = 20,
  kMultiple = 21,
  kMemspace = 22,
  kDevice = 107,
};

// omp_initial_device.
enum : int { kInitialDevice = -1 };

// omp_alloctrait_t.
struct Trait {
  int key;
  uintptr_t value;
};

}  // namespace ompmem::openmp
