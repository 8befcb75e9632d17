#include "testsuite/drivers/cuda/ptx.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace sim::cuda {
namespace {

// Removes and returns the next word, together with any separators before it.
std::string_view take_word(std::string_view& text, const char* separators = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

uint64_t to_number(std::string_view word) {
  return std::strtoull(std::string(word).c_str(), nullptr, 0);
}

// Takes what follows ".global" or ".const", such as ".align 8 .u32 name[3] = { 1,2,3 }".
void read_variable(std::string_view text, PtxSymbols& symbols) {
  std::string_view type = take_word(text);
  if (type == ".align") {
    take_word(text);
    type = take_word(text);
  }
  const size_t element_size = type.size() > 2 ? to_number(type.substr(2)) / 8 : 0;
  const std::string name(take_word(text, " \t[="));
  const size_t count = text.starts_with('[') ? to_number(take_word(text, "[]")) : 1;
  if (element_size == 0 || element_size > sizeof(uint64_t) || count == 0) return;

  PtxVariable& variable = symbols.variables[name] = {element_size * count, {}};
  text.remove_prefix(std::min(text.find('='), text.size()));
  while (variable.leading_bytes.size() < variable.size) {
    const std::string_view element = take_word(text, " \t\r\n={},");
    if (element.empty()) break;
    const uint64_t value = to_number(element);
    for (size_t i = 0; i < element_size; ++i)
      variable.leading_bytes.push_back(static_cast<char>(value >> (8 * i)));
  }
}

}  // namespace

bool is_ptx(std::string_view text) { return text.find(".version") != std::string_view::npos; }

PtxSymbols read_ptx_symbols(std::string_view text) {
  PtxSymbols symbols;
  while (!text.empty()) {
    std::string_view directive = take_word(text);
    if (directive == ".visible" || directive == ".weak") directive = take_word(text);
    if (directive == ".entry") symbols.entries.emplace(take_word(text, " \t\r\n("));
    if (directive == ".global" || directive == ".const")
      read_variable(text.substr(0, text.find(';')), symbols);
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
  return symbols;
}

}  // namespace sim::cuda
