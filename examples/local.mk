# Built as a user would build them, so the rules do not go through Libtool. GCC 12 makes offload
# tables that need text relocations in a PIE.
C_EXAMPLES = examples/pipeline examples/search_tree examples/always_pinned examples/pointers \
  examples/own_pool examples/scratch examples/deferred_free examples/affinity
CXX_EXAMPLES = examples/containers
FORTRAN_EXAMPLES = examples/arrays
EXTRA_DIST += $(C_EXAMPLES:=.c) $(CXX_EXAMPLES:=.cc) $(FORTRAN_EXAMPLES:=.f90) examples/cmake \
  examples/halo_exchange.c examples/unchanged.c

EXAMPLES = $(C_EXAMPLES) $(CXX_EXAMPLES)
if HAVE_FORTRAN
EXAMPLES += $(FORTRAN_EXAMPLES)
endif
CLEANFILES += $(EXAMPLES) examples/unchanged

EXAMPLE_ARGUMENTS = $(WARNINGS) $(OFFLOAD) -no-pie $(MODE) $< \
  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem) -o $@

$(C_EXAMPLES): %: %.c stage.stamp
	$(AM_V_CC)$(MKDIR_P) examples && $(CC) $(CFLAGS) $(EXAMPLE_ARGUMENTS)
$(CXX_EXAMPLES): %: %.cc stage.stamp
	$(AM_V_CXX)$(MKDIR_P) examples && $(CXX) -std=c++17 $(CXXFLAGS) $(EXAMPLE_ARGUMENTS)
$(FORTRAN_EXAMPLES): %: %.f90 stage.stamp
	$(AM_V_GEN)$(MKDIR_P) examples && $(FC) $(FCFLAGS) $(EXAMPLE_ARGUMENTS)

examples/always_pinned: private MODE = -foffload-memory=pinned

examples/unchanged: examples/unchanged.c
	$(AM_V_CC)$(MKDIR_P) examples && $(CC) $(CFLAGS) $(WARNINGS) $(HOST_ONLY) -fopenmp $< -o $@

# `ompmem info` fails where it finds a problem, which it has then explained.
demo: $(EXAMPLES) examples/unchanged
	@for example in $(EXAMPLES); do echo; $$example || exit; done
if HAVE_COMMAND
	@PATH='$(STAGE)$(bindir)':$$PATH; \
	  show() { printf '\n$$ %s\n' "$$*" && "$$@"; }; \
	  show ompmem info; \
	  show examples/unchanged && show ompmem run --offload-memory=pinned -- examples/unchanged
	@echo; echo "The command is $(STAGE)$(bindir)/ompmem; ./dev install PREFIX installs it."
endif

.PHONY: demo
