// Proof of pinning from the side of the backend that the harness chose, never from ompmem's.
#ifndef OMPMEM_TESTSUITE_SUPPORT_PINNING_H
#define OMPMEM_TESTSUITE_SUPPORT_PINNING_H

#include "testsuite/support/check.h"

#include "testsuite/drivers/sim.h"
#include "testsuite/support/cuda_driver.h"
#include "testsuite/support/kernel.h"

// NOLINTBEGIN(modernize-*): this header is C.

static inline bool on_mlock(void) { return equals(setting("TEST_BACKEND"), "mlock"); }

static inline const struct sim_driver* sim(void) {
  const struct sim_driver* driver = sim_driver();
  CHECK(driver != NULL);
  return driver;
}

// False for NULL. A driver can be asked only after the first pinned request has initialised it.
static inline bool is_pinned(void* block, size_t size) {
  return on_mlock() ? is_locked(block, size) : block != NULL && cuda_has_pinned(block, size);
}

// Usable memory that neither the backend nor mlock has pinned.
static inline bool is_ordinary(void* block, size_t size) {
  return block != NULL && !is_pinned(block, 1) && bytes_with_flag(block, size, " lo ") == 0;
}

// Everything that is pinned, in use or not. A real driver does not tell.
static inline size_t pinned_bytes(void) {
  return on_mlock() ? locked_bytes() : sim()->live(SIM_PINNED).bytes;
}

// Makes the backend refuse to pin more than that in all. Not for a real driver.
static inline void limit_pinned_memory(size_t bytes) {
  if (on_mlock()) {
    limit_locked_memory(bytes);
  } else {
    sim()->set_capacity(SIM_PINNED, bytes);
  }
}

// For tests that need more than the usual 8 MiB of `ulimit -l`.
static inline void require_pinnable(size_t bytes) {
  if (on_mlock() && !can_lock(bytes)) unsupported("the memlock limit is too low");
}

// NOLINTEND(modernize-*)

#endif
