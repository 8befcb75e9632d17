# Everything but the entry points, so that unit tests can link it without replacing libgomp's.
noinst_LTLIBRARIES += libgomp/libcore.la
libgomp_libcore_la_CXXFLAGS = $(LIBC_ONLY_CXXFLAGS)
# For one object, so that a build for other directories finds the rest in a compiler cache.
%/libcore_la-names.lo: AM_CPPFLAGS += \
  -DOMPMEM_LIB_TO_BIN="\"$$(realpath -ms --relative-to='$(libdir)' '$(bindir)')\""
libgomp_libcore_la_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CC) -o $@
libgomp_libcore_la_SOURCES = \
  libgomp/device/libgomp_devices.cc libgomp/device/libgomp_devices.h libgomp/device/memory.cc \
  libgomp/device/memory.h libgomp/device/table.cc libgomp/device/table.h libgomp/device/usm.cc \
  libgomp/device/usm.h libgomp/device/usm_ranges.cc libgomp/device/usm_ranges.h \
  libgomp/heaps/blocks.cc libgomp/heaps/blocks.h libgomp/heaps/custom_pool.cc \
  libgomp/heaps/custom_pool.h libgomp/heaps/deferred_frees.cc libgomp/heaps/deferred_frees.h \
  libgomp/heaps/fast_path.h libgomp/heaps/fence.cc libgomp/heaps/fence.h \
  libgomp/heaps/fence_pacing.h libgomp/heaps/locate.cc libgomp/heaps/locate.h \
  libgomp/heaps/malloc_blocks.cc libgomp/heaps/malloc_blocks.h libgomp/heaps/pool.cc \
  libgomp/heaps/pool.h libgomp/heaps/quotas.h libgomp/heaps/registry.cc libgomp/linux/allocator.cc \
  libgomp/linux/allocator.h libgomp/linux/budget.cc libgomp/linux/budget.h \
  libgomp/linux/driver_allocation.cc libgomp/linux/driver_allocation.h libgomp/linux/prefault.cc \
  libgomp/linux/prefault.h libgomp/linux/refusal.cc libgomp/linux/refusal.h \
  libgomp/mapping/attachments.cc libgomp/mapping/attachments.h libgomp/mapping/clauses.cc \
  libgomp/mapping/clauses.h libgomp/mapping/construct_scope.h libgomp/mapping/device_numbers.cc \
  libgomp/mapping/device_numbers.h libgomp/mapping/entries.cc libgomp/mapping/entries.h \
  libgomp/mapping/host_pointers.cc libgomp/mapping/host_pointers.h libgomp/mapping/map_kinds.h \
  libgomp/mapping/older_libgomp.cc libgomp/mapping/older_libgomp.h libgomp/modes/device_pool.cc \
  libgomp/modes/device_pool.h libgomp/modes/modes.cc libgomp/modes/modes.h \
  libgomp/modes/pinnable.cc libgomp/modes/pinnable.h libgomp/modes/requirement.cc \
  libgomp/modes/requirement.h libgomp/modes/segments.h libgomp/modes/sharing.cc \
  libgomp/modes/sharing.h libgomp/modes/static_data.cc libgomp/modes/static_data.h \
  libgomp/modes/steady_pins.h libgomp/modes/traced.cc libgomp/modes/traced.h \
  libgomp/numa/binding.cc libgomp/numa/binding.h libgomp/numa/node_policy.h \
  libgomp/numa/node_survey.h libgomp/numa/node_survey_hwloc.cc libgomp/numa/node_survey_sysfs.cc \
  libgomp/numa/placement.cc libgomp/numa/placement.h libgomp/numa/topology.cc \
  libgomp/numa/topology.h libgomp/offload/contexts.cc libgomp/offload/contexts.h \
  libgomp/offload/hooks.cc libgomp/offload/hooks.h libgomp/offload/memory.cc \
  libgomp/offload/memory.h libgomp/offload/progress.cc libgomp/offload/progress.h \
  libgomp/offload/their_plugin.h libgomp/openmp/abi.h libgomp/openmp/allocator_text.cc \
  libgomp/openmp/allocator_text.h libgomp/openmp/allocators.cc libgomp/openmp/allocators.h \
  libgomp/openmp/blocks.cc libgomp/openmp/blocks.h libgomp/openmp/checks.cc \
  libgomp/openmp/checks.h libgomp/openmp/default_allocator.cc libgomp/openmp/default_allocator.h \
  libgomp/openmp/fast_path.h libgomp/openmp/foreign.cc libgomp/openmp/foreign.h \
  libgomp/openmp/llvm_memory.cc libgomp/openmp/llvm_memory.h libgomp/openmp/modes.h \
  libgomp/openmp/selection.cc libgomp/openmp/selection.h libgomp/openmp/spaces.h \
  libgomp/openmp/traits.cc libgomp/openmp/traits.h libgomp/os/free_memory.cc \
  libgomp/os/free_memory.h libgomp/os/kernel_file.h libgomp/os/lock_all.cc libgomp/os/lock_all.h \
  libgomp/os/lock_limit.cc libgomp/os/lock_limit.h libgomp/os/mapping.cc libgomp/os/mapping.h \
  libgomp/os/populate.cc libgomp/os/populate.h libgomp/os/stacks.cc libgomp/os/stacks.h \
  libgomp/pins/held_ranges.cc libgomp/pins/held_ranges.h libgomp/pins/interval.h \
  libgomp/pins/page_locks.cc libgomp/pins/page_locks.h libgomp/pins/pinning.cc \
  libgomp/pins/pinning.h libgomp/pins/registrations.cc libgomp/pins/registrations.h \
  libgomp/pins/table.cc libgomp/pins/table.h libgomp/plugins/plugins.cc libgomp/plugins/plugins.h \
  libgomp/pointers/affinity.cc libgomp/pointers/affinity.h libgomp/pointers/query.cc \
  libgomp/pointers/query.h libgomp/pointers/transfers.cc libgomp/pointers/transfers.h \
  libgomp/pool/arenas.cc libgomp/pool/arenas.h libgomp/pool/block.cc libgomp/pool/block.h \
  libgomp/pool/cache_registry.cc libgomp/pool/central_lists.cc libgomp/pool/central_lists.h \
  libgomp/pool/checker.h libgomp/pool/colours.h libgomp/pool/expiry.cc libgomp/pool/expiry.h \
  libgomp/pool/extents.cc libgomp/pool/extents.h libgomp/pool/extents_release.cc \
  libgomp/pool/fast_path.h libgomp/pool/free_spans.h libgomp/pool/heap.cc libgomp/pool/heap.h \
  libgomp/pool/invariants.cc libgomp/pool/label.h libgomp/pool/misuse.h libgomp/pool/page_map.cc \
  libgomp/pool/page_map.h libgomp/pool/pending_frees.h libgomp/pool/provider.h \
  libgomp/pool/quota.cc libgomp/pool/quota.h libgomp/pool/retention.h libgomp/pool/retry_level.h \
  libgomp/pool/shortage.h libgomp/pool/size_classes.h libgomp/pool/span.h \
  libgomp/pool/statistics.h libgomp/pool/thread_cache.cc libgomp/pool/thread_cache.h \
  libgomp/pool/tiling.cc libgomp/pool/tiling.h libgomp/providers/buffer.cc \
  libgomp/providers/builtin.cc libgomp/providers/custom.cc libgomp/providers/first_fit.h \
  libgomp/providers/limited.cc libgomp/providers/limited.h libgomp/providers/logging.cc \
  libgomp/providers/policy.cc libgomp/providers/policy.h libgomp/providers/provider.cc \
  libgomp/providers/provider.h libgomp/providers/raw.cc libgomp/providers/raw.h \
  libgomp/providers/users_code.h libgomp/reduction/queue.cc libgomp/reduction/queue.h \
  libgomp/runtimes/runtimes.cc libgomp/runtimes/runtimes.h libgomp/support/address_index.h \
  libgomp/support/address_map.h libgomp/support/background.h libgomp/support/bits.h \
  libgomp/support/buffer.h libgomp/support/callback.h libgomp/support/constants.h \
  libgomp/support/driver_scope.h libgomp/support/entry_scope.cc libgomp/support/entry_scope.h \
  libgomp/support/export.h libgomp/support/failure.h libgomp/support/handle_table.h \
  libgomp/support/hold.h libgomp/support/imports.cc libgomp/support/imports.h \
  libgomp/support/keep_dlerror.h libgomp/support/last_error.cc libgomp/support/last_error.h \
  libgomp/support/list.h libgomp/support/loaded_objects.cc libgomp/support/loaded_objects.h \
  libgomp/support/lock_rank.h libgomp/support/memory_kind.h libgomp/support/message.cc \
  libgomp/support/message.h libgomp/support/metadata.cc libgomp/support/metadata.h \
  libgomp/support/mutex.cc libgomp/support/mutex.h libgomp/support/no_cancellation.h \
  libgomp/support/once_per_process.h libgomp/support/ordered_set.h libgomp/support/peek.h \
  libgomp/support/process.cc libgomp/support/process.h libgomp/support/sanitizers.cc \
  libgomp/support/sanitizers.h libgomp/support/settings.cc libgomp/support/settings.h \
  libgomp/support/shared_object.cc libgomp/support/shared_object.h libgomp/support/shelter.cc \
  libgomp/support/shelter.h libgomp/support/site_text.cc libgomp/support/site_text.h \
  libgomp/support/size_text.cc libgomp/support/size_text.h libgomp/support/text.h \
  libgomp/support/thread_stack.cc libgomp/support/thread_stack.h libgomp/support/treap.h \
  libgomp/support/variables.cc libgomp/support/variables.h libgomp/target.cc libgomp/target.h \
  libgomp/tracing/advice.cc libgomp/tracing/advice.h libgomp/tracing/arrays.cc \
  libgomp/tracing/arrays.h libgomp/tracing/constructs.cc libgomp/tracing/constructs.h \
  libgomp/tracing/events.cc libgomp/tracing/events.h libgomp/tracing/file.cc \
  libgomp/tracing/file.h libgomp/tracing/findings.cc libgomp/tracing/findings.h \
  libgomp/tracing/format.h libgomp/tracing/identity.cc libgomp/tracing/identity.h \
  libgomp/tracing/modules.cc libgomp/tracing/modules.h libgomp/tracing/names.cc \
  libgomp/tracing/names.h libgomp/tracing/sites.cc libgomp/tracing/sites.h \
  libgomp/tracing/totals.cc libgomp/tracing/totals.h libgomp/tracing/truncation.cc \
  libgomp/tracing/truncation.h libgomp/watch/entries.h libgomp/watch/ledger.cc \
  libgomp/watch/ledger.h libgomp/watch/pattern.h libgomp/watch/record.h libgomp/watch/report.cc \
  libgomp/watch/report.h libgomp/watch/watch.cc libgomp/watch/watch.h

lib_LTLIBRARIES += libompmem.la
libompmem_la_CXXFLAGS = $(LIBC_ONLY_CXXFLAGS)
libompmem_la_SOURCES = \
  libgomp/api/about.cc libgomp/api/arguments.h libgomp/api/blocks.cc libgomp/api/pools.cc \
  libgomp/api/providers.cc libgomp/api/ranges.cc libgomp/api/reductions.cc libgomp/api/survey.cc \
  libgomp/api/survey.h libgomp/lifecycle.cc libgomp/mapping/device_routines.cc \
  libgomp/mapping/routines.cc libgomp/openmp/llvm_routines.cc libgomp/openmp/mode_routines.cc \
  libgomp/openmp/routines.cc libgomp/openmp/space_routines.cc libgomp/support/copy_routines.cc \
  libgomp/support/no_libstdcxx.cc
libompmem_la_LIBADD = libgomp/libcore.la -ldl -lpthread
libompmem_la_LINK = $(LIBC_ONLY_LINK) -version-info 1:0:0 -Wl,-Bsymbolic-functions \
  -Wl,--version-script=$(srcdir)/config/libompmem.map
EXTRA_libompmem_la_DEPENDENCIES = config/libompmem.map
EXTRA_DIST += config/libompmem.map
