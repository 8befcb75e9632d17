#include "testsuite/drivers/cuda/old_pages.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "testsuite/drivers/common/mappings.h"
#include "testsuite/drivers/common/pages.h"
#include "testsuite/drivers/common/settings.h"

namespace sim::cuda {
namespace {

constinit std::atomic<uint64_t> latest_id{0};
constinit std::atomic<uint64_t> latest_id_at_fork{0};

bool is_modelled() { return integer_setting("OMPMEM_SIM_CUDA_OLD_PAGES", 0) != 0; }

}  // namespace

void note_registration(const Allocation& registration) {
  if (!is_modelled()) return;
  if (latest_id.exchange(registration.id) == 0)
    pthread_atfork(
        nullptr, [] { latest_id_at_fork = latest_id.load(); }, nullptr);
  mark({page_floor(registration.base), page_ceiling(registration.base + registration.size)});
}

bool has_old_pages(const Allocation* allocation, uintptr_t address, size_t size) {
  if (allocation == nullptr || !allocation->registered || !is_modelled()) return false;
  return allocation->id <= latest_id_at_fork ||
         std::ranges::none_of(marked_intervals(), [=](Interval marked) {
           return marked.begin <= address && address + size <= marked.end;
         });
}

}  // namespace sim::cuda
