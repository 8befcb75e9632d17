// Environment variables, in the forms that libompmem accepts for its own.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace ompmem::mpi {

class Setting {
 public:
  explicit Setting(const char* name);

  // The value without the white space and quotes around it, as the two arguments of a "%.*s".
  int length() const { return static_cast<int>(text_.size()); }
  const char* text() const { return text_.data(); }

  // Off if the variable is unset.
  std::optional<bool> as_switch() const;

  // Such as 4096, 4M or 1.5 GiB. Zero for anything else, and for more than `most`.
  size_t as_size(size_t most) const;

 private:
  std::string_view text_;
};

}  // namespace ompmem::mpi
