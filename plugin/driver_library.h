#pragma once

#include <cstdio>

#include "libgomp/support/shared_object.h"
#include "plugin/last_error.h"

namespace ompmem::plugin {

// A vendor's library. Open it in a constructor: the runtime may call a hook while a thread that
// holds the loader's lock waits for the result.
class DriverLibrary {
 public:
  explicit constexpr DriverLibrary(const char* file) : file_(file) {}

  bool open_if_loaded() {
    object_ = SharedObject::already_loaded(file_);
    if (!object_) dlerror();  // The program must not find our error there.
    return static_cast<bool>(object_);
  }

  // Without a path, the loader looks for the file.
  bool open(const char* description, const char* path = nullptr) {
    object_ = SharedObject::load(path ? path : file_);
    if (!object_) snprintf(problem_, sizeof problem_, "no %s (%s)", description, dlerror());
    return static_cast<bool>(object_);
  }

  void rule_out(const char* reason) { snprintf(problem_, sizeof problem_, "%s", reason); }

  template <class Function>
  bool find(const char* symbol, Function*& function) const {
    return object_.find(symbol, function);
  }

  template <class Function>
  void require(const char* symbol, Function*& function) {
    if (!find(symbol, function))
      snprintf(problem_, sizeof problem_, "%s is too old: it lacks %s", file_, symbol);
  }

  // If not, the last error says why.
  bool is_usable() const {
    if (problem_[0] != '\0') set_last_error("%s", problem_);
    return problem_[0] == '\0';
  }

 private:
  const char* file_;
  SharedObject object_;
  char problem_[256] = "";
};

}  // namespace ompmem::plugin
