// The text behind GOMP_OFFLOAD_last_error, kept per thread.
#pragma once

namespace ompmem::plugin {

[[gnu::format(printf, 1, 2)]] void set_last_error(const char* format, ...);

}  // namespace ompmem::plugin
