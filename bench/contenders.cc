#include "bench/contenders.h"

#include <dlfcn.h>
#include <omp.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace bench {
namespace {

template <class Function>
Function* find(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

std::optional<Contender> open_malloc(const char* path, const char* malloc, const char* free) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return std::nullopt;
  return Contender{
      MallocLike{find<void*(size_t)>(library, malloc), find<void(void*)>(library, free)}, false};
}

struct OpenmpRuntime {
  explicit OpenmpRuntime(const char* path)
      : library(path ? dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND) : nullptr) {}

  std::optional<Contender> with(uintptr_t allocator, bool locks) const {
    if (!library) return std::nullopt;
    const auto realloc = find<void*(void*, size_t, uintptr_t, uintptr_t)>(library, "omp_realloc");
    return Contender{OpenmpLike{find<void*(size_t, uintptr_t)>(library, "omp_alloc"),
                                find<void(void*, uintptr_t)>(library, "omp_free"), allocator},
                     locks, [=](void* block, size_t, size_t size) {
                       return realloc(block, size, allocator, allocator);
                     }};
  }

  uintptr_t pinned(uintptr_t pool_size = omp_atv_default) const {
    if (!library) return omp_null_allocator;
    const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                       {omp_atk_fallback, omp_atv_null_fb},
                                       {omp_atk_pool_size, pool_size}};
    const auto init = find<decltype(omp_init_allocator)>(library, "omp_init_allocator");
    return init(omp_default_mem_space, 3, traits);
  }

  void* library;
};

// The fence has nothing to wait for, so a fenced pool's figure is that of its bookkeeping.
std::optional<Contender> create_pinned_pool(void* library, bool fenced) {
  ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
  if (fenced) config.fence = [](void*) { return OMPMEM_SUCCESS; };
  const auto get_provider = find<decltype(ompmem_get_provider)>(library, "ompmem_get_provider");
  const auto create = find<decltype(ompmem_pool_create)>(library, "ompmem_pool_create");
  ompmem_provider provider = nullptr;
  ompmem_pool pool = nullptr;
  if (get_provider(OMPMEM_KIND_PINNED, OMPMEM_HOST, &provider) != OMPMEM_SUCCESS ||
      create(provider, &config, &pool) != OMPMEM_SUCCESS)
    return std::nullopt;
  return Contender{PoolLike{find<decltype(ompmem_pool_alloc)>(library, "ompmem_pool_alloc"),
                            find<decltype(ompmem_pool_free)>(library, "ompmem_pool_free"), pool},
                   true};
}

std::optional<Contender> open_ompmem(const std::string& variant) {
  constexpr uintptr_t kUnifiedSharedMemAlloc = 10;
  const OpenmpRuntime libgomp("libgomp.so.1");  // As in any OpenMP program.
  const OpenmpRuntime ompmem("libompmem.so.1");
  if (!ompmem.library) return std::nullopt;
  if (variant == "-check") setenv("OMPMEM_CHECK", "1", 1);
  if (variant == "-default") return ompmem.with(omp_default_mem_alloc, false);
  if (variant == "-usm") return ompmem.with(kUnifiedSharedMemAlloc, false);
  if (variant == "-pool") return ompmem.with(ompmem.pinned(uintptr_t{1} << 34), true);
  if (variant == "-created") return create_pinned_pool(ompmem.library, false);
  if (variant == "-fenced") return create_pinned_pool(ompmem.library, true);
  if (variant == "-clause")
    return Contender{
        ClauseLike{find<void*(size_t, size_t, uintptr_t)>(ompmem.library, "GOMP_alloc"),
                   find<void(void*, uintptr_t)>(ompmem.library, "GOMP_free"), ompmem.pinned()},
        true};
  return variant.empty() || variant == "-check" || variant == "-trace"
             ? ompmem.with(ompmem.pinned(), true)
             : std::nullopt;
}

// The lock goes with the mapping, and mremap extends it.
void* resize_mapping(void* block, size_t size, size_t new_size) {
  void* moved = mremap(block, size, new_size, MREMAP_MAYMOVE);
  return moved != MAP_FAILED ? moved : nullptr;
}

void* map_pages(size_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// The padding stays mapped, and is never touched.
void* map_huge_pages(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  size_t room = size + kHugePage;
  void* block = map_pages(room);
  if (block != MAP_FAILED) madvise(std::align(kHugePage, size, block, room), size, MADV_HUGEPAGE);
  return block;
}

}  // namespace

void* MlockPerBlock::allocate(size_t size) const {
  void* block = huge ? map_huge_pages(size) : map_pages(size);
  return block != MAP_FAILED && mlock(block, size) == 0 ? block : nullptr;
}

void MlockPerBlock::release(void* block, size_t size) { munmap(block, size); }

std::optional<Contender> open_contender(const std::string& name) {
  if (name.starts_with("ompmem")) return open_ompmem(name.substr(strlen("ompmem")));
  if (name == "mimalloc") return open_malloc("libmimalloc.so.2", "mi_malloc", "mi_free");
  if (name == "tcmalloc") return open_malloc("libtcmalloc_minimal.so.4", "tc_malloc", "tc_free");
  if (name == "jemalloc") return open_malloc("libjemalloc.so.2", "malloc", "free");
  if (name == "glibc") return open_malloc("libc.so.6", "malloc", "free");
  if (name == "mlock") return Contender{MlockPerBlock{}, true, resize_mapping};
  if (name == "mlock-huge") return Contender{MlockPerBlock{.huge = true}, true};
  if (name == "libgomp") return OpenmpRuntime("libgomp.so.1").with(omp_default_mem_alloc, false);
  if (name == "libgomp16") {
    const OpenmpRuntime libgomp(getenv("BENCH_LIBGOMP16"));
    return libgomp.with(libgomp.pinned(), true);
  }
  if (name.starts_with("umf-")) return open_umf(name.substr(strlen("umf-")));
  return std::nullopt;
}

}  // namespace bench
