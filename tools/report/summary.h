// The figures of all processes, with call sites joined by their place in the source.
#pragma once

#include <map>

#include "tools/report/replay.h"
#include "tools/report/symbols.h"

namespace ompmem::tools {

inline constexpr char kUnknownPlace[] = "unknown";

struct Place {
  std::string label;  // "solver.c:88", a variable, "app+0x11a8" or kUnknownPlace.
  std::string path;   // Of that source file or module.
  std::string function;
  uint64_t start = 0;  // Of a variable, since two may have one name.

  // NOLINTNEXTLINE(modernize-use-nullptr): it sees the 0 that an ordering is compared with.
  auto operator<=>(const Place&) const = default;
};

struct Site {
  Place place;
  unsigned kind = 0;
  unsigned construct = 0;
  bool is_mapped = false;
  Activity activity;
};

// The copies of one pageable array that would gain from pinning, and were not pinned for one
// reason.
struct Array {
  tracing::advice::Holder holder{};
  tracing::format::Obstacle obstacle{};
  Place origin;  // The allocating line, or the variable.
  Tally copied;
  std::map<std::pair<Place, unsigned>, uint64_t> bytes_by_construct;

  const std::pair<Place, unsigned>& heaviest_construct() const;
};

// Of all processes. The peak is the highest of any.
struct CopyFigures {
  uint64_t copied = 0, pinned = 0, small = 0;
  uint64_t peak_of_maps = 0;
  uint64_t regions_on_host = 0;
  bool has_unseen = false;
};

class Summary {
 public:
  using Loader = Symbols (*)(const Module&);
  explicit Summary(Loader loader) : loader_(loader) {}

  void add(Replayed replayed);
  void add_note(std::string note) { notes_.push_back(std::move(note)); }

  // In the order of their ranks.
  const std::vector<Process>& processes() const;  // By rank.
  const Histogram& sizes() const { return sizes_; }
  // Reasons to doubt the figures or the places.
  std::vector<std::string> notes() const;

  // The sites with a weight above 0, heaviest first.
  std::vector<const Site*> sites_by(uint64_t (*weight)(const Site&)) const;
  // The heaviest first.
  std::vector<const Array*> arrays() const;
  CopyFigures copy_figures() const;
  // Sums over the processes.
  Activity activity(unsigned kind) const;
  Traffic traffic(unsigned kind) const;
  // The highest of any process.
  uint64_t peak(unsigned kind, Level KindFigures::*level) const;
  Moment end() const;

 private:
  struct KnownModule {
    Symbols symbols;
    std::map<uint64_t, Place> places;
  };

  KnownModule& module_of(const Module& file);
  Place place_of(const CallSite& site, const Replayed& replayed);
  Place origin_of(const ArrayCopies& copies, const Replayed& replayed);
  void add_array(const ArrayCopies& copies, const Replayed& replayed);

  Loader loader_;
  mutable std::vector<Process> processes_;  // Sorted when they are asked for.
  mutable bool is_sorted_ = true;
  Histogram sizes_{};
  std::map<std::tuple<Place, unsigned, unsigned, bool>, Site> sites_;
  std::map<std::tuple<Place, tracing::advice::Holder, tracing::format::Obstacle>, Array> arrays_;
  std::map<Module, KnownModule> modules_;
  std::vector<std::string> notes_;
};

}  // namespace ompmem::tools
