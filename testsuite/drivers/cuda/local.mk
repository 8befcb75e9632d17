check_LTLIBRARIES += testsuite/drivers/cuda/libcuda.la
testsuite_drivers_cuda_libcuda_la_SOURCES = $(SIMULATED_DRIVER_COMMON) \
  testsuite/drivers/cuda/api.h \
  testsuite/drivers/cuda/call.cc \
  testsuite/drivers/cuda/call.h \
  testsuite/drivers/cuda/capture.cc \
  testsuite/drivers/cuda/capture.h \
  testsuite/drivers/cuda/context.cc \
  testsuite/drivers/cuda/copy.cc \
  testsuite/drivers/cuda/device.cc \
  testsuite/drivers/cuda/device.h \
  testsuite/drivers/cuda/errors.cc \
  testsuite/drivers/cuda/errors.def \
  testsuite/drivers/cuda/event.cc \
  testsuite/drivers/cuda/hints.cc \
  testsuite/drivers/cuda/launch.cc \
  testsuite/drivers/cuda/link.cc \
  testsuite/drivers/cuda/memory.cc \
  testsuite/drivers/cuda/module.cc \
  testsuite/drivers/cuda/objects.cc \
  testsuite/drivers/cuda/objects.h \
  testsuite/drivers/cuda/old_pages.cc \
  testsuite/drivers/cuda/old_pages.h \
  testsuite/drivers/cuda/pointer.cc \
  testsuite/drivers/cuda/ptx.cc \
  testsuite/drivers/cuda/ptx.h \
  testsuite/drivers/cuda/registration.cc \
  testsuite/drivers/cuda/resident.cc \
  testsuite/drivers/cuda/resident.h \
  testsuite/drivers/cuda/stream.cc \
  testsuite/drivers/cuda/stream.h \
  testsuite/drivers/cuda/vendor.cc
testsuite_drivers_cuda_libcuda_la_LDFLAGS = -rpath /nowhere -version-info 1:0:0 -pthread \
  -Wl,-z,nodelete -Wl,--version-script=$(srcdir)/testsuite/drivers/cuda/exports.map
EXTRA_testsuite_drivers_cuda_libcuda_la_DEPENDENCIES = testsuite/drivers/cuda/exports.map
EXTRA_DIST += testsuite/drivers/cuda/exports.map

if HAVE_GTEST
check_PROGRAMS += testsuite/drivers/cuda/model_test
TESTS += testsuite/drivers/cuda/model_test
testsuite_drivers_cuda_model_test_SOURCES = \
  testsuite/drivers/common/harness.h \
  testsuite/drivers/cuda/capture_test.cc \
  testsuite/drivers/cuda/context_test.cc \
  testsuite/drivers/cuda/control_test.cc \
  testsuite/drivers/cuda/memory_test.cc \
  testsuite/drivers/cuda/model_test.h \
  testsuite/drivers/cuda/queue_test.cc \
  testsuite/drivers/cuda/work_test.cc
testsuite_drivers_cuda_model_test_CXXFLAGS = $(AM_CXXFLAGS) $(GTEST_CFLAGS)
testsuite_drivers_cuda_model_test_LDADD = testsuite/drivers/cuda/libcuda.la $(GTEST_LIBS)
endif
