// How the checks name blocks and places in the program.
#pragma once

#include "libgomp/support/site_text.h"
#include "libgomp/watch/record.h"

namespace ompmem::watch {

// "pinned block of 100 bytes at 0x..., allocated at SITE", and where it was freed.
class BlockText {
 public:
  explicit BlockText(const Record& record);
  const char* c_str() const { return text_; }

 private:
  char text_[640];
};

// Stops the program if the pointer, which starts no block, lies in one.
void stop_if_inside_block(const void* pointer, const void* caller);

// Lists the live blocks by the place that allocated them, the most bytes first.
void report_leaks();

}  // namespace ompmem::watch
