#pragma once

#include <pthread.h>

#include <cstdlib>
#include <optional>

#include "libgomp/support/list.h"

namespace ompmem::hsa {

// Disjoint ranges that the runtime cannot tell from ordinary memory. A Range has a base and a size.
template <class Range>
class Records {
 public:
  bool add(const Range& range) {
    auto* record = static_cast<Record*>(malloc(sizeof(Record)));
    if (!record) return false;
    record->range = range;
    pthread_mutex_lock(&mutex_);
    records_.push_front(record);
    pthread_mutex_unlock(&mutex_);
    return true;
  }

  std::optional<Range> find(const void* address) { return look_up(address, false); }
  std::optional<Range> remove(const void* address) { return look_up(address, true); }

 private:
  struct Record {
    Range range;
    Links<Record> links;
  };

  std::optional<Range> look_up(const void* address, bool and_remove) {
    std::optional<Range> found;
    pthread_mutex_lock(&mutex_);
    for (Record& record : records_) {
      const char* base = static_cast<char*>(record.range.base);
      if (address < base || address >= base + record.range.size) continue;
      found = record.range;
      if (and_remove) {
        records_.remove(&record);
        free(&record);
      }
      break;
    }
    pthread_mutex_unlock(&mutex_);
    return found;
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  List<Record> records_;
};

}  // namespace ompmem::hsa
