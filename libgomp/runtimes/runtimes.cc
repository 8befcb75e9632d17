#include "libgomp/runtimes/runtimes.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <string_view>

#include "libgomp/offload/hooks.h"
#include "libgomp/offload/progress.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/hold.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/message.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/text.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem::runtimes {
namespace {

constexpr std::string_view kPluginPrefix = "libgomp-plugin-";

constexpr int kUnset = INT_MIN;
constinit std::atomic<int> last_set_device{kUnset};

// Python wheels rename it to libgomp-HASH.so.1.
bool is_libgomp(std::string_view file) {
  return file.starts_with("libgomp.") ||
         (file.starts_with("libgomp-") && !file.starts_with(kPluginPrefix));
}

// Intel's runtime is libomp too, and libgomp's name may be a link to it.
bool may_be_libomp(std::string_view file) {
  return file.starts_with("libomp.") || file.starts_with("libomp-") ||
         file.starts_with("libomp5") || file.starts_with("libiomp5") || is_libgomp(file);
}

bool is_libomptarget(std::string_view file) { return file.starts_with("libomptarget.so"); }

bool is_libgomp_plugin(std::string_view file) { return file.starts_with(kPluginPrefix); }

// Opens the loaded object that is number `position`, in load order, of those whose file matches.
[[gnu::noinline]] SharedObject open_loaded(bool (*matches)(std::string_view file), int position) {
  struct Search {
    bool (*matches)(std::string_view);
    int to_skip;
    char path[PATH_MAX];
  } search{matches, position, ""};
  // The path is copied out, since dlopen must not be called under this iteration's lock.
  const auto visit = [](dl_phdr_info* object, size_t, void* data) {
    auto& search = *static_cast<Search*>(data);
    if (!search.matches(file_name(object->dlpi_name)) || search.to_skip-- > 0) return 0;
    snprintf(search.path, sizeof search.path, "%s", object->dlpi_name);
    return 1;
  };
  return walk_loaded_objects(visit, &search) ? SharedObject::already_loaded(search.path)
                                             : SharedObject{};
}

unsigned long long objects_ever_loaded() {
  unsigned long long count = 0;
  const auto read = [](dl_phdr_info* object, size_t, void* data) {
    *static_cast<unsigned long long*>(data) = object->dlpi_adds;
    return 1;
  };
  walk_loaded_objects(read, &count);
  return count;
}

// The first of the matching objects that is libomp, or the first that is not.
SharedObject open_runtime(bool (*matches)(std::string_view file), bool wants_libomp) {
  for (int position = 0;; ++position) {
    const SharedObject object = open_loaded(matches, position);
    void (*only_in_libomp)() = nullptr;
    if (!object || object.find("__kmpc_fork_call", only_in_libomp) == wants_libomp) return object;
  }
}

bool look_up(Libomp& runtime) {
  const SharedObject libomp = open_runtime(may_be_libomp, true);
  if (!libomp) return false;
  libomp.find("__kmpc_aligned_alloc", runtime.aligned_alloc);
  return libomp.find("__kmpc_global_thread_num", runtime.global_thread_num) &&
         libomp.find("__kmpc_alloc", runtime.alloc) && libomp.find("__kmpc_free", runtime.free) &&
         libomp.find("__kmpc_init_allocator", runtime.init_allocator) &&
         libomp.find("__kmpc_destroy_allocator", runtime.destroy_allocator) &&
         libomp.find("__kmpc_get_default_allocator", runtime.get_default_allocator) &&
         libomp.find("__kmpc_set_default_allocator", runtime.set_default_allocator) &&
         libomp.find("omp_get_level", runtime.get_level) &&
         libomp.find("omp_pause_resource", runtime.pause) &&
         libomp.find("omp_pause_resource_all", runtime.pause_all) &&
         libomp.find("omp_get_default_device", runtime.get_default_device) &&
         libomp.find("omp_set_default_device", runtime.set_default_device) &&
         libomp.find("omp_get_initial_device", runtime.get_initial_device);
}

// False unless it has those of OpenMP 4.5.
bool find_routines(const SharedObject& library, DeviceRoutines& routines) {
  library.find("omp_target_alloc", routines.target_alloc);
  library.find("omp_target_free", routines.target_free);
  library.find("omp_target_is_accessible", routines.target_is_accessible);
  library.find("omp_get_mapped_ptr", routines.get_mapped_ptr);
  library.find("omp_target_associate_ptr", routines.target_associate_ptr);
  library.find("omp_target_disassociate_ptr", routines.target_disassociate_ptr);
  library.find("omp_target_memcpy_async", routines.target_memcpy_async);
  library.find("omp_target_memcpy_rect_async", routines.target_memcpy_rect_async);
  library.find("omp_target_memset", routines.target_memset);
  library.find("omp_target_memset_async", routines.target_memset_async);
  return library.find("omp_target_is_present", routines.target_is_present) &&
         library.find("omp_target_memcpy", routines.target_memcpy) &&
         library.find("omp_target_memcpy_rect", routines.target_memcpy_rect);
}

bool look_up(Libomptarget& offload) {
  const SharedObject libomptarget = open_loaded(is_libomptarget, 0);
  return libomptarget && find_routines(libomptarget, offload);
}

bool look_up(Libgomp& runtime) {
  const SharedObject libgomp = open_runtime(is_libgomp, false);
  if (!libgomp) return false;
  runtime.library = libgomp;
  offload::wrap_hooks_of(libgomp, static_cast<bool>(loaded_libgomp_plugin(0)));
  // A libgomp from before GCC 12 lacks these two.
  libgomp.find("omp_aligned_alloc", runtime.aligned_alloc);
  libgomp.find("omp_realloc", runtime.realloc);
  libgomp.find("acc_get_num_devices", runtime.acc_get_num_devices);
  // Tools that watch target constructs may stand between us and libgomp.
  const auto next = [&](const char* name, auto& function) {
    return SharedObject::next().find(name, function) || libgomp.find(name, function);
  };
  const bool offloads = next("GOMP_target_ext", runtime.target) &&
                        next("GOMP_target_data_ext", runtime.target_data) &&
                        next("GOMP_target_end_data", runtime.target_end_data) &&
                        next("GOMP_target_update_ext", runtime.target_update) &&
                        next("GOMP_target_enter_exit_data", runtime.target_enter_exit_data);
  libgomp.find("GOMP_offload_register_ver", runtime.register_image);
  libgomp.find("GOMP_offload_unregister_ver", runtime.unregister_image);
  libgomp.find("GOMP_taskwait", runtime.taskwait);
  libgomp.find("GOMP_taskwait_depend", runtime.taskwait_depend);
  void (*of_gcc_15)() = nullptr;
  runtime.grants_shared_memory = libgomp.find("omp_get_device_from_uid", of_gcc_15);
  find_routines(libgomp, runtime);
  libgomp.find("omp_get_default_device", runtime.get_default_device);
  libgomp.find("omp_set_default_device", runtime.set_default_device);
  libgomp.find("omp_get_num_devices", runtime.get_num_devices);
  // One from before GCC 11, as a Python wheel may bring, lacks the allocators altogether.
  libgomp.find("omp_free", runtime.free);
  libgomp.find("omp_destroy_allocator", runtime.destroy_allocator);
  libgomp.find("omp_get_default_allocator", runtime.get_default_allocator);
  libgomp.find("omp_set_default_allocator", runtime.set_default_allocator);
  libgomp.find("omp_pause_resource", runtime.pause_resource);
  libgomp.find("omp_pause_resource_all", runtime.pause_resource_all);
  libgomp.find("omp_get_level", runtime.get_level);
  libgomp.find("omp_get_num_places", runtime.get_num_places);
  libgomp.find("omp_get_place_num_procs", runtime.get_place_num_procs);
  libgomp.find("omp_get_place_proc_ids", runtime.get_place_proc_ids);
  return offloads;
}

template <class Routines>
constinit std::atomic<const Routines*> found_routines{nullptr};

// No lock: the loader's own is taken here, and its holder may be calling us from a constructor.
template <class Routines>
const Routines* find_once_loaded() {
  std::atomic<const Routines*>& found = found_routines<Routines>;
  static constinit std::atomic<unsigned long long> absent_among{0};
  const Routines* known = found.load(std::memory_order_acquire);
  if (known) [[likely]]
    return known;
  if (Hold::any(Hold::kRecords)) return nullptr;
  const unsigned long long loaded = objects_ever_loaded();
  if (loaded == absent_among) return nullptr;
  Routines routines{};
  if (!sheltered([&] { return look_up(routines); })) {
    absent_among = loaded;
    return nullptr;
  }
  Routines* copy = metadata::create<Routines>(routines);
  if (found.compare_exchange_strong(known, copy)) return copy;
  metadata::destroy(copy);
  return known;
}

// Copies what precedes a block, which may not be readable. Gives 0 or an errno.
template <class Header>
int read_header(const void* block, Header& header) {
  const iovec copy{&header, sizeof header};
  const iovec original{reinterpret_cast<void*>(address_of(block) - sizeof header), sizeof header};
  const KeepErrno keep;
  return process_vm_readv(getpid(), &copy, 1, &original, 1, 0) < 0 ? errno : 0;
}

// The path of the object whose definition a lookup from `scope` finds, or "".
const char* definer_of(void* scope, const char* name) {
  return sheltered([=] { return path_of(dlsym(scope, name)); });
}

bool can_pause(const Libomp& libomp, int kind) {
  constexpr int kSoft = 1;
  constexpr int kHard = 2;
  return (kind == kSoft || kind == kHard) && libomp.get_level() == 0;
}

const Libgomp& require_libgomp() {
  const Libgomp* runtime = libgomp();
  if (runtime) [[likely]]
    return *runtime;
  if (libomp())
    exit_with(
        "this program runs on LLVM's libomp, which has no target routines of its own; link Clang's "
        "code with -lomptarget, and run GCC's target constructs on libgomp");
  if (!sheltered([] { return SharedObject::load("libgomp.so.1"); }) || !(runtime = libgomp()))
    exit_with("a target construct needs libgomp.so.1, which cannot be loaded; link with -fopenmp");
  if (last_set_device != kUnset) runtime->set_default_device(last_set_device);
  return *runtime;
}

// Under OMP_TARGET_OFFLOAD=mandatory, a newer libgomp counts its devices to find the default one.
bool knows_default_device() {
  static constinit std::atomic<int> is_mandatory{-1};
  if (offload::counts_devices()) return true;
  if (is_mandatory < 0) is_mandatory = same_word(environment("OMP_TARGET_OFFLOAD"), "mandatory");
  return is_mandatory == 0;
}

}  // namespace

void* Libomp::allocate(size_t size, size_t alignment, uintptr_t allocator) const {
  // libomp adds its header to the size unchecked.
  if (size > PTRDIFF_MAX) return nullptr;
  return aligned_alloc
             ? aligned_alloc(thread(), std::max(alignment, alignof(max_align_t)), size, allocator)
             : alloc(thread(), size, allocator);
}

int Libomp::pause_resource(int kind, int device) const {
  if (!can_pause(*this, kind)) return -1;
  const bool is_host = device == get_initial_device();
  const int result = pause(kind, device);
  return is_host ? 0 : result;
}

int Libomp::pause_resource_all(int kind) const {
  if (!can_pause(*this, kind)) return -1;
  pause_all(kind);
  return 0;
}

const Libgomp* libgomp() { return find_once_loaded<Libgomp>(); }
const Libomp* libomp() { return find_once_loaded<Libomp>(); }
const Libomptarget* libomptarget() { return find_once_loaded<Libomptarget>(); }

const Libomptarget* libomptarget_in_front() {
  enum class Front { kUnknown, kLibgomp, kLibomptarget };
  static constinit std::atomic<Front> front{Front::kUnknown};
  if (front == Front::kUnknown) {
    if (!libgomp()) return libomptarget();
    front = is_libomptarget(file_name(definer_of(RTLD_NEXT, "omp_target_memcpy")))
                ? Front::kLibomptarget
                : Front::kLibgomp;
  }
  return front == Front::kLibomptarget ? libomptarget() : nullptr;
}

std::optional<LlvmHeader> llvm_header_of(const void* block) {
  LlvmHeader header{};
  if (!libomp() || read_header(block, header) != 0 || header.block != block) return std::nullopt;
  return header;
}

bool could_be_libgomps_block(const void* block) {
  // Four words precede each of its blocks, and the first is the address of the whole allocation.
  uintptr_t header[4] = {};
  if (const int error = read_header(block, header)) return error != EFAULT;
  // Only where it matters is that layout relied on: our large blocks are aligned to 256 bytes.
  constexpr size_t kFarthest = size_t{1} << 32;
  return header[0] != 0 &&
         (!is_aligned(block, 256) || address_of(block) - header[0] - sizeof header < kFarthest);
}

const Libgomp& offloading() {
  offload::note_counting();
  return require_libgomp();
}

// A process may have several copies of libgomp, and OpenACC's calls go to the module's own.
RegisterImage* image_registrar_of(const void* host_table, bool to_unregister) {
  const Libgomp& runtime = require_libgomp();
  const char* name = to_unregister ? "GOMP_offload_unregister_ver" : "GOMP_offload_register_ver";
  return sheltered([&] {
    RegisterImage* found = nullptr;
    if (SharedObject::next().find(name, found)) return found;
    void* const module = dlopen(path_of(host_table), RTLD_LAZY | RTLD_NOLOAD);
    const bool is_its_own = module && SharedObject(module).find(name, found) &&
                            is_libgomp(file_name(path_of(reinterpret_cast<void*>(found))));
    if (module) dlclose(module);
    return is_its_own ? found : to_unregister ? runtime.unregister_image : runtime.register_image;
  });
}

auto default_device_routine() -> int (*)() {
  if (const Libgomp* runtime = libgomp())
    return knows_default_device() ? runtime->get_default_device : nullptr;
  const Libomp* other = libomp();
  return other ? other->get_default_device : nullptr;
}

int default_device() {
  if (const auto routine = default_device_routine()) return routine();
  if (last_set_device != kUnset) return last_set_device;
  return parse_integer<int>(environment("OMP_DEFAULT_DEVICE")).value_or(0);
}

void set_default_device(int device) {
  if (const Libomp* other = libomp()) other->set_default_device(device);
  const Libgomp* runtime = libgomp();
  if (runtime) runtime->set_default_device(device);
  if (!runtime || !knows_default_device()) last_set_device = device;
}

void add_bound_processors(cpu_set_t& processors) {
  const Libgomp* runtime = found_routines<Libgomp>;
  for (int place = runtime ? runtime->get_num_places() : 0; place-- > 0;) {
    int ids[256];
    const size_t count = runtime->get_place_num_procs(place);
    if (count > std::size(ids)) continue;
    runtime->get_place_proc_ids(place, ids);
    for (size_t i = 0; i < count; ++i) CPU_SET(ids[i], &processors);
  }
}

SharedObject loaded_libgomp_plugin(int position) {
  return open_loaded(is_libgomp_plugin, position);
}

void check_lookup_order() {
  const char* winner = definer_of(RTLD_DEFAULT, "omp_init_allocator");
  if (!may_be_libomp(file_name(winner))) return;
  const bool is_gccs = is_libgomp(file_name(winner));
  report_error(
      "%s comes before libompmem in the lookup order, so OpenMP's allocator calls bypass ompmem; "
      "link with $(pkg-config --libs %s) ahead of %s, or set LD_PRELOAD=%s",
      winner, is_gccs ? "ompmem" : "ompmem-clang", is_gccs ? "-lgomp" : "-lomp", own_path());
}

}  // namespace ompmem::runtimes
