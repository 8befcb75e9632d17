if HAVE_GTEST
UNIT_CXXFLAGS = $(AM_CXXFLAGS) $(GTEST_CFLAGS) -fno-rtti

check_PROGRAMS += testsuite/unit/core_test
TESTS += testsuite/unit/core_test
testsuite_unit_core_test_SOURCES = testsuite/unit/untouchable_provider.h \
  testsuite/unit/pool_model_test.cc testsuite/unit/pool_test.cc testsuite/unit/settings_test.cc \
  testsuite/unit/budget_test.cc testsuite/unit/heaps_test.cc testsuite/unit/report_test.cc \
  testsuite/unit/search_test.cc testsuite/unit/growth_test.cc testsuite/unit/arenas_test.cc
testsuite_unit_core_test_CXXFLAGS = $(UNIT_CXXFLAGS)
testsuite_unit_core_test_LDADD = libgomp/libcore.la $(GTEST_LIBS) -ldl

# Apart, because a process decides once whether it is watched.
check_PROGRAMS += testsuite/unit/watch_test
TESTS += testsuite/unit/watch_test
testsuite_unit_watch_test_SOURCES = testsuite/unit/watch_test.cc
testsuite_unit_watch_test_CXXFLAGS = $(UNIT_CXXFLAGS)
testsuite_unit_watch_test_LDADD = libgomp/libcore.la $(GTEST_LIBS) -ldl

# Apart, because it replaces libc's routines for the whole program.
check_PROGRAMS += testsuite/unit/copy_routines_test
TESTS += testsuite/unit/copy_routines_test
testsuite_unit_copy_routines_test_SOURCES = testsuite/unit/copy_routines_test.cc \
  libgomp/support/copy_routines.cc
testsuite_unit_copy_routines_test_CXXFLAGS = $(UNIT_CXXFLAGS)
testsuite_unit_copy_routines_test_LDADD = $(GTEST_LIBS)

if HAVE_CUDA_TOOLKIT
check_PROGRAMS += testsuite/unit/cuda_toolkit_test
TESTS += testsuite/unit/cuda_toolkit_test
testsuite_unit_cuda_toolkit_test_SOURCES = testsuite/unit/cuda_toolkit_test.cc
testsuite_unit_cuda_toolkit_test_CXXFLAGS = $(UNIT_CXXFLAGS) -isystem $(CUDA_HOME)/include \
  -DCUDA_STUB='"$(CUDA_HOME)/lib64/stubs/libcuda.so"'
testsuite_unit_cuda_toolkit_test_LDADD = $(GTEST_LIBS) -ldl
endif
endif
