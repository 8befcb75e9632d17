// A freed block is reused only after the work that is pending on it, where that work is the
// driver's own: a fill behind a callback in a CUDA stream, or a thread's behind an HSA signal.
// test-links: without-libgomp
// test-backends: *-sim *-gpu
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/gpu_work.h"
#include "testsuite/support/process.h"

#include <semaphore.h>

enum { SIZE = 2 << 20, FILLED = 4096, BYTE = 'w' };

static const ompmem_kind kinds[] = {OMPMEM_KIND_PINNED, OMPMEM_KIND_USM, OMPMEM_KIND_DEVICE};
static uintptr_t queue;
static pthread_t worker;
static sem_t gate;
static bool is_past_gate;

// The pause lets a pool that does not wait get ahead of the work. One that waits needs none.
static void pass_gate(void) {
  while (sem_wait(&gate) != 0) continue;
  usleep(20000);
  __atomic_store_n(&is_past_gate, true, __ATOMIC_SEQ_CST);
}

static void hold_stream(void* stream, int status, void* data) {
  (void)stream, (void)status, (void)data;
  pass_gate();
}

static void* fill_and_signal(void* block) {
  char bytes[FILLED];
  pass_gate();
  CHECK_EQ(
      HSA_CALL(hsa_memory_copy, (void*, void*, size_t), block, filled(bytes, FILLED, BYTE), FILLED),
      0);
  set_signal(queue, 0);
  return NULL;
}

static void fill_in_stream(void* block, int byte) {
  CHECK_EQ(CUDA_CALL(cuMemsetD8Async, (void*, unsigned char, size_t, uintptr_t), block, byte,
                     FILLED, queue),
           0);
}

static void queue_a_fill(void* block) {
  is_past_gate = false;
  if (on_hsa()) {
    set_signal(queue, 1);
    worker = start_thread(fill_and_signal, block);
    return;
  }
  // The first fill may load a kernel, which waits for the device.
  fill_in_stream(block, 0);
  CHECK_EQ(CUDA_CALL(cuStreamSynchronize, (uintptr_t), queue), 0);
  CHECK_EQ(CUDA_CALL(cuStreamAddCallback, (uintptr_t, void (*)(void*, int, void*), void*, unsigned),
                     queue, hold_stream, NULL, 0),
           0);
  fill_in_stream(block, BYTE);
}

// The pool has both its blocks beforehand, since a driver may wait for the stream to allocate.
static void reuse_after_work(ompmem_kind kind, bool fenced) {
  ompmem_pool pool =
      new_pool(provider_of(kind), CONFIG(.limit = 2 * SIZE, .reserve = 2 * SIZE, .fenced = fenced));
  void* busy = take(pool, SIZE);
  char bytes[FILLED] = {0};
  CHECK_OK(ompmem_copy(busy, bytes, FILLED));
  queue_a_fill(busy);
  CHECK_OK(fenced     ? ompmem_free(busy)
           : on_hsa() ? ompmem_free_on_signal(busy, queue)
                      : ompmem_free_on_stream(busy, (void*)queue));
  CHECK_EQ(stats_of(pool).pending_bytes, SIZE);
  CHECK(!overlap(take(pool, SIZE), SIZE, busy, SIZE));

  CHECK_EQ(sem_post(&gate), 0);
  CHECK(take(pool, SIZE) == busy);
  CHECK(__atomic_load_n(&is_past_gate, __ATOMIC_SEQ_CST));
  CHECK_OK(ompmem_copy(bytes, busy, FILLED));
  CHECK(holds(bytes, FILLED, BYTE));
  if (on_hsa()) join_thread(worker);
  CHECK_OK(ompmem_pool_destroy(pool));
}

int main(void) {
  CHECK_EQ(sem_init(&gate, 0, 0), 0);
  queue = new_queue(0);
  if (!on_hsa()) enter_context(primary_context(0));
  for (size_t i = 0; i < COUNT(kinds); i++) {
    reuse_after_work(kinds[i], false);
    if (!on_hsa()) reuse_after_work(kinds[i], true);
  }
  return 0;
}
