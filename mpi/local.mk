# libompmem-mpi, which uses nothing of libompmem but its public headers. no_libstdcxx.cc only
# completes the link, as it does for the plugins.
EXTRA_DIST += config/libompmem-mpi.map

if HAVE_MPI
include_HEADERS += include/ompmem_mpi.h
pkgconfig_DATA += config/ompmem-mpi.pc
lib_LTLIBRARIES += libompmem-mpi.la
endif

libompmem_mpi_la_SOURCES = \
  mpi/alloc_mem.cc mpi/receive.cc \
  mpi/agreement.cc mpi/agreement.h mpi/collectives.cc mpi/staged_buffer.cc mpi/staged_buffer.h \
  mpi/pipeline.cc mpi/pipeline.h mpi/preload.cc \
  mpi/datatype.cc mpi/datatype.h \
  mpi/discard.cc mpi/discard.h \
  mpi/errors.cc mpi/errors.h mpi/export.h \
  mpi/gpu_reduction.cc mpi/gpu_reduction.h \
  mpi/settings.cc mpi/settings.h \
  mpi/staging.cc mpi/staging.h \
  libgomp/support/no_libstdcxx.cc
libompmem_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
libompmem_mpi_la_CXXFLAGS = $(LIBC_ONLY_CXXFLAGS)
libompmem_mpi_la_LIBADD = $(MPI_LIBS) -lpthread
libompmem_mpi_la_DEPENDENCIES = libompmem.la config/libompmem-mpi.map
# Given libompmem.la, Libtool would link again at each install and record an absolute path.
libompmem_mpi_la_LINK = $(LIBC_ONLY_LINK) -version-info 1:0:0 -Wl,-rpath,'$$ORIGIN' \
  -Wl,--no-as-needed,.libs/libompmem.so,--as-needed \
  -Wl,--version-script=$(srcdir)/config/libompmem-mpi.map

# For packages, which hold it for several MPIs side by side. MPI_NAME names its directory and its
# pkg-config file, and MPI_PACKAGE is the MPI's own name for pkg-config.
MPI_ADDON = $(DESTDIR)$(compilerdir)/$(MPI_NAME)/libompmem-mpi.so
install-mpi-addon: $(filter %.cc,$(libompmem_mpi_la_SOURCES)) libompmem.la config/ompmem-mpi.pc
	$(MKDIR_P) '$(dir $(MPI_ADDON))' '$(DESTDIR)$(pkgconfigdir)'
	$(CC) $(filter %.cc,$^) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) \
	  -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $$(pkg-config --cflags-only-I $(MPI_PACKAGE)) \
	  $(LIBC_ONLY_CXXFLAGS) $(CXXFLAGS) -fPIC -shared $(LIBC_ONLY_LINK_FLAGS) -o '$(MPI_ADDON).1' \
	  -Wl,-soname,libompmem-mpi.so.1 \
	  -Wl,-rpath,'$$ORIGIN/../..',--version-script=$(srcdir)/config/libompmem-mpi.map \
	  .libs/libompmem.so $$(pkg-config --libs-only-L --libs-only-l $(MPI_PACKAGE)) -lpthread
	ln -sf libompmem-mpi.so.1 '$(MPI_ADDON)'
	$(SED) -E 's|(.\{libdir\})(/libompmem-mpi.so)|\1/ompmem/$(MPI_NAME)\2,-rpath,/\1/ompmem/$(MPI_NAME)|' \
	  config/ompmem-mpi.pc >'$(DESTDIR)$(pkgconfigdir)/ompmem-$(MPI_NAME).pc'

.PHONY: install-mpi-addon
