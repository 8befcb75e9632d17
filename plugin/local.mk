# A plugin runs in a shelter, so its frames may be large.
PLUGIN_CXXFLAGS = $(LIBC_ONLY_CXXFLAGS) -Wno-frame-larger-than
PLUGIN_LINK = $(LIBC_ONLY_LINK) -module -avoid-version -Wl,-Bsymbolic-functions \
  -Wl,--version-script=$(srcdir)/config/plugin.map
PLUGIN_SOURCES_COMMON = libgomp/support/no_libstdcxx.cc plugin/driver_library.h plugin/pci_node.h \
  plugin/is_usm_ptr.cc plugin/last_error.cc plugin/last_error.h
EXTRA_DIST += config/plugin.map

lib_LTLIBRARIES += libompmem-plugin-cuda.la
libompmem_plugin_cuda_la_SOURCES = $(PLUGIN_SOURCES_COMMON) \
  plugin/cuda/context.cc plugin/cuda/context.h plugin/cuda/transfers.cc \
  plugin/cuda/device_memory.cc plugin/cuda/event_cache.h \
  plugin/cuda/capture.h plugin/cuda/fence.cc plugin/cuda/lifetime.cc plugin/cuda/lifetime.h \
  plugin/cuda/markers.cc plugin/cuda/sharing.cc \
  plugin/cuda/driver.cc plugin/cuda/driver.h plugin/cuda/plugin.cc plugin/cuda/ranges.cc
libompmem_plugin_cuda_la_CXXFLAGS = $(PLUGIN_CXXFLAGS)
libompmem_plugin_cuda_la_LIBADD = -ldl -lpthread
libompmem_plugin_cuda_la_LDFLAGS = -module
libompmem_plugin_cuda_la_LINK = $(PLUGIN_LINK)

EXTRA_DIST += plugin/cuda/reduction_kernel.cu plugin/reduction/kernel.h plugin/reduction/mailbox.h
if HAVE_PTX_COMPILER
libompmem_plugin_cuda_la_SOURCES += plugin/cuda/reduction.cc plugin/cuda/reduction_ptx.h
nodist_libompmem_plugin_cuda_la_SOURCES = reduction_ptx.cc
CLEANFILES += reduction.ptx reduction_ptx.cc

reduction.ptx: plugin/cuda/reduction_kernel.cu plugin/reduction/kernel.h \
  plugin/reduction/mailbox.h include/ompmem/reduction.h
	$(AM_V_GEN)$(PTX_CXX) $(PTX_FLAGS) $(AM_CPPFLAGS) $(WARNINGS) -O2 -fno-unroll-loops -S $< -o $@.new
	$(AM_V_at)test -z '$(PTXAS)' || '$(PTXAS)' $@.new -o /dev/null
	$(AM_V_at)mv $@.new $@

reduction_ptx.cc: reduction.ptx
	$(AM_V_GEN){ echo '#include "plugin/cuda/reduction_ptx.h"' && \
	  echo 'const char ompmem::cuda::kReductionPtx[] = R"ptx(' && cat $< && echo ')ptx";'; } >$@.new
	$(AM_V_at)mv $@.new $@
endif

if HAVE_HSA
lib_LTLIBRARIES += libompmem-plugin-hsa.la
libompmem_plugin_hsa_la_SOURCES = $(PLUGIN_SOURCES_COMMON) \
  libgomp/os/mapping.cc libgomp/support/process.cc \
  plugin/hsa/device_memory.cc plugin/hsa/hints.cc plugin/hsa/hints.h \
  plugin/hsa/location.cc plugin/hsa/location.h plugin/hsa/locks.cc plugin/hsa/locks.h \
  plugin/hsa/markers.cc plugin/hsa/numbering.cc plugin/hsa/plugin.cc \
  plugin/hsa/pointers.cc plugin/hsa/pointers.h plugin/hsa/records.h \
  plugin/hsa/runtime.cc plugin/hsa/runtime.h libgomp/support/imports.cc plugin/hsa/xnack.cc plugin/hsa/xnack.h \
  plugin/hsa/topology.cc plugin/hsa/topology.h \
  plugin/hsa/transfers.cc
libompmem_plugin_hsa_la_CXXFLAGS = $(PLUGIN_CXXFLAGS) $(HSA_CFLAGS)
libompmem_plugin_hsa_la_LIBADD = -ldl -lpthread
libompmem_plugin_hsa_la_LDFLAGS = -module
libompmem_plugin_hsa_la_LINK = $(PLUGIN_LINK)
endif
