// Counts, planned failures and blocking, for each call of the driver.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_CALLS_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_CALLS_H

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sim {

struct FaultPlan {
  int error = 0;
  int skip = 0;
  int times = 0;  // Or SIM_FOREVER.

  // Accounts for one call, and returns the error that it is to report.
  std::optional<int> next();
};

struct CallRecord {
  uint64_t count = 0;
  FaultPlan fault;
  bool blocked = false;
  int waiting_threads = 0;
};

// The table never changes size, so a record stays valid while the state is unlocked.
class CallTable {
 public:
  CallTable();

  // Ignores a version suffix, and aborts on an unknown name.
  CallRecord& operator[](std::string_view name);

  uint64_t total_count() const;
  void reset_counts();
  void release_all();

 private:
  std::vector<CallRecord> records_;  // Parallel to vendor::call_names().
};

}  // namespace sim

#endif
