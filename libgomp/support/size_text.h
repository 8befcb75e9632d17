#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ompmem {

inline constexpr size_t kUnlimited = SIZE_MAX;

inline constexpr char kSizeForms[] =
    "a number of bytes, a size such as 512M, 2 GiB or 1.5g, a share of memory such as 25%, or "
    "unlimited";

// A size as people type it. Every unit is binary, and a percentage is of `whole`.
std::optional<size_t> parse_size(std::string_view text, size_t whole);

// A size for people: "100 bytes", "64 KiB", "1.5 MiB".
class SizeText {
 public:
  explicit SizeText(size_t bytes);
  const char* c_str() const { return text_; }

 private:
  char text_[32];
};

}  // namespace ompmem
