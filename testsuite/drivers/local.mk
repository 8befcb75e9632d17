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
  testsuite/drivers/common/mappings.cc \
  testsuite/drivers/common/mappings.h \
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

# The same objects without the control interface, which is how a real driver looks to a test. The
# GPU bundle carries them. ompmem_sim_sealed only lets the figures refuse to time them.
SEALED_DRIVERS = testsuite/drivers/sealed/libcuda.so.1
testsuite/drivers/sealed/libcuda.so.1: testsuite/drivers/cuda/libcuda.la
	$(call seal,cuda,$(testsuite_drivers_cuda_libcuda_la_OBJECTS))
if HAVE_HSA
SEALED_DRIVERS += testsuite/drivers/sealed/libhsa-runtime64.so.1
testsuite/drivers/sealed/libhsa-runtime64.so.1: testsuite/drivers/hsa/libhsa-runtime64.la
	$(call seal,hsa,$(testsuite_drivers_hsa_libhsa_runtime64_la_OBJECTS))
endif
CLEANFILES += $(SEALED_DRIVERS) $(SEALED_DRIVERS:=.map)

# $(call seal,VENDOR,LIBTOOL_OBJECTS)
seal = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
  $(SED) s/ompmem_sim_driver/ompmem_sim_sealed/ $(srcdir)/testsuite/drivers/$1/exports.map >$@.map && \
  $(CXX) $(CXXFLAGS) $(LDFLAGS) -shared -pthread -o $@ -Wl,-soname,$(@F),-z,nodelete \
    -Wl,--version-script=$@.map,--defsym=ompmem_sim_sealed=1 \
    $(foreach object,$2,$(dir $(object)).libs/$(notdir $(object:.lo=.o))) -ldl
