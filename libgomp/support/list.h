#pragma once

#include <atomic>

namespace ompmem {

template <class T>
struct Links {
  T* previous = nullptr;
  T* next = nullptr;
};

// A doubly linked list threaded through its elements, so that it never allocates.
// The front's `previous` is the back; the back's `next` is null.
template <class T, Links<T> T::*kLinks = &T::links>
class List {
 public:
  bool empty() const { return front_ == nullptr; }
  T* front() const { return front_; }
  T* back() const { return front_ ? (front_->*kLinks).previous : nullptr; }
  static T* next(const T* element) { return (element->*kLinks).next; }

  void push_front(T* element) {
    element->*kLinks = {front_ ? back() : element, front_};
    if (front_) (front_->*kLinks).previous = element;
    front_ = element;
  }

  void push_back(T* element) {
    if (!front_) return push_front(element);
    element->*kLinks = {back(), nullptr};
    (back()->*kLinks).next = element;
    (front_->*kLinks).previous = element;
  }

  void remove(T* element) {
    const auto [previous, following] = element->*kLinks;
    ((following ? following : front_)->*kLinks).previous = previous;
    (element == front_ ? front_ : (previous->*kLinks).next) = following;
  }

  T* pop_front() {
    T* element = front_;
    if (element) remove(element);
    return element;
  }

  // The element at hand must stay in the list.
  struct Iterator {
    T* at;
    T& operator*() const { return *at; }
    void operator++() { at = next(at); }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {front_}; }
  Iterator end() const { return {nullptr}; }

 private:
  T* front_ = nullptr;
};

// A list that never loses an element, so only push_back() needs a lock.
template <class T>
class GrowingList {
 public:
  void push_back(T* element) {
    (back_ ? back_->next_in_list : front_).store(element, std::memory_order_release);
    back_ = element;
  }

  struct Iterator {
    T* at;
    T& operator*() const { return *at; }
    void operator++() { at = at->next_in_list.load(std::memory_order_acquire); }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {front_.load(std::memory_order_acquire)}; }
  Iterator end() const { return {nullptr}; }

 private:
  std::atomic<T*> front_{nullptr};
  T* back_ = nullptr;
};

}  // namespace ompmem
