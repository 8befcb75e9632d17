#include "tools/report/replay.h"

#include <bit>
#include <cstring>
#include <map>

#include "tools/report/array_finder.h"
#include "tools/report/live_blocks.h"
#include "tools/report/range_map.h"

namespace ompmem::tools {
namespace {

using namespace tracing::format;
using tracing::advice::Holder;

template <size_t kSize>
std::string text_of(const char (&field)[kSize]) {
  return {field, strnlen(field, kSize)};
}

uint64_t floored_difference(uint64_t a, uint64_t b) { return a - std::min(a, b); }

class Replay {
 public:
  explicit Replay(const TraceFile& trace) {
    const Header& header = trace.header();
    process_.trace = trace.name();
    process_.host = text_of(header.host);
    process_.command = text_of(header.command);
    process_.backend = text_of(header.backend);
    process_.pid = header.pid;
    process_.rank = header.rank;
    process_.is_forked = header.forked_from != 0;
    process_.lock_limit = header.lock_limit;
    uses_mlock_ = process_.backend == "mlock";
  }

  // Waiting for the table of blocks would take most of the time.
  void apply(std::span<const Record> records) {
    constexpr size_t kLookAhead = 8;
    for (size_t index = 0; index < records.size(); ++index) {
      if (index + kLookAhead < records.size())
        blocks_.prefetch(records[index + kLookAhead].address);
      apply(records[index]);
    }
  }

  Replayed finish() && {
    for (size_t index = 0; index < result_.sites.size(); ++index) {
      CallSite& site = result_.sites[index];
      settle_peak(index);
      // libgomp needs no map to be ended.
      if (process_.is_complete && !site.is_mapped) site.activity.never_freed = site.activity.left;
      process_.kinds[site.kind].activity += site.activity;
    }
    for (ArrayCopies& array : result_.arrays)
      if (!array.module) array.module = module_at(array.address);
    for (KindFigures& kind : process_.kinds)
      for (Level* level : {&kind.live, &kind.reserved}) level->set(now_, level->now);
    process_.live.set(now_, process_.live.now);
    process_.end = now_;
    if (!uses_mlock_) process_.lock_demand = 0;
    return std::move(result_);
  }

 private:
  // A role is a construct's number, or one of these. A stand-in replaces refused pinned memory.
  static constexpr unsigned kAllocator = 256, kStandIn = 257, kMapper = 258;
  static constexpr auto kRegion = static_cast<unsigned>(Construct::kTarget);
  // The rest of the numbers are for the sites without an address, where any further ones go.
  static constexpr size_t kMostSites = (1 << LiveBlocks::kSiteBits) - kKindCount * (kMapper + 1);

  struct SiteKey {
    uint64_t address;
    unsigned kind, role;

    // NOLINTNEXTLINE(modernize-use-nullptr): it sees the 0 that an ordering is compared with.
    auto operator<=>(const SiteKey&) const = default;
  };

  struct SiteState {
    bool is_stand_in = false;
    uint64_t peaks_seen = 0;
    uint64_t awaited_stand_ins = 0;
    // For each direction. Only the pageable site of a construct has `begun`, for all kinds.
    std::array<uint64_t, 2> begun{}, last_joined{}, joined{};
  };

  static unsigned kind_of(const Record& record) { return static_cast<unsigned>(record.kind); }

  void apply(const Record& record) {
    if (record.type != Type::kText) text_wanted_ = 0;
    switch (record.type) {
      case Type::kUnwritten: return;
      case Type::kEnd: process_.is_complete = true; return;
      case Type::kClock: now_[kByTime] = std::max(now_[kByTime], record.value); return;
      case Type::kModule: return begin_module(record);
      case Type::kText: return continue_module(record);
      default: break;
    }
    const bool is_possible = record.type == Type::kRefusal ||
                             (record.type == Type::kAcquire && (record.flags & kFailed) != 0) ||
                             record.size >> LiveBlocks::kSizeBits == 0;
    if (kind_of(record) < kKindCount && is_possible && apply_event(record))
      ++now_[kByEvent];
    else
      ++process_.skipped_records;
  }

  bool apply_event(const Record& record) {
    switch (record.type) {
      case Type::kAllocate:
        if (record.address == 0) return false;
        allocate(record);
        break;
      case Type::kFree: retire(record.address, blocks_.remove(record.address)); break;
      case Type::kRefusal: refuse(record); break;
      case Type::kAcquire:
      case Type::kRelease:
      case Type::kPin:
      case Type::kUnpin: call_provider(record); break;
      case Type::kCopy: copy(record); break;
      case Type::kArray: finder_.announce(record); break;
      case Type::kOnHost:
        ++result_.sites[site_for({record.value, kPageable, kRegion})].activity.on_host;
        break;
      case Type::kUnseen: process_.has_unseen_copies = true; break;
      default: return false;
    }
    return true;
  }

  size_t site_for(SiteKey key) {
    if (const auto known = site_numbers_.find(key); known != site_numbers_.end())
      return known->second;
    if (result_.sites.size() >= kMostSites && key.address != 0) {
      process_.has_too_many_sites = true;
      return site_for({0, key.kind, key.role});
    }
    CallSite& site = result_.sites.emplace_back();
    site.address = key.address;
    site.kind = key.kind;
    site.construct = key.role < kAllocator ? key.role : 0;
    site.is_mapped = key.role == kMapper;
    site.module = module_at(key.address);
    states_.push_back({.is_stand_in = key.role == kStandIn});
    return site_numbers_[key] = result_.sites.size() - 1;
  }

  // Before a site's live bytes change: they have stood since any peak that it has not yet seen.
  void settle_peak(size_t index) {
    CallSite& site = result_.sites[index];
    if (std::exchange(states_[index].peaks_seen, peaks_[site.kind]) != peaks_[site.kind])
      site.activity.at_peak = site.activity.left.bytes;
  }

  // Whether the allocation answers a refusal of pinned memory at the same site.
  bool claims_refusal(const Record& record) {
    if (process_.lock_demand == 0) return false;
    const auto refused = site_numbers_.find({record.value, kPinned, kAllocator});
    if (refused == site_numbers_.end() || states_[refused->second].awaited_stand_ins == 0)
      return false;
    --states_[refused->second].awaited_stand_ins;
    return kind_of(record) != kPinned;
  }

  void allocate(const Record& record) {
    const unsigned kind = kind_of(record);
    const bool is_mapped = kind == kDevice && (record.flags & kMapped) != 0;
    const unsigned role = is_mapped ? kMapper : claims_refusal(record) ? kStandIn : kAllocator;
    const size_t index = site_for({record.value, kind, role});
    // A killed process may have lost the free of an address that it then used again.
    retire(record.address, blocks_.insert(record.address, {record.size, index}));
    if (kind == kPageable) finder_.add_block(record.address, record.size, index);
    if (is_mapped) {
      process_.maps += {1, record.size};
      process_.peak_of_maps = std::max(process_.peak_of_maps, live_in_maps_ += record.size);
    }
    settle_peak(index);
    Activity& activity = result_.sites[index].activity;
    for (Tally* tally : {&activity.allocated, &activity.left,
                         &result_.sizes[std::bit_width(floored_difference(record.size, 1))][kind]})
      *tally += {1, record.size};
    Level& live = process_.kinds[kind].live;
    if (live.now + record.size > live.peak) ++peaks_[kind];
    for (Level* level : {&live, &process_.live}) level->set(now_, level->now + record.size);
    if (states_[index].is_stand_in) {
      stand_in_bytes_ += record.size;
      demand_lock(0);
    }
  }

  void retire(uint64_t address, std::optional<LiveBlocks::Block> block) {
    if (!block) return;
    settle_peak(block->site);
    CallSite& site = result_.sites[block->site];
    if (site.kind == kPageable) finder_.remove_block(address, block->size);
    if (site.is_mapped) live_in_maps_ -= block->size;
    --site.activity.left.count;
    site.activity.left.bytes -= block->size;
    for (Level* level : {&process_.kinds[site.kind].live, &process_.live})
      level->set(now_, level->now - block->size);
    if (states_[block->site].is_stand_in) stand_in_bytes_ -= block->size;
  }

  void refuse(const Record& record) {
    const size_t index = site_for({record.value, kind_of(record), kAllocator});
    Activity& activity = result_.sites[index].activity;
    const bool falls_back = static_cast<Sequel>(record.detail) == Sequel::kFallback;
    (falls_back ? activity.fallbacks : activity.failures) += {1, record.size};
    // No limit would admit more than the address space.
    if (kind_of(record) != kPinned || record.size >> LiveBlocks::kSizeBits != 0) return;
    demand_lock(record.size);
    states_[index].awaited_stand_ins += falls_back;
  }

  void call_provider(const Record& record) {
    KindFigures& kind = process_.kinds[kind_of(record)];
    kind.traffic.nanoseconds = capped_sum(kind.traffic.nanoseconds, record.value);
    const bool locks = static_cast<Source>(record.detail) == Source::kMlock;
    uses_mlock_ |= locks;
    if ((record.flags & kFailed) != 0) {
      ++kind.traffic.failed_calls;
      return;
    }
    const bool gains = record.type == Type::kAcquire || record.type == Type::kPin;
    const auto changed = gains ? capped_sum : floored_difference;
    if (locks) {
      locked_bytes_ = changed(locked_bytes_, record.size);
      demand_lock(0);
    }
    if (record.type == Type::kPin) kind.traffic.pinned_in_place += {1, record.size};
    if (record.type == Type::kPin || record.type == Type::kUnpin) return;
    kind.reserved.set(now_, changed(kind.reserved.now, record.size));
    // What malloc keeps is not ours to set.
    if ((record.flags & kInherited) == 0 && static_cast<Source>(record.detail) != Source::kMalloc)
      (gains ? kind.traffic.acquired : kind.traffic.released) += {1, record.size};
  }

  void demand_lock(uint64_t further_bytes) {
    process_.lock_demand =
        std::max(process_.lock_demand, capped_sum(locked_bytes_, stand_in_bytes_ + further_bytes));
  }

  // An execution flags only its first copy, but counts for every kind of memory that it touches.
  void count_execution(const Record& record, size_t index) {
    const size_t way = (record.flags & kFromDevice) != 0;
    const size_t construct = site_for({record.value, kPageable, record.detail});
    const uint64_t begun = states_[construct].begun[way] += (record.flags & kFirstCopy) != 0;
    SiteState& state = states_[index];
    state.joined[way] += std::exchange(state.last_joined[way], begun) != begun;
    result_.sites[index].activity.executions = std::max(state.joined[0], state.joined[1]);
  }

  void copy(const Record& record) {
    const size_t index = site_for({record.value, kind_of(record), record.detail});
    count_execution(record, index);
    CallSite& site = result_.sites[index];
    Tally& tally = (record.flags & kNotCopied) != 0    ? site.activity.spared
                   : (record.flags & kFromDevice) != 0 ? site.activity.from_device
                                                       : site.activity.to_device;
    tally += {1, record.size};
    if (tracing::advice::would_gain(record))
      count_array(record, index);
    else if (kind_of(record) == kPageable && (record.flags & kNotCopied) == 0)
      process_.small_copies = capped_sum(process_.small_copies, record.size);
  }

  void count_array(const Record& copy, size_t copier) {
    ArrayCopies array{.obstacle = tracing::advice::obstacle_of(copy), .copier = copier};
    if (const std::optional<Record> found = finder_.take_announcement(copy)) {
      array.holder = tracing::advice::holder_of(*found);
      if (array.holder == Holder::kMalloc)
        array.allocator = site_for({found->value, kPageable, kAllocator});
      if (array.holder == Holder::kStatic) array.address = found->address;
      array.module = module_at(array.address);
    } else if ((array.allocator = finder_.site_of_block(copy.address))) {
      array.holder = Holder::kOwnBlock;
    }
    const auto [entry, is_new] = array_numbers_.try_emplace(
        {array.holder, array.obstacle, copier, array.allocator.value_or(array.address),
         array.module.value_or(SIZE_MAX)},
        result_.arrays.size());
    if (is_new) result_.arrays.push_back(array);
    result_.arrays[entry->second].copied += {1, copy.size};
  }

  std::optional<size_t> module_at(uint64_t address) const {
    return address != 0 ? module_numbers_.at(address) : std::nullopt;
  }

  void begin_module(const Record& record) {
    module_ = record;
    text_wanted_ = record.detail <= record.length ? record.length : 0;
    text_.clear();
  }

  void continue_module(const Record& record) {
    if (text_wanted_ == 0) return;
    const size_t size = std::min<size_t>(text_wanted_, kTextBytes);
    text_.append(reinterpret_cast<const char*>(&record) + offsetof(Record, address), size);
    text_wanted_ -= size;
    if (text_wanted_ == 0)
      add_module({{text_.substr(module_.detail), text_.substr(0, module_.detail)},
                  module_.address,
                  module_.size,
                  module_.value});
  }

  // It adopts the sites that came before its record, and hides those of a module that it replaces.
  void add_module(const LoadedModule& module) {
    const std::optional<size_t> old = module_at(module.start);
    if (old && result_.modules[*old] == module) return;
    module_numbers_.cover(module.start, capped_sum(module.start, module.size),
                          result_.modules.size());
    result_.modules.push_back(module);
    auto entry = site_numbers_.lower_bound({std::max<uint64_t>(module.start, 1), 0, 0});
    while (entry != site_numbers_.end() && module.holds(entry->first.address)) {
      std::optional<size_t>& owner = result_.sites[entry->second].module;
      if (owner) {
        entry = site_numbers_.erase(entry);
      } else {
        owner = result_.modules.size() - 1;
        ++entry;
      }
    }
  }

  Replayed result_;
  Process& process_ = result_.process;
  Moment now_{};
  LiveBlocks blocks_;
  std::map<SiteKey, size_t> site_numbers_;
  std::vector<SiteState> states_;
  RangeMap<size_t> module_numbers_;
  ArrayFinder finder_;
  std::map<std::tuple<Holder, Obstacle, size_t, uint64_t, size_t>, size_t> array_numbers_;
  uint64_t live_in_maps_ = 0;
  std::array<uint64_t, kKindCount> peaks_{};  // How often each kind has reached a new one.
  bool uses_mlock_ = false;
  uint64_t locked_bytes_ = 0, stand_in_bytes_ = 0;
  Record module_{};
  std::string text_;
  size_t text_wanted_ = 0;
};

}  // namespace

Replayed replay(TraceFile& trace, const std::function<void()>& on_progress) {
  Replay state(trace);
  for (auto records = trace.next_records(); !records.empty(); records = trace.next_records()) {
    state.apply(records);
    on_progress();
  }
  return std::move(state).finish();
}

}  // namespace ompmem::tools
