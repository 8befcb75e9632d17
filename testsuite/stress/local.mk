# The model of the API and the unit tests of pool and watch under sanitizers, the fuzzers and the soak.
SANITIZER_CXX = clang++
FUZZ_SECONDS = 600
SOAK_OPERATIONS = 1000000000
SOAK_THREADS = 32

STRESS_MODEL = testsuite/stress/allocators.cc testsuite/stress/allocators.h \
  testsuite/stress/block.h testsuite/stress/choices.h testsuite/stress/entry_points.h \
  testsuite/stress/model.cc testsuite/stress/model.h testsuite/stress/model_pools.cc \
  testsuite/stress/pointers.cc testsuite/stress/pointers.h testsuite/stress/pools.cc \
  testsuite/stress/pools.h testsuite/stress/providers.cc testsuite/stress/providers.h \
  testsuite/stress/require.h
STRESS_SOAK = testsuite/stress/faults.cc testsuite/stress/faults.h testsuite/stress/soak.cc \
  testsuite/stress/soak_forks.cc testsuite/stress/soak_gpu.cc testsuite/stress/soak_gpu.h \
  testsuite/stress/soak_pools.cc testsuite/stress/soak_pools.h \
  testsuite/stress/soak_worker.cc testsuite/stress/soak_worker.h
EXTRA_DIST += $(STRESS_MODEL) $(STRESS_SOAK) testsuite/stress/compile testsuite/stress/fuzz \
  testsuite/stress/model_test.cc testsuite/stress/no_tools.cc \
  testsuite/stress/operations_fuzzer.cc testsuite/stress/run testsuite/stress/settings.dict \
  testsuite/stress/settings_fuzzer.cc testsuite/stress/trace_fuzzer.cc

STRESS_FUZZERS = testsuite/stress/operations-fuzzer.stress testsuite/stress/settings-fuzzer.stress \
  testsuite/stress/trace-fuzzer.stress
STRESS_TESTS = testsuite/stress/model-asan.stress testsuite/stress/model-tsan.stress \
  testsuite/stress/soak.stress testsuite/stress/soak-cuda.stress $(STRESS_FUZZERS)
if HAVE_GTEST
STRESS_TESTS += testsuite/stress/units-asan.stress testsuite/stress/units-tsan.stress
endif
TEST_EXTENSIONS = .stress
STRESS_LOG_COMPILER = $(srcdir)/testsuite/stress/run
TESTS += $(STRESS_TESTS)

STRESS_CORES = testsuite/stress/core-asan.o testsuite/stress/core-tsan.o \
  testsuite/stress/core-fuzzer.o
STRESS_ENTRIES = testsuite/stress/entries-asan.o testsuite/stress/entries-tsan.o \
  testsuite/stress/entries-fuzzer.o
STRESS_APIS = $(subst entries-,api-,$(STRESS_ENTRIES))
CLEANFILES += $(STRESS_TESTS) $(STRESS_CORES) $(STRESS_ENTRIES) $(STRESS_APIS)

# A target's tool is the last word of its name. libFuzzer needs Clang.
STRESS_TOOL_asan = $(SANITIZER_CXX) -fsanitize=address,undefined -fno-sanitize-recover=all
STRESS_TOOL_tsan = $(SANITIZER_CXX) -fsanitize=thread
STRESS_TOOL_fuzzer = $(SANITIZER_CXX) -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
STRESS_COMPILE = $(AM_V_GEN)$(srcdir)/testsuite/stress/compile $@ \
  '$(STRESS_TOOL_$(lastword $(subst -, ,$(basename $@))))' $(DEFS) -DOMPMEM_CHECKER=1 \
  $(AM_CPPFLAGS) $(AM_CXXFLAGS) -O1 -g1 -fno-rtti -pthread
STRESS_RUNTIME_FLAGS = -c -fno-exceptions -fno-threadsafe-statics
# libgomp keeps each thread's default allocator.
STRESS_LIBS = -Wl,--push-state,--no-as-needed -l:libgomp.so.1 -Wl,--pop-state -ldl

# No allocator routine needs mapping/.
$(STRESS_CORES): $(filter-out %/sanitizers.cc %/populate.cc libgomp/mapping/%,$(libgomp_libcore_la_SOURCES)) \
  testsuite/stress/no_tools.cc
	$(STRESS_COMPILE) $(STRESS_RUNTIME_FLAGS) $^
$(STRESS_ENTRIES): libgomp/openmp/routines.cc \
  $(filter %.h,$(libgomp_libcore_la_SOURCES))
	$(STRESS_COMPILE) $(STRESS_RUNTIME_FLAGS) $^
# Apart from the OpenMP routines, whose private names clash with these files' in one unit.
$(STRESS_APIS): $(filter-out %/reductions.cc %/survey.cc,$(filter libgomp/api/%,$(libompmem_la_SOURCES))) \
  $(filter %.h,$(libgomp_libcore_la_SOURCES))
	$(STRESS_COMPILE) $(STRESS_RUNTIME_FLAGS) $^

testsuite/stress/model-%.stress: $(STRESS_MODEL) testsuite/stress/model_test.cc \
  testsuite/stress/entries-%.o testsuite/stress/api-%.o testsuite/stress/core-%.o
	$(STRESS_COMPILE) $^ $(STRESS_LIBS)
testsuite/stress/units-%.stress: testsuite/unit/pool_model_test.cc testsuite/unit/pool_test.cc \
  testsuite/unit/untouchable_provider.h testsuite/unit/watch_test.cc \
  testsuite/unit/heaps_test.cc testsuite/unit/search_test.cc testsuite/unit/growth_test.cc \
  testsuite/unit/arenas_test.cc \
  testsuite/stress/core-%.o
	$(STRESS_COMPILE) $(GTEST_CFLAGS) $^ $(GTEST_LIBS) -ldl
testsuite/stress/operations-fuzzer.stress: $(STRESS_MODEL) testsuite/stress/operations_fuzzer.cc \
  testsuite/stress/entries-fuzzer.o testsuite/stress/api-fuzzer.o testsuite/stress/core-fuzzer.o
	$(STRESS_COMPILE) $^ $(STRESS_LIBS)
testsuite/stress/settings-fuzzer.stress: testsuite/stress/settings_fuzzer.cc \
  testsuite/stress/require.h testsuite/stress/core-fuzzer.o
	$(STRESS_COMPILE) $^ -ldl
# Optimising it would take longer than its short run.
testsuite/stress/trace-fuzzer.stress: $(REPORT_CORE) libgomp/support/size_text.cc \
  libgomp/tracing/advice.cc testsuite/stress/trace_fuzzer.cc testsuite/stress/require.h
	$(STRESS_COMPILE) -O0 $^

# One translation unit, for speed.
testsuite/stress/soak.stress: $(STRESS_MODEL) $(STRESS_SOAK) stage.stamp
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#include "%s"\n' $(filter %.cc,$^) | \
	  $(CXX) $(AM_CPPFLAGS) $(AM_CXXFLAGS) $(CXXFLAGS) $(HOST_ONLY) -xc++ - -xnone \
	  $$($(STAGE_PKG_CONFIG) --libs ompmem) -pthread -ldl -o $@
testsuite/stress/soak-cuda.stress: testsuite/stress/soak.stress testsuite/drivers/cuda/libcuda.la
	$(AM_V_GEN)cp $< $@

fuzz: $(STRESS_FUZZERS)
	@$(srcdir)/testsuite/stress/fuzz $(FUZZ_SECONDS) $(STRESS_FUZZERS)

soak: testsuite/stress/soak.stress
	@$(STRESS_LOG_COMPILER) $< $(SOAK_OPERATIONS) $(SOAK_THREADS)

.PHONY: fuzz soak
