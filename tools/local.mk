# The ompmem command. It does not link libompmem, whose constructor and exports are for programs.
if HAVE_COMMAND
bin_PROGRAMS = tools/ompmem
man1_MANS = tools/ompmem.1
endif
EXTRA_DIST += tools/ompmem.1
tools_ompmem_CXXFLAGS = $(AM_CXXFLAGS) $(CLI11_CFLAGS) $(JSON_CFLAGS)
tools_ompmem_LDADD = libgomp/libcore.la -ldl -lpthread
%/ompmem-installation.o: AM_CPPFLAGS += \
  -DOMPMEM_BIN_TO_LIB="\"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\""
tools_ompmem_SOURCES = tools/info/facts.h tools/info/findings.cc tools/info/findings.h \
  tools/info/info.cc tools/info/info.h tools/info/machine.cc tools/info/probe.cc \
  tools/installation.cc tools/installation.h tools/main.cc tools/preload_list.cc \
  tools/preload_list.h tools/run/gpu_per_rank.cc tools/run/gpu_per_rank.h tools/run/mpi_addon.cc \
  tools/run/mpi_addon.h tools/run/program.cc tools/run/program.h tools/run/run.cc tools/run/run.h

include tools/report/local.mk
