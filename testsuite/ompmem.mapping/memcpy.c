// omp_target_memcpy, omp_target_memcpy_rect and their _async forms take USM on either side, under
// any device number.
// test-backends: mlock cuda-*
// test-run: OMPMEM_SIM_DEVICES=2 waiting
// test-run: OMPMEM_SIM_DEVICES=2 async
#include "testsuite/ompmem.mapping/newer_routines.h"
#include "testsuite/support/offload.h"

enum { ROWS = 8, COLUMNS = 16, SIZE = ROWS * COLUMNS };

static bool is_async;

static int finish(int error) {
#pragma omp taskwait
  return error;
}
#define COPY(routine, ...) \
  (is_async ? finish(routine##_async(__VA_ARGS__, 0, NULL)) : routine(__VA_ARGS__))

struct place {
  char* memory;
  int device;
  bool shared;
};

static int owner(struct place place) {
  return place.shared ? omp_get_initial_device() : place.device;
}

static void store(struct place place, const char* bytes) {
  CHECK_EQ(
      omp_target_memcpy(place.memory, bytes, SIZE, 0, 0, owner(place), omp_get_initial_device()),
      0);
}

static bool contains(struct place place, const char* expected) {
  char bytes[SIZE];
  CHECK_EQ(
      omp_target_memcpy(bytes, place.memory, SIZE, 0, 0, omp_get_initial_device(), owner(place)),
      0);
  return memcmp(bytes, expected, SIZE) == 0;
}

static int copy_rectangle(struct place to, const size_t* to_corner, struct place from,
                          const size_t* from_corner) {
  const size_t volume[] = {2, 3}, shape[] = {ROWS, COLUMNS};
  return COPY(omp_target_memcpy_rect, to.memory, from.memory, 1, 2, volume, to_corner, from_corner,
              shape, shape, to.device, from.device);
}

static void check_copies(struct place to, struct place from) {
  char source[SIZE], expected[SIZE] = {0};
  for (int i = 0; i < SIZE; i++) source[i] = (char)i;
  store(from, source);
  store(to, expected);

  CHECK_EQ(COPY(omp_target_memcpy, to.memory, from.memory, 10, 3, 40, to.device, from.device), 0);
  memcpy(expected + 3, source + 40, 10);
  CHECK(contains(to, expected));

  const size_t to_corner[] = {4, 5}, from_corner[] = {1, 2};
  CHECK_EQ(copy_rectangle(to, to_corner, from, from_corner), 0);
  for (int row = 0; row < 2; row++) {
    memcpy(expected + (4 + row) * COLUMNS + 5, source + (1 + row) * COLUMNS + 2, 3);
  }
  CHECK(contains(to, expected) && contains(from, source));
}

static void check_copies_onto_itself(struct place to, struct place from) {
  const size_t corner[] = {1, 1};
  filled(to.memory, SIZE, 9);
  CHECK_EQ(COPY(omp_target_memcpy, to.memory, from.memory, SIZE, 0, 0, to.device, from.device), 0);
  CHECK_EQ(copy_rectangle(to, corner, from, corner), 0);
  CHECK(holds(to.memory, SIZE, 9));
}

static int device_number(int index) {
  return index < devices_to_test() ? index : omp_get_initial_device();
}

int main(int argc, char** argv) {
  is_async = equals(argument(argc, argv, 1), "async");
  require_device();
  char* first = new_block(SIZE, true);
  omp_set_default_device(devices_to_test() - 1);
  char* second = new_block(SIZE, true);
  for (int i = 0; i <= devices_to_test(); i++) {
    const struct place usm = {first, device_number(i), true};
    CHECK(omp_target_is_present(first + SIZE - 1, usm.device));
    for (int j = 0; j <= devices_to_test(); j++) {
      const int device = device_number(j);
      const struct place own = {omp_target_alloc(SIZE, device), device, false};
      check_copies(usm, own);
      check_copies(own, usm);
      check_copies(usm, (struct place){second, device, true});
      check_copies_onto_itself(usm, (struct place){first, device, true});
      omp_target_free(own.memory, device);
    }
  }
  // With null pointers the routine tells how many dimensions it supports.
  CHECK_LE(3, omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, 0));
  return 0;
}
