// Every standard memory space and trait value is accepted, and pinning holds beside each.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static const omp_alloctrait_t valid_traits[] = {
    {omp_atk_sync_hint, omp_atv_contended},
    {omp_atk_sync_hint, omp_atv_uncontended},
    {omp_atk_sync_hint, omp_atv_serialized},
    {omp_atk_sync_hint, omp_atv_private},
    {omp_atk_alignment, 1},
    {omp_atk_alignment, 256},
    {omp_atk_access, omp_atv_all},
    {omp_atk_access, omp_atv_cgroup},
    {omp_atk_access, omp_atv_pteam},
    {omp_atk_access, omp_atv_thread},
    {omp_atk_pool_size, 100},
    {omp_atk_pool_size, SIZE_MAX - 1},
    {omp_atk_fallback, omp_atv_default_mem_fb},
    {omp_atk_fallback, omp_atv_null_fb},
    {omp_atk_fallback, omp_atv_abort_fb},
    {omp_atk_fb_data, omp_large_cap_mem_alloc},
    {omp_atk_partition, omp_atv_environment},
    {omp_atk_partition, omp_atv_nearest},
    {omp_atk_partition, omp_atv_blocked},
    {omp_atk_partition, omp_atv_interleaved},
};

static void check_and_destroy(omp_allocator_handle_t allocator, bool pinned) {
  CHECK(allocator != omp_null_allocator);
  void* block = filled(omp_alloc(100, allocator), 100, 1);
  CHECK(pinned ? is_pinned(block, 100) : is_ordinary(block, 100));
  omp_free(block, allocator);
  omp_destroy_allocator(allocator);
}

int main(void) {
  for (size_t i = 0; i < COUNT(valid_traits); i++) {
    check_and_destroy(TRY_ALLOCATOR(valid_traits[i], PINNED), true);
    check_and_destroy(TRY_ALLOCATOR(PINNED_IF(false), valid_traits[i]), false);
  }
  for (omp_alloctrait_key_t key = omp_atk_sync_hint; key <= omp_atk_partition; key++) {
    check_and_destroy(TRY_ALLOCATOR({key, (omp_uintptr_t)omp_atv_default}), false);
  }
  omp_alloctrait_t pinned[] = {PINNED};
  for (omp_memspace_handle_t space = omp_default_mem_space; space <= omp_low_lat_mem_space;
       space++) {
    check_and_destroy(omp_init_allocator(space, 0, NULL), false);
    check_and_destroy(omp_init_allocator(space, 1, pinned), true);
  }
  omp_destroy_allocator(omp_null_allocator);
  return 0;
}
