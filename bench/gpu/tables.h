// These print Markdown tables.
#ifndef OMPMEM_BENCH_GPU_TABLES_H
#define OMPMEM_BENCH_GPU_TABLES_H

// It starts programs, so it comes before this one opens the GPU.
void print_application_table(void);

// For an NVIDIA GPU, whose primary context must be current.
void print_allocation_table(void);
void print_transfer_table(void);
void print_kernel_table(void);
void print_reduction_table(void);
void print_pinning_table(void);

void print_hsa_tables(void);

#endif
