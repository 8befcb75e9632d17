// UMF 1.x, from the library that BENCH_UMF names. Its few declarations are repeated here so that
// the benchmarks build without it.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "bench/contenders.h"

namespace bench {
namespace {

constexpr int kSuccess = 0;
constexpr int kOutOfHostMemory = 1;

int allocate_locked(void*, size_t size, size_t alignment, void** result) {
  const size_t page = getpagesize();
  size = (size + page - 1) / page * page;
  const size_t slack = alignment > page ? alignment : 0;
  auto* mapped = static_cast<char*>(
      mmap(nullptr, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapped == MAP_FAILED) return kOutOfHostMemory;
  const size_t front = slack != 0 ? -reinterpret_cast<uintptr_t>(mapped) % alignment : 0;
  if (front != 0) munmap(mapped, front);
  if (front != slack) munmap(mapped + front + size, slack - front);
  *result = mapped + front;
  return mlock(*result, size) == 0 ? kSuccess : kOutOfHostMemory;
}

// umf_memory_provider_ops_t.
struct ProviderOps {
  uint32_t version = 1 << 16;
  int (*initialize)(const void*, void**) = [](const void*, void** provider) {
    *provider = provider;
    return kSuccess;
  };
  int (*finalize)(void*) = [](void*) { return kSuccess; };
  int (*alloc)(void*, size_t, size_t, void**) = allocate_locked;
  int (*free)(void*, void*, size_t) = [](void*, void* memory, size_t size) {
    return munmap(memory, size);
  };
  int (*last_error)(void*, const char**, int32_t*) = [](void*, const char** text, int32_t* code) {
    *text = "mmap or mlock failed";
    return *code = kSuccess;
  };
  int (*recommended_page_size)(void*, size_t, size_t*) = [](void*, size_t, size_t* size) {
    *size = getpagesize();
    return kSuccess;
  };
  int (*min_page_size)(void*, const void*, size_t*) = [](void*, const void*, size_t* size) {
    *size = getpagesize();
    return kSuccess;
  };
  int (*name)(void*, const char**) = [](void*, const char** name) {
    *name = "mlock";
    return kSuccess;
  };
  void* optional[10] = {};
};

}  // namespace

std::optional<Contender> open_umf(const std::string& pool_name) {
  const char* path = getenv("BENCH_UMF");
  void* library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (!library) return std::nullopt;
  const auto call = [&](const char* name, auto... arguments) {
    return reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(library, name))(arguments...);
  };
  static const ProviderOps kOps;
  void *provider = nullptr, *parameters = nullptr, *pool = nullptr;
  if (call("umfMemoryProviderCreate", &kOps, parameters, &provider) != kSuccess)
    return std::nullopt;
  const bool disjoint = pool_name == "disjoint";
  if (disjoint) {
    // By default this pool caches next to nothing.
    call("umfDisjointPoolParamsCreate", &parameters);
    call("umfDisjointPoolParamsSetSlabMinSize", parameters, size_t{64} << 10);
    call("umfDisjointPoolParamsSetMaxPoolableSize", parameters, size_t{32} << 20);
    call("umfDisjointPoolParamsSetCapacity", parameters, size_t{64});
  }
  const auto pool_ops = reinterpret_cast<const void* (*)()>(
      dlsym(library, disjoint ? "umfDisjointPoolOps" : "umfScalablePoolOps"));
  if (!pool_ops() || call("umfPoolCreate", pool_ops(), provider, parameters, 0U, &pool) != kSuccess)
    return std::nullopt;
  return Contender{
      UmfLike{reinterpret_cast<void* (*)(void*, size_t)>(dlsym(library, "umfPoolMalloc")),
              reinterpret_cast<int (*)(void*, void*)>(dlsym(library, "umfPoolFree")), pool},
      true};
}

}  // namespace bench
