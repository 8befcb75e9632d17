// Tries every replaceable operator new with every operator delete that matches it.
#pragma once

#include "testsuite/ompmem.modes/support/modes.h"

#include <new>

inline void check_new_forms(size_t size, block_test* is_right) {
  constexpr size_t kAlignment = 512;
  constexpr std::align_val_t kAligned{kAlignment};
  const auto checked = [&](const char* call, void* block, size_t alignment) {
    if (!is_right(block, size)) FAIL("%s gave the wrong memory for %zu bytes", call, size);
    if (!is_aligned(block, alignment)) FAIL("%s is not aligned to %zu", call, alignment);
    return filled(block, size, 7);
  };
#define PLAIN(call) checked(#call, call, __STDCPP_DEFAULT_NEW_ALIGNMENT__)
#define WIDE(call) checked(#call, call, kAlignment)
  operator delete(PLAIN(operator new(size)));
  operator delete(PLAIN(operator new(size)), size);
  operator delete(PLAIN(operator new(size, std::nothrow)), std::nothrow);
  operator delete[](PLAIN(operator new[](size)));
  operator delete[](PLAIN(operator new[](size)), size);
  operator delete[](PLAIN(operator new[](size, std::nothrow)), std::nothrow);
  operator delete(WIDE(operator new(size, kAligned)), kAligned);
  operator delete(WIDE(operator new(size, kAligned)), size, kAligned);
  operator delete(WIDE(operator new(size, kAligned, std::nothrow)), kAligned, std::nothrow);
  operator delete[](WIDE(operator new[](size, kAligned)), kAligned);
  operator delete[](WIDE(operator new[](size, kAligned)), size, kAligned);
  operator delete[](WIDE(operator new[](size, kAligned, std::nothrow)), kAligned, std::nothrow);
#undef PLAIN
#undef WIDE
}
