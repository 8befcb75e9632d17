// Calls that exist only so that a client can look them up.  Making one is a violation.

#include "testsuite/drivers/hsa/call.h"

// None reads an argument, so one signature serves under each exported name.
#define UNMODELLED(name)                                                        \
  [[gnu::visibility("default")]] uint64_t unmodelled_##name() __asm__(#name);   \
  uint64_t unmodelled_##name() {                                                \
    return sim::hsa::Call(#name, sim::hsa::Needs::nothing)                      \
        .misuse(HSA_STATUS_ERROR, "loading and running code are not modelled"); \
  }
#include "testsuite/drivers/hsa/unmodelled.def"
#undef UNMODELLED
