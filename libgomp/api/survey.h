// What `ompmem info` asks of the library of its own release.
#pragma once

#include <cstddef>

namespace ompmem::api {

// Each fact is told as soon as it is known, since the next call of a driver may never return.
// `path` is its place in the output of `ompmem info --json`, as a JSON pointer.
struct Listener {
  void (*text)(const char* path, const char* value);
  void (*number)(const char* path, size_t value);  // kUnlimited stands for none.
  void (*flag)(const char* path, bool value);
};

// Where the text says what is being done.
inline constexpr char kSurveyStep[] = "/probe/step";

// A survey that stops once it knows the plugins opens no device.
enum class Depth { kPlugins, kAll };

}  // namespace ompmem::api

// Loads the plugins, settles the backend, and tries each kind of memory on the default device.
extern "C" [[gnu::visibility("default")]] void ompmem_survey(const ompmem::api::Listener* listener,
                                                             ompmem::api::Depth depth);
