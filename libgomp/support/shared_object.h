// Shared objects that stay loaded for the life of the process. The loader needs much stack and
// changes dlerror(), so SharedObject and own_directory are for use in a shelter.
#pragma once

#include <dlfcn.h>

#include <string_view>

namespace ompmem {

// The path of the loaded object that holds the address, or "".
inline const char* path_of(const void* address) {
  Dl_info object{};
  return address && dladdr(address, &object) ? object.dli_fname : "";
}

class SharedObject {
 public:
  SharedObject() = default;

  // After a failure, dlerror() says why.
  static SharedObject load(const char* path) {
    return SharedObject(dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE));
  }

  static SharedObject already_loaded(const char* path) {
    return SharedObject(dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD));
  }

  // For a handle that someone else's dlopen has returned.
  explicit SharedObject(void* handle) : handle_(handle) {}

  // Whatever follows the caller's own object in the lookup order.
  static SharedObject next() { return SharedObject(RTLD_NEXT); }

  explicit operator bool() const { return handle_ != nullptr; }

  void* handle() const { return handle_; }

  template <class Function>
  bool find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
    if (!function) dlerror();  // The program must not find our error there.
    return function != nullptr;
  }

 private:
  void* handle_ = nullptr;
};

constexpr std::string_view file_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// This library's path as the loader was given it, which may be relative.
const char* own_path();

// The absolute directory of this library's file, links resolved. `directory` has PATH_MAX bytes.
bool own_directory(char* directory);

}  // namespace ompmem
