#include "testsuite/drivers/common/calls.h"

#include <algorithm>

#include "testsuite/drivers/common/report.h"
#include "testsuite/drivers/common/settings.h"
#include "testsuite/drivers/common/vendor.h"

namespace sim {
namespace {

std::string_view without_version(std::string_view name) {
  const size_t last_letter = name.find_last_not_of("0123456789");
  const std::string_view stem = name.substr(0, last_letter + 1);
  return stem.size() < name.size() && stem.ends_with("_v") ? stem.substr(0, stem.size() - 2) : name;
}

// A name of no vendor's is still a mistake.
bool is_of_another_vendor(std::string_view name) {
  return (name.starts_with("cu") || name.starts_with("hsa_")) &&
         !name.starts_with(vendor::call_prefix());
}

}  // namespace

std::optional<int> FaultPlan::next() {
  if (times == 0) return std::nullopt;
  if (skip > 0) {
    --skip;
    return std::nullopt;
  }
  if (times != SIM_FOREVER) --times;
  return error;
}

CallTable::CallTable() : records_(vendor::call_names().size()) {
  for (const StandingFault& fault : read_standing_faults())
    if (!is_of_another_vendor(fault.call))
      (*this)[fault.call].fault = {.error = fault.error, .times = SIM_FOREVER};
}

CallRecord& CallTable::operator[](std::string_view name) {
  const auto names = vendor::call_names();
  const auto found = std::find(names.begin(), names.end(), without_version(name));
  if (found == names.end()) die(name, "no such call");
  return records_[found - names.begin()];
}

uint64_t CallTable::total_count() const {
  uint64_t total = 0;
  for (const CallRecord& record : records_) total += record.count;
  return total;
}

void CallTable::reset_counts() {
  for (CallRecord& record : records_) record.count = 0;
}

void CallTable::release_all() {
  for (CallRecord& record : records_) {
    record.blocked = false;
    record.waiting_threads = 0;
  }
}

}  // namespace sim
