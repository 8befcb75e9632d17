# testsuite/gpu/make-bundle builds the figures for a real GPU.
EXTRA_DIST += bench/gpu/allocation.c bench/gpu/application.c bench/gpu/solver.c \
  bench/gpu/driver.c bench/gpu/driver.h bench/gpu/driver_calls.c \
  bench/gpu/figures.c bench/gpu/hsa.c bench/gpu/kernel.c bench/gpu/meter.c bench/gpu/meter.h \
  bench/gpu/pinning.c bench/gpu/reduction.c bench/gpu/tables.h bench/gpu/transfer.c

if HAVE_CUDA_TOOLKIT
check_LTLIBRARIES += bench/gpu/libcuda_toolkit_check.la
bench_gpu_libcuda_toolkit_check_la_SOURCES = bench/gpu/cuda_toolkit_check.cc
bench_gpu_libcuda_toolkit_check_la_CXXFLAGS = $(AM_CXXFLAGS) -isystem $(CUDA_HOME)/include
endif

# Without libgomp, which sees no AMD device and would keep USM from being HSA's.
CLEANFILES += bench/gpu/driver_calls
bench/gpu/driver_calls: bench/gpu/driver_calls.c testsuite/ompmem.lean/workload.h stage.stamp
	$(AM_V_CC)$(MKDIR_P) bench/gpu && $(CC) $(WARNINGS) $(CFLAGS) -I$(top_srcdir) $< \
	  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem) -fno-openmp -ldl -o $@

driver-calls: bench/gpu/driver_calls $(filter testsuite/drivers/%,$(check_LTLIBRARIES))
	@$(srcdir)/testsuite/harness/simulate cuda \
	  '$(abs_builddir)/testsuite/drivers/cuda/.libs' bench/gpu/driver_calls cuda
if HAVE_HSA
	@$(srcdir)/testsuite/harness/simulate hsa \
	  '$(abs_builddir)/testsuite/drivers/hsa/.libs' bench/gpu/driver_calls hsa
else
	@echo; echo "Simulated HSA driver: missing, for want of the HSA headers."
endif

.PHONY: driver-calls
