// Random attachments on two devices, whose holders lie in USM chunks that come and go. A region
// sees a device's address in just the pointers that are attached on its device.
// test-needs: nvptx
// test-links: linked
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/support/offload.h"

#include <ompmem.h>

enum { HOLDERS = 24, DEVICES = 2, STEPS = 300 };

struct holder {
  int* items;
};

static struct holder* holders[HOLDERS];
static int items[HOLDERS][4];
static bool is_attached[HOLDERS][DEVICES];
static ompmem_provider provider;

static void toggle(int index, int device) {
  // GCC 12 does not count these clauses as uses of the holder.
  __attribute__((unused)) struct holder* holder = holders[index];
  is_attached[index][device] ^= true;
  // NOLINTNEXTLINE(bugprone-branch-clone): it does not see the directives.
  if (is_attached[index][device]) {
#pragma omp target enter data device(device) map(to : holder[:1], holder->items[:4])
  } else {
#pragma omp target exit data device(device) map(release : holder->items[:4])
  }
}

static void renew(int index) {
  for (int device = 0; device < DEVICES; device++)
    if (is_attached[index][device]) toggle(index, device);
  CHECK_EQ(ompmem_provider_free(provider, holders[index]), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_provider_alloc(provider, 4096, 0, (void**)&holders[index]), OMPMEM_SUCCESS);
  holders[index]->items = items[index];
}

static void check(int index, int device) {
  const struct holder* holder = holders[index];
  uintptr_t seen = 0;
#pragma omp target device(device) map(from : seen)
  seen = (uintptr_t)holder->items;
  const struct sim_allocation found = sim()->query((void*)seen);
  CHECK(is_attached[index][device] ? found.kind == SIM_DEVICE && found.device == device
                                   : seen == (uintptr_t)items[index]);
  for (int i = 0; i < HOLDERS; i++)
    CHECK(holders[i]->items == items[i] && omp_target_is_present(holders[i], device));
}

int main(void) {
  CHECK_EQ(ompmem_get_provider(OMPMEM_KIND_USM, 0, &provider), OMPMEM_SUCCESS);
  for (int index = 0; index < HOLDERS; index++) renew(index);
  unsigned seed = 1;
  for (int step = 0; step < STEPS; step++) {
    const int index = rand_r(&seed) % HOLDERS, device = rand_r(&seed) % DEVICES;
    rand_r(&seed) % 4 == 0 ? renew(index) : toggle(index, device);
    check(step % 2 == 0 ? index : rand_r(&seed) % HOLDERS, rand_r(&seed) % DEVICES);
  }
}
