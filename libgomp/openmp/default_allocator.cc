#include "libgomp/openmp/default_allocator.h"

#include <cstdio>

#include "libgomp/openmp/allocator_text.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/selection.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"

namespace ompmem::openmp {

constinit QuickDefault quick_default_state = {};

namespace {

constinit Once read_once;
constinit std::optional<AllocatorChoice> initial_choice;  // Empty unless a valid one was given.
constinit char complaint[512] = "";

constinit Once create_once;

// Until the program sets a default, all threads have the initial one and no runtime is asked.
constinit std::atomic<bool> ever_set{false};

// The thread's choice while the process has no runtime.
[[gnu::tls_model("initial-exec")]] constinit thread_local Handle chosen_alone = kNullAllocator;
constinit std::atomic<bool> ever_chosen_alone{false};

const char* setting_name() {
  return environment("OMPMEM_ALLOCATOR").empty() ? "OMP_ALLOCATOR" : "OMPMEM_ALLOCATOR";
}

void complain(const Problem& problem) {
  constexpr size_t kLongestQuote = 200;
  const std::string_view text = environment(setting_name());
  snprintf(complaint, sizeof complaint, "%s=\"%.*s\": %s", setting_name(),
           static_cast<int>(std::min(text.size(), kLongestQuote)), text.data(), problem.c_str());
}

// A bad setting is reported here, at first use, and so not by every shell that preloads us.
void create_initial_allocator() {
  read_initial_allocator();
  // This may load libraries, which must not happen while other threads wait below.
  Problem problem;
  const bool has_traits = initial_choice && !initial_choice->predefined;
  const auto memory = has_traits ? select_memory(initial_choice->traits, problem) : std::nullopt;
  create_once.run([&] {
    if (has_traits && !memory) complain(problem);
    if (complaint[0] != '\0') report_error("%s; using omp_default_mem_alloc", complaint);
    const Handle chosen = memory           ? Allocator::create(memory->traits)
                          : initial_choice ? initial_choice->predefined
                                           : kNullAllocator;
    quick_default_state.initial = chosen ? chosen : kDefaultMemAlloc;
  });
}

Handle initial_allocator() {
  if (!create_once.done()) [[unlikely]]
    create_initial_allocator();
  return quick_default_state.initial;
}

Handle stored_in(const runtimes::Libgomp& libgomp) { return libgomp.get_default_allocator(); }
Handle stored_in(const runtimes::Libomp& libomp) {
  return libomp.get_default_allocator(libomp.thread());
}

void store_in(const runtimes::Libgomp& libgomp, Handle handle) {
  libgomp.set_default_allocator(handle);
}
void store_in(const runtimes::Libomp& libomp, Handle handle) {
  libomp.set_default_allocator(libomp.thread(), handle);
}

// One runtime's copy of the variable.
template <class Runtime>
class Keeper {
 public:
  // Every change goes through set(), so what the runtime holds now is its own initial value.
  void adopt(const Runtime* runtime) {
    if (!runtime || *this) return;
    Handle unknown = kNullAllocator;
    untouched_.compare_exchange_strong(unknown, stored_in(*runtime));
    runtime_ = runtime;
  }

  explicit operator bool() const { return runtime_ != nullptr; }
  bool runs_this_thread() const { return runtime_.load()->get_level() > 0; }

  const Runtime& runtime() const { return *runtime_; }
  Handle untouched() const { return untouched_; }

  Handle get() const { return choice_in(stored_in(*runtime_), untouched_); }

  void set(Handle handle) const {
    store_in(*runtime_, handle == untouched_ ? kUntouchedByChoice : handle);
  }

 private:
  std::atomic<const Runtime*> runtime_{nullptr};
  std::atomic<Handle> untouched_{kNullAllocator};
};

constinit Keeper<runtimes::Libgomp> in_libgomp;
constinit Keeper<runtimes::Libomp> in_libomp;

// Looking for an absent runtime takes a lock, so reading does it only while there is none at all.
bool adopt_keepers() {
  in_libgomp.adopt(runtimes::libgomp_allocators());
  in_libomp.adopt(runtimes::libomp());
  return in_libgomp || in_libomp;
}

bool has_one_keeper() { return bool{in_libgomp} != bool{in_libomp} && !ever_chosen_alone; }

// The second look is for a thread that meets another runtime meanwhile.
void publish_keeper() {
  QuickDefault& state = quick_default_state;
  if (const bool is_libgomps{in_libgomp}; !state.stored && has_one_keeper()) {
    state.untouched = is_libgomps ? in_libgomp.untouched() : in_libomp.untouched();
    state.stored = is_libgomps ? in_libgomp.runtime().get_default_allocator
                               : +[] { return stored_in(in_libomp.runtime()); };
  }
  if (state.stored && !has_one_keeper()) state.stored = nullptr;
}

// Of two runtimes, one whose parallel region the thread is in counts alone: only that one will
// restore the value at the region's end.
struct Keepers {
  bool libgomp;
  bool libomp;
};

Keepers keepers_of_this_thread() {
  if (!in_libgomp || !in_libomp) return {bool{in_libgomp}, bool{in_libomp}};
  const Keepers running{in_libgomp.runs_this_thread(), in_libomp.runs_this_thread()};
  return running.libgomp || running.libomp ? running : Keepers{true, true};
}

void store(Handle handle) {
  const Keepers keepers = keepers_of_this_thread();
  if (keepers.libgomp) in_libgomp.set(handle);
  if (keepers.libomp) in_libomp.set(handle);
  chosen_alone = kNullAllocator;
}

}  // namespace

void read_initial_allocator() {
  read_once.run([] {
    const std::string_view text = environment(setting_name());
    if (text.empty()) return;
    Problem problem;
    initial_choice = parse_allocator(text, problem);
    if (!initial_choice) complain(problem);
  });
}

Handle default_allocator() {
  const EntryScope entry;
  if (!ever_set.load(std::memory_order_relaxed)) return initial_allocator();
  if (!in_libgomp && !in_libomp && !adopt_keepers())
    return chosen_alone ? chosen_alone : initial_allocator();
  if (chosen_alone) store(chosen_alone);
  const Keepers keepers = keepers_of_this_thread();
  Handle chosen = keepers.libgomp ? in_libgomp.get() : kNullAllocator;
  if (!chosen && keepers.libomp) chosen = in_libomp.get();
  return chosen ? chosen : initial_allocator();
}

void set_default_allocator(Handle handle) {
  const EntryScope entry;
  if (handle == kNullAllocator) handle = kDefaultMemAlloc;
  if (!ever_set.load(std::memory_order_acquire)) {
    close_fast_path(kNullAllocator);
    ever_set.store(true, std::memory_order_release);
  }
  if (adopt_keepers()) {
    store(handle);
  } else {
    ever_chosen_alone = true;
    chosen_alone = handle;
  }
  publish_keeper();
}

}  // namespace ompmem::openmp
