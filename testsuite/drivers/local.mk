# The simulated drivers. They are never installed: -rpath only makes libtool build a shared object.

SIMULATED_DRIVER_COMMON = \
  testsuite/drivers/sim.h \
  testsuite/drivers/common/access.cc \
  testsuite/drivers/common/access.h \
  testsuite/drivers/common/calls.cc \
  testsuite/drivers/common/calls.h \
  testsuite/drivers/common/control.cc \
  testsuite/drivers/common/kernels.cc \
  testsuite/drivers/common/kernels.h \
  testsuite/drivers/common/memory.cc \
  testsuite/drivers/common/memory.h \
  testsuite/drivers/common/pages.cc \
  testsuite/drivers/common/pages.h \
  testsuite/drivers/common/report.cc \
  testsuite/drivers/common/report.h \
  testsuite/drivers/common/settings.cc \
  testsuite/drivers/common/settings.h \
  testsuite/drivers/common/state.cc \
  testsuite/drivers/common/state.h \
  testsuite/drivers/common/symbols.cc \
  testsuite/drivers/common/symbols.h \
  testsuite/drivers/common/vendor.h \
  testsuite/drivers/common/work.cc \
  testsuite/drivers/common/work.h

include testsuite/drivers/cuda/local.mk
include testsuite/drivers/hsa/local.mk
