#include "plugin/last_error.h"

#include <ompmem/plugin.h>

#include <cstdarg>
#include <cstdio>

namespace {
constinit thread_local char last_error[320] = "";
}  // namespace

void ompmem::plugin::set_last_error(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(last_error, sizeof last_error, format, arguments);
  va_end(arguments);
}

const char* GOMP_OFFLOAD_last_error() { return last_error[0] != '\0' ? last_error : nullptr; }
