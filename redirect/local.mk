# What the compiler driver finds through pkg-config's -B and -specs.
compilerdir = $(libdir)/ompmem
MODE_MARKERS = redirect/ompmem-pinned.s redirect/ompmem-unified.s
dist_compiler_DATA = config/ompmem.specs redirect/ompmem-marker.h
nodist_compiler_DATA = $(MODE_MARKERS) redirect/ompmem-executable.o
compiler_LIBRARIES = redirect/libompmem-calls.a redirect/libompmem-pinned.a \
  redirect/libompmem-unified.a
noinst_LIBRARIES = redirect/libompmem-executable.a
EXTRA_DIST += redirect/marker.s.in
CLEANFILES += $(MODE_MARKERS)

$(MODE_MARKERS): redirect/ompmem-%.s: redirect/marker.s.in
	$(AM_V_GEN)$(MKDIR_P) redirect && $(SED) 's/@''MODE@/$*/' $< >$@

# An object, since --exclude-libs would hide what an archive defines.
redirect/ompmem-executable.o: redirect/libompmem-executable.a
	$(AM_V_GEN)$(CC) -r -nostdlib -o $@ -Wl,--whole-archive $< -Wl,--no-whole-archive

# These go into users' executables and libraries, in any language and from any release of GCC.
REDIRECT_CXXFLAGS = $(LIBC_ONLY_CXXFLAGS) -fPIC -fno-plt -fno-lto \
  -foptimize-sibling-calls -fasynchronous-unwind-tables -Wp,-U_GLIBCXX_ASSERTIONS

redirect_libompmem_executable_a_SOURCES = redirect/executable.cc redirect/frees.cc \
  redirect/libraries.cc redirect/module.h redirect/next.h redirect/redirect.h redirect/tracking.h
redirect_libompmem_executable_a_CXXFLAGS = $(REDIRECT_CXXFLAGS)
redirect_libompmem_calls_a_SOURCES = libgomp/support/imports.cc redirect/calls.cc
redirect_libompmem_calls_a_CXXFLAGS = $(REDIRECT_CXXFLAGS)
redirect_libompmem_pinned_a_SOURCES = redirect/start.cc
redirect_libompmem_pinned_a_CXXFLAGS = $(REDIRECT_CXXFLAGS)
redirect_libompmem_unified_a_SOURCES = redirect/start.cc
redirect_libompmem_unified_a_CXXFLAGS = $(REDIRECT_CXXFLAGS) -DOMPMEM_UNIFIED

# What `ompmem run --offload-memory` preloads, together with libompmem, which it leaves undefined.
lib_LTLIBRARIES += libompmem-redirect.la
libompmem_redirect_la_SOURCES = libgomp/support/no_libstdcxx.cc libgomp/support/imports.cc \
  redirect/calls.cc redirect/frees.cc redirect/libraries.cc redirect/preload.cc redirect/preload.h
libompmem_redirect_la_CXXFLAGS = $(REDIRECT_CXXFLAGS) -DOMPMEM_PRELOADED -ftls-model=initial-exec
libompmem_redirect_la_LIBADD = -ldl
libompmem_redirect_la_LDFLAGS = -module
libompmem_redirect_la_LINK = $(LIBC_ONLY_LINK) -module -avoid-version -Wl,-z,undefs

# The pinned mode links or preloads this one, which leaves libompmem undefined too.
lib_LTLIBRARIES += libompmem-track.la
libompmem_track_la_SOURCES = libgomp/support/imports.cc redirect/track.cc
libompmem_track_la_CXXFLAGS = $(REDIRECT_CXXFLAGS) -ftls-model=initial-exec
libompmem_track_la_LIBADD = -ldl
libompmem_track_la_LDFLAGS = -module
libompmem_track_la_LINK = $(LIBC_ONLY_LINK) -module -avoid-version -Wl,-z,undefs \
  -Wl,--version-script=$(srcdir)/config/libompmem-track.map
EXTRA_libompmem_track_la_DEPENDENCIES = config/libompmem-track.map
EXTRA_DIST += config/libompmem-track.map
