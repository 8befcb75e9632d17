#pragma once

#include <ompmem/plugin.h>
#include <pthread.h>

#include <cstdlib>
#include <optional>

#include "libgomp/support/list.h"

namespace ompmem::hsa {

// The plugin's unified shared memory. The runtime cannot tell it from pinned or ordinary memory.
class UsmRecords {
 public:
  bool add(const ompmem_plugin_allocation& allocation) {
    auto* record = static_cast<Record*>(malloc(sizeof(Record)));
    if (!record) return false;
    record->allocation = allocation;
    pthread_mutex_lock(&mutex_);
    records_.push_front(record);
    pthread_mutex_unlock(&mutex_);
    return true;
  }

  std::optional<ompmem_plugin_allocation> find(const void* address) {
    return look_up(address, false);
  }
  std::optional<ompmem_plugin_allocation> remove(const void* address) {
    return look_up(address, true);
  }

 private:
  struct Record {
    ompmem_plugin_allocation allocation;
    Links<Record> links;
  };

  std::optional<ompmem_plugin_allocation> look_up(const void* address, bool and_remove) {
    std::optional<ompmem_plugin_allocation> found;
    pthread_mutex_lock(&mutex_);
    for (Record& record : records_) {
      const char* base = static_cast<char*>(record.allocation.base);
      if (address < base || address >= base + record.allocation.size) continue;
      found = record.allocation;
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
