#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstdarg>
#include <cstdio>

#include "libgomp/support/text.h"

namespace ompmem::os {

// The start of a small text file of /proc or /sys; empty if it cannot be read.
template <size_t kMostBytes = PATH_MAX>
class KernelFile {
 public:
  [[gnu::format(printf, 2, 3)]] explicit KernelFile(const char* path_format, ...) {
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(text_, sizeof text_, path_format, arguments);
    va_end(arguments);
    // System calls, since the library's wrappers are cancellation points.
    const long file = syscall(SYS_openat, AT_FDCWD, text_, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    for (long got = 1; got > 0 && length_ < sizeof text_; length_ += std::max(got, 0L))
      got = syscall(SYS_read, file, text_ + length_, sizeof text_ - length_);
    syscall(SYS_close, file);
  }

  std::string_view text() const { return {text_, length_}; }

  // The number after `key` at the start of a line.
  std::optional<size_t> number(std::string_view key = "") const {
    for (Split line = split(text(), '\n'); !line.before.empty(); line = split(line.after, '\n')) {
      if (!line.before.starts_with(key)) continue;
      line.before.remove_prefix(key.size());
      return parse_integer<size_t>(split(trimmed(line.before), ' ').before);
    }
    return std::nullopt;
  }

 private:
  char text_[kMostBytes];
  size_t length_ = 0;
};

}  // namespace ompmem::os
