#include "testsuite/stress/faults.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>

#include "testsuite/stress/choices.h"

namespace ompmem::stress::faults {
namespace {

struct Injector {
  bool started = false;
  bool just_failed = false;
  size_t count = 0;
  Choices choices{0};
};
constinit thread_local Injector injector;
constinit std::atomic<size_t> counts[kCalls] = {};

// Failures come in runs, or the runtime's second attempt would hide nearly all of them.
bool fails(Call call) {
  if (!injector.started) return false;
  injector.just_failed = injector.just_failed ? !injector.choices.one_in(4)
                                              : injector.choices.one_in(call == kMremap ? 4 : 32);
  if (!injector.just_failed) return false;
  ++injector.count;
  ++counts[call];
  errno = call == kMlock && injector.choices.one_in(2) ? EAGAIN : ENOMEM;
  return true;
}

// Not a static with a guard, since waiting for a guard calls syscall().
template <class Function>
Function* in_libc(std::atomic<Function*>& known, const char* name) {
  if (!known) known = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  return known;
}

}  // namespace

void start(uint64_t seed) { injector = {.started = true, .choices = Choices(seed)}; }
void stop() { injector.started = false; }
size_t injected(Call call) { return counts[call]; }
size_t injected_in_this_thread() { return injector.count; }

}  // namespace ompmem::stress::faults

using namespace ompmem::stress::faults;

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  static constinit std::atomic<void* (*)(void*, size_t, int, int, int, off_t)> real;
  if (fails(kMmap)) return MAP_FAILED;
  return in_libc(real, "mmap")(address, size, protection, flags, file, offset);
}

void* mremap(void* address, size_t size, size_t new_size, int flags, ...) noexcept {
  static constinit std::atomic<void* (*)(void*, size_t, size_t, int, ...)> real;
  va_list arguments;
  va_start(arguments, flags);
  void* target = (flags & MREMAP_FIXED) != 0 ? va_arg(arguments, void*) : nullptr;
  va_end(arguments);
  if (!fails(kMremap)) return in_libc(real, "mremap")(address, size, new_size, flags, target);
  // The kernel clears the target before the steps that can run out of memory.
  if (target) munmap(target, new_size);
  return MAP_FAILED;
}

long syscall(long number, ...) noexcept {
  static constinit std::atomic<long (*)(long, ...)> real;
  if (number == SYS_mlock && fails(kMlock)) return -1;
  long words[6];
  va_list arguments;
  va_start(arguments, number);
  for (long& word : words) word = va_arg(arguments, long);
  va_end(arguments);
  return in_libc(real, "syscall")(number, words[0], words[1], words[2], words[3], words[4],
                                  words[5]);
}
