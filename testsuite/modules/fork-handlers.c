// A library whose fork handlers allocate. Preloaded after ompmem, it registers them first.
#include <omp.h>
#include <pthread.h>
#include <stddef.h>

void* block_from_last_handler;

static void replace_block(void) {
  omp_free(block_from_last_handler, omp_null_allocator);
  omp_free(omp_alloc(1 << 20, ompx_pinned_mem_alloc), ompx_pinned_mem_alloc);
  block_from_last_handler = omp_alloc(64, ompx_pinned_mem_alloc);
}

__attribute__((constructor)) static void start(void) {
  pthread_atfork(replace_block, replace_block, replace_block);
}
