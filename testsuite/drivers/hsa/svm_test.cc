// SVM attributes on the client's own mappings.

#include <sys/mman.h>

#include <utility>

#include "testsuite/drivers/hsa/model_test.h"

namespace {

using Pair = hsa_amd_svm_attribute_pair_t;

constexpr Pair coarse{HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED};

Pair open_to(hsa_agent_t agent) { return {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, agent.handle}; }

char* map(size_t pages, void* at = nullptr) {
  void* mapped = mmap(at, pages * page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | (at != nullptr ? MAP_FIXED : 0), -1, 0);
  EXPECT_NE(mapped, MAP_FAILED);
  return static_cast<char*>(mapped);
}

hsa_status_t set(void* start, size_t size, std::vector<Pair> list) {
  return hsa_amd_svm_attributes_set(start, size, list.data(), list.size());
}

Pair get(void* start, size_t size, Pair pair) {
  EXPECT_OK(hsa_amd_svm_attributes_get(start, size, &pair, 1));
  return pair;
}

uint64_t access_by(hsa_agent_t agent, void* start, size_t size) {
  return get(start, size, {HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, agent.handle}).attribute;
}

std::pair<bool, bool> supported_and_by_default() {
  std::pair<bool, bool> answers;
  EXPECT_OK(hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, &answers.first));
  EXPECT_OK(hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &answers.second));
  return answers;
}

}  // namespace

MODEL_TEST(Svm, IsOpenOnlyToTheNamedGpus) {
  start("3");
  EXPECT_EQ(supported_and_by_default(), std::pair(true, false));
  char* range = map(2);
  EXPECT_EQ(control().query(range).kind, SIM_PAGEABLE);
  EXPECT_OK(set(range + 1, page, {open_to(gpu(0))}));
  EXPECT_OK(set(range, 2 * page,
                {open_to(gpu(2)), {HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, gpu(2).handle}}));

  const sim_allocation allocation = control().query(range + page);
  EXPECT_EQ(allocation.kind, SIM_MANAGED);
  EXPECT_EQ(allocation.base, range);
  EXPECT_EQ(allocation.size, 2 * page);
  EXPECT_EQ(allocation.device, 2);
  EXPECT_EQ(allocation.flags, SIM_FINE_GRAINED);
  EXPECT_EQ(allocation.accessible, 0b101U);
  EXPECT_EQ(access_by(gpu(0), range, 1), HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE);
  EXPECT_EQ(access_by(gpu(1), range, 1), HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS);
}

MODEL_TEST(Svm, CanBeOpenByDefault) {
  setenv("OMPMEM_SIM_HSA_SVM", "default", 1);
  start("2");
  EXPECT_EQ(supported_and_by_default(), std::pair(true, true));
  char* range = map(1);
  EXPECT_EQ(access_by(gpu(1), range, 1), HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE);
  EXPECT_OK(set(range, 1, {{HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS, gpu(0).handle}}));
  EXPECT_EQ(control().query(range).accessible, 0b10U);
}

MODEL_TEST(Svm, FollowsXnackAsItWasAtTheStart) {
  start();
  setenv("HSA_XNACK", "1", 1);
  start();
  EXPECT_EQ(supported_and_by_default(), std::pair(true, false));
  EXPECT_OK(hsa_shut_down());
  EXPECT_OK(hsa_shut_down());
  start();
  EXPECT_EQ(supported_and_by_default(), std::pair(true, true));
  EXPECT_OK(hsa_shut_down());
  setenv("OMPMEM_SIM_HSA_SVM", "explicit", 1);
  start();
  EXPECT_EQ(supported_and_by_default(), std::pair(true, false));
}

MODEL_TEST(Svm, CanBeUnsupported) {
  setenv("OMPMEM_SIM_HSA_SVM", "none", 1);
  start();
  EXPECT_EQ(supported_and_by_default(), std::pair(false, false));
  EXPECT_EQ(set(map(1), 1, {coarse}), HSA_STATUS_ERROR);
  EXPECT_EQ(control().live(SIM_MANAGED).allocations, 0U);
}

MODEL_TEST(Svm, KeepsAttributesPerPage) {
  start();
  char* range = map(5);
  EXPECT_OK(set(range + page, 3 * page, {open_to(gpu())}));
  EXPECT_OK(set(range + 2 * page, page, {coarse}));
  EXPECT_EQ(control().query(range + 2 * page).flags, SIM_COARSE_GRAINED);
  EXPECT_EQ(control().query(range + 2 * page).accessible, 1U);
  EXPECT_EQ(control().query(range + 3 * page).flags, SIM_FINE_GRAINED);
  EXPECT_EQ(get(range + 2 * page, page, {}).value, HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED);
  EXPECT_EQ(get(range, 3 * page, {}).value, HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE);
  EXPECT_EQ(access_by(gpu(), range, page), HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS);
  EXPECT_EQ(access_by(gpu(), range, 2 * page), HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE);

  EXPECT_OK(set(range, 5 * page, {coarse}));
  EXPECT_EQ(get(range, 5 * page, {}).value, HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED);
  EXPECT_EQ(control().live(SIM_MANAGED).bytes, 5 * page);
}

MODEL_TEST(Svm, EndsWithItsMapping) {
  start();
  char* range = map(3);
  EXPECT_OK(set(range, 3 * page, {open_to(gpu())}));
  munmap(range + page, page);
  EXPECT_EQ(control().query(range + page).kind, SIM_PAGEABLE);
  EXPECT_EQ(control().live(SIM_MANAGED).bytes, 2 * page);
  munmap(range, page);
  munmap(range + 2 * page, page);
  EXPECT_EQ(control().live(SIM_MANAGED).allocations, 0U);
}

MODEL_TEST(Svm, DoesNotPassToALaterMappingAtItsAddress) {
  start();
  char* range = map(1);
  EXPECT_OK(set(range, page, {open_to(gpu())}));
  map(1, range);
  EXPECT_EQ(control().query(range).kind, SIM_PAGEABLE);

  EXPECT_OK(set(range, page, {open_to(gpu())}));
  map(1, range);
  EXPECT_OK(set(range, page, {coarse}));
  EXPECT_EQ(control().query(range).accessible, 0U);
}

MODEL_TEST(Svm, IsUnknownToPointerInfoAndToAChild) {
  start();
  char* range = map(1);
  EXPECT_OK(set(range, page, {open_to(gpu())}));
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  EXPECT_OK(hsa_amd_pointer_info(range, &info, nullptr, nullptr, nullptr));
  EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_UNKNOWN);
  in_child([=] { EXPECT_EQ(control().query(range).kind, SIM_PAGEABLE); });
}

MODEL_TEST(Svm, StandsInForALockAndOutlastsIt) {
  start();
  char* range = map(2);
  void* mapped = nullptr;
  EXPECT_OK(hsa_amd_memory_lock(range + 8, 8, nullptr, 0, &mapped));
  EXPECT_EQ(mapped, range + 8);
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  EXPECT_OK(hsa_amd_pointer_info(mapped, &info, nullptr, nullptr, nullptr));
  EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_UNKNOWN);
  EXPECT_EQ(control().query(range + 8).flags, SIM_COARSE_GRAINED);

  EXPECT_OK(hsa_amd_memory_lock_to_pool(range, 8, nullptr, 0, pools(cpu())[fine_pool], 0, &mapped));
  EXPECT_EQ(control().query(range + 8).flags, SIM_FINE_GRAINED) << "the grain is the page's";
  EXPECT_OK(hsa_amd_memory_unlock(range));
  EXPECT_OK(hsa_amd_memory_unlock(range + 8));
  EXPECT_EQ(access_by(gpu(), range, page), HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE);
  EXPECT_EQ(access_by(gpu(), range + page, page), HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS);
  EXPECT_EQ(control().live(SIM_MANAGED).bytes, 0U);
}

MODEL_TEST(Svm, CountsAgainstTheManagedCapacity) {
  start();
  control().set_capacity(SIM_MANAGED, page);
  char* range = map(2);
  EXPECT_OK(set(range, page, {open_to(gpu())}));
  EXPECT_OK(set(range, page, {coarse}));
  EXPECT_EQ(set(range + page, page, {coarse}), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  munmap(range, page);
  EXPECT_OK(set(range + page, page, {coarse}));
}

MODEL_TEST(Svm, RejectsBadRequestsAsAWhole) {
  start();
  EXPECT_BAD_ARGUMENT(set(new_pinned(1), 1, {coarse}));
  char* range = map(2);
  munmap(range + page, page);
  EXPECT_BAD_ARGUMENT(set(range, 2 * page, {coarse}));
  EXPECT_BAD_ARGUMENT(set(range, 0, {coarse}));
  EXPECT_BAD_ARGUMENT(set(range, SIZE_MAX, {coarse}));
  EXPECT_BAD_ARGUMENT(set(range, 1, {coarse, {HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, gpu().handle}}));
  EXPECT_BAD_ARGUMENT(set(
      range, 1, {{HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED}}));
  EXPECT_VIOLATION(set(range, 1, {coarse, open_to({1})}), HSA_STATUS_ERROR_INVALID_AGENT);
  Pair pair = open_to(gpu());
  EXPECT_BAD_ARGUMENT(hsa_amd_svm_attributes_get(range, 1, &pair, 1));
  EXPECT_EQ(control().live(SIM_MANAGED).allocations, 0U);
}
