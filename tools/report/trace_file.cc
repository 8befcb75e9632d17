#include "tools/report/trace_file.h"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <stdexcept>

#include "tools/report/wording.h"

namespace ompmem::tools {

using tracing::format::Header;
using tracing::format::Record;

TraceFile::TraceFile(FILE* stream, std::string name)
    : stream_(stream), name_(std::move(name)), records_(2048) {
  const size_t size = read(&header_, sizeof header_);
  if (size == 0) refuse("is empty; `ompmem run --trace FILE` writes a trace");
  if (memcmp(header_.magic, tracing::format::kMagic, std::min(size, sizeof header_.magic)) != 0)
    refuse("is not an ompmem trace; `ompmem run --trace FILE` writes one");
  if (header_.version > tracing::format::kVersion)
    refuse("has trace format " + std::to_string(header_.version) + ", but this ompmem reads only " +
           std::to_string(tracing::format::kVersion) + "; use the release that wrote it");
  if (size < sizeof header_) refuse("is cut off within its header; copy or record it again");
  if (header_.version == 0 || header_.header_size != sizeof(Header) ||
      header_.record_size != sizeof(Record))
    refuse("has a damaged header; copy or record it again");
}

std::span<const Record> TraceFile::next_records() {
  return {records_.data(),
          read(records_.data(), records_.size() * sizeof(Record)) / sizeof(Record)};
}

// After a short read the records of a file that still grows would be out of step.
size_t TraceFile::read(void* to, size_t size) {
  if (feof(stream_)) return 0;
  const size_t got = fread(to, 1, size, stream_);
  if (ferror(stream_)) refuse(std::string("cannot be read: ") + strerror(errno));
  bytes_read_ += got;
  return got;
}

void TraceFile::refuse(const std::string& reason) const {
  throw std::runtime_error(quoted(name_) + " " + reason);
}

}  // namespace ompmem::tools
