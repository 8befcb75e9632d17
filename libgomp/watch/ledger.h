// The records of watched blocks, by address, and the quarantine that delays their reuse.
#pragma once

#include <optional>

#include "libgomp/support/process.h"
#include "libgomp/watch/record.h"

namespace ompmem::watch::ledger {

bool add(const Record& record);

// The record of the block that starts there.
std::optional<Record> find(const void* block);

// That of a block whose extent holds the address. It looks at all of them.
std::optional<Record> find_around(const void* address);

// Marks a live block as freed, and returns its record as it was. Of two threads that free one block
// at once, the second gets a record that says so.
std::optional<Record> mark_freed(const void* block, const void* caller);

void remove(const void* block);

// Takes a freed block into quarantine. Those that leave it go to `retire`, with no lock held.
void quarantine(const void* block, void (*retire)(const Record&));

// False if the quarantine was empty.
bool empty_quarantine(void (*retire)(const Record&));

// `visit` runs under a lock, so it may not allocate.
void for_each(void (*visit)(const Record&, void* data), void* data);

void on_fork(ForkPhase phase);

}  // namespace ompmem::watch::ledger
