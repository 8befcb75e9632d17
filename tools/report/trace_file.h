// The header and the records of one trace, read in order and never held whole.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "libgomp/tracing/format.h"

namespace ompmem::tools {

class TraceFile {
 public:
  // Reads the header. Throws std::runtime_error, with the name, if this is no trace that we know.
  TraceFile(FILE* stream, std::string name);

  const std::string& name() const { return name_; }
  const tracing::format::Header& header() const { return header_; }
  uint64_t bytes_read() const { return bytes_read_; }

  // Empty at the end. Valid until the next call.
  std::span<const tracing::format::Record> next_records();

 private:
  size_t read(void* to, size_t size);
  [[noreturn]] void refuse(const std::string& reason) const;

  FILE* stream_;
  std::string name_;
  tracing::format::Header header_{};
  std::vector<tracing::format::Record> records_;
  uint64_t bytes_read_ = 0;
};

}  // namespace ompmem::tools
