PLUGIN_LINK = $(LIBC_ONLY_LINK) -module -avoid-version \
  -Wl,--version-script=$(srcdir)/config/plugin.map
PLUGIN_SOURCES_COMMON = plugin/last_error.cc plugin/last_error.h
EXTRA_DIST += config/plugin.map

lib_LTLIBRARIES += libompmem-plugin-cuda.la
libompmem_plugin_cuda_la_SOURCES = $(PLUGIN_SOURCES_COMMON) \
  plugin/cuda/driver.cc plugin/cuda/driver.h plugin/cuda/plugin.cc
libompmem_plugin_cuda_la_CXXFLAGS = $(LIBC_ONLY_CXXFLAGS)
libompmem_plugin_cuda_la_LIBADD = -ldl
libompmem_plugin_cuda_la_LDFLAGS = -module
libompmem_plugin_cuda_la_LINK = $(PLUGIN_LINK)
