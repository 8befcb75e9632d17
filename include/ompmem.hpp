// ompmem's pools for C++17: allocators, a memory resource, owning handles and a typed buffer.
// Nothing here needs a constructor to have run, so all of it works in static objects and in
// libraries opened with dlopen. It needs neither <omp.h> nor libgomp.
#ifndef OMPMEM_HPP
#define OMPMEM_HPP

#include <ompmem.h>

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <memory>
#include <memory_resource>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

// For this header alone. The first gives a block only if the thread has one at hand, and sets no
// error. The second trusts its caller, and takes a null pool for any.
extern "C" void* ompmem_detail_cached_alloc(ompmem_pool pool, std::size_t size) noexcept;
extern "C" void ompmem_detail_free(void* block, ompmem_pool pool) noexcept;

namespace ompmem {
inline namespace v1 {

// Errors.

// OMPMEM_ERROR_OUT_OF_MEMORY. It holds its text in place, since the heap may be full too.
class out_of_memory : public std::bad_alloc {
 public:
  out_of_memory(const char* text, int driver_error) noexcept : driver_error_(driver_error) {
    std::snprintf(text_, sizeof text_, "%s", text);
  }
  const char* what() const noexcept override { return text_; }
  int driver_error() const noexcept { return driver_error_; }

 private:
  char text_[512];
  int driver_error_;
};

// Every other status.
class error : public std::runtime_error {
 public:
  error(ompmem_status status, const char* text, int driver_error)
      : std::runtime_error(text), status_(status), driver_error_(driver_error) {}
  ompmem_status status() const noexcept { return status_; }
  int driver_error() const noexcept { return driver_error_; }

 private:
  ompmem_status status_;
  int driver_error_;
};

// Turns the result of any call of <ompmem.h> into one of those.
inline void check(ompmem_status status) {
  if (status == OMPMEM_SUCCESS) return;
  if (status == OMPMEM_ERROR_OUT_OF_MEMORY)
    throw out_of_memory(ompmem_last_error(), ompmem_last_driver_error());
  throw error(status, ompmem_last_error(), ompmem_last_driver_error());
}

namespace detail {

// Calls a function whose last parameter receives the result.
template <class Result, class Function, class... Arguments>
Result result_of(Function function, Arguments... arguments) {
  Result result{};
  v1::check(function(arguments..., &result));
  return result;
}

// Never null, which a memory resource must not return even for no bytes.
inline void* allocate(ompmem_pool from, std::size_t size, std::size_t alignment) {
  const bool any_block_has_it =
      alignment == 8 || alignment == 16 || alignment == 4 || alignment == 2 || alignment == 1;
  if (void* block = any_block_has_it ? ompmem_detail_cached_alloc(from, size) : nullptr)
    return block;
  return result_of<void*>(ompmem_pool_aligned_alloc, from, alignment, size == 0 ? 1 : size);
}

template <class T>
T* allocate_array(ompmem_pool from, std::size_t count) {
  constexpr std::size_t size =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
  if (count > std::numeric_limits<std::size_t>::max() / size) throw std::bad_array_new_length();
  return static_cast<T*>(allocate(from, count * size, alignof(T)));
}

// A deleter that calls a function of <ompmem.h>.
template <auto function>
struct call {
  template <class T>
  void operator()(T* object) const noexcept {
    function(object);
  }
};

}  // namespace detail

// Built-in providers and pools. They last for ever, so they need no owner.

inline ompmem_provider get_provider(ompmem_kind kind, int device = OMPMEM_DEFAULT_DEVICE) {
  return detail::result_of<ompmem_provider>(ompmem_get_provider, kind, device);
}

inline ompmem_pool get_pool(ompmem_kind kind, int device = OMPMEM_DEFAULT_DEVICE) {
  return detail::result_of<ompmem_pool>(ompmem_get_pool, kind, device);
}

inline ompmem_pool get_fenced_pool(ompmem_kind kind, int device = OMPMEM_DEFAULT_DEVICE) {
  return detail::result_of<ompmem_pool>(ompmem_get_fenced_pool, kind, device);
}

inline ompmem_pool get_scratch_pool(int device = OMPMEM_DEFAULT_DEVICE) {
  return detail::result_of<ompmem_pool>(ompmem_get_scratch_pool, device);
}

namespace detail {
// Hidden, since the loader would never close a library that exported it.
[[gnu::visibility("hidden")]] inline std::atomic<ompmem_pool> known_pinned_pool{nullptr};
}  // namespace detail

// The pool of pinned_allocator.
inline ompmem_pool pinned_pool() {
  if (ompmem_pool known = detail::known_pinned_pool.load(std::memory_order_acquire)) return known;
  return detail::known_pinned_pool = get_pool(OMPMEM_KIND_PINNED, OMPMEM_HOST);
}

// The pool of managed_allocator: the default device's USM, fenced where the driver has a fence.
inline ompmem_pool managed_pool() {
  ompmem_pool fenced = nullptr;
  const ompmem_status status =
      ompmem_get_fenced_pool(OMPMEM_KIND_USM, OMPMEM_DEFAULT_DEVICE, &fenced);
  if (status == OMPMEM_ERROR_UNSUPPORTED) return get_pool(OMPMEM_KIND_USM);
  check(status);
  return fenced;
}

inline ompmem_pool_stats get_stats(ompmem_pool of) {
  ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
  check(ompmem_pool_get_stats(of, &stats));
  return stats;
}

// Owners of your own providers and pools.

using unique_provider =
    std::unique_ptr<ompmem_provider_handle, detail::call<ompmem_provider_destroy>>;
using unique_pool = std::unique_ptr<ompmem_pool_handle, detail::call<ompmem_pool_destroy>>;

inline unique_provider make_provider(const ompmem_provider_ops& ops, void* state, ompmem_kind kind,
                                     int device = OMPMEM_DEFAULT_DEVICE) {
  return unique_provider(
      detail::result_of<ompmem_provider>(ompmem_provider_create, &ops, state, kind, device));
}

inline unique_provider make_buffer_provider(void* memory, std::size_t size) {
  return unique_provider(
      detail::result_of<ompmem_provider>(ompmem_provider_create_buffer, memory, size));
}

inline unique_provider make_tracing_provider(ompmem_provider inner,
                                             ompmem_provider_tracer tracer = nullptr,
                                             void* data = nullptr) {
  return unique_provider(
      detail::result_of<ompmem_provider>(ompmem_provider_create_tracing, inner, tracer, data));
}

inline unique_pool make_pool(ompmem_provider provider,
                             const ompmem_pool_config& config = OMPMEM_POOL_CONFIG_INIT) {
  return unique_pool(detail::result_of<ompmem_pool>(ompmem_pool_create, provider, &config));
}

inline unique_pool make_custom_pool(ompmem_provider provider, const ompmem_pool_ops& ops,
                                    void* state,
                                    const ompmem_pool_config& config = OMPMEM_POOL_CONFIG_INIT) {
  return unique_pool(
      detail::result_of<ompmem_pool>(ompmem_pool_create_custom, provider, &config, &ops, state));
}

// Standard allocators. Containers touch their memory, so they cannot use a pool of device memory.

// Asks `source` for the pool at each allocation. Any instance frees the blocks of any other.
template <class T, ompmem_pool (*source)()>
struct stateless_allocator {
  using value_type = T;
  using is_always_equal = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  template <class U>
  struct rebind {
    using other = stateless_allocator<U, source>;
  };

  constexpr stateless_allocator() noexcept = default;
  template <class U>
  constexpr stateless_allocator(const stateless_allocator<U, source>&) noexcept {}

  [[nodiscard]] T* allocate(std::size_t count) const {
    return detail::allocate_array<T>(source(), count);
  }
  void deallocate(T* block, std::size_t) const noexcept { ompmem_detail_free(block, nullptr); }

  template <class U>
  constexpr bool operator==(const stateless_allocator<U, source>&) const noexcept {
    return true;
  }
  template <class U>
  constexpr bool operator!=(const stateless_allocator<U, source>&) const noexcept {
    return false;
  }
};

// Its memory is always pinned, by mlock if there is no GPU, and never managed or pageable.
template <class T>
using pinned_allocator = stateless_allocator<T, pinned_pool>;

// Its memory is pageable if there is no GPU.
template <class T>
using managed_allocator = stateless_allocator<T, managed_pool>;

// The pool must outlive the blocks. It follows them when containers are moved or swapped; a
// container that is assigned a copy keeps its own.
template <class T>
class pool_allocator {
 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  constexpr pool_allocator(ompmem_pool from) noexcept : pool_(from) {}
  template <class U>
  constexpr pool_allocator(const pool_allocator<U>& other) noexcept : pool_(other.pool()) {}

  [[nodiscard]] T* allocate(std::size_t count) const {
    return detail::allocate_array<T>(pool_, count);
  }
  void deallocate(T* block, std::size_t) const noexcept { ompmem_detail_free(block, pool_); }
  constexpr ompmem_pool pool() const noexcept { return pool_; }

  template <class U>
  constexpr bool operator==(const pool_allocator<U>& other) const noexcept {
    return pool_ == other.pool();
  }
  template <class U>
  constexpr bool operator!=(const pool_allocator<U>& other) const noexcept {
    return pool_ != other.pool();
  }

 private:
  ompmem_pool pool_;
};

// The pool must outlive the blocks. Resources over one pool are equal, given RTTI.
class pool_resource : public std::pmr::memory_resource {
 public:
  explicit pool_resource(ompmem_pool from) noexcept : pool_(from) {}
  ompmem_pool pool() const noexcept { return pool_; }

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    return detail::allocate(pool_, size, alignment);
  }
  void do_deallocate(void* block, std::size_t, std::size_t) override {
    ompmem_detail_free(block, pool_);
  }
  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override {
#ifdef __cpp_rtti
    if (const auto* like = dynamic_cast<const pool_resource*>(&other)) return pool_ == like->pool_;
#endif
    return this == &other;
  }

  ompmem_pool pool_;
};

// Owns uninitialised elements in any pool, which must outlive them. It never touches them itself,
// so they may be in device memory.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "a buffer constructs and destroys nothing; use a container with an allocator");

 public:
  using value_type = T;

  constexpr buffer() noexcept = default;
  buffer(ompmem_pool from, std::size_t count)
      : data_(count == 0 ? nullptr : detail::allocate_array<T>(from, count)), size_(count) {}
  buffer(buffer&& other) noexcept { *this = std::move(other); }
  buffer& operator=(buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  T* data() noexcept { return data_.get(); }
  const T* data() const noexcept { return data_.get(); }
  std::size_t size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  bool empty() const noexcept { return size_ == 0; }

  T* begin() noexcept { return data(); }
  const T* begin() const noexcept { return data(); }
  T* end() noexcept { return data() + size_; }
  const T* end() const noexcept { return data() + size_; }
  T& operator[](std::size_t index) noexcept { return data()[index]; }
  const T& operator[](std::size_t index) const noexcept { return data()[index]; }

  // Leaves the block to the caller, for ompmem_free or ompmem_free_on_stream.
  [[nodiscard]] T* release() noexcept {
    size_ = 0;
    return data_.release();
  }

 private:
  std::unique_ptr<T, detail::call<ompmem_free>> data_;
  std::size_t size_ = 0;
};

}  // namespace v1
}  // namespace ompmem

#endif
