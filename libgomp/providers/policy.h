#pragma once

#include "libgomp/pool/provider.h"
#include "libgomp/support/size_text.h"

namespace ompmem::providers {

// What suits memory that is as slow to get as a driver's, or as quick as a mapping under that
// limit.
pool::Policy policy_for(bool from_driver, size_t limit = kUnlimited);

}  // namespace ompmem::providers
