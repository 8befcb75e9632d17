#pragma once

#include "libgomp/os/kernel_file.h"

namespace ompmem::plugin {

// The NUMA node that the kernel gives for a PCI function, or -1.
inline int pci_node(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  const os::KernelFile<128> file("/sys/bus/pci/devices/%04x:%02x:%02x.%x/numa_node", domain, bus,
                                 device, function);
  return parse_integer<int>(trimmed(file.text())).value_or(-1);
}

}  // namespace ompmem::plugin
