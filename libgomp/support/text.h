// Reading what users type. Nothing here throws, allocates or depends on the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace ompmem {

// Drops surrounding white space, and the quotes that env files and job scripts leave on a value.
constexpr std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\v\f";
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
    text.remove_suffix(text.size() - (text.find_last_not_of(kSpace) + 1));
    if (text.size() < 2 || text.front() != text.back() || (text[0] != '"' && text[0] != '\''))
      return text;
    text = {text.data() + 1, text.size() - 2};
  }
}

constexpr bool same_word(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

struct Split {
  std::string_view before;
  std::string_view after;
  bool found;
};

// Splits at the first `separator` and trims both halves.
constexpr Split split(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {trimmed(text), {}, false};
  return {trimmed({text.data(), at}), trimmed({text.data() + at + 1, text.size() - at - 1}), true};
}

template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Integer value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

inline std::optional<bool> parse_switch_word(std::string_view text) {
  for (const char* word : {"1", "true", "yes", "on"})
    if (same_word(text, word)) return true;
  for (const char* word : {"", "0", "false", "no", "off"})
    if (same_word(text, word)) return false;
  return std::nullopt;
}

// Any other number counts too.
inline std::optional<bool> parse_switch(std::string_view text) {
  if (const auto number = parse_integer<unsigned>(text)) return *number != 0;
  return parse_switch_word(text);
}

}  // namespace ompmem

// The two arguments of a "%.*s".
#define OMPMEM_TEXT(view) static_cast<int>((view).size()), (view).data()
