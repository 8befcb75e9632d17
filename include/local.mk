include_HEADERS = include/ompmem.h include/ompmem.hpp
FORTRAN_SOURCE = include/ompmem.F90 include/ompmem-procedures.F90 include/ompmem-array.inc \
  include/ompmem-array-interface.inc include/ompmem-types.inc include/ompmem-openmp6.inc
pkginclude_HEADERS = include/ompmem/plugin.h include/ompmem/reduction.h $(FORTRAN_SOURCE)
dist_pkgdata_SCRIPTS = include/omp-lib-flags
overlaydir = $(pkgincludedir)/overlay
overlay_HEADERS = include/ompmem/overlay/omp.h include/ompmem/overlay/ompmem-openmp6.h \
  include/ompmem/overlay/ompmem-watch-names.h

# The module's procedures need libgfortran, so they are not in libompmem. A link takes nothing from
# the archive unless it calls one.
if HAVE_FORTRAN
nodist_overlay_HEADERS = ompmem.mod
lib_LIBRARIES = libompmem-fortran.a
libompmem_fortran_a_SOURCES =
libompmem_fortran_a_LIBADD = ompmem-fortran.o ompmem-procedures.o
CLEANFILES += ompmem.mod ompmem.smod ompmem@procedures.smod
FORTRAN_COMPILE = $(FC) -std=f2018 $(WARNINGS) $(OMP_LIB_FLAGS) $(FCFLAGS) \
  -frecursive -fPIC -fno-semantic-interposition -fno-lto -c $< -o $@
ompmem-fortran.o: $(FORTRAN_SOURCE)
	$(AM_V_GEN)$(FORTRAN_COMPILE)
ompmem-procedures.o: include/ompmem-procedures.F90 ompmem.mod
	$(AM_V_GEN)$(FORTRAN_COMPILE)
ompmem.mod: ompmem-fortran.o
	$(AM_V_at)test -f $@ || $(FC) $(OMP_LIB_FLAGS) -fsyntax-only $(srcdir)/include/ompmem.F90
	$(AM_V_at)touch $@
endif
