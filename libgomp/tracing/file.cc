// No descriptor is kept, since the program may close it or reuse its number. The file is opened by
// name to make it longer, and the mappings keep its lock.
#include "libgomp/tracing/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <tuple>
#include <utility>

#include "libgomp/os/lock_limit.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/text.h"
#include "libgomp/tracing/identity.h"
#include "libgomp/tracing/truncation.h"

namespace ompmem::tracing::file {
namespace {

using format::Header;
using format::Record;

// Slots are numbered from the start of the file.
constexpr uint64_t kFirstSlot = sizeof(Header) / sizeof(Record);
constexpr uint64_t kBeyondAllSlots = uint64_t{1} << 62;
constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, from Linux 5.14.

constinit Mutex mutex{LockRank::kTraceFile};
constinit char chosen_path[PATH_MAX] = "";
constinit char path[PATH_MAX + 64] = "";
constinit struct stat opened {};
constinit Header header{};
constinit std::atomic<const char*> backend_name{""};

template <class Action>
auto with_turn(Action action) {
  const KeepErrno keep;
  return sheltered([&] {
    const Lock lock(mutex);
    return action();
  });
}

// It may run in a signal handler.
void stop_for_truncation() {
  cursor = kBeyondAllSlots;
  if (!stopped.exchange(true))
    print_lines(
        "ompmem: the trace stops, since its file was emptied or cut short; the program goes on. "
        "For a whole trace, leave the file alone until the program ends\n");
}

// Stores that are under way go to anonymous memory instead.
bool absorb_fault(void* address) {
  for (size_t i = 0; segments && i < kMostSegments && segments[i]; ++i) {
    if (address_of(address) - address_of(segments[i]) >= kSegmentSize) continue;
    stop_for_truncation();
    return mmap(segments[i], kSegmentSize, PROT_READ | PROT_WRITE,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
  }
  return false;
}

int close_with(int descriptor, int error) {
  ::close(descriptor);
  errno = error;
  return -1;
}

// The first attempt has no pid, and those after the second have their number too.
void name_file(unsigned attempt) {
  std::string_view stem = chosen_path;
  const std::string_view name = file_name(stem);
  if (const size_t dot = name.rfind('.'); dot != 0 && dot != std::string_view::npos)
    stem.remove_suffix(name.size() - dot);
  char rank[20] = "";
  char pid[32] = "";
  if (header.rank != format::kNoRank) snprintf(rank, sizeof rank, ".rank%d", header.rank);
  if (attempt == 1) snprintf(pid, sizeof pid, ".pid%d", header.pid);
  if (attempt > 1) snprintf(pid, sizeof pid, ".pid%d-%u", header.pid, attempt);
  snprintf(path, sizeof path, "%.*s%s%s%s", OMPMEM_TEXT(stem), rank, pid,
           chosen_path + stem.size());
}

// Why a file's contents must stay, as an errno; or 0.
int reason_to_keep(int descriptor) {
  static constinit Header old{};  // Not on the program's stack, which may be small.
  old = {};
  const ssize_t length = pread(descriptor, &old, sizeof old, 0);
  if (length <= 0) return length == 0 ? 0 : errno;
  if (memcmp(old.magic, header.magic, sizeof header.magic) != 0) return EEXIST;
  return identity::is_of_this_run(old) ? EBUSY : 0;
}

// An empty, locked file. It fails with EBUSY if the name is taken in this run, and with EEXIST if
// the file is no trace.
int claim(unsigned attempt) {
  name_file(attempt);
  const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  if (descriptor < 0) return -1;
  if (fstat(descriptor, &opened) != 0 || !S_ISREG(opened.st_mode))
    return close_with(descriptor, ENODEV);
  // Where the file system has no locks, any file with contents may be in use.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || opened.st_size != 0))
    return close_with(descriptor, EBUSY);
  if (const int reason = reason_to_keep(descriptor)) return close_with(descriptor, reason);
  return ftruncate(descriptor, 0) == 0 ? descriptor : close_with(descriptor, errno);
}

int create() {
  constexpr unsigned kMostAttempts = 10000;
  identity::describe(header);
  header.lock_limit = os::lock_limit();
  for (unsigned attempt = header.forked_from != 0 ? 1 : 0;; ++attempt)
    if (const int descriptor = claim(attempt);
        descriptor >= 0 || errno != EBUSY || attempt == kMostAttempts)
      return descriptor;
}

int reopen() {
  const int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  struct stat now {};
  if (descriptor < 0) return -1;
  if (fstat(descriptor, &now) != 0 || now.st_dev != opened.st_dev || now.st_ino != opened.st_ino)
    return close_with(descriptor, ESTALE);
  if (static_cast<size_t>(now.st_size) >= limit * sizeof(Record)) return descriptor;
  stop_for_truncation();
  return close_with(descriptor, ESTALE);
}

void write_header() {
  guard_stores();
  snprintf(header.backend, sizeof header.backend, "%s", backend_name.load());
  memcpy(static_cast<void*>(segments[0]), &header, sizeof header);
}

// Adds some slots, all in one segment. Returns an errno.
int lengthen(int descriptor) {
  const size_t size = limit * sizeof(Record);
  const size_t number = size / kSegmentSize;
  size_t wanted = std::min(size + std::clamp(size, 64 * kKiB, kMiB), (number + 1) * kSegmentSize);
  // Beyond this limit the kernel would send SIGXFSZ.
  if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0)
    wanted = std::min<size_t>(wanted, most.rlim_cur / sizeof(Record) * sizeof(Record));
  if (wanted <= std::max(size, sizeof header) || number == kMostSegments) return EFBIG;
  if (!segments && !(segments = metadata::create_zeroed<Record*>(kMostSegments))) return ENOMEM;
  int error = EINTR;
  while (error == EINTR)
    error =
        posix_fallocate(descriptor, static_cast<off_t>(size), static_cast<off_t>(wanted - size));
  if (error != 0) return error;
  if (!segments[number]) {
    void* segment = mmap(nullptr, kSegmentSize, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                         static_cast<off_t>(number * kSegmentSize));
    if (segment == MAP_FAILED) return errno;
    munlock(segment, kSegmentSize);  // In case all memory is locked.
    segments[number] = static_cast<Record*>(segment);
    // The pages stay the file's, and a late store brings its page back.
    if (number != 0) madvise(segments[number - 1], kSegmentSize, MADV_DONTNEED);
  }
  // One call is cheaper than the faults. It also finds a copy-on-write file system full, which
  // would have answered a store with SIGBUS.
  if (madvise(slot(limit), wanted - size, kPopulateWrite) != 0 && errno == EFAULT) return ENOSPC;
  if (size == 0) write_header();
  limit.store(wanted / sizeof(Record), std::memory_order_release);
  return 0;
}

void give_up(int error) {
  if (stopped.exchange(true)) return;
  errno = error;
  if (limit != 0)
    report_error(
        "the trace %s stops at %s: %m; the program goes on. For a whole trace, free some space, "
        "raise 'ulimit -f' or set OMPMEM_TRACE to another place",
        path, SizeText(limit * sizeof(Record)).c_str());
  else if (error == EEXIST)
    report_error(
        "cannot write the trace %s: that file is no trace, and is left alone; the program goes on. "
        "Remove it, or set OMPMEM_TRACE to another name",
        path);
  else
    report_error(
        "cannot write the trace %s: %m; the program goes on. Set OMPMEM_TRACE to a regular file "
        "in a directory that exists and has room",
        path);
}

// The caller has the turn.
bool make_room(uint64_t end) {
  if (end <= limit) return true;
  if (stopped) return false;
  const int descriptor = limit == 0 ? create() : reopen();
  int error = descriptor < 0 ? errno : 0;
  while (error == 0 && limit < end) error = lengthen(descriptor);
  // Zeroes without a header would not be taken for a trace by the next run.
  if (descriptor >= 0 && limit == 0) std::ignore = ftruncate(descriptor, 0);
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0) give_up(error);
  return error == 0;
}

void write_end() {
  if (stopped) return;
  const uint64_t last = cursor.exchange(kBeyondAllSlots);
  if (!make_room(last + 1)) return;
  // The lock limit may have been raised, or found to bind after all.
  header.lock_limit = os::lock_limit();
  write_header();
  store(slot(last), {format::Type::kEnd, {}, 0, 0, format::kHost, 0, 0, 0, 0});
  // If this fails, unwritten records follow the end.
  if (const int descriptor = reopen(); descriptor >= 0) {
    std::ignore = ftruncate(descriptor, static_cast<off_t>((last + 1) * sizeof(Record)));
    ::close(descriptor);
  }
  stopped = true;
}

}  // namespace

alignas(kCacheLine) constinit std::atomic<uint64_t> cursor{kFirstSlot};
alignas(kCacheLine) constinit std::atomic<uint64_t> limit{0};
constinit std::atomic<bool> stopped{false};
constinit Record** segments = nullptr;

bool wait_for_room(uint64_t end) {
  return !has_stopped() && with_turn([=] { return make_room(end); });
}

void guard_stores() { truncation::guard(absorb_fault); }

bool choose(std::string_view wanted) {
  const bool is_relative = !wanted.starts_with('/');
  if (!is_relative || getcwd(chosen_path, sizeof chosen_path)) {
    const size_t used = strlen(chosen_path);
    const size_t room = sizeof chosen_path - used;
    const size_t length =
        snprintf(chosen_path + used, room, "%s%.*s", is_relative ? "/" : "", OMPMEM_TEXT(wanted));
    if (length < room) return true;
    errno = ENAMETOOLONG;
  }
  report_error("OMPMEM_TRACE is ignored: %m; set it to a short absolute path");
  return false;
}

void note_backend(const char* name) {
  if (backend_name == name) return;
  with_turn([=] {
    backend_name = name;
    if (is_open()) write_header();
  });
}

void close() { with_turn(write_end); }

void on_fork(ForkPhase phase) {
  mutex.hold_across_fork(phase);
  if (phase != ForkPhase::kRepair) return;
  for (size_t i = 0; segments && i < kMostSegments && segments[i]; ++i)
    munmap(std::exchange(segments[i], nullptr), kSegmentSize);
  cursor = kFirstSlot;
  limit = 0;
  stopped = false;
}

}  // namespace ompmem::tracing::file
