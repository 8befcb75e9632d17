EXTRA_DIST += bench/compare

if HAVE_BENCHMARK
EXTRA_PROGRAMS += bench/measure
bench_measure_SOURCES = bench/contenders.cc bench/contenders.h bench/measure.cc \
  bench/process_memory.h bench/speed.cc bench/workload.h
bench_measure_CXXFLAGS = $(AM_CXXFLAGS) $(BENCHMARK_CFLAGS)
bench_measure_LDADD = $(BENCHMARK_LIBS) -ldl

# Times belong to the mlock path; a simulated or a real driver would only add its chunk size.
benchmarks: bench/measure stage.stamp
	@LD_LIBRARY_PATH='$(STAGE)$(libdir)' OMPMEM_PLUGIN=none $(srcdir)/bench/compare bench/measure
else
benchmarks:
	@echo "Google Benchmark is missing: install it and run configure again" >&2; exit 1
endif

.PHONY: benchmarks
