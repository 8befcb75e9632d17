// What a device number in one of libgomp's entry points means.
#pragma once

#include <span>

namespace ompmem::mapping {

// The compiler writes a construct's number, and the program a routine's.
enum class Numbering { kConstruct, kRoutine };

// A number from 0 up, or a negative one for the host. A number that a later GCC may give a meaning
// is taken for the host, and reported if one of the addresses is USM.
int device_meant(int number, Numbering numbering, std::span<const void* const> addresses = {});

}  // namespace ompmem::mapping
