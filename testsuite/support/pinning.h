// Proof of pinning from the side of the backend that the harness chose, never from ompmem's.
#ifndef OMPMEM_TESTSUITE_SUPPORT_PINNING_H
#define OMPMEM_TESTSUITE_SUPPORT_PINNING_H

#include "testsuite/support/check.h"

#include "testsuite/drivers/sim.h"
#include "testsuite/support/cuda_driver.h"
#include "testsuite/support/hsa_runtime.h"
#include "testsuite/support/kernel.h"

// NOLINTBEGIN(modernize-*): this header is C.

static inline bool on_mlock(void) { return equals(setting("TEST_BACKEND"), "mlock"); }

static inline bool on_hsa(void) { return strstr(setting("TEST_BACKEND"), "hsa-") != NULL; }

static inline bool on_simulator(void) { return strstr(setting("TEST_BACKEND"), "-sim") != NULL; }

static inline bool on_real_gpu(void) { return strstr(setting("TEST_BACKEND"), "-gpu") != NULL; }

static inline const struct sim_driver* sim(void) {
  const struct sim_driver* driver = sim_driver();
  CHECK(driver != NULL);
  return driver;
}

// Whether the block lies within one allocation of that kind.
static inline bool sim_has(const struct sim_driver* driver, enum sim_kind kind, void* block,
                           size_t size) {
  const struct sim_allocation found = driver->query((void*)address_of(block));
  return found.kind == kind && address_of(block) + size <= address_of(found.base) + found.size;
}

// False for NULL. A real driver can be asked only after a request has initialised it.
static inline bool is_pinned(void* block, size_t size) {
  if (on_mlock()) return is_locked(block, size);
  if (on_simulator()) return sim_has(sim(), SIM_PINNED, block, size);
  return block != NULL && (on_hsa() ? hsa_has_pinned : cuda_has_pinned)(block, size);
}

// Usable memory that neither the backend nor mlock has pinned.
static inline bool is_ordinary(void* block, size_t size) {
  return block != NULL && !is_pinned(block, 1) && bytes_with_flag(block, size, " lo ") == 0;
}

// Everything that is pinned, in use or not. A real driver does not tell.
static inline size_t pinned_bytes(void) {
  return on_mlock() ? locked_bytes() : sim()->live(SIM_PINNED).bytes;
}

// Whether that much is pinned in all, as far as the backend tells.
static inline bool pinned_total_is(size_t bytes) {
  return on_real_gpu() || pinned_bytes() == bytes;
}

// Whether an unpin has taken effect at that byte, as far as the backend tells.
static inline bool is_unpinned(void* address) {
  return (on_real_gpu() && on_hsa() && hsa_has_svm()) || !is_pinned(address, 1);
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
