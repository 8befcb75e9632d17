// Packet queues, which can be made and destroyed but take no packets.

#include <bit>

#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (* /*callback*/)(hsa_status_t, hsa_queue_t*, void*),
                              void* /*data*/, uint32_t /*private_segment_size*/,
                              uint32_t /*group_segment_size*/, hsa_queue_t** queue) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (queue == nullptr) return call.null_argument();
  if (!std::has_single_bit(size)) return call.bad_argument("the size is no power of two");
  if (type > HSA_QUEUE_TYPE_COOPERATIVE) return call.bad_argument("no such type of queue");
  const Agent* found = call.topology().find(agent);
  if (found == nullptr) return call.bad_agent();
  if (!found->is_gpu())
    return call.misuse(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "a CPU has no queues");
  // The header promises to round a small size up, but the runtime refuses it.
  if (size < fewest_packets) return call.bad_argument("the size is below the agent's minimum");
  if (size > most_packets)
    return call.misuse(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the size is above the agent's maximum");

  hsa_queue_t& made = call.runtime().queues.emplace_back();
  made.type = type;
  made.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
  made.size = size;
  made.id = call.runtime().queues_made++;
  *queue = &made;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (queue == nullptr) return call.null_argument();
  if (call.runtime().queues.remove_if([&](const hsa_queue_t& own) { return &own == queue; }) == 0)
    return call.misuse(HSA_STATUS_ERROR_INVALID_QUEUE, "no such queue");
  return HSA_STATUS_SUCCESS;
}
