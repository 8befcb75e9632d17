#include "libgomp/os/stacks.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "libgomp/os/mapping.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/process.h"

namespace ompmem::os {

// The kernel keeps a gap below it, so it ends where the mapped pages do.
std::span<char> main_stack(char* known) {
  const KeepErrno keep;
  const size_t page = system_page_size();
  char* end = reinterpret_cast<char*>(align_up(getauxval(AT_RANDOM), page));
  // The loader may have put another name there, if it was run as a program.
  if (const auto name = reinterpret_cast<char*>(getauxval(AT_EXECFN)); name >= end - page)
    end = reinterpret_cast<char*>(align_up(address_of(name + strlen(name) + 1), page));
  char* begin = known ? known : end;
  size_t step = page;
  for (; is_mapped(begin - step, step); step *= 2) begin -= step;
  while ((step /= 2) >= page)
    if (is_mapped(begin - step, step)) begin -= step;
  return {begin, end};
}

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

}  // namespace ompmem::os
