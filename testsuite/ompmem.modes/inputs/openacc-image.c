// Registers an image as a library with OpenACC code does, before the executable's constructors.
// From GCC 13 on it starts with a mask of 0, which says nothing of what the program requires.
#include <stdint.h>

void GOMP_offload_register_ver(unsigned version, const void* table, int type, const void* image);

__attribute__((constructor(101))) static void register_image(void) {
  enum { VERSION_WITH_MASK = 2 << 16, TYPE_WITHOUT_DEVICES = 8 };
  static const uintptr_t table[6], image[4];
  if (__GNUC__ >= 13)
    GOMP_offload_register_ver(VERSION_WITH_MASK, table, TYPE_WITHOUT_DEVICES, image);
}
