#include "libgomp/openmp/llvm_memory.h"

#include <cstring>

#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/address_map.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"

namespace ompmem::openmp::llvm_memory {
namespace {

// llvm_omp_target_{host,shared,device}_mem_space, and the allocators of the same numbers.
constexpr uintptr_t kTargetHost = 100;
constexpr uintptr_t kTargetDevice = 102;

bool is_target_number(uintptr_t number) { return number >= kTargetHost && number <= kTargetDevice; }

struct Made {
  SpaceHandle space;
  Handle fallback;
};

// Most processes never fill one, and then never take its lock.
template <class Value>
class Records {
 public:
  std::optional<Value> find(const void* key) {
    if (!ever_used_) return std::nullopt;
    const Lock lock(mutex_);
    const Value* value = map_.find(key);
    return value ? std::optional(*value) : std::nullopt;
  }

  // What was released without us may have left its record.
  bool put(const void* key, const Value& value) {
    const Lock lock(mutex_);
    ever_used_ = true;
    if (map_.find(key)) map_.erase(key);
    return map_.insert(key, value);
  }

  void erase(const void* key) {
    const Lock lock(mutex_);
    if (map_.find(key)) map_.erase(key);
  }

  void on_fork(ForkPhase phase) { mutex_.hold_across_fork(phase); }

 private:
  Mutex mutex_{LockRank::kLlvmRecords};
  std::atomic<bool> ever_used_{false};
  AddressMap<Value> map_;
};

constinit Records<Made> made_allocators;
constinit Records<Block> made_blocks;

const void* key_of(Handle handle) { return reinterpret_cast<const void*>(handle); }

// The predefined allocator that gives the same memory. Without libomptarget, libomp gives host
// memory whatever the space.
Handle predefined_like(Handle handle) {
  const std::optional<Made> made = made_allocators.find(key_of(handle));
  return made && runtimes::libomptarget() ? made->space : handle;
}

std::optional<int> device_of_new_block(Handle handle) {
  if (predefined_like(handle) != kTargetDevice || !runtimes::libomptarget()) return std::nullopt;
  return runtimes::libomp()->get_default_device();
}

bool clear(const Block& block) {
  if (!block.device) return memset(block.address, 0, block.size) != nullptr;
  if (const auto fill = runtimes::libomptarget()->target_memset)
    return fill(block.address, 0, block.size, *block.device) != nullptr;
  report_error("omp_calloc: this libomptarget cannot clear device memory; use omp_alloc");
  return false;
}

}  // namespace

bool is_space(SpaceHandle space) { return is_target_number(space) && runtimes::libomp(); }

bool is_allocator(Handle handle) {
  return is_target_number(handle) ? runtimes::libomp() != nullptr
                                  : made_allocators.find(key_of(handle)).has_value();
}

Handle create_allocator(SpaceHandle space, std::span<const Trait> traits) {
  constexpr size_t kMoreThanKeys = 32;
  Trait passed[kMoreThanKeys] = {};
  if (traits.size() > kMoreThanKeys) {
    report_error("omp_init_allocator: %zu traits are too many; give each key once", traits.size());
    return kNullAllocator;
  }
  int count = 0;
  bool falls_back = false;
  Handle fb_data = kNullAllocator;
  for (const Trait& trait : traits) {
    if (trait.value == kDefault) continue;
    if (trait.key == kFbData) {
      fb_data = trait.value;
    } else if (trait.key == kFallback && trait.value == kAllocatorFb) {
      falls_back = true;
      passed[count++] = {kFallback, kNullFb};
    } else {
      passed[count++] = trait;
    }
  }
  const runtimes::Libomp& libomp = *runtimes::libomp();
  const Handle handle = libomp.init_allocator(libomp.thread(), space, count, passed);
  if (!handle || made_allocators.put(key_of(handle), {space, falls_back ? fb_data : 0}))
    return handle;
  destroy_allocator(handle);
  return kNullAllocator;
}

void destroy_allocator(Handle handle) {
  made_allocators.erase(key_of(handle));
  const runtimes::Libomp& libomp = *runtimes::libomp();
  libomp.destroy_allocator(libomp.thread(), handle);
}

Handle fallback_of(Handle handle) {
  return made_allocators.find(key_of(handle)).value_or(Made{}).fallback;
}

std::optional<Block> allocate(size_t size, size_t alignment, bool zeroed, Handle handle) {
  void* address = runtimes::libomp()->allocate(size, alignment, handle);
  if (!address) return std::nullopt;
  const Block block{address, size, handle, device_of_new_block(handle)};
  if ((!zeroed || clear(block)) && made_blocks.put(address, block)) return block;
  release(block);
  return std::nullopt;
}

void release(const Block& block) {
  made_blocks.erase(block.address);
  const runtimes::Libomp& libomp = *runtimes::libomp();
  // libomp frees on the default device of the moment, and 19 only through a predefined allocator.
  const int current = libomp.get_default_device();
  libomp.set_default_device(block.device.value_or(current));
  libomp.free(libomp.thread(), block.address, predefined_like(block.allocator));
  libomp.set_default_device(current);
}

std::optional<Block> find_recorded(void* address) { return made_blocks.find(address); }

std::optional<Block> find(void* address) {
  if (const std::optional<Block> recorded = find_recorded(address)) return recorded;
  const std::optional<runtimes::LlvmHeader> header = runtimes::llvm_header_of(address);
  if (!header) return std::nullopt;
  return Block{address, header->size, header->allocator, {}};
}

bool copy(const Block& to, const Block& from) {
  const size_t size = std::min(to.size, from.size);
  if (!to.device && !from.device) return memcpy(to.address, from.address, size) != nullptr;
  const int host = runtimes::libomp()->get_initial_device();
  return runtimes::libomptarget()->target_memcpy(to.address, from.address, size, 0, 0,
                                                 to.device.value_or(host),
                                                 from.device.value_or(host)) == 0;
}

void on_fork(ForkPhase phase) {
  made_allocators.on_fork(phase);
  made_blocks.on_fork(phase);
}

}  // namespace ompmem::openmp::llvm_memory
