ACLOCAL_AMFLAGS = -I config/m4

AM_CPPFLAGS = -I$(top_srcdir) -I$(top_srcdir)/include
AM_CFLAGS = $(WARNINGS)
# GNU dialects define linux, which is a namespace here.
AM_CXXFLAGS = -std=c++20 -Ulinux $(WARNINGS)

# Whatever is loaded into a user's program needs libc alone: a dependency on libstdc++ could
# shadow the newer copy that the program wants. So it is linked as C, with no symbol left open.
LIBC_ONLY_CXXFLAGS = $(AM_CXXFLAGS) -fno-exceptions -fno-rtti -fno-threadsafe-statics \
  -fvisibility=hidden -fvisibility-inlines-hidden $(FRAME_BOUND) $(JUMP_PADDING)
LIBC_ONLY_LINK_FLAGS = -Wl,-z,defs -Wl,-z,nodelete -Wl,-z,relro -Wl,-z,now -Wl,--as-needed $(LDFLAGS)
LIBC_ONLY_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CC) $(CFLAGS) $(LIBC_ONLY_LINK_FLAGS) \
  -o $@

lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = README.md debian dev docs .clang-format .clang-tidy

include include/local.mk
include config/local.mk
include libgomp/local.mk
include plugin/local.mk
include mpi/local.mk
include redirect/local.mk
include tools/local.mk
include bench/local.mk
include examples/local.mk
include testsuite/drivers/local.mk
include testsuite/unit/local.mk
include testsuite/stress/local.mk
include testsuite/local.mk

# Tests, examples and benchmarks use ompmem as users do: installed, with pkg-config's flags.
STAGE = $(abs_builddir)/stage
STAGE_PKG_CONFIG = PKG_CONFIG_PATH='$(STAGE)$(pkgconfigdir)' pkg-config
stage.stamp: $(bin_PROGRAMS) $(MANS) $(lib_LTLIBRARIES) $(LIBRARIES) $(HEADERS) $(DATA)
	$(AM_V_GEN)rm -rf stage
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR='$(STAGE)' LIBTOOLFLAGS=--silent \
	  >stage.log 2>&1 || { cat stage.log; exit 1; }
	$(AM_V_at)touch $@
CLEANFILES += stage.stamp stage.log

clean-local: clean-testsuite
	rm -rf stage

# All that can be compiled, for a check of its warnings.
everything: all $(check_LTLIBRARIES) $(check_PROGRAMS) $(EXTRA_PROGRAMS) $(EXAMPLES)

print-tarball:
	@echo $(DIST_ARCHIVES)

.PHONY: everything print-tarball
