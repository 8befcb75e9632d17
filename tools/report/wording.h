// Figures as words, and other people's bytes as harmless text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ompmem::tools {

// Valid UTF-8 that neither steers a terminal nor reorders its line: other bytes become \xNN.
std::string printable(std::string_view bytes);
// The same, for an HTML element or a quoted attribute.
std::string html_text(std::string_view bytes);
// The same as a JSON string, with its quotes.
std::string json_text(std::string_view bytes);
std::string quoted(std::string_view bytes);

std::string size_text(uint64_t bytes);
std::string count_text(uint64_t count);
std::string time_text(uint64_t nanoseconds);
// "1 block", "2,000 blocks", "3 processes".
std::string counted(uint64_t count, std::string_view noun);
std::string file_name(std::string_view path);
std::string line_label(std::string_view path, int line);
// For the values of tracing::format::Kind and tracing::format::Construct.
std::string kind_name(unsigned kind);
std::string construct_name(unsigned construct);

}  // namespace ompmem::tools
