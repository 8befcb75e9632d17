#include "libgomp/os/mapping.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>
#include <climits>
#include <cstdio>

#include <algorithm>
#include <atomic>

#include "libgomp/os/kernel_file.h"
#include "libgomp/support/process.h"
#include "libgomp/support/shelter.h"

namespace ompmem::os {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;

char* or_null(void* result) { return result == MAP_FAILED ? nullptr : static_cast<char*>(result); }

// The mapping starts `head` bytes before an aligned address.
char* map_aligned(size_t size, size_t alignment, int protection, size_t head = 0) {
  const size_t slack = alignment - std::min(alignment, system_page_size());
  char* mapped = or_null(mmap(nullptr, size + slack, protection, kAnonymous, -1, 0));
  if (!mapped) return nullptr;
  const size_t front = padding(mapped + head, alignment);
  if (front != 0) munmap(mapped, front);
  if (front != slack) munmap(mapped + front + size, slack - front);
  return mapped + front;
}

// True where that is not known.
bool has_huge_pages() {
  static constinit std::atomic<int> has_them{-1};
  if (has_them < 0) {
    const KeepErrno keep;
    const KernelFile<128> setting("/sys/kernel/mm/transparent_hugepage/enabled");
    has_them = setting.text().find("[never]") == setting.text().npos &&
               prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
  }
  return has_them != 0;
}

// The small pages of equally aligned arrays compete for the same few entries of the TLB. So big
// mappings start some pages before a huge page, in turn, but never at the cost of a whole one.
size_t next_head(size_t size, size_t alignment) {
  constexpr size_t kTurns = 32;
  static constinit std::atomic<size_t> turn{0};
  const size_t step = std::max(alignment, system_page_size());
  const size_t most = has_huge_pages() ? size % kHugePage : kHugePage - 1;
  return turn++ % std::min(kTurns, most / step + 1) * step;
}

}  // namespace

char* map(size_t size, size_t alignment, Use use) {
  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  if (size < kBigMapping || use == Use::kSparse) return map_aligned(size, alignment, kReadWrite);
  const size_t head = use == Use::kStaggered ? next_head(size, alignment) : 0;
  char* base = map_aligned(size, std::max(alignment, kHugePage), kReadWrite, head);
  if (!base && alignment < kHugePage) base = map_aligned(size, alignment, kReadWrite);
  if (base) madvise(base, size, MADV_HUGEPAGE);  // Only a wish: the kernel may have none.
  return base;
}

bool unmap(char* base, size_t size) { return munmap(base, size) == 0; }

char* remap(char* base, size_t size, size_t new_size, size_t alignment, Use use) {
  if (use == Use::kSparse && alignment <= system_page_size())
    return or_null(mremap(base, size, new_size, MREMAP_MAYMOVE));
  if (char* same = or_null(mremap(base, size, new_size, 0))) return same;
  if (errno != ENOMEM || new_size < size) return nullptr;
  // The kernel's own choice of address would break up the huge pages.
  char* target =
      map_aligned(new_size, std::max(alignment, kHugePage), PROT_NONE, padding(base, kHugePage));
  if (!target) return nullptr;
  // After a failure the kernel may or may not have unmapped the target, and another thread may have
  // been given the address. A mark tells whether it is still ours.
  auto* const mark = reinterpret_cast<void* volatile*>(target);
  const bool marked = mprotect(target, system_page_size(), PROT_READ | PROT_WRITE) == 0;
  if (marked) *mark = &target;
  char* moved = marked
                    ? or_null(mremap(base, size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, target))
                    : nullptr;
  const KeepErrno keep;
  if (!moved && (!marked || (is_readable(target) && *mark == &target))) munmap(target, new_size);
  return moved;
}

// The system call, because AddressSanitizer replaces mlock() with a function that does nothing.
bool lock_pages(char* base, size_t size) { return syscall(SYS_mlock, base, size) == 0; }

bool lock_pages_on_fault(char* base, size_t size) {
  return syscall(SYS_mlock2, base, size, MLOCK_ONFAULT) == 0;
}

bool unlock_pages(char* base, size_t size) { return syscall(SYS_munlock, base, size) == 0; }

// With these flags msync does nothing but check. The library's wrapper is a cancellation point.
bool is_mapped(char* base, size_t size) { return syscall(SYS_msync, base, size, MS_ASYNC) == 0; }

bool has_locked_page(char* base, size_t size) {
  return syscall(SYS_msync, base, size, MS_INVALIDATE) != 0 && errno == EBUSY;
}

size_t resident_bytes(char* base, size_t size) {
  const size_t page = system_page_size();
  unsigned char states[1024];
  size_t pages = 0;
  for (size_t done = 0, step; done < size; done += step) {
    step = std::min(size - done, sizeof states * page);
    if (mincore(base + done, step, states) != 0) break;
    pages += std::count_if(states, states + step / page, [](int state) { return state & 1; });
  }
  return pages * page;
}

OMPMEM_SHELTERED_FRAMES

MappingName::MappingName(const void* address) {
  FILE* const maps = fopen("/proc/self/maps", "re");
  if (!maps) return;
  uintptr_t begin = 0, end = 0;
  for (char line[PATH_MAX + 128]; fgets(line, sizeof line, maps);) {
    *text_ = '\0';
    if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %*s %*s %*s %*s %255[^\n]", &begin, &end, text_) >=
            2 &&
        address_of(address) - begin < end - begin)
      break;
  }
  fclose(maps);
}

void fence_off(char* base, size_t size) {
  const size_t lead = address_of(base) % system_page_size();
  base -= lead;
  size = align_up(lead + size, system_page_size());
  // Without MAP_FIXED the address is a hint, which the kernel follows only if it is vacant.
  char* fence = or_null(mmap(base, size, PROT_NONE, kAnonymous | MAP_NORESERVE, -1, 0));
  if (fence && fence != base) munmap(fence, size);
}

}  // namespace ompmem::os
