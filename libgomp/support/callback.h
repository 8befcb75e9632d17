#pragma once

namespace ompmem {

// A reference to a lambda, for the length of a call. std::function would need libstdc++.
template <class... Arguments>
class Callback {
 public:
  template <class Lambda>
  Callback(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* it, Arguments... arguments) {
          (*static_cast<const Lambda*>(it))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(lambda_, arguments...); }

 private:
  const void* lambda_;
  void (*call_)(const void*, Arguments...);
};

}  // namespace ompmem
