# Built as a user would build them, so the rules do not go through Libtool. GCC 12 makes offload
# tables that need text relocations in a PIE.
EXAMPLES = examples/pipeline examples/search_tree examples/always_pinned
EXTRA_DIST += $(EXAMPLES:=.c)
CLEANFILES += $(EXAMPLES)

$(EXAMPLES): %: %.c stage.stamp
	$(AM_V_CC)$(MKDIR_P) examples && $(CC) $(WARNINGS) $(CFLAGS) $(OFFLOAD) -no-pie $(MODE) $< \
	  $$($(STAGE_PKG_CONFIG) --cflags --libs ompmem) -o $@

examples/always_pinned: private MODE = -foffload-memory=pinned

demo: $(EXAMPLES)
	@for example in $(EXAMPLES); do echo; $$example || exit; done

.PHONY: demo
