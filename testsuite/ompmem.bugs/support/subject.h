// The block that a bug is committed on, in each kind and size.
#ifndef OMPMEM_TESTSUITE_BUGS_SUPPORT_SUBJECT_H
#define OMPMEM_TESTSUITE_BUGS_SUPPORT_SUBJECT_H

#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

enum kind { ORDINARY_KIND, PINNED_KIND, USM_KIND };
enum { SMALL = 100, LARGE = 300000 };

static const char* const kind_names[] = {"ordinary", "pinned", "USM"};

static struct {
  enum kind kind;
  size_t size;
} subject;

// Without a device, USM is ordinary memory.
static inline void for_each_kind(void (*body)(void)) {
  const enum kind last = on_mlock() ? PINNED_KIND : USM_KIND;
  for (subject.kind = ORDINARY_KIND; subject.kind <= last; subject.kind++) body();
}

static inline void for_each_subject(void (*body)(void)) {
  subject.size = SMALL;
  for_each_kind(body);
  subject.size = LARGE;
  for_each_kind(body);
}

// An allocator of the subject's kind, with more traits.
#define SUBJECT_ALLOCATOR(...)                                                                   \
  ALLOCATOR_IN(subject.kind == USM_KIND ? ompx_unified_shared_mem_space : omp_default_mem_space, \
               PINNED_IF(subject.kind == PINNED_KIND), __VA_ARGS__)

static inline omp_allocator_handle_t predefined_allocator(void) {
  if (subject.kind == USM_KIND) return ompx_unified_shared_mem_alloc;
  return subject.kind == PINNED_KIND ? ompx_pinned_mem_alloc : omp_default_mem_alloc;
}

static inline bool is_of_subjects_kind(void* block, size_t size) {
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
  if (on_mlock()) return block != NULL;  // These runtimes make mlock do nothing.
#endif
  if (subject.kind == ORDINARY_KIND) return block != NULL;
  if (subject.kind == PINNED_KIND) return is_pinned(block, size);
  require_device();
  return is_usm(block, size);
}

// Reports must name this function as the allocating place.
__attribute__((noinline, unused)) static char* new_subject(omp_allocator_handle_t allocator) {
  void* block = omp_alloc(subject.size, allocator);
  CHECK(is_of_subjects_kind(block, subject.size));
  return filled(block, subject.size, 1);
}

// The compiler would refuse these bugs if it could see them.
static inline void release(void* block, omp_allocator_handle_t allocator) {
  void (*volatile hidden_free)(void*, omp_allocator_handle_t) = omp_free;
  hidden_free(block, allocator);
}

__attribute__((noinline, unused)) static void poke(char* block, ptrdiff_t offset) {
  *(volatile char*)(address_of(block) + offset) = 7;
}

#endif
