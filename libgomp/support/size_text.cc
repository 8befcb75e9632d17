#include "libgomp/support/size_text.h"

#include <cstdio>
#include <iterator>

#include "libgomp/support/text.h"

namespace ompmem {
namespace {

using Wide = unsigned __int128;

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.data(),
                                std::min(text.find_first_not_of("0123456789"), text.size()));
  text.remove_prefix(digits.size());
  return digits;
}

// "k", "kb" and "kib" are 1 << 10.
std::optional<size_t> unit_bytes(std::string_view unit) {
  for (const char* word : {"", "b", "byte", "bytes"})
    if (same_word(unit, word)) return 1;
  const std::string_view prefix(unit.data(), 1);
  unit.remove_prefix(1);
  if (!unit.empty() && !same_word(unit, "b") && !same_word(unit, "ib") && !same_word(unit, "i"))
    return std::nullopt;
  for (size_t bytes = 1; const char* letter : {"k", "m", "g", "t", "p", "e"}) {
    bytes <<= 10;
    if (same_word(prefix, letter)) return bytes;
  }
  return std::nullopt;
}

// floor(0.DIGITS * scale), exactly.
size_t fraction_of(std::string_view digits, size_t scale) {
  Wide value = 0;
  for (; !digits.empty(); digits.remove_suffix(1))
    value = (value + Wide{scale} * (digits.back() - '0')) / 10;
  return value;
}

}  // namespace

std::optional<size_t> parse_size(std::string_view text, size_t whole) {
  text = trimmed(text);
  for (const char* word : {"unlimited", "infinity", "inf", "max"})
    if (same_word(text, word)) return kUnlimited;
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::string_view integer_digits = take_digits(text);
  std::string_view fraction_digits;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction_digits = take_digits(text);
  }
  const std::optional<size_t> integer = integer_digits.empty() && !fraction_digits.empty()
                                            ? 0
                                            : parse_integer<size_t>(integer_digits);
  // A no-break space comes with text that was copied from a document.
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const bool is_share = text == "%";
  const std::optional<size_t> scale = is_share ? whole : unit_bytes(text);
  // "1.024" could be a thousand bytes, but is surely not one.
  if (!integer || !scale || (!is_share && scale == 1 && !fraction_digits.empty()))
    return std::nullopt;
  const Wide value = Wide{*integer} * *scale + fraction_of(fraction_digits, *scale);
  if (value > (is_share ? Wide{whole} * 100 : Wide{kUnlimited})) return std::nullopt;
  return is_share ? value / 100 : value;
}

SizeText::SizeText(size_t bytes) {
  static constexpr const char* kUnits[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  while (unit + 1 < std::size(kUnits) && bytes >> (10 * (unit + 1)) != 0) ++unit;
  const size_t whole = bytes >> (10 * unit);
  const size_t tenths = unit == 0 ? 0 : (bytes >> (10 * (unit - 1))) % 1024 * 10 / 1024;
  if (tenths == 0)
    snprintf(text_, sizeof text_, "%zu %s", whole, kUnits[unit]);
  else
    snprintf(text_, sizeof text_, "%zu.%zu %s", whole, tenths, kUnits[unit]);
}

}  // namespace ompmem
