# What turns a trace's bytes into a report, without touching a file. The fuzzer builds it too.
REPORT_CORE = tools/report/advice.cc tools/report/advice.h tools/report/charts.cc \
  tools/report/charts.h tools/report/figures.h tools/report/live_blocks.h \
  tools/report/page_style.h tools/report/render.h tools/report/render_json.cc \
  tools/report/render_page.cc tools/report/render_text.cc tools/report/replay.cc \
  tools/report/replay.h tools/report/array_finder.h tools/report/range_map.h \
  tools/report/summary.cc tools/report/summary.h tools/report/symbols.h tools/report/tables.cc \
  tools/report/tables.h tools/report/timeline.h tools/report/trace_file.cc \
  tools/report/trace_file.h tools/report/wording.cc tools/report/wording.h

tools_ompmem_SOURCES += $(REPORT_CORE) tools/report/output.cc tools/report/output.h \
  tools/report/progress.h tools/report/report.cc tools/report/report.h tools/report/resolve.cc \
  tools/report/resolve.h

if HAVE_LIBDW
tools_ompmem_SOURCES += tools/report/symbols_libdw.cc
tools_ompmem_CXXFLAGS += $(LIBDW_CFLAGS)
tools_ompmem_LDADD += $(LIBDW_LIBS)
else
tools_ompmem_SOURCES += tools/report/symbols_none.cc
endif
