// Prefetches and advice reach the driver for the right pages and the right device, which the driver
// is then asked for. "ignored" is hardware that has no use for them.
// test-links: without-libgomp
// test-backends: *-sim
// test-run: OMPMEM_SIM_DEVICES=2 taken
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_CUDA_VERSION=12010 taken
// test-backends: cuda-sim
// test-run: OMPMEM_QUIET=1 OMPMEM_SIM_ATTRIBUTE=0:89=0 OMPMEM_SIM_HSA_SVM=none ignored
// test-backends: mlock *-sim
// test-run: CUDA_VISIBLE_DEVICES=0 two-vendors
// test-backends: hsa-sim
#include "testsuite/ompmem.pointers/pointers.h"

enum { NOWHERE = -2 };

// CUDA's numbers for what a range can be asked.
enum question { READ_MOSTLY = 1, PREFERRED = 2, ACCESSED_BY = 3, PREFETCHED_TO = 4 };

struct pair {
  uint64_t attribute, value;
};

static struct pair hsa_attribute(char* address, struct pair pair) {
  CHECK_EQ(HSA_CALL(hsa_amd_svm_attributes_get, (void*, size_t, struct pair*, size_t), address, 1,
                    &pair, 1),
           0);
  return pair;
}

static int ask_hsa(char* address, enum question question) {
  enum { PREFERRED_LOCATION = 4, PREFETCH_LOCATION, MOSTLY_READ };
  enum { ACCESSIBLE = 0x200, IN_PLACE, ACCESS_QUERY = 0x203 };
  if (question == READ_MOSTLY)
    return (int)hsa_attribute(address, (struct pair){MOSTLY_READ, 0}).value;
  for (int device = OMPMEM_HOST; device < 2; device++) {
    const uint64_t agent = hsa_agent_of(device);
    const uint64_t access = hsa_attribute(address, (struct pair){ACCESS_QUERY, agent}).attribute;
    CHECK(access == ACCESSIBLE || access == IN_PLACE);
    const struct pair location = {question == PREFERRED ? PREFERRED_LOCATION : PREFETCH_LOCATION,
                                  0};
    if (question == ACCESSED_BY ? access == IN_PLACE
                                : hsa_attribute(address, location).value == agent)
      return device;
  }
  return NOWHERE;
}

static int ask(char* address, enum question question) {
  if (on_hsa()) return ask_hsa(address, question);
  int answer = 0;
  CHECK_EQ(CUDA_CALL(cuMemRangeGetAttribute, (int*, size_t, int, void*, size_t), &answer,
                     sizeof answer, question, address, 1),
           0);
  return answer;
}

// The two bytes at `range` lie on two pages, and only those may have changed.
static void check_answer(char* range, enum question question, int expected) {
  const int unset = question == READ_MOSTLY ? 0 : NOWHERE;
  CHECK_EQ(ask(range - PAGE, question), unset);
  CHECK_EQ(ask(range, question), expected);
  CHECK_EQ(ask(range + 1, question), expected);
  CHECK_EQ(ask(range + 1 + PAGE, question), unset);
}

static void advice_is_set_and_unset(char* range, ompmem_advice advice, int device) {
  const enum question question = (advice + 1) / 2;
  SUCCEEDS(ompmem_advise(range, 2, advice, device));
  check_answer(range, question, question == READ_MOSTLY ? 1 : device);
  SUCCEEDS(ompmem_advise(range, 2, advice + 1, device));
  check_answer(range, question, question == READ_MOSTLY ? 0 : NOWHERE);
}

static const char* prefetch_call(void) {
  return on_hsa() ? "hsa_amd_svm_prefetch_async" : "cuMemPrefetchAsync";
}

static void hints_are_taken(void) {
  char* block = allocate(OMPMEM_KIND_USM, 0, MIB);
  char* range = block + 3 * PAGE - address_of(block) % PAGE - 1;
  for (int device = OMPMEM_HOST; device < 2; device++) {
    SUCCEEDS(ompmem_prefetch(range, 2, device));
    check_answer(range, PREFETCHED_TO, device);
    advice_is_set_and_unset(range, OMPMEM_ADVICE_READ_MOSTLY, device);
    advice_is_set_and_unset(range, OMPMEM_ADVICE_PREFERRED_LOCATION, device);
    advice_is_set_and_unset(range, OMPMEM_ADVICE_ACCESSED_BY, device);
  }
  SUCCEEDS(ompmem_prefetch(range, 2, OMPMEM_DEFAULT_DEVICE));
  check_answer(range, PREFETCHED_TO, 0);
  SUCCEEDS(ompmem_prefetch(range, 2, ompmem_device_count()));
  check_answer(range, PREFETCHED_TO, OMPMEM_HOST);
  SUCCEEDS(ompmem_prefetch(block, MIB, 0));
  CHECK(sim()->current_context().handle == NULL);

  FAILS(ompmem_prefetch(block + 1, query(block).size, 0), INVALID_ARGUMENT, "one block");
  FAILS(ompmem_prefetch(block, SIZE_MAX, 0), INVALID_ARGUMENT, "wrap");
  FAILS(ompmem_prefetch(NULL, 1, 0), INVALID_ARGUMENT, "null");
  FAILS(ompmem_prefetch(block, 1, 99), INVALID_ARGUMENT, "99");
  FAILS(ompmem_prefetch(allocate(OMPMEM_KIND_DEVICE, 0, 1), 1, 0), INVALID_ARGUMENT,
        "device memory");
  FAILS(ompmem_advise(block, 1, 0, 0), INVALID_ARGUMENT, "no advice");
  FAILS(ompmem_advise(block, 1, 7, 0), INVALID_ARGUMENT, "no advice");
  const int error = on_hsa() ? 0x1000 : CUDA_OPERATING_SYSTEM_ERROR;
  sim()->fail_call(prefetch_call(), error, 0, 1);
  FAILS(ompmem_prefetch(block, 1, 0), DRIVER, prefetch_call());
  CHECK_EQ(ompmem_last_driver_error(), error);
}

static void is_ignored(char* memory, size_t size) {
  if (!on_mlock()) sim()->reset_counts();
  for (int device = OMPMEM_HOST; device <= 0; device++) {
    SUCCEEDS(ompmem_prefetch(memory, size, device));
    SUCCEEDS(ompmem_advise(memory, size, OMPMEM_ADVICE_ACCESSED_BY, device));
  }
  if (on_mlock()) return;
  CHECK_EQ(sim()->call_count(prefetch_call()), 0);
  CHECK_EQ(sim()->call_count(on_hsa() ? "hsa_amd_svm_attributes_set" : "cuMemAdvise"), 0);
}

int main(int argc, char** argv) {
  const char* part = argument(argc, argv, 1);
  is_ignored(NULL, 0);
  is_ignored(map_pages(1), PAGE);
  if (equals(part, "two-vendors")) {
    FAILS(ompmem_prefetch(allocate(OMPMEM_KIND_USM, 0, 1), 1, 1), UNSUPPORTED, "another driver");
    SUCCEEDS(ompmem_prefetch(allocate(OMPMEM_KIND_USM, 1, 1), 1, 1));
    CHECK_EQ(sim()->call_count(prefetch_call()), 1);
    return 0;
  }
  is_ignored(allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, 100), 100);
  if (equals(part, "taken")) {
    hints_are_taken();
  } else {
    is_ignored(allocate(OMPMEM_KIND_USM, 0, 100), 100);
  }
  return 0;
}
