// C++ objects and linked structures in USM: `this`, references and private copies.
// test-needs: nvptx
// test-backends: mlock cuda-*
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/support/offload.h"

#include <initializer_list>
#include <new>

namespace {

class Counter {
 public:
  Counter(int device, bool shared) : device_(device), shared_(shared), items_(new_items(shared)) {}

  // GCC maps this[:1] and attaches the pointer members that the region uses.
  void check_implicit_mapping() {
    int* const items = items_;
#pragma omp target data device(device_) map(items[:ITEMS])
#pragma omp target device(device_)
    {
      for (int i = 0; i < ITEMS; i++) items_[i]++;
      seen_ = reinterpret_cast<uintptr_t>(items_);
    }
    check_result(items, 1);
  }

  void check_explicit_mapping() {
    int* const items = items_;
#pragma omp target device(device_) map(this[:1], items_[:ITEMS])
    {
      for (int i = 0; i < ITEMS; i++) items_[i]++;
      seen_ = reinterpret_cast<uintptr_t>(items_);
    }
    check_result(items, 2);
  }

 private:
  void check_result(int* items, int growth) const {
    CHECK(items_ == items && grew_by(items, growth) && saw(seen_, device_, items, shared_));
    CHECK(copied(!shared_, !shared_));
  }

  int device_;
  bool shared_;
  int* items_;
  uintptr_t seen_ = 0;
};

void check_member_functions(int device, bool object_shared, bool items_shared) {
  auto* counter = new (new_block(sizeof(Counter), object_shared)) Counter(device, items_shared);
  counter->check_implicit_mapping();
  counter->check_explicit_mapping();
}

struct Array {
  int items[ITEMS];
};

void check_references(int device, Array& array) {
#pragma omp target device(device)
  for (int& item : array.items) item++;
  CHECK(grew_by(array.items, 1) && kernel_got(device, &array) && copied(0, 0));

  int last = 0;
#pragma omp target device(device) firstprivate(array) map(from : last)
  last = ++array.items[ITEMS - 1];
  CHECK(last == ITEMS + 1 && grew_by(array.items, 1));
  if (watcher() != nullptr) watcher()->reset_counts();
}

void check_reference_to_pointer(int device, bool items_shared) {
  int*& items = *static_cast<int**>(new_block(sizeof(int*), true));
  int* const host_items = items = new_items(items_shared);
#pragma omp target device(device) map(items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
  CHECK(items == host_items && grew_by(items, 1) && copied(!items_shared, !items_shared));
}

struct Node {
  Node* next;
  int value;
};

// The nodes come from the pools of all devices.
void check_list(int device) {
  Node* head = nullptr;
  for (int value = 1; value <= 100; value++) {
    omp_set_default_device(value % devices_to_test());
    head = new (new_block(sizeof(Node), true)) Node{head, value};
  }
  omp_set_default_device(0);
  int sum = 0;
#pragma omp target device(device) map(sum)
  for (Node* node = head; node != nullptr; node = node->next) sum += node->value++;
  CHECK(sum == 5050 && head->value == 101 && kernel_got(device, head) && copied(0, 0));
}

}  // namespace

int main() {
  for (int device = 0; device < devices_to_test(); device++) {
    for (const bool items_shared : {false, true}) {
      check_member_functions(device, false, items_shared);
      check_member_functions(device, true, items_shared);
      check_reference_to_pointer(device, items_shared);
    }
    check_references(device, *reinterpret_cast<Array*>(new_items(true)));
    check_list(device);
  }
  return 0;
}
