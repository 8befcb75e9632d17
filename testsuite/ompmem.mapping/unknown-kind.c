// Entries of an unknown kind, or outside USM, reach libgomp unchanged and in their places. An
// unknown kind or device number gets one message if it comes with USM.
// test-backends: cuda-sim
// test-links: preloaded
// test-prepare: echo 'GOMP_4.5 { global: *; };' >spy.map
// test-prepare: module spy.so target-spy.c -Wl,--version-script=spy.map
// test-run: LD_PRELOAD=$TEST_LIBDIR/libompmem.so:$PWD/spy.so
// test-stderr: 1 ^ompmem: map kind 0x2b is unknown
// test-stderr: 1 ^ompmem: map kind 0xff is unknown
// test-stderr: 1 ^ompmem: device number -9 is unknown
#include "testsuite/modules/target-spy.h"
#include "testsuite/support/offload.h"

// The high byte of a kind is an alignment.
enum { CONSTRUCTS = 4, UNKNOWN = 0x032b, ALSO_UNKNOWN = 0x02ff, ALWAYS_TO = 0x0211 };

static void region(void* arguments) { FAIL("the spy ran a region with %p", arguments); }

static void encounter(int construct, struct entries* map) {
  void* launch[] = {NULL};
  void** addresses = map->addresses;
  switch (construct) {
    case 0:
      GOMP_target_ext(0, region, SPIED_ENTRIES, addresses, map->sizes, map->kinds, 0, NULL, launch);
      break;
    case 1: GOMP_target_data_ext(0, SPIED_ENTRIES, addresses, map->sizes, map->kinds); break;
    case 2:
      GOMP_target_update_ext(0, SPIED_ENTRIES, addresses, map->sizes, map->kinds, 0, NULL);
      break;
    default:
      GOMP_target_enter_exit_data(0, SPIED_ENTRIES, addresses, map->sizes, map->kinds, 0, NULL);
  }
}

static bool agree(const struct entries* left, const struct entries* right, int index) {
  return left->addresses[index] == right->addresses[index] &&
         left->sizes[index] == right->sizes[index] && left->kinds[index] == right->kinds[index];
}

static void check_forwarding(bool shared) {
  enum { REWRITTEN = 1 };
  struct forwarded* forwarded = find_symbol(RTLD_DEFAULT, "forwarded");
  const struct entries original = {
      {new_items(shared), new_items(shared), new_items(false), new_items(shared)},
      {PAYLOAD, PAYLOAD, PAYLOAD, 24},
      {UNKNOWN, ALWAYS_TO, ALWAYS_TO, ALSO_UNKNOWN}};
  for (int construct = 0; construct < CONSTRUCTS; construct++) {
    struct entries map = original;
    forwarded->calls = 0;
    encounter(construct, &map);
    CHECK(forwarded->calls == 1 && forwarded->count == SPIED_ENTRIES);
    for (int i = 0; i < SPIED_ENTRIES; i++) {
      CHECK(agree(&map, &original, i));
      CHECK_EQ(agree(&forwarded->entries, &original, i), !shared || i != REWRITTEN);
    }
    if (!shared) CHECK(forwarded->kinds_array == map.kinds);
  }
}

static void update_on(int device, bool shared) {
  struct entries map = {{new_items(shared)}, {PAYLOAD}, {ALWAYS_TO}};
  GOMP_target_update_ext(device, SPIED_ENTRIES, map.addresses, map.sizes, map.kinds, 0, NULL);
}

int main(void) {
  require_device();
  check_forwarding(false);
  CHECK_EQ(sim()->device(0).primary_retains, 0);
  check_forwarding(true);
  enum { HOST = -2 };
  update_on(HOST, true);
  update_on(-8, false);
  update_on(-9, true);
  update_on(-9, true);
  return 0;
}
