#include "libgomp/os/free_memory.h"

#include "libgomp/os/kernel_file.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/shelter.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem::os {
namespace {

// Version 1 writes "no limit" as a huge number.
constexpr size_t kNoLimitFrom = size_t{1} << 60;

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* swap_limit;
  std::string_view droppable[3];  // Keys of memory.stat.
};

constexpr CgroupFiles kVersion2{"/sys/fs/cgroup",
                                "memory.max",
                                "memory.current",
                                "memory.swap.max",
                                {"inactive_file ", "active_file ", "slab_reclaimable "}};
constexpr CgroupFiles kVersion1{"/sys/fs/cgroup/memory",
                                "memory.limit_in_bytes",
                                "memory.usage_in_bytes",
                                "memory.memsw.limit_in_bytes",
                                {"total_inactive_file ", "total_active_file ", "none "}};

// A limit may be on any ancestor: Slurm sets it on the job, and runs tasks in groups below that.
// In a container the path may be the host's, and only the mount's own root exists.
[[gnu::noinline]] void apply_cgroup(const char* root, const CgroupFiles& files,
                                    std::string_view path, size_t free_swap, FreeMemory& memory) {
  for (;; path = {path.data(), path.rfind('/')}) {
    const auto read = [&](const char* name) {
      return KernelFile("%s%s%.*s/%s", root, files.mount, OMPMEM_TEXT(path), name);
    };
    if (const size_t limit = read(files.limit).number().value_or(kUnlimited);
        limit < kNoLimitFrom) {
      size_t used = read(files.usage).number().value_or(0);
      const KernelFile stat = read("memory.stat");
      for (const std::string_view key : files.droppable)
        used -= std::min(used, stat.number(key).value_or(0));
      size_t swap = read(files.swap_limit).number().value_or(kUnlimited);
      if (&files == &kVersion1) swap -= std::min(swap, limit);  // That limit includes memory.
      // What is pinned cannot be swapped, but may push out the rest.
      const size_t left = limit - std::min(limit, used - std::min({used, swap, free_swap}));
      memory.total = std::min(memory.total, limit);
      if (left < memory.left) memory = {memory.total, left, true};
    }
    if (!path.starts_with('/')) return;
  }
}

[[gnu::noinline]] FreeMemory read_machine(const char* root, size_t& free_swap) {
  const KernelFile meminfo("%s/proc/meminfo", root);
  const auto total = meminfo.number("MemTotal:"), available = meminfo.number("MemAvailable:");
  free_swap = meminfo.number("SwapFree:").value_or(0) * kKiB;
  if (!total || !available) return {};
  return {*total * kKiB, std::min(*total * kKiB, *available * kKiB + free_swap)};
}

FreeMemory read_all(const char* root) {
  size_t free_swap = 0;
  FreeMemory memory = read_machine(root, free_swap);
  // Each line is NUMBER:CONTROLLERS:PATH. Version 2 names no controller.
  const KernelFile<16 * kKiB> groups("%s/proc/self/cgroup", root);
  for (Split line = split(groups.text(), '\n'); !line.before.empty();
       line = split(line.after, '\n')) {
    auto [controllers, path, found] = split(split(line.before, ':').after, ':');
    if (path == "/") path = {};
    if (found && controllers.empty())
      apply_cgroup(root, kVersion2, path, free_swap, memory);
    else if (controllers.find("memory") != std::string_view::npos)
      apply_cgroup(root, kVersion1, path, free_swap, memory);
  }
  return memory;
}

}  // namespace

FreeMemory read_free_memory(const char* root) {
  return sheltered([=] { return read_all(root); });
}

}  // namespace ompmem::os
