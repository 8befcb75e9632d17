// C++ has the names, and static objects may hold USM until after the driver has shut down.
// test-links: linked preloaded without-libgomp
// test-needs: gcn
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

namespace {

class Buffers {
 public:
  ~Buffers() {
    for (void* block : blocks_) omp_free(block, omp_null_allocator);
    omp_destroy_allocator(allocator_);
    CHECK(grants(ompx_host_mem_alloc, 8 * MIB));
  }

  void fill() {
    allocator_ = ALLOCATOR_IN(ompx_gnu_managed_mem_space, OR_NULL);
    blocks_[0] = omp_alloc(100, ompx_unified_shared_mem_alloc);
    blocks_[1] = omp_alloc(4 * MIB, allocator_);
    CHECK(is_shared(blocks_[0], 100) && is_shared(blocks_[1], 4 * MIB));
    CHECK(is_shared(omp_alloc(MIB, ompx_gnu_managed_mem_alloc), MIB));
  }

 private:
  omp_allocator_handle_t allocator_ = omp_null_allocator;
  void* blocks_[2] = {};
} buffers;

struct EarlyUser {
  EarlyUser() {
    require_device();
    buffers.fill();
  }
} early_user;

void shut_down_simulated_driver() {
  if (on_simulator()) sim()->shut_down();
}

}  // namespace

int main() {
  CHECK_EQ(atexit(shut_down_simulated_driver), 0);
  return 0;
}
