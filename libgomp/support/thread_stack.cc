#include "libgomp/support/thread_stack.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "libgomp/support/bits.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/process.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem {
namespace {

constexpr size_t kRoom = 128 * kKiB;
constexpr size_t kGuard = 64 * kKiB;

// One mapping. The contexts are here because they are too large for a small stack.
struct Spare {
  char guard[kGuard];
  char stack[4 * kRoom];
  ucontext_t caller;
  ucontext_t callee;
  const Callback<>* action;
};

constinit std::atomic<Spare*> idle_spares[8] = {};
[[gnu::tls_model("initial-exec")]] constinit thread_local Spare* borrowed = nullptr;

// The kernel may give a quarter of the limit to the arguments, which lie above this address.
std::span<char> sure_part_of_main_stack() {
  static constinit std::atomic<size_t> known_size{0};
  if (rlimit limit{}; known_size == 0 && getrlimit(RLIMIT_STACK, &limit) == 0)
    known_size = std::min<size_t>(limit.rlim_cur / 4 * 3, 1024 * kMiB);
  const size_t size = known_size;
  return {reinterpret_cast<char*>(getauxval(AT_RANDOM) - size), size};
}

bool has_room() {
  const uintptr_t frame = address_of(__builtin_frame_address(0));
  const auto has_room_in = [=](std::span<char> stack) {
    const size_t left = frame - address_of(stack.data());
    return left >= kRoom && left < stack.size();
  };
  const std::span<char> own = own_stack();
  // The sanitizers would lose track of the thread, and give it a large stack anyway.
  return has_room_in(own.empty() ? sure_part_of_main_stack() : own) ||
         (borrowed && has_room_in(borrowed->stack)) || sanitizers::has_address_sanitizer() ||
         sanitizers::has_thread_sanitizer();
}

Spare* take_spare() {
  for (std::atomic<Spare*>& idle : idle_spares)
    if (Spare* spare = idle.exchange(nullptr)) return spare;
  const KeepErrno keep;
  // It is inaccessible at first, so that mlockall does not fill it.
  void* memory = mmap(nullptr, sizeof(Spare), PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  munlock(memory, sizeof(Spare));
  auto* spare = static_cast<Spare*>(memory);
  if (mprotect(spare->stack, sizeof(Spare) - kGuard, PROT_READ | PROT_WRITE) == 0) return spare;
  munmap(memory, sizeof(Spare));
  return nullptr;
}

void give_back(Spare* spare) {
  for (std::atomic<Spare*>& idle : idle_spares)
    if (Spare* none = nullptr; idle.compare_exchange_strong(none, spare)) return;
  munmap(spare, sizeof(Spare));
}

[[gnu::noinline]] void switch_to(Spare& spare) {
  getcontext(&spare.callee);
  spare.callee.uc_stack = {.ss_sp = spare.stack, .ss_flags = 0, .ss_size = sizeof spare.stack};
  spare.callee.uc_link = &spare.caller;
  makecontext(
      &spare.callee, [] { (*borrowed->action)(); }, 0);
  swapcontext(&spare.caller, &spare.callee);
}

}  // namespace

std::span<char> own_stack() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::span<char> stack;
  [[gnu::tls_model("initial-exec")]] static constinit thread_local bool is_known = false;
  if (std::exchange(is_known, true) || syscall(SYS_gettid) == getpid()) return stack;
  const DriverScope allocates;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  void* begin = nullptr;
  size_t size = 0;
  if (pthread_attr_getstack(&attributes, &begin, &size) == 0)
    stack = {static_cast<char*>(begin), size};
  pthread_attr_destroy(&attributes);
  return stack;
}

// Never inlined, so that the action's frame is not its caller's.
[[gnu::noinline]] void run_with_room(Callback<> action) {
  Spare* const spare = has_room() ? nullptr : take_spare();
  if (!spare) return action();
  spare->action = &action;
  Spare* const outer = std::exchange(borrowed, spare);
  switch_to(*spare);
  borrowed = outer;
  give_back(spare);
}

}  // namespace ompmem
