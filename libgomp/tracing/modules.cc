#include "libgomp/tracing/modules.h"

#include <link.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "libgomp/support/bits.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/hold.h"
#include "libgomp/support/shelter.h"
#include "libgomp/tracing/file.h"

namespace ompmem::tracing::modules {
namespace {

using format::kTextBytes;

constexpr size_t kLongestBuildId = 64;
constexpr unsigned kSiteShift = 12;  // No two modules share so many bytes.

constinit std::atomic<uintptr_t> seen_sites[1024] = {};

// No event waits for this, as its thread may hold the loader's lock, for which the walker waits.
constinit std::atomic<bool> is_walking{false};

// The rest is the walker's.
constinit unsigned long long loads_at_last_walk = 0;
constinit Buffer<uint64_t> written;  // The fingerprints of what was loaded then.
constinit Buffer<uint64_t> loaded_now;
constinit char text[kLongestBuildId + PATH_MAX + kTextBytes] = "";

std::atomic<uintptr_t>& place_of(const void* site) {
  return seen_sites[(address_of(site) >> kSiteShift) % std::size(seen_sites)];
}

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& module) {
  return {module.dlpi_phdr, module.dlpi_phnum};
}

std::string_view build_id_of(const dl_phdr_info& module) {
  for (const ElfW(Phdr) & segment : segments_of(module)) {
    if (segment.p_type != PT_NOTE) continue;
    const char* notes = reinterpret_cast<const char*>(module.dlpi_addr + segment.p_vaddr);
    const size_t alignment = segment.p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const size_t contents = align_up(at + sizeof *note + note->n_namesz, alignment);
      at = align_up(contents + note->n_descsz, alignment);
      if (at <= segment.p_memsz && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
          memcmp(note + 1, "GNU", 4) == 0 && note->n_descsz <= kLongestBuildId)
        return {notes + contents, note->n_descsz};
    }
  }
  return {};
}

uint64_t fingerprint_of(const dl_phdr_info& module, std::string_view build_id) {
  constexpr uint64_t kFnvPrime = 0x100000001b3;
  uint64_t hash = module.dlpi_addr;
  for (const std::string_view part : {build_id, std::string_view(module.dlpi_name)})
    for (const unsigned char byte : part) hash = (hash ^ byte) * kFnvPrime;
  return hash;
}

// The executable has no name here, and a library's may be relative. Returns the length.
size_t write_path(const char* name, char* to) {
  if (*name == '\0') return std::max<ssize_t>(readlink("/proc/self/exe", to, PATH_MAX), 0);
  if (*name == '/' || !realpath(name, to)) snprintf(to, PATH_MAX, "%s", name);
  return strlen(to);
}

void write_module(const dl_phdr_info& module, std::string_view build_id) {
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (const ElfW(Phdr) & segment : segments_of(module)) {
    if (segment.p_type != PT_LOAD) continue;
    low = std::min<uint64_t>(low, segment.p_vaddr);
    high = std::max<uint64_t>(high, segment.p_vaddr + segment.p_memsz);
  }
  std::ranges::copy(build_id, text);
  const size_t length = build_id.size() + write_path(module.dlpi_name, text + build_id.size());
  std::fill_n(text + length, kTextBytes, '\0');
  const size_t parts = divide_up(length, kTextBytes);
  const uint64_t first = low < high ? file::reserve(1 + parts) : 0;
  if (first == 0) return;
  for (size_t i = 0; i < parts; ++i) {
    uint64_t words[3];
    memcpy(words, text + i * kTextBytes, sizeof words);
    file::store(file::slot(first + 1 + i),
                {format::Type::kText, {}, 0, 0, format::kHost, 0, words[0], words[1], words[2]});
  }
  // Last, so that it is never there without its text.
  file::store(file::slot(first), {format::Type::kModule,
                                  {},
                                  static_cast<uint8_t>(build_id.size()),
                                  0,
                                  format::kHost,
                                  static_cast<uint16_t>(length),
                                  module.dlpi_addr + low,
                                  high - low,
                                  module.dlpi_addr});
}

int visit(dl_phdr_info* module, size_t, void* loads) {
  if (module->dlpi_adds == loads_at_last_walk) return 1;
  *static_cast<unsigned long long*>(loads) = module->dlpi_adds;
  const std::string_view build_id = build_id_of(*module);
  const uint64_t fingerprint = fingerprint_of(*module, build_id);
  if (std::ranges::count(written, fingerprint) == 0)
    sheltered([&] { write_module(*module, build_id); });
  // Without memory for it, the module is written again.
  static_cast<void>(loaded_now.append(fingerprint));
  return 0;
}

// A child that a signal handler forked during the walk would find the loader's lock taken for ever.
class [[nodiscard]] NoSignals {
 public:
  NoSignals() {
    sigset_t all;
    sigfillset(&all);
    for (const int fault : {SIGBUS, SIGSEGV, SIGSYS, SIGTRAP}) sigdelset(&all, fault);
    pthread_sigmask(SIG_BLOCK, &all, &usual_);
  }
  NoSignals(const NoSignals&) = delete;
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &usual_, nullptr); }

 private:
  sigset_t usual_;
};

}  // namespace

bool has_seen(const void* site) {
  return place_of(site).load(std::memory_order_relaxed) == address_of(site) >> kSiteShift;
}

void refresh(const void* site) {
  const NoSignals quiet;
  const Hold hold(Hold::kRecords);
  if (is_walking.exchange(true, std::memory_order_acquire)) return;
  if (unsigned long long loads = 0; dl_iterate_phdr(visit, &loads) == 0) {
    loads_at_last_walk = loads;
    std::swap(written, loaded_now);
    loaded_now.clear();
  }
  if (site) place_of(site).store(address_of(site) >> kSiteShift, std::memory_order_relaxed);
  is_walking.store(false, std::memory_order_release);
}

// glibc would leave the walk's lock held in the child.
void on_fork(ForkPhase phase) {
  while (phase == ForkPhase::kLock && is_walking.exchange(true)) nap();
  if (phase == ForkPhase::kUnlock) is_walking = false;
  if (phase != ForkPhase::kRepair) return;
  loads_at_last_walk = 0;
  written.clear();
}

}  // namespace ompmem::tracing::modules
