// Which nodes each partition and space chooses, and what happens where nothing can be placed.
// test-flags: -rdynamic
// test-prepare: "$testsuite/ompmem.placement/make-topology" topology.xml
// test-backends: mlock *-sim
// test-run: HWLOC_XMLFILE=$PWD/topology.xml hwloc
// test-run: sysfs
// test-run: one-node
// test-run: forbidden
// test-backends: mlock
// test-run: forbidden-later
// test-run: HWLOC_SYNTHETIC='pack:4 [numa] pu:1' four-plain-nodes
// test-backends: mlock
// test-run: MEMKIND_HBW_NODES=4-5 MEMKIND_DAX_KMEM_NODES=9 memkind
// test-backends: mlock
// test-stderr: 1 ^ompmem: MEMKIND_DAX_KMEM_NODES="9" names no node
// test-run: locked-process
// test-backends: mlock
// test-run: OMPMEM_SIM_HOST_NODE=1 beside-gpu
// test-backends: *-sim
// test-run: PCI_NODE=1 beside-gpu
// test-backends: *-sim
// test-run: OMPMEM_SIM_HSA_CPUS=3 thread-policy
// test-backends: hsa-sim
// test-run: coherent
// test-backends: hsa-sim
// test-run: OMPMEM_SIM_HSA_ALIASED_LOCKS=1 coherent
// test-backends: hsa-sim
// test-run: refused-registration
// test-backends: *-sim
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/ompmem.placement/machine.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

// clang-format off
#define PARTITION(name) {omp_atk_partition, omp_atv_##name}
#define PART_SIZE(bytes) {omp_atk_part_size, (bytes)}
// clang-format on
#define NODE(number) (1UL << (number))
#define PAGE ((size_t)sysconf(_SC_PAGESIZE))

static const size_t sizes[] = {24, 5000, 100 * KIB, 1100 * KIB};
static bool pins;

static bool has_policy(char* block, size_t size, int mode, unsigned long nodes) {
  const struct policy first = policy_at(block), last = policy_at(block + size - 1);
  return first.mode == mode && first.nodes == nodes && last.mode == mode && last.nodes == nodes;
}

static bool prefers(char* block, size_t size, int node) {
  return has_policy(block, size, MPOL_PREFERRED, NODE(node));
}

static char* take(size_t size, omp_allocator_handle_t allocator) {
  char* block = filled(omp_alloc(size, allocator), size, 7);
  CHECK_EQ(is_pinned(block, size), pins);
  return block;
}

// Twice, so that the second block is a cached one.
static void check_policy(omp_allocator_handle_t allocator, int mode, unsigned long nodes) {
  for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
    char* block = take(sizes[i / 2], allocator);
    CHECK(has_policy(block, sizes[i / 2], mode, nodes));
    omp_free(block, allocator);
  }
}

static void check_follows_thread(omp_allocator_handle_t allocator, int first_node) {
  for (int turn = 0; turn < 3; turn++) {
    current_cpu = turn % 2;
    check_policy(allocator, MPOL_PREFERRED, NODE(first_node + current_cpu));
  }
}

static void check_halves(char* block, size_t pages, int first_node) {
  const size_t half = pages / 2 * PAGE;
  CHECK(prefers(block, half, first_node));
  CHECK(prefers(block + half, pages * PAGE - half, first_node + 1));
}

static void check_blocked(omp_allocator_handle_t allocator, int first_node) {
  static const size_t lengths[] = {300, 40, 41, 300, 150, 40};
  for (size_t i = 0; i < COUNT(lengths); i++) {
    char* block = take(lengths[i] * PAGE, allocator);
    check_halves(block, lengths[i], first_node);
    omp_free(block, allocator);
  }
  char* block = take(300 * PAGE, allocator);
  const size_t bound = binding_count;
  omp_free(block, allocator);
  block = take(300 * PAGE, allocator);
  CHECK_EQ(binding_count, bound);
  for (size_t pages = 400; pages >= 25; pages /= 4) {
    block = omp_realloc(block, pages * PAGE, omp_null_allocator, omp_null_allocator);
    check_halves(block, pages, first_node);
    CHECK(holds(block, 25 * PAGE, 7) && is_pinned(block, pages * PAGE) == pins);
  }
  omp_free(block, allocator);
}

static void check_parts(void) {
  const omp_allocator_handle_t allocator =
      ALLOCATOR(PARTITION(interleaved), PART_SIZE(7 * PAGE - 1), PINNED_IF(pins));
  char* block = take(38 * PAGE, allocator);
  for (size_t page = 0; page < 38; page++) CHECK(prefers(block + page * PAGE, PAGE, page / 7 % 2));
  omp_free(block, allocator);
}

// Other big blocks are staggered, which here would put the end of each part within a huge page.
static void check_huge_parts(void) {
  const omp_allocator_handle_t allocator =
      ALLOCATOR(PARTITION(interleaved), PART_SIZE(2 * MIB), PINNED);
  for (int i = 0; i < 3; i++) {
    char* block = take(3 * MIB, allocator);
    CHECK(is_aligned(block, 2 * MIB));
    omp_free(block, allocator);
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  }
}

static void check_choices(void) {
  const omp_alloctrait_t pinned = PINNED_IF(pins);
  check_follows_thread(ALLOCATOR(PARTITION(nearest), pinned), 0);
  check_follows_thread(ALLOCATOR(PARTITION(nearest), POOL_SIZE(64 * MIB), pinned), 0);
  check_follows_thread(ALLOCATOR_IN(omp_high_bw_mem_space, pinned), 2);
  check_follows_thread(ALLOCATOR_IN(omp_large_cap_mem_space, PARTITION(nearest), pinned), 4);
  check_policy(ALLOCATOR_IN(omp_low_lat_mem_space, pinned), MPOL_PREFERRED, NODE(3));
  check_policy(ALLOCATOR(PARTITION(interleaved), pinned), MPOL_INTERLEAVE, NODE(0) | NODE(1));
  check_policy(ALLOCATOR_IN(omp_high_bw_mem_space, PARTITION(interleaved), pinned), MPOL_INTERLEAVE,
               NODE(2) | NODE(3));
  check_blocked(ALLOCATOR(PARTITION(blocked), pinned), 0);
  check_blocked(ALLOCATOR_IN(omp_large_cap_mem_space, PARTITION(blocked), pinned), 4);
  check_parts();
  if (pins) check_huge_parts();
  check_policy(ALLOCATOR(PARTITION(environment), pinned), MPOL_DEFAULT, 0);
  current_cpu = 9;
  check_policy(ALLOCATOR(PARTITION(nearest), pinned), MPOL_LOCAL, 0);
  current_cpu = 0;
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(pinned_bytes(), 0);
}

static void check_realloc_and_default(void) {
  const omp_allocator_handle_t nearest = ALLOCATOR(PARTITION(nearest));
  char* block = omp_realloc(take(2 * MIB, nearest), 64 * MIB, nearest, nearest);
  CHECK_EQ(kernel_mode(block + 64 * MIB - 1), MPOL_PREFERRED);
  current_cpu = 1;
  block = omp_realloc(block, 3 * MIB, nearest, nearest);
  CHECK(prefers(block, 3 * MIB, 1) && holds(block, 2 * MIB, 7));
  omp_free(block, nearest);
  omp_set_default_allocator(omp_high_bw_mem_alloc);
  check_follows_thread(omp_null_allocator, 2);
  omp_set_default_allocator(omp_default_mem_alloc);
  check_policy(omp_null_allocator, MPOL_DEFAULT, 0);
}

// Parts grow, and then give way to the kernel's interleaving, before mappings run out.
static void check_many_parts(void) {
  const omp_allocator_handle_t allocator = ALLOCATOR(PARTITION(interleaved), PART_SIZE(2 * PAGE));
  char* blocks[17];
  for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = omp_alloc(4096 * PAGE, allocator);
  CHECK(prefers(blocks[0], 4 * PAGE, 0) && prefers(blocks[15] + 4 * PAGE, 4 * PAGE, 1));
  CHECK(has_policy(blocks[16], 4096 * PAGE, MPOL_INTERLEAVE, NODE(0) | NODE(1)));
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], allocator);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  check_parts();
  if (pins) check_huge_parts();
}

static void* first_request(void* cpu) {
  current_cpu = (int)(intptr_t)cpu % 2;
  return omp_alloc(100, omp_large_cap_mem_alloc);
}

static char* inherited;

static void use_in_child(void) {
  CHECK(holds(inherited, MIB, 7));
  omp_free(inherited, omp_null_allocator);
  char* block = omp_alloc(MIB, ALLOCATOR(PARTITION(nearest), PINNED, OR_NULL));
  CHECK(is_locked(block, MIB) && prefers(block, MIB, 0));
}

static void check_everything(void) {
  check_policy(omp_default_mem_alloc, MPOL_DEFAULT, 0);
  CHECK(grants(ompx_pinned_mem_alloc, 100) && !is_loaded("libhwloc"));
  pthread_t threads[4];
  void* blocks[COUNT(threads)];
  for (size_t i = 0; i < COUNT(threads); i++) threads[i] = start_thread(first_request, (void*)i);
  for (size_t i = 0; i < COUNT(threads); i++) blocks[i] = join_thread(threads[i]);
  for (size_t i = 0; i < COUNT(threads); i++) CHECK(prefers(blocks[i], 100, 4 + i % 2));
  CHECK(is_loaded("libhwloc") != hides_hwloc);
  check_choices();
  check_many_parts();
  check_realloc_and_default();
  pins = true;
  check_choices();
  inherited = take(MIB, ALLOCATOR(PARTITION(nearest), PINNED));
  run_in_child(use_in_child);
}

static void check_unplaced(bool shares_heaps) {
  for (int turn = 0; turn < 2; turn++) {
    pins = turn == 1;
    const omp_alloctrait_t pinned = PINNED_IF(pins);
    const omp_allocator_handle_t usual = ALLOCATOR(pinned);
    const omp_allocator_handle_t allocators[] = {
        ALLOCATOR(PARTITION(nearest), pinned, OR_NULL),
        ALLOCATOR(PARTITION(blocked), pinned, OR_NULL),
        ALLOCATOR(PARTITION(interleaved), PART_SIZE(MIB), pinned, OR_NULL),
        ALLOCATOR_IN(omp_high_bw_mem_space, pinned, OR_NULL),
        ALLOCATOR_IN(omp_large_cap_mem_space, pinned, OR_NULL),
        ALLOCATOR_IN(omp_low_lat_mem_space, pinned, OR_NULL)};
    for (size_t i = 0; i < COUNT(allocators); i++) {
      char* block = take(MIB, usual);
      const uintptr_t address = address_of(block);
      omp_free(block, usual);
      block = take(MIB, allocators[i]);
      CHECK(!shares_heaps || !pins || address_of(block) == address);
      omp_free(block, allocators[i]);
      check_policy(allocators[i], MPOL_DEFAULT, 0);
    }
  }
  CHECK(!is_loaded("libhwloc"));
}

static void forbid_mbind(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mbind, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  };
  const struct sock_fprog filter = {COUNT(steps), steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    unsupported("the kernel has no system call filters");
  }
}

static void check_four_plain_nodes(void) {
  char* block = take(41 * PAGE, ALLOCATOR_IN(omp_high_bw_mem_space, PARTITION(blocked)));
  CHECK(prefers(block, 13 * PAGE, 0) && prefers(block + 13 * PAGE, 14 * PAGE, 1));
  CHECK(prefers(block + 27 * PAGE, 14 * PAGE, 3));
  check_policy(omp_high_bw_mem_alloc, MPOL_DEFAULT, 0);
  current_cpu = 2;
  check_policy(ALLOCATOR(PARTITION(nearest)), MPOL_LOCAL, 0);
}

static void check_beside_gpu(void) {
  pins = true;
  char* block = take(100, ompx_pinned_mem_alloc);
  CHECK(last_thread_preference.mode == MPOL_PREFERRED && last_thread_preference.nodes == NODE(1));
  CHECK_EQ(pinned_under_preference, pinned_bytes());
  CHECK_EQ(thread_policy.mode, MPOL_DEFAULT);
  if (on_hsa()) CHECK_EQ(sim()->query(block).host_node, 1);

  const size_t before = pinned_under_preference;
  thread_policy = (struct policy){MPOL_BIND, NODE(0)};
  block = take(16 * MIB, ompx_pinned_mem_alloc);
  CHECK(pinned_under_preference == before && thread_policy.mode == MPOL_BIND);
  if (on_hsa()) CHECK_EQ(sim()->query(block).host_node, 0);
}

// An HSA pool lies on one node, so each chunk has to be taken from the right one.
static void check_thread_policy(void) {
  pins = true;
  thread_policy = (struct policy){MPOL_INTERLEAVE, NODE(0) | NODE(2) | NODE(5)};
  int chunks_on[3] = {0};
  for (int i = 0; i < 4; i++)
    chunks_on[sim()->query(take(16 * MIB, ompx_pinned_mem_alloc)).host_node]++;
  CHECK(chunks_on[0] == 2 && chunks_on[2] == 2);

  thread_policy = (struct policy){MPOL_BIND, NODE(0) | NODE(1)};
  for (current_cpu = 0; current_cpu < 3; current_cpu++)
    CHECK_EQ(sim()->query(take(64 * MIB, ompx_pinned_mem_alloc)).host_node, current_cpu % 2);
}

static void check_coherent(void) {
  pins = true;
  char* block = take(MIB, ALLOCATOR(PARTITION(nearest), PINNED, OR_NULL));
  CHECK(prefers(block, MIB, 0));
  CHECK_EQ(sim()->query(block).flags, SIM_FINE_GRAINED);
}

static void require_hwloc(void) {
#if __has_include(<hwloc/memattrs.h>)
  const char* file = getenv("HWLOC_XMLFILE");
  if (file != NULL && access(file, R_OK) != 0) unsupported("hwloc's tools are missing");
  hides_hwloc = false;
  const pid_t child = fork();
  if (child == 0) _exit(dlopen("libhwloc.so.15", RTLD_LAZY) == NULL);
  int status = -1;
  if (waitpid(child, &status, 0) == child && status == 0) return;
#endif
  unsupported("hwloc is missing");
}

int main(int argc, char** argv) {
  const char* run = argument(argc, argv, 1);
  if (real_nodes() == 0) unsupported("the kernel refuses memory policies");
  require_pinnable(7 * MIB);
  hides_hwloc = true;
  pretended_nodes = 0x3f;
  if (equals(run, "hwloc")) require_hwloc();
  if (equals(run, "hwloc") || equals(run, "sysfs")) {
    check_everything();
  } else if (equals(run, "one-node")) {
    hides_hwloc = false;
    pretended_nodes = __builtin_popcountl(real_nodes()) == 1 ? 0 : NODE(0);
    check_unplaced(true);
  } else if (equals(run, "forbidden")) {
    hides_hwloc = false;
    forbid_mbind();
    check_unplaced(true);
  } else if (equals(run, "forbidden-later")) {
    CHECK(prefers(take(MIB, ALLOCATOR(PARTITION(interleaved), PART_SIZE(2 * MIB))), MIB, 0));
    forbid_mbind();
    check_unplaced(false);
  } else if (equals(run, "four-plain-nodes")) {
    require_hwloc();
    pretended_nodes = NODE(0) | NODE(1) | NODE(3);
    check_four_plain_nodes();
  } else if (equals(run, "memkind")) {
    check_follows_thread(omp_high_bw_mem_alloc, 4);
  } else if (equals(run, "locked-process")) {
    if (mlockall(MCL_FUTURE) != 0) unsupported("the memlock limit is too low");
    pins = true;
    CHECK(prefers(take(100 * KIB, omp_high_bw_mem_alloc), 100 * KIB, 2));
  } else if (equals(run, "beside-gpu")) {
    check_beside_gpu();
  } else if (equals(run, "thread-policy")) {
    check_thread_policy();
  } else if (equals(run, "coherent")) {
    check_coherent();
  } else {
    const omp_allocator_handle_t allocator = ALLOCATOR(PARTITION(blocked), PINNED, OR_NULL);
    limit_pinned_memory(MIB);
    CHECK(!grants(allocator, 2 * MIB) && grants(allocator, MIB) && grants(allocator, MIB / 2));
  }
  return 0;
}
