// A program without bugs, about which no tool may say anything.
#ifndef OMPMEM_TESTSUITE_BUGS_SUPPORT_CORRECT_USE_H
#define OMPMEM_TESTSUITE_BUGS_SUPPORT_CORRECT_USE_H

#include "testsuite/ompmem.bugs/support/subject.h"
#include "testsuite/support/process.h"

static inline void use_every_routine(omp_allocator_handle_t allocator, size_t size) {
  void* blocks[] = {omp_calloc(1, size, allocator), omp_aligned_calloc(256, size, 1, allocator),
                    omp_alloc(size, allocator), omp_aligned_alloc(8192, size, allocator)};
  CHECK(holds(blocks[0], size, 0) && holds(blocks[1], size, 0));
  CHECK(is_aligned(blocks[1], 256) && is_aligned(blocks[3], 8192));
  for (size_t i = 0; i < COUNT(blocks); i++) filled(blocks[i], size, 2);
  for (size_t i = 0; i < COUNT(blocks); i++) {
    omp_free(blocks[i], i % 2 ? allocator : omp_null_allocator);
  }
}

// Returns a block for another thread to free.
static inline void* resize_up_and_down(void* handle) {
  static const size_t sizes[] = {17, 20, 4097, 65536, 65537, LARGE, 70000, SMALL};
  const omp_allocator_handle_t allocator = (omp_allocator_handle_t)(uintptr_t)handle;
  size_t size = 1;
  void* block = filled(omp_realloc(NULL, size, allocator, allocator), size, 3);
  for (size_t i = 0; i < COUNT(sizes); size = sizes[i++]) {
    block = omp_realloc(block, sizes[i], allocator, allocator);
    CHECK(holds(block, size < sizes[i] ? size : sizes[i], 3));
    filled(block, sizes[i], 3);
  }
  return block;
}

static inline void use_on_threads(omp_allocator_handle_t allocator) {
  pthread_t threads[3];
  for (size_t i = 0; i < COUNT(threads); i++) {
    threads[i] = start_thread(resize_up_and_down, (void*)(uintptr_t)allocator);
  }
  for (size_t i = 0; i < COUNT(threads); i++) {
    void* block = omp_realloc(join_thread(threads[i]), 200, ompx_host_mem_alloc, allocator);
    CHECK(holds(block, SMALL, 3));
    omp_free(block, ompx_host_mem_alloc);
  }
}

static inline void use_correctly(void) {
  omp_free(new_subject(predefined_allocator()), predefined_allocator());
  const omp_allocator_handle_t limited = SUBJECT_ALLOCATOR(POOL_SIZE(4 * MIB), OR_NULL);
  use_every_routine(predefined_allocator(), subject.size);
  use_every_routine(limited, subject.size);
  use_on_threads(limited);

  // Memory that went back to the system may return as anything.
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  void* mapping = mmap(NULL, 2 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(mapping != MAP_FAILED);
  CHECK_EQ(munmap(filled(mapping, 2 * MIB, 4), 2 * MIB), 0);

  omp_set_default_allocator(limited);
  use_every_routine(omp_null_allocator, subject.size + 1);
  omp_set_default_allocator(omp_default_mem_alloc);
  omp_destroy_allocator(limited);
}

#endif
