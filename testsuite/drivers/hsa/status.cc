// The descriptions of statuses.

#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

const char* description(int status) {
#define STATUS(name, text) \
  case HSA_STATUS_##name: return "HSA_STATUS_" #name ": " text
  switch (status) {
    STATUS(SUCCESS, "no error");
    STATUS(INFO_BREAK, "a callback ended the iteration");
    STATUS(ERROR, "unspecified failure");
    STATUS(ERROR_INVALID_ARGUMENT, "bad argument");
    STATUS(ERROR_INVALID_ALLOCATION, "the pool cannot make that allocation");
    STATUS(ERROR_INVALID_AGENT, "no such agent");
    STATUS(ERROR_OUT_OF_RESOURCES, "out of resources");
    STATUS(ERROR_RESOURCE_FREE, "a resource could not be freed");
    STATUS(ERROR_NOT_INITIALIZED, "the runtime is not initialised");
    STATUS(ERROR_REFCOUNT_OVERFLOW, "too many references");
    STATUS(ERROR_FATAL, "fatal error");
    STATUS(ERROR_INVALID_MEMORY_POOL, "no such pool");
    default: return nullptr;
  }
#undef STATUS
}

}  // namespace

hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
  Call call(__func__, Needs::nothing);
  if (call.refused()) return call.refusal();
  if (status_string == nullptr) return call.null_argument();
  // The header allows this refusal.  It is no violation, since ROCr answers, and a client has no
  // other way to describe a failure of hsa_init.
  if (call.state->phase == sim::Phase::uninitialized) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  const char* text = description(status);
  if (text == nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *status_string = text;
  return HSA_STATUS_SUCCESS;
}
