// Enters the writable data of loaded objects as pinnable, if their unloading cannot go unseen.
#pragma once

namespace ompmem::modes::static_data {

// The executable and the libraries that it needs, which are never unloaded.
void add_lasting_objects();

// A module that holds the address, while it has an offload image registered.
void add_module(const void* address);
void remove_module(const void* address);

}  // namespace ompmem::modes::static_data
