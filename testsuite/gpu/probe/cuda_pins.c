// Registrations that meet, and pointers at their edges.
#include "testsuite/gpu/probe/cuda.h"

#include <sys/sysinfo.h>

static void shared_page(void) {
  open_gpu();
  char* page = fresh_pages(PAGE);
  say("first half: %d", try_register(page, PAGE / 2));
  say("second half: %d", try_register(page + PAGE / 2, PAGE / 2));
  say("unregistering the first: %d", CALL(cuMemHostUnregister, WORD(page)));
  say_whether("the second is still known", pointer_attribute(MEMORY_TYPE, page + PAGE / 2));
}

static void overlap(void) {
  open_gpu();
  char* pages = fresh_pages(4 * PAGE);
  need("cuMemHostRegister", try_register(pages + PAGE, 2 * PAGE));
  say("the same: %d", try_register(pages + PAGE, 2 * PAGE));
  say("inside: %d", try_register(pages + 2 * PAGE, PAGE));
  say("across the end: %d", try_register(pages + 2 * PAGE, 2 * PAGE));
  say("around: %d", try_register(pages, 4 * PAGE));
  say("pinned memory: %d", try_register(new_pinned(PAGE), PAGE));
  say("managed memory: %d", try_register(new_managed(PAGE), PAGE));
}

static void unaligned(void) {
  open_gpu();
  char* range = fresh_pages(2 * PAGE) + 100;
  need("cuMemHostRegister", try_register(range, PAGE));
  say_whether("the start is exact", pointer_attribute(RANGE_START, range) == WORD(range));
  say_whether("the size is exact", pointer_attribute(RANGE_SIZE, range) == PAGE);
  say_whether("the byte before is known", pointer_attribute(MEMORY_TYPE, range - 1));
  say_whether("the byte after is known", pointer_attribute(MEMORY_TYPE, range + PAGE));
  char* mapped = NULL;
  NEED(cuMemHostGetDevicePointer_v2, WORD(&mapped), WORD(range), 0);
  say_whether("the device's address is the same", mapped == range);
  say("unregistering inside: %d", CALL(cuMemHostUnregister, WORD(range + 1)));
  say("unregistering elsewhere: %d", CALL(cuMemHostUnregister, WORD(fresh_pages(PAGE))));
}

static void copy_across(void) {
  open_gpu();
  char *pages = fresh_pages(4 * PAGE), *device = new_on_device(2 * PAGE);
  need("cuMemHostRegister", try_register(pages + PAGE, PAGE));
  need("cuMemHostRegister", try_register(pages + 2 * PAGE, PAGE));
  static const char* const spans[] = {"into a registration", "over two", "out of one"};
  for (size_t i = 0; i < COUNT(spans); i++)
    say("%s: %d", spans[i], CALL(cuMemcpyHtoD_v2, WORD(device), WORD(pages + i * PAGE), 2 * PAGE));
}

static void large_request(void) {
  const size_t size = 2050 * MIB;
  struct sysinfo memory;
  CHECK_EQ(sysinfo(&memory), 0);
  if (memory.totalram * memory.mem_unit < 8 * size) {
    say("not asked, as the host has less than 16 GiB");
    return;
  }
  open_gpu();
  const int status = try_pinned(size);
  say("2050 MiB: %d", status);
  if (status != 0) say("registering as much: %d", try_register(fresh_pages(size), size));
}

static void malloc_memory(void) {
  open_gpu();
  char* block = filled(malloc(MIB), MIB, 0);
  int attributes[] = {MEMORY_TYPE, IS_MANAGED, RANGE_SIZE};
  uintptr_t values[COUNT(attributes)] = {0};
  void* places[] = {&values[0], &values[1], &values[2]};
  say("one attribute: %d", CALL(cuPointerGetAttribute, WORD(values), MEMORY_TYPE, WORD(block)));
  say("several: %d",
      CALL(cuPointerGetAttributes, COUNT(attributes), WORD(attributes), WORD(places), WORD(block)));
  say("type %d, managed %d", (int)values[0], (int)values[1]);
  say_whether("it has a size", values[2]);
  free(block);
}

const struct question cuda_pin_questions[] = {{"pins-share-a-page", shared_page},
                                              {"pins-overlap", overlap},
                                              {"pin-unaligned", unaligned},
                                              {"copy-across-pins", copy_across},
                                              {"large-pinned-request", large_request},
                                              {"pointer-from-malloc", malloc_memory},
                                              {NULL, NULL}};
