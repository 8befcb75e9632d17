// ThreadSanitizer sees races on a block, but none between its successive owners.
// test-flags: -fsanitize=thread
// test-links: linked
// test-backends: mlock cuda-sim
// test-prepare: mv linked program && cp "$testsuite/ompmem.bugs/support/without-aslr" linked
// test-run: TSAN_OPTIONS=symbolize=0:atexit_sleep_ms=0
#include "testsuite/ompmem.bugs/support/outcome.h"

#include <sched.h>

// Enough to outlast the quarantine.
enum { TURNS = 8, BLOCKS_PER_TURN = 150, MEDIUM = 20000, STATUS_AFTER_RACE = 66 };

static int turn;
static char* used[TURNS][BLOCKS_PER_TURN];

// Relaxed, so that the test itself orders nothing in the tool's eyes.
static void await_turn(int mine) {
  while (__atomic_load_n(&turn, __ATOMIC_RELAXED) != mine) sched_yield();
}

static void pass_turn(void) { __atomic_add_fetch(&turn, 1, __ATOMIC_RELAXED); }

static void* take_turns(void* first) {
  for (int mine = (int)(intptr_t)first; mine < TURNS; mine += 2) {
    await_turn(mine);
    for (int i = 0; i < BLOCKS_PER_TURN; i++) {
      used[mine][i] = filled(omp_alloc(subject.size, predefined_allocator()), SMALL, 1);
      release(used[mine][i], predefined_allocator());
    }
    pass_turn();
  }
  return NULL;
}

static bool changed_threads(const char* block, int later) {
  for (int earlier = later - 1; earlier >= 0; earlier -= 2) {
    if (memmem(used[earlier], sizeof *used, &block, sizeof block) != NULL) return true;
  }
  return false;
}

static void reuse(void) {
  const pthread_t other = start_thread(take_turns, (void*)1);
  take_turns(NULL);
  join_thread(other);
  bool reused = subject.kind == ORDINARY_KIND;  // That is up to the tool's malloc.
  for (int later = 1; later < TURNS; later++) {
    for (int i = 0; i < BLOCKS_PER_TURN; i++) reused |= changed_threads(used[later][i], later);
  }
  CHECK(reused);
}

static void* write_second(void* block) {
  await_turn(1);
  poke(block, 0);
  return NULL;
}

static void race(void) {
  char* block = new_subject(predefined_allocator());
  const pthread_t other = start_thread(write_second, block);
  poke(block, 0);
  pass_turn();
  join_thread(other);
}

static void check_races(void) {
  observe(reuse);
  EXPECT(ended_silently());
  observe(race);
  EXPECT(outcome.status == STATUS_AFTER_RACE && said("ThreadSanitizer: data race"));
}

int main(void) {
  // In a child, since a driver that is opened here would not survive the forks below.
  observe(require_device);
  subject.size = MEDIUM;
  for_each_kind(check_races);
  subject.size = LARGE;
  for_each_kind(check_races);
  return 0;
}
