// A provider that reports each call that it passes on.
#include "libgomp/providers/users_code.h"
#include "libgomp/support/message.h"

namespace ompmem::providers {
namespace {

void print_event(void*, const ompmem_provider_event* event) {
  report_finding("provider: %s %zu bytes at %p: %s", event->is_free ? "free" : "alloc", event->size,
                 event->memory, name_of(event->status));
}

// It claims to consume nothing, so that the user's tracer never runs for another pool's shortage,
// and it never runs in a thread of ours.
class LoggingProvider final : public Adaptor {
 public:
  LoggingProvider(Provider& inner, ompmem_provider_tracer tracer, void* data)
      : tracer_(tracer ? tracer : print_event), data_(data) {
    wrap(inner);
    inner.retain();
  }

  pool::Policy policy() override {
    pool::Policy policy = inner_->policy();
    policy.expires = false;
    return policy;
  }

  Failure acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) override {
    const Failure failure = describe(inner_->acquire(region, size, alignment, zeroed), size);
    region.flexible = false;  // So that every free matches an allocation.
    tell({0, failure ? nullptr : region.base, size, failure.status});
    return failure;
  }

  Failure release(const pool::Region& region) override {
    if (InUsersCode::of(*this)) return kRefused;
    const Failure failure = inner_->release(region);
    tell({1, region.base, region.size, failure.status});
    return failure;
  }

 private:
  void tell(const ompmem_provider_event& event) {
    const KeepLastError keep;
    const InUsersCode inside(*this);
    run_users_code([&] { tracer_(data_, &event); });
  }

  void destroy() override {
    inner_->drop();
    metadata::destroy(this);
  }

  ompmem_provider_tracer tracer_;
  void* data_;
};

}  // namespace

ompmem_status create_logging(Provider& inner, ompmem_provider_tracer tracer, void* data,
                             Handle& handle) {
  return Provider::publish(metadata::create<LoggingProvider>(inner, tracer, data), handle);
}

}  // namespace ompmem::providers
