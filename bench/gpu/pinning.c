// The cost of getting a big chunk of fresh pinned memory, without that of giving it back.
#include "testsuite/support/check.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"

#define HUGE_PAGE (2 * MIB)

static const size_t sizes[] = {256 * MIB, 1024 * MIB};

static struct cost allocate_from_driver(size_t size) {
  void* chunk = NULL;
  const double start = read_meter();
  const int error = cuda.cuMemHostAlloc(&chunk, size, ALLOC_PORTABLE | ALLOC_MAPPED);
  const struct cost cost = {error, read_meter() - start};
  if (error == 0) CHECK_EQ(cuda.cuMemFreeHost(chunk), 0);
  return cost;
}

struct share {
  pthread_t thread;
  char* start;
  size_t size;
};

static void* touch(void* argument) {
  const struct share* share = argument;
  for (size_t at = 0; at < share->size; at += 4096) ((volatile char*)share->start)[at] = 0;
  return NULL;
}

// On as many processors as the library would use.
static void fault_in(char* chunk, size_t size) {
  struct share shares[16];
  cpu_set_t allowed;
  CHECK_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  const size_t count =
      (size_t)CPU_COUNT(&allowed) < COUNT(shares) ? (size_t)CPU_COUNT(&allowed) : COUNT(shares);
  const size_t pages = size / HUGE_PAGE;
  for (size_t i = 0; i < count; i++) {
    const size_t first = pages * i / count, end = pages * (i + 1) / count;
    shares[i] =
        (struct share){.start = chunk + first * HUGE_PAGE, .size = (end - first) * HUGE_PAGE};
    CHECK_EQ(pthread_create(&shares[i].thread, NULL, touch, &shares[i]), 0);
  }
  for (size_t i = 0; i < count; i++) CHECK_EQ(pthread_join(shares[i].thread, NULL), 0);
}

static struct cost map_and_register(size_t size, int advice, bool on_all_cores) {
  if (cuda.cuMemHostRegister == NULL) return (struct cost){NOT_SUPPORTED, 0};
  const double start = read_meter();
  char* mapping =
      mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return (struct cost){OUT_OF_MEMORY, 0};
  char* chunk = mapping + -(uintptr_t)mapping % HUGE_PAGE;
  int error = madvise(chunk, size, advice) != 0 && advice == MADV_HUGEPAGE ? NOT_SUPPORTED : 0;
  if (error == 0 && on_all_cores) fault_in(chunk, size);
  if (error == 0) error = cuda.cuMemHostRegister(chunk, size, REGISTER_PORTABLE | REGISTER_MAPPED);
  const struct cost cost = {error, read_meter() - start};
  if (error == 0) CHECK_EQ(cuda.cuMemHostUnregister(chunk), 0);
  CHECK_EQ(munmap(mapping, size + HUGE_PAGE), 0);
  return cost;
}

static struct cost register_huge(size_t size) {
  return map_and_register(size, MADV_HUGEPAGE, false);
}

static struct cost register_faulted(size_t size) {
  return map_and_register(size, MADV_HUGEPAGE, true);
}

static struct cost register_small(size_t size) {
  return map_and_register(size, MADV_NOHUGEPAGE, false);
}

static void print_row(const char* title, struct cost (*pin)(size_t)) {
  printf("| %s |", title);
  for (size_t i = 0; i < COUNT(sizes); i++) print_cost(median_cost(pin, sizes[i]));
  putchar('\n');
}

// madvise succeeds even where the kernel is set never to follow it.
static void print_huge_page_setting(void) {
  char setting[128] = "unknown\n";
  FILE* file = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "re");
  if (file != NULL) {
    CHECK(fgets(setting, sizeof setting, file) != NULL);
    fclose(file);
  }
  printf("\nTransparent huge pages: %s", setting);
}

void print_pinning_table(void) {
  print_table_head("Pin a fresh chunk", sizes, COUNT(sizes));
  print_row("`cuMemHostAlloc`", allocate_from_driver);
  print_row("Huge pages and `cuMemHostRegister`", register_huge);
  print_row("The same, faulted in on all cores first", register_faulted);
  print_row("Base pages and `cuMemHostRegister`", register_small);
  print_huge_page_setting();
}
