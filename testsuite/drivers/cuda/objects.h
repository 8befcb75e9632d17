// What CUDA handles stand for.  All of it is guarded by the lock of the shared state.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_OBJECTS_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_OBJECTS_H

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "testsuite/drivers/common/kernels.h"
#include "testsuite/drivers/common/work.h"
#include "testsuite/drivers/cuda/api.h"
#include "testsuite/drivers/cuda/ptx.h"
#include "testsuite/drivers/sim.h"

namespace sim::cuda {

struct Context;

struct ThreadState;

struct Capture {
  int mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  const ThreadState* thread = nullptr;
  bool is_invalidated = false;
};

struct Graph {};

struct Stream {
  Context* context = nullptr;
  bool joins_null_stream = true;
  WorkSet tail{};  // What the next work in the stream must follow.
  int polls = 0;   // Fruitless queries since work was last added.
  std::optional<Capture> capture{};
};

// Never deallocated, since a destroyed context may stay on other threads' stacks.
struct Context {
  int device = SIM_NO_DEVICE;
  bool is_primary = false;
  bool active = false;
  uintptr_t id = 0;  // A primary context gets a new one with each life.
  Stream null_stream{};
  std::map<uintptr_t, Stream> per_thread_streams{};  // By ThreadState::number.
  WorkSet work{};  // Includes all that is pending in its streams, even destroyed ones.

  CUcontext handle() { return reinterpret_cast<CUcontext>(this); }
};

struct Event {
  Context* context = nullptr;
  bool timed = true;
  WorkSet captured{};
  std::optional<std::chrono::steady_clock::time_point> recorded_at{};
  unsigned polls = 0;
};

struct Link {
  Context* context = nullptr;
  std::string image{};
};

struct Module {
  Context* context = nullptr;
  PtxSymbols symbols{};
  // Both are filled as names are first asked for.
  std::map<std::string, CUfunction> functions{};
  std::map<std::string, uintptr_t> variable_addresses{};
};

struct Function {
  Context* context = nullptr;
  Kernel kernel{};
};

// A number that no object of any type has had, so stale and mistyped handles are always noticed.
uintptr_t new_handle_number();

template <class Handle, class Object>
class HandleTable {
 public:
  Handle add(Object object) {
    const auto handle = reinterpret_cast<Handle>(new_handle_number());
    entries_.emplace(handle, std::move(object));
    return handle;
  }

  // The result is valid until the state is next unlocked.
  Object* find(Handle handle) {
    const auto found = entries_.find(handle);
    return found != entries_.end() ? &found->second : nullptr;
  }

  bool remove(Handle handle) { return entries_.erase(handle) != 0; }

  void remove_all_in(const Context& context) {
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.context == &context; });
  }

  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  std::map<Handle, Object> entries_;
};

struct Device {
  Context* primary = nullptr;
  sim_device history{};
};

struct Objects {
  std::array<Device, SIM_MAX_DEVICES> devices{};
  std::deque<Context> contexts;
  HandleTable<CUstream, Stream> streams;
  HandleTable<CUevent, Event> events;
  HandleTable<CUgraph, Graph> graphs;
  HandleTable<CUlinkState, Link> links;
  HandleTable<CUmodule, Module> modules;
  HandleTable<CUfunction, Function> functions;
};

Objects& objects();

// Has no destructor: exit handlers make calls after the thread's own destructors have run.
struct ThreadState {
  std::array<Context*, 64> stack{};
  size_t depth = 0;
  bool in_callback = false;
  int capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  uintptr_t number = 0;  // Given with its first per-thread stream.

  Context* current() const { return depth > 0 ? stack[depth - 1] : nullptr; }
};

ThreadState& this_thread();

}  // namespace sim::cuda

#endif
