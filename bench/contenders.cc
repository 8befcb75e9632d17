#include "bench/contenders.h"

#include <dlfcn.h>
#include <omp.h>
#include <sys/mman.h>

#include <cstdlib>
#include <vector>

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

std::optional<Contender> open_pinned(const char* path) {
  void* library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND) : nullptr;
  if (!library) return std::nullopt;
  const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                     {omp_atk_fallback, omp_atv_null_fb}};
  const auto init = find<decltype(omp_init_allocator)>(library, "omp_init_allocator");
  return Contender{OpenmpLike{find<void*(size_t, uintptr_t)>(library, "omp_alloc"),
                              find<void(void*, uintptr_t)>(library, "omp_free"),
                              init(omp_default_mem_space, 2, traits)},
                   true};
}

}  // namespace

void* MlockPerBlock::allocate(size_t size) {
  void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block != MAP_FAILED && mlock(block, size) == 0 ? block : nullptr;
}

void MlockPerBlock::release(void* block, size_t size) { munmap(block, size); }

std::optional<Contender> open_contender(const std::string& name) {
  if (name == "ompmem") return open_pinned("libompmem.so.1");
  if (name == "mimalloc") return open_malloc("libmimalloc.so.2", "mi_malloc", "mi_free");
  if (name == "glibc") return open_malloc("libc.so.6", "malloc", "free");
  if (name == "mlock") return Contender{MlockPerBlock{}, true};
  return std::nullopt;
}

}  // namespace bench
