// A provider that the user has written.
#include "libgomp/providers/raw.h"
#include "libgomp/providers/users_code.h"

namespace ompmem::providers {
namespace {

class CustomProvider final : public RawProvider {
 public:
  CustomProvider(const ompmem_provider_ops& ops, void* state, const MemoryKind& kind)
      : RawProvider(kind), ops_(ops), state_(state) {}

  Failure zero(void* memory, size_t size) override {
    if (!ops_.zero) return RawProvider::zero(memory, size);
    return call_user("the provider's zero", [&] { return ops_.zero(state_, memory, size); });
  }

  Failure copy(void* to, const void* from, size_t size) override {
    if (!ops_.copy) return RawProvider::copy(to, from, size);
    return call_user("the provider's copy", [&] { return ops_.copy(state_, to, from, size); });
  }

  size_t padding_for(size_t size, size_t alignment) const override {
    return piece_size(size, alignment) - size;
  }

 private:
  Failure take(size_t size, size_t alignment, void*& memory) override {
    memory = nullptr;
    const InUsersCode inside(*this);
    return call_user("the provider's alloc", [&] {
      const ompmem_status status = ops_.alloc(state_, size, alignment, &memory);
      return status || memory ? status : OMPMEM_ERROR_OUT_OF_MEMORY;
    });
  }

  Failure give(void* memory, size_t size) override {
    if (InUsersCode::of(*this)) return kRefused;
    const InUsersCode inside(*this);
    return call_user("the provider's free", [&] { return ops_.free(state_, memory, size); });
  }

  // The state stays the user's if no handle could be made.
  void destroy() override {
    give_all();
    if (ops_.destroy && handle_ != 0) run_users_code([&] { ops_.destroy(state_); });
    metadata::destroy(this);
  }

  ompmem_provider_ops ops_;
  void* state_;
};

}  // namespace

ompmem_status create_custom(const ompmem_provider_ops& ops, void* state, const MemoryKind& kind,
                            Handle& handle) {
  if (const ompmem_status status = check_ops_version(ops.version)) return status;
  if (!ops.alloc || !ops.free)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "a provider needs both alloc and free; set them");
  return Provider::publish(metadata::create<CustomProvider>(ops, state, kind), handle);
}

}  // namespace ompmem::providers
