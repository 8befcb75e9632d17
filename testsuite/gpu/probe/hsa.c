// The questions to the HSA runtime. All are about the first GPU.
#include "testsuite/gpu/probe/probe.h"
#include "testsuite/support/hsa_runtime.h"

enum { SVM_GLOBAL_FLAG = 0, SVM_FINE_GRAINED = 0 };

static void start(void) { NEED(hsa_init, 0); }

static uint64_t host_pool(void) { return hsa_pool_of(-1, HSA_FINE_GRAINED_POOL); }

static char* allocate_from(uint64_t pool) {
  char* memory = NULL;
  NEED(hsa_amd_memory_pool_allocate, pool, MIB, 0, WORD(&memory));
  return memory;
}

static int try_lock(char* memory, size_t size, char** alias) {
  return CALL(hsa_amd_memory_lock, WORD(memory), size, 0, 0, WORD(alias));
}

static int try_sharing(char* memory, size_t size) {
  struct hsa_svm_pair pairs[] = {{SVM_GLOBAL_FLAG, SVM_FINE_GRAINED},
                                 {HSA_ACCESSIBLE, hsa_agent_of(0)}};
  return CALL(hsa_amd_svm_attributes_set, WORD(memory), size, WORD(pairs), COUNT(pairs));
}

static char* new_shared(size_t size) {
  char* memory = fresh_pages(size);
  need("hsa_amd_svm_attributes_set", try_sharing(memory, size));
  return memory;
}

static void describe(const char* what, char* memory) {
  const struct hsa_pointer info = hsa_pointer_at(memory);
  if (info.type == HSA_UNKNOWN_POINTER) {
    say("%s: unknown, SVM access %#x", what, (unsigned)hsa_svm_access(memory, 1));
  } else {
    const char* owner = info.owner == 0 ? "nobody" : hsa_is_gpu(info.owner) ? "a GPU" : "a CPU";
    say("%s: type %u, of %s", what, info.type, owner);
  }
}

static void say_grain(char* memory) {
  struct hsa_svm_pair pair = {SVM_GLOBAL_FLAG, 0};
  const struct hsa_pointer info = hsa_pointer_at(memory);
  if (info.type != HSA_UNKNOWN_POINTER) {
    say_whether("fine-grained", info.global_flags & HSA_FINE_GRAINED_POOL);
    return;
  }
  NEED(hsa_amd_svm_attributes_get, WORD(memory), PAGE, WORD(&pair), 1);
  say_whether("fine-grained", pair.value == SVM_FINE_GRAINED);
}

static void lock(void) {
  start();
  char *memory = fresh_pages(2 * PAGE), *alias = NULL;
  describe("before", memory);
  need("hsa_amd_memory_lock", try_lock(memory + 100, PAGE, &alias));
  say_whether("the device's address is the same", alias == memory + 100);
  describe("locked", memory + 100);
  describe("the byte before", memory + 99);
  say("unlocking: %d", CALL(hsa_amd_memory_unlock, WORD(memory + 100)));
  describe("unlocked", memory + 100);
}

static void copy_of_svm(void) {
  start();
  char *shared = new_shared(PAGE), *on_gpu = allocate_from(hsa_pool_of(0, HSA_COARSE_GRAINED_POOL));
  NEED(hsa_memory_copy, WORD(on_gpu), WORD(shared), PAGE);
  describe("afterwards", shared);
}

static void locks_overlap(void) {
  start();
  char *memory = fresh_pages(3 * PAGE), *first = NULL, *second = NULL;
  need("hsa_amd_memory_lock", try_lock(memory, 2 * PAGE, &first));
  say("the second: %d", try_lock(memory + PAGE, 2 * PAGE, &second));
  say_whether("their addresses agree", second == first + PAGE);
  say("unlocking the first: %d", CALL(hsa_amd_memory_unlock, WORD(memory)));
  describe("the shared page", memory + PAGE);
  say("a pool's memory: %d", try_lock(allocate_from(host_pool()), PAGE, &first));
}

static void grain_of_lock(void) {
  start();
  char *memory = fresh_pages(PAGE), *alias = NULL;
  need("hsa_amd_memory_lock", try_lock(memory, PAGE, &alias));
  say_grain(memory);
}

static void grain_of_lock_to_pool(void) {
  start();
  char *memory = fresh_pages(PAGE), *alias = NULL;
  NEED(hsa_amd_memory_lock_to_pool, WORD(memory), PAGE, 0, 0, host_pool(), 0, WORD(&alias));
  describe("locked", memory);
  say_grain(memory);
}

static void owners(void) {
  start();
  describe("the host's pool", allocate_from(host_pool()));
  describe("the GPU's pool", allocate_from(hsa_pool_of(0, HSA_COARSE_GRAINED_POOL)));
  describe("SVM", new_shared(MIB));
}

static void owner_of_reservation(void) {
  char* range = NULL;
  start();
  NEED(hsa_amd_vmem_address_reserve, WORD(&range), 2 * MIB, 0, 0);
  describe("reserved addresses", range);
}

static void fresh_svm(void) {
  const size_t size = 64 * MIB;
  start();
  const size_t before = status_bytes("VmRSS:");
  new_shared(size);
  say_whether("resident at once", status_bytes("VmRSS:") > before + size / 2);
}

// The runtime prefetches on a thread of its own, which needs time to stumble.
static void unmap_during_prefetch(void) {
  const size_t size = 64 * MIB;
  start();
  char* memory = filled(new_shared(size), size, 1);
  NEED(hsa_amd_svm_prefetch_async, WORD(memory), size, hsa_agent_of(0), 0, 0, 0);
  CHECK_EQ(munmap(memory, size), 0);
  usleep(200000);
  say("survived");
}

static uint64_t pool;

static void try_each_kind(void) {
  char* memory = NULL;
  say("pinned: %d", CALL(hsa_amd_memory_pool_allocate, pool, MIB, 0, WORD(&memory)));
  say("locking: %d", try_lock(fresh_pages(MIB), MIB, &memory));
}

static void start_again(void) {
  say("hsa_init: %d", CALL(hsa_init, 0));
  try_each_kind();
}

static void after_fork(void) {
  start();
  pool = host_pool();
  in_child(start_again);
}

static void lock_before_start(void) {
  lock_all_memory();
  start();
  pool = host_pool();
  try_each_kind();
  say("SVM: %d", try_sharing(fresh_pages(MIB), MIB));
}

static void lock_after_start(void) {
  start();
  pool = host_pool();
  lock_all_memory();
  try_each_kind();
  say("SVM: %d", try_sharing(fresh_pages(MIB), MIB));
}

const struct question hsa_questions[] = {{"lock", lock},
                                         {"locks-overlap", locks_overlap},
                                         {"grain-of-lock", grain_of_lock},
                                         {"grain-of-lock-to-pool", grain_of_lock_to_pool},
                                         {"pointer-owners", owners},
                                         {"owner-of-reservation", owner_of_reservation},
                                         {"fresh-svm", fresh_svm},
                                         {"copy-of-svm", copy_of_svm},
                                         {"unmap-during-prefetch", unmap_during_prefetch},
                                         {"fork", after_fork},
                                         {"mlockall-before-start", lock_before_start},
                                         {"mlockall-after-start", lock_after_start},
                                         {NULL, NULL}};
