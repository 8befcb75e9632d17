# libompmem-mpi, which uses nothing of libompmem but its public headers. no_libstdcxx.cc only
# completes the link, as it does for the plugins.
EXTRA_DIST += config/libompmem-mpi.map config/ompmem-mpi.pc.in

if HAVE_MPI
include_HEADERS += include/ompmem_mpi.h
pkgconfig_DATA += config/ompmem-mpi.pc
lib_LTLIBRARIES += libompmem-mpi.la
endif

libompmem_mpi_la_SOURCES = \
  mpi/alloc_mem.cc mpi/receive.cc \
  mpi/agreement.cc mpi/agreement.h mpi/collectives.cc mpi/staged_buffer.cc mpi/staged_buffer.h \
  mpi/pipeline.cc mpi/pipeline.h \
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
