#pragma once

namespace ompmem {

// "solve+0x1f (./app+0x11a9)". addr2line takes the last two.
class SiteText {
 public:
  explicit SiteText(const void* return_address);
  const char* c_str() const { return text_; }

 private:
  char text_[256];
};

}  // namespace ompmem
