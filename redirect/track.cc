// Every library's malloc, for the pinned mode and for traces. It only reports large blocks.
//
// Each function has the C library's version, and is not the default one. So every call that was
// linked with the C library comes here, but dlsym still finds the true allocator.
#include "redirect/next.h"
#include "redirect/tracking.h"

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#define C11_VERSION "GLIBC_2.16"
#else
#define FIRST_VERSION "GLIBC_2.17"
#define C11_VERSION "GLIBC_2.17"
#endif

using namespace ompmem::redirect;

namespace {

constinit Next<void*(size_t)> next_malloc("malloc");
constinit Next<void*(size_t, size_t)> next_calloc("calloc");
constinit Next<void*(size_t, size_t)> next_aligned_alloc("aligned_alloc");
constinit Next<void*(size_t, size_t)> next_memalign("memalign");
constinit Next<int(void**, size_t, size_t)> next_posix_memalign("posix_memalign");

// An older dlsym allocates, and does without if that fails.
template <class Function, class... Arguments>
void* call(Next<Function>& next, Arguments... arguments) {
  Function* const function = next.get();
  return function ? function(arguments...) : nullptr;
}

// dlsym would clear an error that the program has yet to read.
[[gnu::constructor]] void find_all() {
  next_malloc.get();
  next_calloc.get();
  next_aligned_alloc.get();
  next_memalign.get();
  next_posix_memalign.get();
}

}  // namespace

extern "C" {
#pragma GCC visibility push(default)

void* track_malloc(size_t size) {
  return tracked(size, 1, false, [=] { return call(next_malloc, size); });
}

void* track_calloc(size_t count, size_t size) {
  return tracked(product_or_most(count, size), 1, true,
                 [=] { return call(next_calloc, count, size); });
}

void* track_aligned_alloc(size_t alignment, size_t size) {
  return tracked(size, alignment, false, [=] { return call(next_aligned_alloc, alignment, size); });
}

void* track_memalign(size_t alignment, size_t size) {
  return tracked(size, alignment, false, [=] { return call(next_memalign, alignment, size); });
}

int track_posix_memalign(void** result, size_t alignment, size_t size) {
  return tracked(result, size, alignment,
                 [=] { return next_posix_memalign.get()(result, alignment, size); });
}

#pragma GCC visibility pop
}

asm(".symver track_malloc, malloc@" FIRST_VERSION);
asm(".symver track_calloc, calloc@" FIRST_VERSION);
asm(".symver track_aligned_alloc, aligned_alloc@" C11_VERSION);
asm(".symver track_memalign, memalign@" FIRST_VERSION);
asm(".symver track_posix_memalign, posix_memalign@" FIRST_VERSION);
