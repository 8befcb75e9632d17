// Each prints one Markdown table.
#ifndef OMPMEM_BENCH_GPU_TABLES_H
#define OMPMEM_BENCH_GPU_TABLES_H

// These need a current context.
void print_allocation_table(void);
void print_pinning_table(void);

// This uses libgomp's context, and leaves it current.
void print_transfer_table(void);

#endif
