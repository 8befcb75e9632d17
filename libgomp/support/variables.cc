#include "libgomp/support/variables.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "libgomp/support/message.h"
#include "libgomp/support/text.h"

namespace ompmem {
namespace {

constexpr std::string_view kPrefix = "OMPMEM_";
constexpr size_t kLongest = 64;

// The manual's test compares this list with docs/settings.md.
constexpr std::string_view kVariables[] = {"OMPMEM_ALLOCATOR",
                                           "OMPMEM_CHECK",
                                           "OMPMEM_DEBUG",
                                           "OMPMEM_DEVICE_POOL",
                                           "OMPMEM_HSA_COARSE_GRAINED",
                                           "OMPMEM_KEEP",
                                           "OMPMEM_MPI_GPU_REDUCTION",
                                           "OMPMEM_MPI_PIECE",
                                           "OMPMEM_OFFLOAD_HOOKS",
                                           "OMPMEM_PINNED_LIMIT",
                                           "OMPMEM_PIN_THRESHOLD",
                                           "OMPMEM_PLUGIN",
                                           "OMPMEM_QUIET",
                                           "OMPMEM_REQUIRES_USM",
                                           "OMPMEM_RUN_CHILD_PRELOAD",
                                           "OMPMEM_RUN_MODE",
                                           "OMPMEM_RUN_OWNER",
                                           "OMPMEM_RUN_PROGRAM",
                                           "OMPMEM_RUN_START",
                                           "OMPMEM_STATS",
                                           "OMPMEM_TRACE",
                                           "OMPMEM_USM_LIBRARIES"};

std::string_view first(std::string_view text, size_t most) {
  return {text.data(), std::min(text.size(), most)};
}

// Module systems and builds name a package's places with these words. SIM is the simulators'.
bool is_anothers(std::string_view name) {
  if (!same_word(first(name, kPrefix.size()), kPrefix)) return false;
  name.remove_prefix(kPrefix.size());
  for (const char* word :
       {"BIN", "CFLAGS", "DIR", "HOME", "INC", "LIB", "PATH", "PREFIX", "ROOT", "SIM_", "VERSION"})
    if (name.starts_with(word)) return true;
  return false;
}

// How many letters must be added, dropped or changed, whatever their case.
size_t distance(std::string_view typed, std::string_view known) {
  unsigned char row[kLongest + 1];
  std::iota(std::begin(row), std::end(row), 0);
  for (const char letter : known) {
    int diagonal = row[0]++;
    for (size_t i = 0; i < typed.size(); ++i) {
      const int changed = diagonal + !same_word({&typed[i], 1}, {&letter, 1});
      diagonal = row[i + 1];
      row[i + 1] = std::min({changed, row[i] + 1, row[i + 1] + 1});
    }
  }
  return row[typed.size()];
}

void check(std::string_view name) {
  if (std::ranges::count(kVariables, name) != 0 || is_anothers(name)) return;
  // An env file may leave a byte-order mark or an indent before the name.
  const std::string_view typed = first(name, kLongest);
  name = typed;
  name.remove_prefix(std::min(name.find_first_not_of("\xef\xbb\xbf \t"), name.size()));
  // With a wrong prefix the whole must be close. Three slips would take in OMP_ALLOCATOR.
  const size_t slips_in_prefix = distance(first(name, kPrefix.size()), kPrefix);
  if (slips_in_prefix > 4) return;
  const auto from_name = [=](std::string_view known) { return distance(name, known); };
  const std::string_view nearest = std::ranges::min(kVariables, {}, from_name);
  const size_t slips = from_name(nearest);
  if (slips_in_prefix != 0 && slips > 2) return;
  if (slips <= 3 || name.starts_with(nearest) ||
      (name.size() > kPrefix.size() + 2 && nearest.starts_with(name)))
    report_finding("the variable \"%.*s\" is unknown and has no effect; did you mean %.*s?",
                   OMPMEM_TEXT(typed), OMPMEM_TEXT(nearest));
  else
    report_finding("the variable \"%.*s\" is unknown and has no effect; settings.md lists them all",
                   OMPMEM_TEXT(typed));
}

}  // namespace

void report_unknown_variables() {
  if (getauxval(AT_SECURE) != 0) return;
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    check(first(text, text.find('=')));
  }
}

}  // namespace ompmem
