#include "mpi/settings.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <initializer_list>

namespace ompmem::mpi {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Removes the leading characters that are in the set, and returns them.
std::string_view take(std::string_view& text, std::string_view set) {
  const std::string_view taken(text.data(), std::min(text.find_first_not_of(set), text.size()));
  text.remove_prefix(taken.size());
  return taken;
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The words are in lower case. Unlike strcasecmp, this does not depend on the locale.
bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto matches = [](char c, char lower) { return c == lower || c == lower - 'a' + 'A'; };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(text, word, matches); });
}

// Zero for what is no unit.
size_t bytes_in(std::string_view unit) {
  if (is_among(unit, {"", "b", "byte", "bytes"})) return 1;
  const size_t letter = std::string_view("kKmMgGtTpPeE").find(unit.front());
  unit.remove_prefix(1);
  if (letter == std::string_view::npos || !is_among(unit, {"", "b", "i", "ib"})) return 0;
  return size_t{1024} << (letter / 2 * 10);
}

template <class Integer>
bool read(std::string_view digits, Integer& value) {
  const char* const end = digits.data() + digits.size();
  const std::from_chars_result result = std::from_chars(digits.data(), end, value);
  return result.ec == std::errc{} && result.ptr == end;
}

}  // namespace

Setting::Setting(const char* name) {
  constexpr std::string_view kSpace = " \t\r\n\v\f";
  const char* value = secure_getenv(name);
  for (text_ = value ? value : "";; text_.remove_suffix(1)) {
    take(text_, kSpace);
    text_ = {text_.data(), text_.find_last_not_of(kSpace) + 1};
    if (text_.size() < 2 || text_.front() != text_.back()) return;
    if (!skip(text_, "\"") && !skip(text_, "'")) return;
  }
}

std::optional<bool> Setting::as_switch() const {
  if (is_among(text_, {"true", "yes", "on"})) return true;
  if (is_among(text_, {"", "false", "no", "off"})) return false;
  std::string_view digits = text_;
  skip(digits, "+");
  unsigned number = 0;
  return read(digits, number) ? std::optional(number != 0) : std::nullopt;
}

size_t Setting::as_size(size_t most) const {
  std::string_view rest = text_;
  skip(rest, "+");
  const std::string_view integer = take(rest, kDigits);
  const std::string_view fraction = skip(rest, ".") ? take(rest, kDigits) : "";
  skip(rest, "\xc2\xa0");  // A no-break space.
  take(rest, " \t");
  const size_t unit = bytes_in(rest);
  size_t units = 0, part = 0;
  if (unit == 0 || (unit == 1 && !fraction.empty()) || (!integer.empty() && !read(integer, units)))
    return 0;
  for (size_t i = fraction.size(); i-- > 0;) part = (part + unit * (fraction[i] - '0')) / 10;
  return part <= most && units <= (most - part) / unit ? units * unit + part : 0;
}

}  // namespace ompmem::mpi
