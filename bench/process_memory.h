// The kernel's view of this process's memory.
#pragma once

#include <cstdio>
#include <fstream>
#include <string>

namespace bench {

// A field of /proc/self/status, such as "VmLck:".
inline double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field)) return std::stod(line.substr(field.size())) * 1024;
  return 0;
}

inline bool is_locked(const void* block) {
  std::ifstream maps("/proc/self/smaps");
  bool inside = false;
  for (std::string line; std::getline(maps, line);) {
    void *start = nullptr, *end = nullptr;
    if (sscanf(line.c_str(), "%p-%p ", &start, &end) == 2)
      inside = start <= block && block < end;
    else if (inside && line.starts_with("VmFlags:"))
      return line.find(" lo") != std::string::npos;
  }
  return false;
}

}  // namespace bench
