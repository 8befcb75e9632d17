EXTRA_DIST += bench/.clang-tidy bench/chart.awk bench/compare bench/figures.awk bench/malloc_heavy.c bench/rows.tsv \
  bench/tables.awk

EXTRA_PROGRAMS += bench/start_up
bench_start_up_SOURCES = bench/start_up.c

MALLOC_HEAVY = bench/malloc_heavy_plain bench/malloc_heavy_unified
CLEANFILES += $(MALLOC_HEAVY) bench/figures.tsv bench/performance.svg
bench/malloc_heavy_unified: private MODE = -foffload-memory=unified
$(MALLOC_HEAVY): bench/malloc_heavy.c stage.stamp
	$(AM_V_CC)$(MKDIR_P) bench && $(CC) $(WARNINGS) $(CFLAGS) $(HOST_ONLY) $(MODE) $< \
	  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem) -o $@

EXTRA_DIST += bench/calls.cc bench/calls.f90 bench/lockstep.cc
CALLS_IN_CXX = bench/calls bench/calls_pinned bench/calls_unified
CLEANFILES += $(CALLS_IN_CXX) bench/calls_mpi bench/calls_fortran bench/lockstep
BUILD_CALLS = $(AM_V_CXX)$(MKDIR_P) bench && $(CXX) -I$(top_srcdir) $(AM_CXXFLAGS) $(CXXFLAGS) \
  $(HOST_ONLY) $(JUMP_PADDING) -fno-plt $< -o $@
bench/calls_pinned: private MODE = -foffload-memory=pinned
bench/calls_unified: private MODE = -foffload-memory=unified
$(CALLS_IN_CXX): bench/calls.cc stage.stamp
	$(BUILD_CALLS) $(MODE) $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem)
bench/calls_mpi: bench/calls.cc stage.stamp
	$(BUILD_CALLS) -DWITH_MPI -DOMPI_SKIP_MPICXX $(MPI_CFLAGS) \
	  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem-mpi ompmem) $(MPI_LIBS)
bench/calls_fortran: bench/calls.f90 stage.stamp
	$(AM_V_GEN)$(FC) -O2 $(HOST_ONLY) $< $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem) -o $@
bench/lockstep: bench/lockstep.cc stage.stamp
	$(BUILD_CALLS) $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem)
CALLS = $(CALLS_IN_CXX) bench/lockstep $(if $(FC),bench/calls_fortran)
if HAVE_MPI
CALLS += bench/calls_mpi
endif

if HAVE_BENCHMARK
EXTRA_PROGRAMS += bench/measure
bench_measure_SOURCES = bench/contenders.cc bench/contenders.h bench/first_use.cc \
  bench/footprint.cc bench/measure.cc bench/process_memory.h bench/speed.cc \
  bench/umf.cc bench/workload.h
bench_measure_CXXFLAGS = $(AM_CXXFLAGS) $(BENCHMARK_CFLAGS)
bench_measure_LDADD = $(BENCHMARK_LIBS) -ldl

# ROWS is a pattern that selects lines of rows.tsv.
BENCH_AWK = $(AWK) -f $(srcdir)/bench/figures.awk -f
benchmarks: bench/measure bench/start_up $(MALLOC_HEAVY) $(CALLS) stage.stamp \
  testsuite/drivers/cuda/libcuda.la
	@MPIEXEC='$(MPIEXEC)' $(srcdir)/bench/compare bench '$(STAGE)$(libdir)/libompmem.so' \
	  '$(abs_builddir)/testsuite/drivers/cuda/.libs' "$$ROWS" >bench/figures.tsv
	@$(BENCH_AWK) $(srcdir)/bench/chart.awk bench/figures.tsv >bench/performance.svg
	@$(BENCH_AWK) $(srcdir)/bench/tables.awk bench/figures.tsv
else
benchmarks:
	@echo "Google Benchmark is missing: install it and run configure again" >&2; exit 1
endif

EXTRA_DIST += bench/mpi_collectives.c
CLEANFILES += bench/mpi_collectives
bench/mpi_collectives: bench/mpi_collectives.c stage.stamp
	$(AM_V_CC)$(MKDIR_P) bench && $(CC) $(WARNINGS) $(CFLAGS) $(HOST_ONLY) $(MPI_CFLAGS) $< \
	  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem-mpi) $(MPI_LIBS) -o $@

if HAVE_MPI
mpi-benchmarks: bench/mpi_collectives
	@$(srcdir)/testsuite/harness/start-ranks '$(MPIEXEC)' 2 bench/mpi_collectives
else
mpi-benchmarks:
	@echo; echo "Collectives: missing, for want of MPI."
endif

EXTRA_DIST += bench/growth.c bench/growth-curves
CLEANFILES += bench/growth
bench/growth: bench/growth.c stage.stamp
	$(AM_V_CC)$(MKDIR_P) bench && $(CC) $(WARNINGS) $(CFLAGS) $(HOST_ONLY) $< \
	  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem) -o $@

growth-curves: bench/growth $(filter testsuite/drivers/cuda/%,$(check_LTLIBRARIES))
	@CC='$(CC) $(HOST_ONLY)' $(srcdir)/bench/growth-curves bench/growth '$(STAGE)$(bindir)/ompmem' \
	  '$(abs_builddir)/testsuite/drivers/cuda/.libs' "$$ROWS"

.PHONY: benchmarks growth-curves mpi-benchmarks

include bench/gpu/local.mk
