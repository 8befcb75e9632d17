#include "libgomp/openmp/traits.h"

#include <ompmem/plugin.h>

#include <bit>
#include <cstdarg>
#include <cstdio>

#include "libgomp/support/text.h"

namespace ompmem::openmp {
namespace {

struct SpaceName {
  std::string_view name;
  SpaceHandle handle;
  Space space;
  MemoryClass memory_class = MemoryClass::kDefault;
};

constexpr SpaceName kSpaces[] = {
    {"omp_default_mem_space", kDefaultMemSpace, Space::kHost},
    {"omp_default_mem_space", kLlvmDefaultMemSpace, Space::kHost},
    {"omp_large_cap_mem_space", kLargeCapMemSpace, Space::kHost, MemoryClass::kLargeCapacity},
    {"omp_const_mem_space", kConstMemSpace, Space::kHost},
    {"omp_high_bw_mem_space", kHighBwMemSpace, Space::kHost, MemoryClass::kHighBandwidth},
    {"omp_low_lat_mem_space", kLowLatMemSpace, Space::kHost, MemoryClass::kLowLatency},
    {"ompx_unified_shared_mem_space", kUnifiedSharedMemSpace, Space::kUnified},
    {"ompx_gnu_managed_mem_space", kManagedMemSpace, Space::kUnified},
    {"ompx_host_mem_space", kHostMemSpace, Space::kHost},
};

struct KeyName {
  const char* name;
  TraitKey key;
  const char* accepts;
};

constexpr KeyName kKeys[] = {
    {"sync_hint", kSyncHint, "contended, uncontended, serialized or private"},
    {"alignment", kAlignment, "a power of two"},
    {"access", kAccess, "all, memspace, device, cgroup, pteam or thread"},
    {"pool_size", kPoolSize, "a positive number of bytes"},
    {"fallback", kFallback, "default_mem_fb, null_fb, abort_fb or allocator_fb"},
    {"fb_data", kFbData, "the name of a predefined allocator"},
    {"pinned", kPinned, "true or false"},
    {"partition", kPartition, "environment, nearest, blocked or interleaved"},
    {"pin_device", kPinDevice, "a device's number"},
    {"preferred_device", kPreferredDevice, "a device's number"},
    {"target_access", kTargetAccess, "single or multiple"},
    {"atomic_scope", kAtomicScope, "all or device"},
    {"part_size", kPartSize, "a positive number of bytes"},
};

struct Word {
  TraitKey key;
  std::string_view name;
  TraitValue value;
};

constexpr Word kWords[] = {
    {kSyncHint, "contended", kContended},
    {kSyncHint, "uncontended", kUncontended},
    {kSyncHint, "serialized", kSerialized},
    {kSyncHint, "sequential", kSerialized},
    {kSyncHint, "private", kPrivate},
    {kAccess, "all", kAll},
    {kAccess, "all", kAllSince6},
    {kAccess, "memspace", kMemspace},
    {kAccess, "device", kDevice},
    {kAccess, "cgroup", kCgroup},
    {kAccess, "pteam", kPteam},
    {kAccess, "thread", kThread},
    {kFallback, "default_mem_fb", kDefaultMemFb},
    {kFallback, "null_fb", kNullFb},
    {kFallback, "abort_fb", kAbortFb},
    {kFallback, "allocator_fb", kAllocatorFb},
    {kPinned, "true", kTrue},
    {kPinned, "false", kFalse},
    {kPartition, "environment", kEnvironment},
    {kPartition, "nearest", kNearest},
    {kPartition, "blocked", kBlocked},
    {kPartition, "interleaved", kInterleaved},
    {kTargetAccess, "single", kSingle},
    {kTargetAccess, "multiple", kMultiple},
    {kAtomicScope, "all", kAll},
    {kAtomicScope, "all", kAllSince6},
    {kAtomicScope, "device", kDevice},
};

template <class Entry, size_t kCount, class Predicate>
const Entry* find(const Entry (&table)[kCount], Predicate matches) {
  const Entry* entry = std::ranges::find_if(table, matches);
  return entry == std::end(table) ? nullptr : entry;
}

template <class Entry, size_t kCount>
const Entry* find_named(const Entry (&table)[kCount], std::string_view name) {
  return find(table, [=](const Entry& entry) { return same_word(entry.name, name); });
}

bool is_valid(const Trait& trait) {
  switch (trait.key) {
    case kAlignment: return is_power_of_two(trait.value);
    case kPoolSize:
    case kPartSize: return trait.value != 0;
    case kFbData:
    case kPinDevice:
    case kPreferredDevice: return true;
    default:
      return find(kWords, [&](const Word& word) {
        return word.key == trait.key && word.value == trait.value;
      });
  }
}

Partition partition_of(uintptr_t value) {
  switch (value) {
    case kNearest: return Partition::kNearest;
    case kBlocked: return Partition::kBlocked;
    case kInterleaved: return Partition::kInterleaved;
    default: return Partition::kEnvironment;
  }
}

bool means_all(uintptr_t value) { return value == kAll || value == kAllSince6; }

void apply(const Trait& trait, AskedTraits& traits) {
  DeviceTraits& devices = traits.devices;
  switch (trait.key) {
    case kAlignment: traits.alignment = std::max(trait.value, pool::kMinAlignment); break;
    case kPoolSize: traits.pool_size = trait.value; break;
    case kFallback: traits.fallback = static_cast<TraitValue>(trait.value); break;
    case kFbData: traits.fb_data = trait.value; break;
    case kPinned: traits.kind.pinned = trait.value == kTrue; break;
    case kPartition: traits.kind.placement.partition = partition_of(trait.value); break;
    case kPartSize: traits.kind.placement.part_size = trait.value; break;
    case kAccess: devices.is_for_all = means_all(trait.value); break;
    case kPinDevice: devices.pin_device = static_cast<intptr_t>(trait.value); break;
    case kPreferredDevice: devices.preferred_device = static_cast<intptr_t>(trait.value); break;
    case kTargetAccess:
      if (trait.value == kMultiple) devices.coherence |= OMPMEM_PLUGIN_CONCURRENT;
      break;
    case kAtomicScope:
      if (means_all(trait.value)) devices.coherence |= OMPMEM_PLUGIN_ATOMIC;
      break;
    default: break;
  }
}

std::optional<uintptr_t> parse_value(TraitKey key, std::string_view text) {
  if (same_word(text, "default")) return kDefault;
  if (key == kAlignment || key == kPoolSize || key == kPartSize || key == kPinDevice ||
      key == kPreferredDevice)
    return parse_integer<uintptr_t>(text);
  if (key == kFbData) return predefined_named(text);
  const Word* word =
      find(kWords, [&](const Word& word) { return word.key == key && same_word(word.name, text); });
  return word ? std::optional<uintptr_t>(word->value) : std::nullopt;
}

std::optional<AskedTraits> traits_of_space(SpaceHandle handle) {
  if (const std::optional<ChosenSpace> chosen = ChosenSpace::of(handle)) {
    AskedTraits traits{traits_in(chosen->memory_class), {}};
    traits.devices.space = chosen;
    if (chosen->devices == 0) return traits;
    traits.kind.space = Space::kUnified;
    traits.fallback = kNullFb;
    return traits;
  }
  if (handle == kNullMemSpace) handle = kDefaultMemSpace;
  const SpaceName* known = find(kSpaces, [=](const SpaceName& it) { return it.handle == handle; });
  if (!known) return std::nullopt;
  AskedTraits traits{traits_in(known->memory_class), {}};
  traits.kind.space = known->space;
  return traits;
}

}  // namespace

std::nullopt_t Problem::set(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text_, sizeof text_, format, arguments);
  va_end(arguments);
  return std::nullopt;
}

std::optional<AskedTraits> make_traits(SpaceHandle space, std::span<const Trait> list,
                                       Problem& problem) {
  const std::optional<AskedTraits> of_space = traits_of_space(space);
  if (!of_space) return problem.set("%zu is no memory space; use one from <omp.h>", space);
  AskedTraits traits = *of_space;
  const bool is_target_space = traits.devices.space && traits.devices.space->devices != 0;
  unsigned seen = 0;
  for (const Trait& trait : list) {
    const KeyName* key = find(kKeys, [&](const KeyName& it) { return it.key == trait.key; });
    if (!key)
      return problem.set("%d is no trait key that ompmem knows; use an omp_atk_*", trait.key);
    if (seen & 1U << trait.key) return problem.set("%s is given twice; give it once", key->name);
    seen |= 1U << trait.key;
    if (trait.value == kDefault) continue;
    if (!is_valid(trait))
      return problem.set("%s is %zu, but must be %s", key->name, trait.value, key->accepts);
    if (trait.key == kAccess && is_target_space && !means_all(trait.value) &&
        trait.value != kMemspace)
      return problem.set("in a space for other devices, access must be all or memspace");
    apply(trait, traits);
  }
  if (traits.kind.placement.partition != Partition::kInterleaved)
    traits.kind.placement.part_size = 0;
  if (traits.fallback != kAllocatorFb)
    traits.fb_data = kNullAllocator;
  else if (traits.fb_data == kNullAllocator)
    return problem.set("the fallback allocator_fb needs an allocator in fb_data");
  return traits;
}

std::optional<Handle> predefined_named(std::string_view name) {
  const Predefined* allocator = find_named(kPredefined, name);
  return allocator ? std::optional(allocator->handle) : std::nullopt;
}

std::optional<SpaceHandle> space_named(std::string_view name) {
  const SpaceName* space = find_named(kSpaces, name);
  return space ? std::optional(space->handle) : std::nullopt;
}

std::optional<Trait> parse_trait(std::string_view key, std::string_view value, Problem& problem) {
  const KeyName* known = find_named(kKeys, key);
  if (!known)
    return problem.set(
        "\"%.*s\" is no trait; use sync_hint, alignment, access, pool_size, fallback, fb_data, "
        "pinned, partition, part_size, pin_device, preferred_device, target_access or atomic_scope",
        OMPMEM_TEXT(key));
  const std::optional<uintptr_t> number = parse_value(known->key, value);
  if (!number)
    return problem.set("%s is \"%.*s\", but must be %s", known->name, OMPMEM_TEXT(value),
                       known->accepts);
  return Trait{known->key, *number};
}

}  // namespace ompmem::openmp
