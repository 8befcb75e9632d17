#include "tools/report/advice.h"

#include "tools/report/tables.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

namespace shared = tracing::advice;

using List = std::vector<Advice>;

constexpr uint64_t kMiB = 1 << 20;
// Below these, nothing is worth a user's time.
constexpr uint64_t kNotableSize = 64 * kMiB, kNotableCount = 100;

std::string in_process(const Summary& summary, const Process& process) {
  return summary.processes().size() == 1 ? "" : " in " + process.name();
}

std::string subject(const Site& site) {
  return "The " + construct_name(site.construct) + " at " + site.place.label;
}

const char* label_if_known(const Place& place) {
  return place.label == kUnknownPlace ? "" : place.label.c_str();
}

void add_shared(const char* id, std::string finding, std::string remedy, List& list) {
  list.push_back({id, std::move(finding += '.'), std::move(remedy += '.')});
}

void advise_offloading(const Summary& summary, List& list) {
  const CopyFigures all = summary.copy_figures();
  const auto sites = summary.sites_by([](const Site& site) { return site.activity.on_host; });
  if (!sites.empty())
    add_shared(
        "on-host",
        shared::regions_on_host(all.regions_on_host, label_if_known(sites[0]->place)).c_str(),
        shared::kOnHostRemedy, list);
  if (all.has_unseen) add_shared("unseen", shared::kUnseenFinding, shared::kUnseenRemedy, list);
}

void advise_pinning(const Summary& summary, List& list) {
  std::vector<const Array*> arrays = summary.arrays();
  arrays.resize(std::min<size_t>(arrays.size(), shared::kMostArraysNamed));
  for (const Array* array : arrays) {
    if (!shared::is_heavy(array->copied.bytes, arrays[0]->copied.bytes)) break;
    const auto& [site, construct] = array->heaviest_construct();
    const shared::Sentence finding = shared::pageable_array(
        {array->holder, label_if_known(array->origin), array->obstacle, array->copied.bytes,
         static_cast<tracing::format::Construct>(construct), label_if_known(site)});
    add_shared("pin", finding.c_str(), shared::explain(array->holder, array->obstacle).remedy,
               list);
  }
}

void advise_residence(const Summary& summary, List& list) {
  const auto sites = summary.sites_by([](const Site& site) {
    const Activity& did = site.activity;
    const bool is_region =
        site.construct == static_cast<unsigned>(tracing::format::Construct::kTarget);
    return is_region && did.executions >= kNotableCount && did.copied() >= kNotableSize
               ? did.copied()
               : 0;
  });
  // Once in each of many ranks is not often.
  if (sites.empty() || sites[0]->activity.executions < 10 * summary.processes().size()) return;
  list.push_back({"keep-on-device",
                  subject(*sites[0]) + " mapped its data anew " +
                      counted(sites[0]->activity.executions, "time") + ".",
                  "A target data region around them would keep it on the device."});
}

void advise_lock_limit(const Summary& summary, List& list) {
  const Process* highest = nullptr;
  bool is_short = false;
  for (const Process& process : summary.processes()) {
    if (process.lock_demand > (highest != nullptr ? highest->lock_demand : 0)) highest = &process;
    is_short |= process.lock_demand > process.lock_limit;
  }
  if (highest == nullptr) return;
  const uint64_t mebibytes = (highest->lock_demand - 1) / kMiB + 1;
  const bool is_estimate = highest->kinds[kPinned].activity.refusals() != 0;
  const std::string limit = highest->lock_limit == tracing::format::kNoLimit
                                ? "unlimited"
                                : size_text(highest->lock_limit);
  list.push_back({"lock-limit",
                  "The peak" + in_process(summary, *highest) + " needs `ulimit -l` of " +
                      (is_estimate ? "at least " : "") + count_text(mebibytes) + " MiB.",
                  "The limit was " + limit + (is_short ? ". Raise it: " : ". Elsewhere, ask for ") +
                      "`ulimit -l " + std::to_string(mebibytes * 1024) + "` or more."});
}

void advise_refusals(const Summary& summary, List& list) {
  const auto sites = summary.sites_by([](const Site& site) { return site.activity.refusals(); });
  for (unsigned kind = 0; kind < kKindCount; ++kind) {
    const auto worst = std::find_if(sites.begin(), sites.end(),
                                    [kind](const Site* site) { return site->kind == kind; });
    if (worst == sites.end()) continue;
    const Activity all = summary.activity(kind);
    const char* outcome = all.failures.count == 0    ? "fell back"
                          : all.fallbacks.count == 0 ? "failed"
                                                     : "fell back or failed";
    const bool is_alone = (*worst)->activity.refusals() == all.refusals();
    list.push_back({"refusals",
                    counted(all.refusals(), "request") + " for " + kind_name(kind) + " memory " +
                        outcome + (is_alone ? " at " : ", most often at ") + (*worst)->place.label +
                        ".",
                    std::string("Check the allocator's pool_size, ") +
                        (kind == kPinned ? "OMPMEM_PINNED_LIMIT, " : "") +
                        "and what `ompmem info` says about limits and devices."});
  }
}

void advise_leaks(const Summary& summary, List& list) {
  const auto sites =
      summary.sites_by([](const Site& site) { return site.activity.never_freed.bytes; });
  if (sites.empty()) return;
  Tally all;
  for (const Site* site : sites) all += site->activity.never_freed;
  const std::string share =
      sites.size() == 1 ? "" : size_text(sites[0]->activity.never_freed.bytes) + " of it ";
  list.push_back({"leaks",
                  size_text(all.bytes) + " in " + counted(all.count, "block") +
                      " was never freed, " + share + "from " + sites[0]->place.label + ".",
                  "That is a leak unless the data is needed until the program exits."});
}

// A chunk's record does not say which pool it is of.
bool is_mostly_maps(const Process& process, unsigned kind) {
  return kind == kDevice && process.maps.bytes > process.kinds[kind].activity.allocated.bytes / 2;
}

void advise_chunks(const Summary& summary, unsigned kind, List& list) {
  const Process *churning = nullptr, *idle = nullptr;
  for (const Process& process : summary.processes()) {
    const auto& [live, reserved, traffic, activity] = process.kinds[kind];
    if (traffic.released.count >= kNotableCount && traffic.acquired.bytes / 4 >= reserved.peak &&
        (churning == nullptr || traffic.nanoseconds > churning->kinds[kind].traffic.nanoseconds))
      churning = &process;
    if (reserved.peak / 2 >= live.peak && reserved.peak - live.peak >= kNotableSize &&
        (idle == nullptr || reserved.peak > idle->kinds[kind].reserved.peak))
      idle = &process;
  }
  if (churning != nullptr) {
    const Traffic& traffic = churning->kinds[kind].traffic;
    list.push_back(
        {"cache-more",
         "Chunks of " + kind_name(kind) + " memory were given back " +
             counted(traffic.released.count, "time") + in_process(summary, *churning) +
             " and acquired again, which took " + time_text(traffic.nanoseconds) + ".",
         is_mostly_maps(*churning, kind)
             ? "Let more stay cached: set OMPMEM_DEVICE_POOL to a size above what maps hold."
             : "Reuse large buffers, or let more stay cached with OMPMEM_KEEP."});
  } else if (idle != nullptr) {
    const KindFigures& figures = idle->kinds[kind];
    list.push_back({"cache-less",
                    size_text(figures.reserved.peak) + " of " + kind_name(kind) +
                        " memory was reserved" + in_process(summary, *idle) + " for at most " +
                        size_text(figures.live.peak) + " of blocks.",
                    is_mostly_maps(*idle, kind)
                        ? "If memory is short, set OMPMEM_DEVICE_POOL to a smaller size."
                        : "If memory is short, lower OMPMEM_KEEP."});
  }
}

void advise_balance(const Summary& summary, List& list) {
  const auto [least, median, most] = spread_of_peaks(summary);
  if (most - median < std::max(kNotableSize, median / 2)) return;
  list.push_back({"uneven-ranks",
                  "The peak in " + largest_processes(summary, 1)[0]->name() + " is " +
                      size_text(most) + ", against a median of " + size_text(median) + ".",
                  "Limits must suit that process; spreading its data would lower them."});
}

}  // namespace

std::vector<Advice> advise(const Summary& summary) {
  List list;
  advise_offloading(summary, list);
  advise_pinning(summary, list);
  advise_refusals(summary, list);
  advise_lock_limit(summary, list);
  advise_residence(summary, list);
  for (unsigned kind = 0; kind < kKindCount; ++kind) advise_chunks(summary, kind, list);
  advise_leaks(summary, list);
  advise_balance(summary, list);
  return list;
}

}  // namespace ompmem::tools
