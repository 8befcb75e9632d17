// A store to a mapped file that someone has emptied raises SIGBUS. No call can test for that
// beforehand, so the signal is caught. Any other SIGBUS goes where the program has sent it.
#pragma once

namespace ompmem::tracing::truncation {

// Makes sure that a fault on this thread reaches `absorb`, which returns whether the address was
// its own and is now writable. The program may change the handler or the mask, so this is repeated.
void guard(bool (*absorb)(void* address));

}  // namespace ompmem::tracing::truncation
