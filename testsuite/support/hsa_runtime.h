// Calls into the HSA runtime, real or simulated, without its headers. Its handles are structures of
// one 64-bit word.
#ifndef OMPMEM_TESTSUITE_SUPPORT_HSA_RUNTIME_H
#define OMPMEM_TESTSUITE_SUPPORT_HSA_RUNTIME_H

#include "testsuite/support/check.h"

// NOLINTBEGIN(modernize-*): this header is C.

#define HSA_LIBRARY "libhsa-runtime64.so.1"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameter list brings its own.
#define HSA_FUNCTION(result, name, parameters) \
  ((result(*) parameters)find_symbol(open_library(HSA_LIBRARY, RTLD_LAZY), #name))
// NOLINTEND(bugprone-macro-parentheses)
#define HSA_CALL(name, parameters, ...) HSA_FUNCTION(int, name, parameters)(__VA_ARGS__)

enum { HSA_UNKNOWN_POINTER = 0, HSA_POOL_POINTER = 1, HSA_LOCKED_POINTER = 2 };
enum { HSA_ACCESSIBLE = 0x200, HSA_ACCESSIBLE_IN_PLACE = 0x201, HSA_NO_ACCESS = 0x202 };

struct hsa_pointer {
  uint32_t size, type;
  char *agent_base, *host_base;
  size_t bytes;
  void* user_data;
  uint64_t owner;
  uint32_t global_flags;
};

struct hsa_svm_pair {
  uint64_t attribute, value;
};

static inline bool hsa_is_gpu(uint64_t agent) {
  enum { DEVICE_TYPE = 17, GPU = 1 };
  int type = -1;
  CHECK_EQ(HSA_CALL(hsa_agent_get_info, (uint64_t, int, void*), agent, DEVICE_TYPE, &type), 0);
  return type == GPU;
}

struct hsa_agent_search {
  int device, gpus_seen;
  uint64_t found;
};

static inline int hsa_match_agent(uint64_t agent, void* data) {
  struct hsa_agent_search* search = (struct hsa_agent_search*)data;
  const int device = hsa_is_gpu(agent) ? search->gpus_seen++ : -1;
  if (device == search->device && search->found == 0) search->found = agent;
  return 0;
}

static inline struct hsa_agent_search hsa_search_agents(int device) {
  struct hsa_agent_search search = {device, 0, 0};
  CHECK_EQ(
      HSA_CALL(hsa_iterate_agents, (int (*)(uint64_t, void*), void*), hsa_match_agent, &search), 0);
  return search;
}

// Device -1 is the first CPU.
static inline uint64_t hsa_agent_of(int device) {
  const uint64_t agent = hsa_search_agents(device).found;
  CHECK(agent != 0);
  return agent;
}

// Starts the runtime.
static inline int hsa_gpu_count(void) {
  return HSA_CALL(hsa_init, (void), ) == 0 ? hsa_search_agents(0).gpus_seen : 0;
}

enum { HSA_FINE_GRAINED_POOL = 2, HSA_COARSE_GRAINED_POOL = 4 };

struct hsa_pool_search {
  uint32_t grain;
  uint64_t found;
};

static inline int hsa_pool_info(uint64_t pool, int attribute, void* value) {
  return HSA_CALL(hsa_amd_memory_pool_get_info, (uint64_t, int, void*), pool, attribute, value);
}

static inline int hsa_match_pool(uint64_t pool, void* data) {
  enum { SEGMENT = 0, GLOBAL = 0, GLOBAL_FLAGS = 1 };
  struct hsa_pool_search* search = (struct hsa_pool_search*)data;
  uint32_t segment = 0, flags = 0;
  CHECK_EQ(hsa_pool_info(pool, SEGMENT, &segment), 0);
  if (segment == GLOBAL) CHECK_EQ(hsa_pool_info(pool, GLOBAL_FLAGS, &flags), 0);
  if (flags == search->grain && search->found == 0) search->found = pool;
  return 0;
}

// 0 if the device has none.
static inline uint64_t hsa_pool_of(int device, uint32_t grain) {
  struct hsa_pool_search search = {grain, 0};
  CHECK_EQ(HSA_CALL(hsa_amd_agent_iterate_memory_pools, (uint64_t, int (*)(uint64_t, void*), void*),
                    hsa_agent_of(device), hsa_match_pool, &search),
           0);
  return search.found;
}

// Runtimes before ROCm 5.3 tell only the total.
static inline size_t hsa_free_bytes(int device) {
  enum { MEMORY_AVAILABLE = 0xA015, POOL_SIZE = 2 };
  size_t bytes = 0;
  if (HSA_CALL(hsa_agent_get_info, (uint64_t, int, void*), hsa_agent_of(device), MEMORY_AVAILABLE,
               &bytes) != 0)
    CHECK_EQ(hsa_pool_info(hsa_pool_of(device, HSA_COARSE_GRAINED_POOL), POOL_SIZE, &bytes), 0);
  return bytes;
}

static inline bool hsa_has_svm(void) {
  enum { SVM_SUPPORTED = 0x201 };
  bool answer = false;
  return HSA_CALL(hsa_system_get_info, (int, void*), SVM_SUPPORTED, &answer) == 0 && answer;
}

static inline struct hsa_pointer hsa_pointer_at(void* address) {
  struct hsa_pointer info = {sizeof info, 0, NULL, NULL, 0, NULL, 0, 0};
  CHECK_EQ(HSA_CALL(hsa_amd_pointer_info, (uintptr_t, void*, void*, void*, void*),
                    address_of(address), &info, NULL, NULL, NULL),
           0);
  return info;
}

// How the kernel lets the first GPU reach all of those pages. With XNACK, every page is accessible.
static inline uint64_t hsa_svm_access(void* block, size_t size) {
  enum { ACCESS_QUERY = 0x203 };
  struct hsa_svm_pair pair = {ACCESS_QUERY, hsa_agent_of(0)};
  const size_t lead = address_of(block) % (size_t)getpagesize();
  if (!hsa_has_svm() || HSA_CALL(hsa_amd_svm_attributes_get, (uintptr_t, size_t, void*, size_t),
                                 address_of(block) - lead, lead + size, &pair, 1) != 0)
    return HSA_NO_ACCESS;
  return pair.attribute;
}

// The kernel's answer for a range passes over pages that have no attributes.
static inline bool hsa_svm_has_access(void* block, size_t size, uint64_t access) {
  char* bytes = (char*)address_of(block);
  if (hsa_svm_access(bytes, size) != access) return false;
  if (address_of(bytes) % getpagesize() + size <= (size_t)getpagesize()) return true;
  return hsa_svm_access(bytes, 1) == access && hsa_svm_access(bytes + size / 2, 1) == access &&
         hsa_svm_access(bytes + size - 1, 1) == access;
}

// Where the kernel has SVM, a lock shows only as access in place to whole pages, and that outlasts
// the unlock.
static inline bool hsa_has_pinned(void* block, size_t size) {
  CHECK_EQ(HSA_CALL(hsa_init, (void), ), 0);
  const struct hsa_pointer info = hsa_pointer_at(block);
  if (info.type == HSA_UNKNOWN_POINTER)
    return hsa_svm_has_access(block, size, HSA_ACCESSIBLE_IN_PLACE);
  const bool is_hosts =
      info.type == HSA_LOCKED_POINTER || (info.type == HSA_POOL_POINTER && !hsa_is_gpu(info.owner));
  return is_hosts && address_of(block) + size <= address_of(info.host_base) + info.bytes;
}

// Without SVM, USM is pinned memory. With it, this proves something only while XNACK is off.
static inline bool hsa_has_shared(void* block, size_t size) {
  CHECK_EQ(HSA_CALL(hsa_init, (void), ), 0);
  if (!hsa_has_svm()) return hsa_has_pinned(block, size);
  return hsa_pointer_at(block).type == HSA_UNKNOWN_POINTER &&
         hsa_svm_has_access(block, size, HSA_ACCESSIBLE);
}

// NOLINTEND(modernize-*)

#endif
