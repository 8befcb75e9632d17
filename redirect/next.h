// For functions that stand before those of the C and C++ libraries. All that their files define is
// weak: a program's own definitions win, and the specs may name the object twice.
#pragma once

#include <dlfcn.h>

#include <atomic>

#include "libgomp/openmp/modes.h"
#include "libgomp/support/keep_dlerror.h"
#include "libgomp/support/process.h"

#define INTERPOSED [[gnu::weak, gnu::visibility("default")]]

namespace ompmem::redirect {

// The definition after this module's, which may be jemalloc's or a sanitizer's.
template <class Function>
class Next {
 public:
  explicit constexpr Next(const char* name) : name_(name) {}

  Function* known() const { return function_.load(std::memory_order_relaxed); }

  Function* get() {
    Function* function = known();
    return function || absent_.load(std::memory_order_relaxed) ? function : find();
  }

 private:
  // dlsym may call free, so that may find no next definition yet.
  [[gnu::noinline]] Function* find() {
    static constinit thread_local bool searching = false;
    if (searching) return nullptr;
    const KeepErrno keep_errno;
    const KeepDlerror keep_dlerror;
    searching = true;
    function_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
    absent_ = !function_;
    searching = false;
    if (absent_) dlerror();  // The program must not find our error there.
    return function_;
  }

  const char* name_;
  std::atomic<Function*> function_{nullptr};
  std::atomic<bool> absent_{false};
};

// A function that costs what a call through the PLT does, once it is known that there is no device.
template <auto kRedirected>
class Bypass;

template <class Result, class... Arguments, Result (*kRedirected)(Arguments...)>
class Bypass<kRedirected> {
 public:
  static Result call(Arguments... arguments) {
    return target_.load(std::memory_order_relaxed)(arguments...);
  }

  // For kRedirected to call.
  static void if_off_go_to(Result (*next)(Arguments...)) {
    if (ompmem_mode_state.is_off.load(std::memory_order_relaxed)) [[unlikely]]
      target_ = next;
  }

 private:
  static inline std::atomic<Result (*)(Arguments...)> target_{kRedirected};
};

// dlerror() calls realloc, and a dlsym made from there would free the error that it is working on.
// So the next free and realloc are found before anything needs them.
[[gnu::weak, gnu::visibility("hidden")]] void find_next_frees();

}  // namespace ompmem::redirect
