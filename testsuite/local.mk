# The DejaGnu suites and the GPU bundle. testsuite/README.md describes both.
TEST_CC = $(CC)
TEST_CXX = $(CXX)
TEST_FC = $(FC)
TEST_PACKAGE = ompmem
TEST_CLANG = clang-19
DEJAGNU_OUTPUT = testsuite/dejagnu

EXTRA_DIST += testsuite/.clang-format testsuite/.clang-tidy testsuite/README.md testsuite/summary \
  testsuite/config testsuite/gpu testsuite/harness testsuite/lib testsuite/modules \
  testsuite/support $(wildcard $(srcdir)/testsuite/ompmem.*)

HARNESS_ENVIRONMENT = \
  TEST_CC='$(TEST_CC)' TEST_CXX='$(TEST_CXX)' TEST_FC='$(TEST_FC)' TEST_HOST_ONLY='$(HOST_ONLY)' \
  TEST_CFLAGS="$$($(STAGE_PKG_CONFIG) --cflags $(TEST_PACKAGE))" \
  TEST_LIBS="$$($(STAGE_PKG_CONFIG) --libs $(TEST_PACKAGE))" \
  TEST_MPIEXEC='$(MPIEXEC)' TEST_MPI_CFLAGS='$(MPI_CFLAGS)' TEST_MPI_LIBS='$(MPI_LIBS)' \
  TEST_LIBRARY_FLAGS='$(CPPFLAGS) $(CXXFLAGS)' \
  TEST_LIBDIR='$(STAGE)$(libdir)' TEST_BUILDDIR='$(abs_builddir)/testsuite'

check-local: check-programs

# Each .exp file gets a runtest of its own, so that make -j runs them side by side. RUNTESTFLAGS
# selects tests for a single one.
ALL_SUITES = $(basename $(notdir $(wildcard $(srcdir)/testsuite/ompmem.*/*.exp)))
# These test GCC's flags, libgomp's devices, or a build that does not depend on TEST_CC.
GCC_SUITES = bundle cmake command compiler dev fortran libgomp manual-examples manual-references \
  mapping modes packages release
# TEST_VARIANT=gcc is a run that only adds one more GCC to a full one. That GCC must offload, and
# these suites would tell nothing new.
ONCE_SUITES = bundle dev manual-references packages release report-traces
SKIPPED_SUITES = $(if $(filter ompmem-clang,$(TEST_PACKAGE)),$(GCC_SUITES)) \
  $(if $(filter gcc,$(TEST_VARIANT)),$(ONCE_SUITES))
SUITES = $(filter-out $(SKIPPED_SUITES),$(ALL_SUITES))
SUITE_TARGETS = $(addprefix run-suite-,$(if $(RUNTESTFLAGS),selected,$(SUITES)))
SUITE_SUMMARIES = $(DEJAGNU_OUTPUT)/results/*/ompmem.sum

start-suites: stage.stamp $(check_LTLIBRARIES) $(SEALED_DRIVERS)
	@command -v runtest >/dev/null || { echo "runtest is missing: install DejaGnu" >&2; exit 1; }
	$(AM_V_at)rm -rf $(DEJAGNU_OUTPUT)
	@test -z "$(strip $(SKIPPED_SUITES))" || echo "Left out with this compiler:" $(SKIPPED_SUITES)
	@test "$(TEST_VARIANT)" != gcc || \
	  $(HARNESS_ENVIRONMENT) bash -c '. "$$0" && require_offload' '$(srcdir)/testsuite/harness/toolchain.sh'

# A failure is recorded instead of stopping make, so that the other suites still run.
$(SUITE_TARGETS): run-suite-%: start-suites
	$(AM_V_at)$(MKDIR_P) $(DEJAGNU_OUTPUT)/results/$* && cd $(DEJAGNU_OUTPUT) && start=$$(date +%s) && \
	{ $(HARNESS_ENVIRONMENT) DEJAGNU=/dev/null \
	    TEST_CLANG='$(TEST_CLANG)' runtest --tool ompmem --srcdir '$(abs_srcdir)/testsuite' --outdir results/$* \
	    $(or $(RUNTESTFLAGS),$*.exp) >results/$*/output 2>&1 || touch results/$*/failed; } && \
	{ $(SED) -E '/^(Using |Test run by |Native conf|Schedule of |Running target |    unix$$|\s*=== |$$)/d' \
	    results/$*/output; echo "$*: $$(($$(date +%s) - start)) s"; }

# runtest's exit status does not cover every kind of trouble, so its summaries are searched too.
check-programs: $(SUITE_TARGETS)
	@! grep -hE '^(FAIL|XPASS|UNRESOLVED|ERROR):' $(SUITE_SUMMARIES)
	@! find $(DEJAGNU_OUTPUT)/results -name failed | grep .
	@grep -qE '^(PASS|UNSUPPORTED):' $(SUITE_SUMMARIES) || { echo "no test ran" >&2; exit 1; }

gpu-bundle: stage.stamp $(SEALED_DRIVERS)
	$(AM_V_GEN)rm -rf gpu
	$(AM_V_at)$(HARNESS_ENVIRONMENT) '$(abs_srcdir)/testsuite/gpu/make-bundle' gpu

clean-testsuite:
	rm -rf $(DEJAGNU_OUTPUT) testsuite/gcc-source gpu

.PHONY: start-suites $(SUITE_TARGETS) check-programs gpu-bundle clean-testsuite
