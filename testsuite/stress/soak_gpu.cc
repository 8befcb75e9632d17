#include "testsuite/stress/soak_gpu.h"

#include <ompmem.h>

#include <cstring>
#include <iterator>

#include "testsuite/drivers/sim.h"
#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

const struct sim_driver& simulator() {
  static const struct sim_driver* const driver = sim_driver();
  REQUIRE(driver);
  return *driver;
}

template <class... Arguments>
void call_cuda(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
  REQUIRE(function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0);
}

uint64_t first_word(const void* block) {
  uint64_t word = 0;
  simulator().copy(&word, block, sizeof word);
  return word;
}

}  // namespace

bool on_simulated_gpu() { return strcmp(ompmem_pinned_backend(), "cuda") == 0; }

void limit_gpu_pinning(size_t bytes) { simulator().set_capacity(SIM_PINNED, bytes); }

void require_gpu_clean() {
  REQUIRE(simulator().violations() == 0);
  REQUIRE(simulator().call_count("cuEventRecord") != 0);
  for (const sim_kind kind : {SIM_PINNED, SIM_MANAGED, SIM_DEVICE})
    REQUIRE(simulator().live(kind).bytes == 0);
}

GpuStream::GpuStream() {
  constexpr unsigned kNonBlocking = 1;
  void* context = nullptr;
  call_cuda("cuDevicePrimaryCtxRetain", &context, 0);
  call_cuda("cuCtxPushCurrent_v2", context);
  call_cuda("cuStreamCreate", &stream_, kNonBlocking);
  call_cuda("cuCtxPopCurrent_v2", &context);
}

// The next owner of the memory would stamp these bytes.
void GpuStream::start_reading(void* block, size_t size) const {
  simulator().submit(reinterpret_cast<uintptr_t>(stream_), block, size < 64 ? size : 64, SIM_READ);
}

void GpuStream::read_and_free(void* block, size_t size) const {
  start_reading(block, size);
  REQUIRE_OK(ompmem_free_on_stream(block, stream_));
}

void GpuStream::complete() const {
  simulator().complete(reinterpret_cast<uintptr_t>(stream_));
  REQUIRE(simulator().violations() == 0);
}

void GpuStream::change_scratch(Choices& choices) {
  Scratch& block = scratch_[choices.below(std::size(scratch_))];
  const size_t size = sizeof block.stamp + choices.below(choices.one_in(16) ? 256 << 10 : 2048);
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  if (!block.address) {
    // Scratch is pageable if libgomp has no device; the device's own pool never is.
    ompmem_pool pool = nullptr;
    const bool is_scratch = choices.one_in(2);
    REQUIRE_OK(is_scratch ? ompmem_get_scratch_pool(0, &pool)
                          : ompmem_get_pool(OMPMEM_KIND_DEVICE, 0, &pool));
    REQUIRE_OK(ompmem_pool_calloc(pool, 1, size, &block.address));
    REQUIRE(first_word(block.address) == 0);
    REQUIRE_OK(ompmem_query(block.address, &info));
    const bool is_on_device = simulator().query(block.address).kind == SIM_DEVICE;
    REQUIRE(info.pool == pool && (is_on_device || is_scratch));
    REQUIRE(info.kind == (is_on_device ? OMPMEM_KIND_DEVICE : OMPMEM_KIND_PAGEABLE));
    REQUIRE(!is_on_device || reinterpret_cast<uintptr_t>(block.address) % 256 == 0);
  } else if (choices.one_in(4)) {
    REQUIRE_OK(ompmem_query(static_cast<char*>(block.address) + block.size - 1, &info));
    REQUIRE(info.base == block.address && info.size >= block.size);
    REQUIRE_OK(ompmem_pool_realloc(info.pool, size, &block.address));
    REQUIRE(first_word(block.address) == block.stamp);
  } else {
    REQUIRE(first_word(block.address) == block.stamp);
    read_and_free(block.address, block.size);
    block = {};
    return;
  }
  block.size = size;
  block.stamp = choices.noise();
  simulator().copy(block.address, &block.stamp, sizeof block.stamp);
}

void GpuStream::free_all() {
  complete();
  for (Scratch& block : scratch_) {
    REQUIRE_OK(ompmem_free(block.address));
    block = {};
  }
}

}  // namespace ompmem::stress
