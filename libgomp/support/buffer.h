#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>

#include "libgomp/support/metadata.h"

namespace ompmem {

// A growing array in the metadata arena. It has no destructor, so that it can be a global.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  size_t size() const { return size_; }
  T& operator[](size_t index) const { return data_[index]; }

  // These fail, and change nothing, when there is no memory.
  [[nodiscard]] bool reserve(size_t size) {
    if (size <= capacity_) return true;
    const size_t capacity = std::bit_ceil(std::max<size_t>(size, 8));
    T* data = metadata::create_zeroed<T>(capacity);
    if (!data) return false;
    std::copy(begin(), end(), data);
    release();
    data_ = data;
    capacity_ = capacity;
    is_borrowed_ = false;
    return true;
  }
  [[nodiscard]] bool insert(size_t index, std::span<const T> values) {
    if (!reserve(size_ + values.size())) return false;
    std::copy_backward(begin() + index, end(), end() + values.size());
    std::ranges::copy(values, begin() + index);
    size_ += values.size();
    return true;
  }
  [[nodiscard]] bool append(std::span<const T> values) { return insert(size_, values); }
  [[nodiscard]] bool append(const T& value) { return insert(size_, {&value, 1}); }

  template <class Predicate>
  void erase_if(Predicate predicate) {
    size_ = std::remove_if(begin(), end(), predicate) - begin();
  }

  void erase(size_t index, size_t count) {
    if (count != 0) size_ = std::copy(begin() + index + count, end(), begin() + index) - begin();
  }

  void clear() { size_ = 0; }

  void reset() {
    release();
    *this = {};
  }

 protected:
  void borrow(T* room, size_t capacity) { data_ = room, capacity_ = capacity, is_borrowed_ = true; }

 private:
  void release() const {
    if (!is_borrowed_) metadata::destroy(data_, capacity_);
  }

  bool is_borrowed_ = false;
  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Its first few elements need no allocation.
template <class T>
class ScopedBuffer : public Buffer<T> {
 public:
  ScopedBuffer() { this->borrow(reinterpret_cast<T*>(&room_), kRoom); }
  ScopedBuffer(const ScopedBuffer&) = delete;
  ~ScopedBuffer() { this->reset(); }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  static constexpr size_t kBytes = 256, kElement = sizeof(T), kRoom = kBytes / kElement;
  alignas(T) char room_[kBytes];
};

}  // namespace ompmem
