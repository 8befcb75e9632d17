#include "tools/report/wording.h"

#include <bit>
#include <cstdio>
#include <iterator>

#include "libgomp/support/size_text.h"
#include "libgomp/tracing/advice.h"

namespace ompmem::tools {
namespace {

bool is_harmless(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  const bool is_control = code < 0x20 || within(0x7f, 0x9f);
  const bool steers_layout =
      code == 0x61c || within(0x200e, 0x200f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return !is_control && !steers_layout && !within(0xd800, 0xdfff) && code <= 0x10ffff;
}

// The length of the first character, or 0 if it must be escaped.
size_t harmless_length(std::string_view bytes) {
  static constexpr char32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(bytes[0]);
  const size_t length = std::countl_one(first);
  if (length == 0) return is_harmless(first) ? 1 : 0;
  if (length == 1 || length > 4 || length > bytes.size()) return 0;
  char32_t code = first & (0x7f >> length);
  for (const char next : bytes.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  return code >= kLeastOfLength[length] && is_harmless(code) ? length : 0;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = harmless_length(bytes);
    if (length == 0) {
      char escape[5];
      snprintf(escape, sizeof escape, "\\x%02x", static_cast<unsigned char>(bytes[0]));
      text += escape;
    }
    text += bytes.substr(0, length);
    bytes.remove_prefix(length == 0 ? 1 : length);
  }
  return text;
}

std::string html_text(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    switch (c) {
      case '&': text += "&amp;"; break;
      case '<': text += "&lt;"; break;
      case '>': text += "&gt;"; break;
      case '"': text += "&quot;"; break;
      case '\'': text += "&#39;"; break;
      default: text += c;
    }
  }
  return text;
}

std::string json_text(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : printable(bytes)) text.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
  return text + '"';
}

std::string quoted(std::string_view bytes) { return printable(bytes).insert(0, 1, '\'') + '\''; }

std::string size_text(uint64_t bytes) { return bytes == 1 ? "1 byte" : SizeText(bytes).c_str(); }

std::string count_text(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string time_text(uint64_t nanoseconds) {
  static constexpr const char* kUnits[] = {"ns", "us", "ms", "s"};
  auto time = static_cast<double>(nanoseconds);
  size_t unit = 0;
  for (; time >= 999.5 && unit + 1 < std::size(kUnits); ++unit) time /= 1000;
  char text[32];
  snprintf(text, sizeof text, time < 999.5 ? "%.3g %s" : "%.0f %s", time, kUnits[unit]);
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  const char* ending = count == 1 ? "" : noun.ends_with('s') ? "es" : "s";
  return count_text(count).append(" ").append(noun).append(ending);
}

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string line_label(std::string_view path, int line) {
  return file_name(path).append(":").append(std::to_string(line));
}

std::string kind_name(unsigned kind) {
  static constexpr const char* kNames[] = {"pageable", "pinned", "USM", "device"};
  return kNames[kind];
}

std::string construct_name(unsigned construct) {
  return tracing::advice::construct_name(static_cast<tracing::format::Construct>(construct));
}

}  // namespace ompmem::tools
