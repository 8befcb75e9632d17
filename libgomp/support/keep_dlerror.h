// This is linked into users' C programs too, so it must not call the C++ library.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstring>

#include "libgomp/support/imports.h"

namespace ompmem {

// Every call of the loader discards the thread's unread error, and frees the text that dlerror()
// has returned. This puts both aside, and afterwards drops any error that has arisen meanwhile.
//
// No function can do that. From 2.34 on, glibc keeps the error behind one thread-local pointer,
// which its own relocation leads to. Where there is none, this does nothing.
class [[nodiscard]] KeepDlerror {
 public:
  KeepDlerror() : place_(find_place()), kept_(place_ ? *place_ : nullptr) {
    if (place_) *place_ = nullptr;
  }
  KeepDlerror(const KeepDlerror&) = delete;
  ~KeepDlerror() {
    if (!place_) return;
    // The first call hands the error out, and the second frees it.
    if (*place_ && dlerror()) dlerror();
    *place_ = kept_;
  }

  // The first use walks the loaded objects, which is not safe beside a fork or under our locks.
  static void prepare() {
    if (offset_.load(std::memory_order_relaxed) != kUnknown) return;
    intptr_t offset = kAbsent;
    dl_iterate_phdr(find_offset, &offset);
    offset_.store(offset, std::memory_order_relaxed);
  }

 private:
  enum : intptr_t { kUnknown = 0, kAbsent = 1 };

  static int find_offset(dl_phdr_info* object, size_t, void* offset) {
    if (!strstr(object->dlpi_name, "libc.so.6")) return 0;
    Imports(*object).for_each_own([=](const Import& own) {
      if (strcmp(own.name.data(), "__libc_dlerror_result") == 0)
        *static_cast<intptr_t*>(offset) = reinterpret_cast<intptr_t>(*own.slot);
    });
    return 1;
  }

  static void** find_place() {
    prepare();
    const intptr_t offset = offset_.load(std::memory_order_relaxed);
    if (offset == kAbsent) return nullptr;
    return reinterpret_cast<void**>(static_cast<char*>(__builtin_thread_pointer()) + offset);
  }

  static inline constinit std::atomic<intptr_t> offset_{kUnknown};  // From the thread pointer.
  void** place_;
  void* kept_;
};

}  // namespace ompmem
