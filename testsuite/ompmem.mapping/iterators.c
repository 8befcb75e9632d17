// USM that is named through an iterator is treated like USM that is named directly. Each bit of a
// mask says whether one row lies in USM.
// test-needs: nvptx
// GCC 16 miscompiles these regions for the host.
// test-backends: cuda-*
#include "testsuite/modules/target-spy.h"
#include "testsuite/support/offload.h"

#if __GNUC__ >= 16

enum { ROWS = 3 };

static int* rows[ROWS];
static int* hosts_rows[ROWS];
static int ordinary_rows;

static void make_rows(unsigned mask) {
  for (int i = 0; i < ROWS; i++) rows[i] = hosts_rows[i] = new_items(mask >> i & 1);
  ordinary_rows = ROWS - __builtin_popcount(mask);
}

static void check_rows(int grown_by, int to_device, int to_host) {
  CHECK(copied(to_device * ordinary_rows, to_host * ordinary_rows));
  for (int i = 0; i < ROWS; i++) CHECK(rows[i] == hosts_rows[i] && grew_by(rows[i], grown_by));
}

// clang-format off
static void update_later(void) {
#pragma omp task depend(out : ordinary_rows)
  {}
#pragma omp target update from(iterator(i = 0 : ROWS) : rows[i][:ITEMS]) nowait depend(in : ordinary_rows)
#pragma omp taskwait
}

static void use_rows(void) {
#pragma omp target enter data map(to : rows)
#pragma omp target map(iterator(i = 0 : ROWS), tofrom : rows[i][:ITEMS])
  for (int i = 0; i < ROWS * ITEMS; i++) rows[i / ITEMS][i % ITEMS]++;
  check_rows(1, 1, 1);

#pragma omp target enter data map(iterator(i = 0 : ROWS), to : rows[i][:ITEMS])
  check_rows(1, 1, 0);
#pragma omp target map(always, iterator(i = 0 : ROWS), tofrom : rows[i][:ITEMS])
  for (int i = 0; i < ROWS * ITEMS; i++) rows[i / ITEMS][i % ITEMS]++;
  check_rows(2, 1, 1);

#pragma omp target update to(iterator(i = 0 : ROWS) : rows[i][:ITEMS])
#pragma omp target
  for (int i = 0; i < ROWS * ITEMS; i++) rows[i / ITEMS][i % ITEMS]++;
  // A deferred task would outlive the table that was made for it.
#pragma omp parallel num_threads(1)
  update_later();
  check_rows(3, 1, 1);

#pragma omp target exit data map(iterator(i = 0 : ROWS), from : rows[i][:ITEMS])
#pragma omp target exit data map(from : rows)
  check_rows(3, 0, 1);
}
// clang-format on

// GCC 16 miscompiles an iterator whose base is a pointer, so this passes what it should have made
// of map(iterator(i = 0 : ROWS), KIND : holder[i][:ITEMS]).
static void map_through(int** holder, bool enters) {
  enum { TO = 0x01, FROM = 0x02, ATTACH = 0x50, DETACH = 0x51, EXIT_DATA = 2 };
  uintptr_t data[1 + 2 * ROWS] = {ROWS}, slots[1 + 2 * ROWS] = {ROWS};
  for (int i = 0; i < ROWS; i++) {
    data[1 + 2 * i] = (uintptr_t)holder[i];
    data[2 + 2 * i] = PAYLOAD;
    slots[1 + 2 * i] = (uintptr_t)&holder[i];
  }
  void* addresses[] = {data, slots};
  size_t sizes[] = {SIZE_MAX, SIZE_MAX};
  uint16_t kinds[] = {enters ? TO : FROM, enters ? ATTACH : DETACH};
  GOMP_target_enter_exit_data(0, 2, addresses, sizes, kinds, enters ? 0 : EXIT_DATA, NULL);
}

static void use_rows_of_holder_in_usm(void) {
  int** holder = memcpy(new_block(sizeof rows, true), rows, sizeof rows);
  uintptr_t seen[ROWS];
  map_through(holder, true);
  CHECK(memcmp(holder, rows, sizeof rows) == 0);
#pragma omp target map(from : seen)
  for (int i = 0; i < ROWS * ITEMS; i++) {
    holder[i / ITEMS][i % ITEMS]++;
    seen[i / ITEMS] = (uintptr_t)holder[i / ITEMS];
  }
  for (int i = 0; i < ROWS; i++) CHECK(saw(seen[i], 0, rows[i], is_usm(rows[i], PAYLOAD)));
  map_through(holder, false);
  CHECK(memcmp(holder, rows, sizeof rows) == 0);
  check_rows(4, 1, 1);
}

int main(void) {
  for (unsigned mask = 0; mask < 1 << ROWS; mask++) {
    make_rows(mask);
    use_rows();
    use_rows_of_holder_in_usm();
  }
  return 0;
}

#else
int main() { unsupported("iterators in map clauses need GCC 16"); }
#endif
