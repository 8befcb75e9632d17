/* Included in every C and C++ file that is compiled with -flto and -foffload-memory. It does what
   marker.s.in does for other objects. */
#pragma once
#pragma GCC system_header

extern void __ompmem_marker(void)
#ifdef OMPMEM_OFFLOAD_MEMORY_UNIFIED
    __asm__("__ompmem_needs_foffload_memory_unified_at_link")
#else
    __asm__("__ompmem_needs_foffload_memory_pinned_at_link")
#endif
        __attribute__((__visibility__("hidden")));

static void (*__ompmem_marker_entry)(void)
    __attribute__((__used__, __section__(".init_array.00000"))) = __ompmem_marker;
