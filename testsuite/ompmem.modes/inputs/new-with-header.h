// What new-with-header.cc tells a test.
#pragma once

#include "testsuite/support/check.h"

bool has_header(void* block, size_t size);
size_t deletion_count();
