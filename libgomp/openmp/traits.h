// What OpenMP's spaces, traits and predefined allocators are called and what they mean.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "libgomp/openmp/abi.h"
#include "libgomp/openmp/spaces.h"
#include "libgomp/pool/size_classes.h"

namespace ompmem::openmp {

inline constexpr size_t kNoPoolSize = SIZE_MAX;

// What an allocator does.
struct Traits {
  MemoryKind kind{};
  size_t alignment = pool::kMinAlignment;
  size_t pool_size = kNoPoolSize;
  TraitValue fallback = kDefaultMemFb;
  Handle fb_data = kNullAllocator;  // Null unless the fallback is allocator_fb.
  bool names_device = false;        // The unified space means `kind.device` to every task.

  bool follows_default_device() const { return kind.space == Space::kUnified && !names_device; }
  bool operator==(const Traits&) const = default;
};

// What only a look at the devices can settle.
struct DeviceTraits {
  std::optional<ChosenSpace> space;
  std::optional<intptr_t> pin_device, preferred_device;
  unsigned coherence = 0;   // A set of ompmem_plugin_coherence.
  bool is_for_all = false;  // access=all.
};

// What a program has asked for. select_memory() turns it into what an allocator does.
struct AskedTraits : Traits {
  DeviceTraits devices{};
};

// What is wrong with some input, and how to put it right.
class Problem {
 public:
  // Returns nullopt, for the convenience of a parser.
  [[gnu::format(printf, 2, 3)]] std::nullopt_t set(const char* format, ...);
  const char* c_str() const { return text_; }

 private:
  char text_[256] = "";
};

// fb_data is checked only for being there.
std::optional<AskedTraits> make_traits(SpaceHandle space, std::span<const Trait> list,
                                       Problem& problem);

struct Predefined {
  std::string_view name;
  Handle handle;
  Traits traits;
};

// Ordinary memory cannot fall back to anything better, so all its allocators behave as one.
inline constexpr Traits kOrdinaryTraits{.fallback = kNullFb};
inline constexpr Traits kPinnedTraits{.kind = {.pinned = true}, .fallback = kNullFb};
inline constexpr Traits kUnifiedTraits{.kind = {.space = Space::kUnified}};
constexpr Traits traits_in(MemoryClass memory_class) {
  return {.kind = {.placement = {.memory_class = memory_class}}};
}

inline constexpr Predefined kPredefined[] = {
    {"omp_default_mem_alloc", kDefaultMemAlloc, kOrdinaryTraits},
    {"omp_large_cap_mem_alloc", kLargeCapMemAlloc, traits_in(MemoryClass::kLargeCapacity)},
    {"omp_const_mem_alloc", kConstMemAlloc, kOrdinaryTraits},
    {"omp_high_bw_mem_alloc", kHighBwMemAlloc, traits_in(MemoryClass::kHighBandwidth)},
    {"omp_low_lat_mem_alloc", kLowLatMemAlloc, traits_in(MemoryClass::kLowLatency)},
    {"omp_cgroup_mem_alloc", kCgroupMemAlloc, kOrdinaryTraits},
    {"omp_pteam_mem_alloc", kPteamMemAlloc, kOrdinaryTraits},
    {"omp_thread_mem_alloc", kThreadMemAlloc, kOrdinaryTraits},
    {"ompx_gnu_pinned_mem_alloc", kPinnedMemAlloc, kPinnedTraits},
    {"ompx_pinned_mem_alloc", kPinnedMemAlloc, kPinnedTraits},
    {"ompx_pinned_mem_alloc", kBranchPinnedMemAlloc, kPinnedTraits},
    {"ompx_unified_shared_mem_alloc", kUnifiedSharedMemAlloc, kUnifiedTraits},
    {"ompx_gnu_managed_mem_alloc", kManagedMemAlloc, kUnifiedTraits},
    {"ompx_host_mem_alloc", kHostMemAlloc, kOrdinaryTraits},
};

// Lookups by name ignore letter case.
std::optional<Handle> predefined_named(std::string_view name);
std::optional<SpaceHandle> space_named(std::string_view name);
std::optional<Trait> parse_trait(std::string_view key, std::string_view value, Problem& problem);

}  // namespace ompmem::openmp
