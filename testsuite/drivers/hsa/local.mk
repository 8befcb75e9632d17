if HAVE_HSA
check_LTLIBRARIES += testsuite/drivers/hsa/libhsa-runtime64.la
testsuite_drivers_hsa_libhsa_runtime64_la_SOURCES = $(SIMULATED_DRIVER_COMMON) \
  testsuite/drivers/hsa/agent.cc \
  testsuite/drivers/hsa/call.cc \
  testsuite/drivers/hsa/call.h \
  testsuite/drivers/hsa/copy.cc \
  testsuite/drivers/hsa/imports.cc \
  testsuite/drivers/hsa/locks.cc \
  testsuite/drivers/hsa/memory.cc \
  testsuite/drivers/hsa/pool.cc \
  testsuite/drivers/hsa/pool.h \
  testsuite/drivers/hsa/queue.cc \
  testsuite/drivers/hsa/region.cc \
  testsuite/drivers/hsa/runtime.cc \
  testsuite/drivers/hsa/runtime.h \
  testsuite/drivers/hsa/signal.cc \
  testsuite/drivers/hsa/status.cc \
  testsuite/drivers/hsa/svm.cc \
  testsuite/drivers/hsa/svm_ranges.cc \
  testsuite/drivers/hsa/svm_ranges.h \
  testsuite/drivers/hsa/topology.cc \
  testsuite/drivers/hsa/topology.h \
  testsuite/drivers/hsa/unmodelled.cc \
  testsuite/drivers/hsa/unmodelled.def \
  testsuite/drivers/hsa/vendor.cc
testsuite_drivers_hsa_libhsa_runtime64_la_CXXFLAGS = $(AM_CXXFLAGS) $(HSA_CFLAGS)
testsuite_drivers_hsa_libhsa_runtime64_la_LDFLAGS = -rpath /nowhere -version-info 1:0:0 -pthread \
  -Wl,-z,nodelete -Wl,--version-script=$(srcdir)/testsuite/drivers/hsa/exports.map
EXTRA_testsuite_drivers_hsa_libhsa_runtime64_la_DEPENDENCIES = testsuite/drivers/hsa/exports.map

if HAVE_GTEST
check_PROGRAMS += testsuite/drivers/hsa/model_test
TESTS += testsuite/drivers/hsa/model_test
testsuite_drivers_hsa_model_test_SOURCES = \
  testsuite/drivers/common/harness.h \
  testsuite/drivers/hsa/memory_test.cc \
  testsuite/drivers/hsa/model_test.h \
  testsuite/drivers/hsa/queue_test.cc \
  testsuite/drivers/hsa/region_test.cc \
  testsuite/drivers/hsa/runtime_test.cc \
  testsuite/drivers/hsa/svm_test.cc \
  testsuite/drivers/hsa/topology_test.cc
testsuite_drivers_hsa_model_test_CXXFLAGS = $(AM_CXXFLAGS) $(HSA_CFLAGS) $(GTEST_CFLAGS)
# CUDA's model is there to show that the two share nothing.
testsuite_drivers_hsa_model_test_LDADD = testsuite/drivers/hsa/libhsa-runtime64.la \
  testsuite/drivers/cuda/libcuda.la $(GTEST_LIBS)
endif
endif
EXTRA_DIST += testsuite/drivers/hsa/exports.map
