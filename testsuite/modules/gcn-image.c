// What GCC 15 and later add to a program whose AMD code needs a value of HSA_XNACK: a code object
// whose header has XNACK's bits, and a constructor that sets the variable. The earlier constructor
// stands for one of the program's own.
#include <elf.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef XNACK_BITS
#define XNACK_BITS 0x300
#endif

void GOMP_offload_register_ver(unsigned version, const void* table, int type, const void* image);

static Elf64_Ehdr code = {.e_ident = ELFMAG, .e_machine = EM_AMDGPU, .e_flags = XNACK_BITS};
void* early_block;

__attribute__((constructor(101))) static void allocate(void) {
  early_block = omp_alloc(100, ompx_pinned_mem_alloc);
}

__attribute__((constructor)) static void register_image(void) {
  enum { XNACK_OFF = 0x200, VERSION = 1 << 16, GCN = 8 };
  static const void* const table[6];
  const char *value = getenv("HSA_XNACK"), *wanted = XNACK_BITS == XNACK_OFF ? "0" : "1";
  if (value == NULL)
    setenv("HSA_XNACK", wanted, 1);
  else if (*value != *wanted)
    fprintf(stderr, "warning: HSA_XNACK=%s is incompatible\n", value);
  GOMP_offload_register_ver(VERSION, table, GCN, &code);
}
