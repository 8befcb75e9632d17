// Compiles only if driver.h agrees with the toolkit's cuda.h.
#include <cuda.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "bench/gpu/driver.h"

namespace {

// Our name for each type of the toolkit's.
template <class T>
struct Ours {
  using Type = std::conditional_t<std::is_enum_v<T>, int, T>;
};
template <class T>
struct Ours<T*> {
  using Type = typename Ours<T>::Type*;
};
template <class R, class... Parameters>
struct Ours<R(Parameters...)> {
  using Type = typename Ours<R>::Type(typename Ours<Parameters>::Type...);
};
#define WE_CALL(theirs, ours)                \
  template <>                                \
  struct Ours<theirs> {                      \
    using Type = std::type_identity_t<ours>; \
  };
WE_CALL(CUcontext, cuda_handle)
WE_CALL(CUstream, cuda_handle)
WE_CALL(CUmemoryPool, cuda_handle)
WE_CALL(const CUmemPoolProps, const pool_properties)
WE_CALL(const CUmemAccessDesc, const pool_access)

#define EXPANDED(name) #name
#define CHECK_FUNCTION(name, suffix, parameters)                                             \
  static_assert(std::is_same_v<Ours<decltype(&(name))>::Type, decltype(cuda_driver::name)>); \
  static_assert(std::string_view(EXPANDED(name)) == #name suffix);
CUDA_FUNCTIONS(CHECK_FUNCTION)
OPTIONAL_CUDA_FUNCTIONS(CHECK_FUNCTION)

static_assert(sizeof(location) == sizeof(CUmemLocation));
static_assert(offsetof(location, id) == offsetof(CUmemLocation, id));
static_assert(sizeof(pool_properties) == sizeof(CUmemPoolProps));
static_assert(alignof(pool_properties) == alignof(CUmemPoolProps));
static_assert(offsetof(pool_properties, allocation_type) == offsetof(CUmemPoolProps, allocType));
static_assert(offsetof(pool_properties, location) == offsetof(CUmemPoolProps, location));
static_assert(sizeof(pool_access) == sizeof(CUmemAccessDesc));
static_assert(offsetof(pool_access, flags) == offsetof(CUmemAccessDesc, flags));

// Older toolkits lack the names for managed pools.
#if CUDA_VERSION >= 13000
#define CHECK_CONSTANT(name, cuda_name, value) static_assert((name) == int{cuda_name});
CUDA_CONSTANTS(CHECK_CONSTANT)
#endif

}  // namespace
