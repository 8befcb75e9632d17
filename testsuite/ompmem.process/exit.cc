// Static constructors and destructors may allocate and free, even after the driver has shut down.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

namespace {

// Constructed before the first pinned request, so destroyed after whatever that request set up.
class Buffers {
 public:
  Buffers() : allocator_(ALLOCATOR(PINNED, OR_NULL)) {}
  ~Buffers() {
    for (void* block : blocks_) omp_free(block, allocator_);
    omp_destroy_allocator(allocator_);
    CHECK(grants(omp_default_mem_alloc, 100) && grants(omp_default_mem_alloc, 8 * MIB));
  }

  void fill(size_t large_size) {
    blocks_[0] = omp_alloc(100, allocator_);
    blocks_[1] = omp_alloc(large_size, allocator_);
    CHECK(is_pinned(blocks_[0], 100) && is_pinned(blocks_[1], large_size));
  }

 private:
  omp_allocator_handle_t allocator_;
  void* blocks_[2] = {};
};

Buffers buffers;

struct EarlyUser {
  EarlyUser() { buffers.fill(on_mlock() ? 4 * MIB : 64 * MIB); }
} early_user;

void shut_down_simulated_driver() {
  if (!on_mlock() && sim_driver() != nullptr) sim()->shut_down();
}

}  // namespace

int main() {
  CHECK_EQ(atexit(shut_down_simulated_driver), 0);
  return 0;
}
