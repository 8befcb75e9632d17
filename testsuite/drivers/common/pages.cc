#include "testsuite/drivers/common/pages.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "testsuite/drivers/common/report.h"

namespace sim {
namespace {

constexpr int dirt = 0xa5;
constexpr size_t huge_page_size = size_t{2} << 20;
constexpr size_t smallest_tile = size_t{256} << 10;
constexpr size_t most_tiles = 256;
constexpr int read_write = PROT_READ | PROT_WRITE;

// Leaves no guard page: like a real driver's, successive allocations tend to touch.
char* map_off_huge_boundary(size_t length) {
  void* mapped = mmap(nullptr, length + page_size(), read_write,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  char* lower = static_cast<char*>(mapped);
  char* upper = lower + page_size();
  const bool keep_upper = reinterpret_cast<uintptr_t>(upper) % huge_page_size != 0;
  munmap(keep_upper ? lower : lower + length, page_size());
  return keep_upper ? upper : lower;
}

bool fill_file(int file, size_t size) {
  if (ftruncate(file, static_cast<off_t>(size)) != 0) return false;
  void* view = mmap(nullptr, size, read_write, MAP_SHARED, file, 0);
  if (view == MAP_FAILED) return false;
  std::memset(view, dirt, size);
  munmap(view, size);
  return true;
}

// Covers the range with copy-on-write views of one dirty tile, so that pages cost time and memory
// only once they are written.
bool tile_with_dirt(char* start, size_t length) {
  const size_t tile = std::max(smallest_tile, page_ceiling(length / most_tiles));
  const int file = memfd_create("simulated driver memory", MFD_CLOEXEC);
  if (file < 0) return false;
  bool tiled = fill_file(file, tile);
  for (size_t offset = 0; tiled && offset < length; offset += tile)
    tiled = mmap(start + offset, std::min(tile, length - offset), read_write,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
  close(file);
  return tiled;
}

}  // namespace

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }
uintptr_t page_floor(uintptr_t address) { return address & ~(page_size() - 1); }
uintptr_t page_ceiling(uintptr_t address) { return page_floor(address + page_size() - 1); }

uintptr_t map_dirty_pages(size_t size) {
  const size_t length = page_ceiling(size);
  char* start = map_off_huge_boundary(length);
  if (start == nullptr) return 0;

  bool ready = true;
  if (length <= 2 * smallest_tile)
    std::memset(start, dirt, length);
  else
    ready = tile_with_dirt(start, length);

  if (ready && madvise(start, length, MADV_DONTFORK) == 0)
    return reinterpret_cast<uintptr_t>(start);
  munmap(start, length);
  return 0;
}

void unmap_pages(uintptr_t address, size_t size) {
  const uintptr_t start = page_floor(address);
  if (munmap(reinterpret_cast<void*>(start), page_ceiling(address + size) - start) != 0)
    die("munmap", std::strerror(errno));
}

void set_accessible(uintptr_t address, size_t size, bool accessible) {
  const uintptr_t start = page_floor(address);
  if (mprotect(reinterpret_cast<void*>(start), page_ceiling(address + size) - start,
               accessible ? read_write : PROT_NONE) != 0)
    die("mprotect", std::strerror(errno));
}

bool is_mapped(uintptr_t address, size_t size) {
  const uintptr_t start = page_floor(address);
  return msync(reinterpret_cast<void*>(start), address + size - start, MS_ASYNC) == 0;
}

// The kernel adds 0 to the page's first word.
bool is_writable(uintptr_t address) {
  int unused = 0;
  return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, page_floor(address),
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7ff)) >= 0;
}

uintptr_t new_alias(uintptr_t address, size_t size) {
  static uintptr_t unused = uintptr_t{1} << 60;
  const uintptr_t alias = unused + address % page_size();
  unused = page_ceiling(alias + size) + page_size();
  return alias;
}

}  // namespace sim
