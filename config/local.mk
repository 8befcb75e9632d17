# What pkg-config, CMake and `module` find. None of it holds an absolute path.
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = config/ompmem.pc config/ompmem-clang.pc config/ompmem-core.pc
runpathdir = $(compilerdir)
runpath_DATA = config/run-path.specs
cmakedir = $(libdir)/cmake/ompmem
cmake_DATA = config/ompmem-config.cmake config/ompmem-config-version.cmake
dist_cmake_DATA = config/ompmem-pinned.cmake config/ompmem-unified.cmake
modulefiledir = $(datadir)/modulefiles/ompmem
modulefile_DATA = config/$(VERSION)

FILLED_IN = $(sort $(pkgconfig_DATA) config/ompmem-mpi.pc) $(runpath_DATA) $(cmake_DATA) \
  config/modulefile
EXTRA_DIST += $(FILLED_IN:=.in) config/build-deb config/check-layers config/fetch-gcc config/fill-in \
  config/lint config/overlay-usr config/tidy
CLEANFILES += $(FILLED_IN) $(modulefile_DATA)

$(FILLED_IN): %: %.in config/fill-in Makefile
	$(AM_V_GEN)$(MKDIR_P) config && VERSION='$(VERSION)' FORTRAN_LIBRARY='$(FORTRAN_LIBRARY)' \
	  prefix='$(prefix)' exec_prefix='$(exec_prefix)' libdir='$(libdir)' includedir='$(includedir)' \
	  bindir='$(bindir)' modulefiledir='$(modulefiledir)' \
	  pkgconfigdir='$(pkgconfigdir)' cmakedir='$(cmakedir)' $(srcdir)/config/fill-in <$< >$@.new
	$(AM_V_at)mv $@.new $@

$(modulefile_DATA): config/modulefile
	$(AM_V_GEN)cp $< $@

# Libtool's archives hold absolute paths, and nothing reads them but its own uninstall.
install-exec-hook:
	cd '$(DESTDIR)$(libdir)' && rm -f $(notdir $(lib_LTLIBRARIES))
uninstall-hook:
	rm -f $(patsubst %.la,'$(DESTDIR)$(libdir)'/%.so*,$(notdir $(lib_LTLIBRARIES)))
