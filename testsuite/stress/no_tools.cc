// Stands in for support/sanitizers.cc. A runtime that finds a sanitizer closes its fast paths, and
// here those are what the sanitizer is to see.
#include "libgomp/os/populate.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem::sanitizers {

bool has_address_sanitizer() { return false; }
bool has_leak_sanitizer() { return false; }
bool has_thread_sanitizer() { return false; }
bool has_valgrind() { return false; }
void note_allocated(const Extent&, bool) {}
void note_freed(const Extent&) {}
void note_returned_to_pool(const Extent&) {}
void ignore_races(bool) {}
void add_root(const void*, size_t) {}
void remove_root(const void*, size_t) {}
void report_bad_free(void*) {}

}  // namespace ompmem::sanitizers

// It stands in for os/populate.cc too, which would start threads that the sanitizer cannot follow.
namespace ompmem::os {

bool may_start_helpers() { return false; }
void populate(char*, size_t, const cpu_set_t&, unsigned) {}

}  // namespace ompmem::os
