#include "tools/report/tables.h"

#include <set>

#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

Cell size_cell(uint64_t bytes) {
  return {bytes == 0 ? "-" : size_text(bytes), counted(bytes, "byte"), bytes};
}
Cell count_cell(uint64_t count) { return {count == 0 ? "-" : count_text(count), {}, count}; }
Cell kind_cell(unsigned kind) { return {.text = kind_name(kind), .kind = kind}; }
Cell place_cell(const Place& place) { return {place.label, place.path}; }

// Adds a row for each site. Its function comes last, where a long name disturbs nothing.
Table with_sites(Table table, const std::vector<const Site*>& sites,
                 std::vector<Cell> (*figures)(const Site&)) {
  table.columns.insert(table.columns.begin(), {{"Site", Style::kPlace}, {"Kind", Style::kWord}});
  table.columns.push_back({"Function", Style::kName});
  for (const Site* site : sites) {
    std::vector<Cell>& row = table.rows.emplace_back(figures(*site));
    row.insert(row.begin(), {place_cell(site->place), kind_cell(site->kind)});
    row.push_back({site->place.function, site->place.function});
  }
  return table;
}

Activity all_activity(const Process& process) {
  Activity sum;
  for (const KindFigures& kind : process.kinds) sum += kind.activity;
  return sum;
}

}  // namespace

bool is_used(const Summary& summary, unsigned kind) {
  return summary.activity(kind).allocated.count != 0 ||
         summary.peak(kind, &KindFigures::reserved) != 0;
}

std::string command_line(const Summary& summary) { return summary.processes().front().command; }

std::string overview(const Summary& summary) {
  std::set<std::string> hosts, backends;
  uint64_t events = 0;
  for (const Process& process : summary.processes()) {
    hosts.insert(process.host);
    if (!process.backend.empty()) backends.insert(process.backend);
    events += process.end[kByEvent];
  }
  std::string text = summary.processes().size() == 1
                         ? summary.processes().front().name()
                         : counted(summary.processes().size(), "process");
  text += " on " + (hosts.size() == 1 ? *hosts.begin() : counted(hosts.size(), "host"));
  text += ", " + counted(events, "event");
  if (summary.end()[kByTime] != 0) text += " in " + time_text(summary.end()[kByTime]);
  for (const std::string& backend : backends)
    text.append(backend == *backends.begin() ? ", pinned by " : " and ").append(backend);
  return text;
}

std::vector<std::string> headlines(const Summary& summary) {
  namespace shared = tracing::advice;
  const CopyFigures all = summary.copy_figures();
  std::vector<std::string> lines;
  const auto add = [&](const shared::Sentence& sentence, const char* ending = ".") {
    lines.push_back(std::string(sentence.c_str()) + ending);
  };
  if (all.copied != 0 && !all.has_unseen) add(shared::pinned_share(all.pinned, all.copied));
  if (all.small >= shared::kLeastHeavyBytes) add(shared::small_copies(all.small));
  if (all.peak_of_maps != 0)
    add(shared::peak_of_maps(all.peak_of_maps),
        summary.processes().size() == 1 ? "." : " in one process.");
  return lines;
}

Table kinds_table(const Summary& summary) {
  Table table{"kinds",
              "Memory by kind",
              "Live bytes are the program's blocks; reserved bytes are the chunks that hold them.",
              {{"Kind", Style::kWord},
               {"Peak live"},
               {"Peak reserved"},
               {"Allocations"},
               {"Bytes allocated"},
               {"Live at the end"},
               {"Fallbacks"},
               {"Failures"}}};
  if (summary.processes().size() > 1) table.caption += " A peak is the highest of any process.";
  for (unsigned kind = 0; kind < kKindCount; ++kind) {
    const Activity all = summary.activity(kind);
    if (!is_used(summary, kind) && all.refusals() == 0) continue;
    table.rows.push_back({kind_cell(kind), size_cell(summary.peak(kind, &KindFigures::live)),
                          size_cell(summary.peak(kind, &KindFigures::reserved)),
                          count_cell(all.allocated.count), size_cell(all.allocated.bytes),
                          size_cell(all.left.bytes), count_cell(all.fallbacks.count),
                          count_cell(all.failures.count)});
  }
  return table;
}

Table traffic_table(const Summary& summary) {
  Table table{"traffic",
              "Calls to the driver or kernel",
              "The chunks that were acquired and released, and the buffers pinned in place.",
              {{"Kind", Style::kWord},
               {"Acquired"},
               {"Bytes acquired"},
               {"Released"},
               {"Bytes released"},
               {"Pins"},
               {"Bytes pinned"},
               {"Failed"},
               {"Time"}}};
  for (unsigned kind = 0; kind < kKindCount; ++kind) {
    const Traffic all = summary.traffic(kind);
    if (all.acquired.count + all.released.count + all.pinned_in_place.count + all.failed_calls == 0)
      continue;
    table.rows.push_back({kind_cell(kind),
                          count_cell(all.acquired.count),
                          size_cell(all.acquired.bytes),
                          count_cell(all.released.count),
                          size_cell(all.released.bytes),
                          count_cell(all.pinned_in_place.count),
                          size_cell(all.pinned_in_place.bytes),
                          count_cell(all.failed_calls),
                          {time_text(all.nanoseconds), {}, all.nanoseconds}});
  }
  return table;
}

Table sizes_table(const Summary& summary) {
  Table table{"sizes",
              "Sizes of blocks",
              "",
              {{"Up to"}, {"Allocations", Style::kMeasure}, {"Bytes allocated"}}};
  for (size_t size_class = 0; size_class < kSizeClasses; ++size_class) {
    Tally all;
    for (const Tally& tally : summary.sizes()[size_class]) all += tally;
    if (all.count != 0)
      table.rows.push_back(
          {size_cell(uint64_t{1} << size_class), count_cell(all.count), size_cell(all.bytes)});
  }
  return table;
}

Table sites_table(const Summary& summary) {
  auto sites = summary.sites_by([](const Site& site) { return site.activity.allocated.count; });
  std::stable_sort(sites.begin(), sites.end(), [](const Site* a, const Site* b) {
    return std::tie(a->activity.at_peak, a->activity.allocated.bytes) >
           std::tie(b->activity.at_peak, b->activity.allocated.bytes);
  });
  return with_sites(
      {"sites",
       "Top call sites",
       "What each site held when its kind of memory was at its peak, added over the processes.",
       {{"At the peak", Style::kMeasure}, {"Allocations"}, {"Bytes allocated"}}},
      sites, [](const Site& site) -> std::vector<Cell> {
        return {size_cell(site.activity.at_peak), count_cell(site.activity.allocated.count),
                size_cell(site.activity.allocated.bytes)};
      });
}

Table leaks_table(const Summary& summary) {
  const bool is_complete = std::all_of(summary.processes().begin(), summary.processes().end(),
                                       [](const Process& process) { return process.is_complete; });
  return with_sites(
      {"leaks",
       "Blocks never freed",
       is_complete ? "" : "These include the blocks that were live where a trace is cut off.",
       {{"Bytes", Style::kMeasure}, {"Blocks"}, {"Of allocations"}}},
      summary.sites_by(
          [](const Site& site) { return site.is_mapped ? 0 : site.activity.left.bytes; }),
      [](const Site& site) -> std::vector<Cell> {
        return {size_cell(site.activity.left.bytes), count_cell(site.activity.left.count),
                count_cell(site.activity.allocated.count)};
      });
}

Table on_host_table(const Summary& summary) {
  Table table{"on-host",
              "Regions that ran on the host",
              "They were meant for a device.",
              {{"Site", Style::kPlace}, {"Times", Style::kMeasure}, {"Function", Style::kName}}};
  for (const Site* site : summary.sites_by([](const Site& it) { return it.activity.on_host; }))
    table.rows.push_back({place_cell(site->place),
                          count_cell(site->activity.on_host),
                          {site->place.function, site->place.function}});
  return table;
}

Table arrays_table(const Summary& summary) {
  namespace shared = tracing::advice;
  Table table{"arrays",
              "What to pin",
              "Pageable arrays, by their copies of " + size_text(shared::kLeastCopy) +
                  " or more. Smaller copies would not gain.",
              {{"Array", Style::kPlace},
               {"Storage", Style::kWord},
               {"Copied", Style::kMeasure},
               {"Copies"},
               {"Most at", Style::kPlace},
               {"Cause", Style::kWord},
               {"Remedy", Style::kName}}};
  for (const Array* array : summary.arrays()) {
    const shared::Explanation why = shared::explain(array->holder, array->obstacle);
    table.rows.push_back({place_cell(array->origin),
                          {shared::holder_name(array->holder)},
                          size_cell(array->copied.bytes),
                          count_cell(array->copied.count),
                          place_cell(array->heaviest_construct().first),
                          {why.brief_cause, why.cause != nullptr ? why.cause : ""},
                          {why.brief_remedy, why.remedy}});
  }
  return table;
}

Table copies_table(const Summary& summary) {
  auto sites = summary.sites_by([](const Site& site) {
    return capped_sum(site.activity.copied(), site.activity.spared.bytes);
  });
  std::stable_sort(sites.begin(), sites.end(), [](const Site* a, const Site* b) {
    return a->activity.copied() > b->activity.copied();
  });
  return with_sites({"copies",
                     "Copies by construct",
                     "Copies between host and device, by the kind of the host's memory. Pageable "
                     "memory is copied through a staging buffer; USM needs no copy.",
                     {{"Construct", Style::kWord},
                      {"Copied", Style::kMeasure},
                      {"To device"},
                      {"From device"},
                      {"Not copied"},
                      {"Times"}}},
                    sites, [](const Site& site) -> std::vector<Cell> {
                      const Activity& did = site.activity;
                      return {{construct_name(site.construct)}, size_cell(did.copied()),
                              size_cell(did.to_device.bytes),   size_cell(did.from_device.bytes),
                              size_cell(did.spared.bytes),      count_cell(did.executions)};
                    });
}

Table copy_totals_table(const Summary& summary) {
  Table table{"copy-totals",
              "Copies by kind",
              "",
              {{"Kind", Style::kWord},
               {"Copied", Style::kMeasure},
               {"To device"},
               {"From device"},
               {"Not copied"}}};
  for (unsigned kind = 0; kind < kKindCount; ++kind) {
    const Activity all = summary.activity(kind);
    if (all.copied() != 0 || all.spared.bytes != 0)
      table.rows.push_back({kind_cell(kind), size_cell(all.copied()),
                            size_cell(all.to_device.bytes), size_cell(all.from_device.bytes),
                            size_cell(all.spared.bytes)});
  }
  return table;
}

Table refusals_table(const Summary& summary) {
  return with_sites(
      {"refusals",
       "Fallbacks and failures",
       "Requests that did not get the kind of memory that they asked for.",
       {{"Fallbacks"}, {"Bytes that fell back"}, {"Failures"}, {"Bytes that failed"}}},
      summary.sites_by([](const Site& site) { return site.activity.refusals(); }),
      [](const Site& site) -> std::vector<Cell> {
        const Activity& did = site.activity;
        return {count_cell(did.fallbacks.count), size_cell(did.fallbacks.bytes),
                count_cell(did.failures.count), size_cell(did.failures.bytes)};
      });
}

std::vector<const Process*> largest_processes(const Summary& summary, size_t count) {
  std::vector<const Process*> chosen;
  for (const Process& process : summary.processes()) chosen.push_back(&process);
  std::stable_sort(chosen.begin(), chosen.end(),
                   [](const Process* a, const Process* b) { return a->live.peak > b->live.peak; });
  chosen.resize(std::min(count, chosen.size()));
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

std::array<uint64_t, 3> spread_of_peaks(const Summary& summary) {
  std::vector<uint64_t> peaks;
  for (const Process& process : summary.processes()) peaks.push_back(process.live.peak);
  std::sort(peaks.begin(), peaks.end());
  return {peaks.front(), peaks[(peaks.size() - 1) / 2], peaks.back()};
}

Table processes_table(const Summary& summary, const std::vector<const Process*>& processes) {
  const auto [least, median, most] = spread_of_peaks(summary);
  Table table{"processes",
              "Ranks side by side",
              "Peaks of live bytes run from " + size_text(least) + " to " + size_text(most) +
                  ", with a median of " + size_text(median) + ".",
              {{"Process", Style::kWord}, {"Host", Style::kWord}, {"Peak live", Style::kMeasure}}};
  if (processes.size() < summary.processes().size())
    table.caption += " These are the highest " + count_text(processes.size()) + " of " +
                     count_text(summary.processes().size()) + ".";
  std::vector<unsigned> kinds;
  for (unsigned kind = 0; kind < kKindCount; ++kind) {
    if (!is_used(summary, kind)) continue;
    kinds.push_back(kind);
    table.columns.push_back({"Peak " + kind_name(kind)});
  }
  table.columns.insert(table.columns.end(), {{"Copied"}, {"Refused"}, {"Live at the end"}});
  for (const Process* process : processes) {
    std::vector<Cell> row = {
        {process->name() + (process->is_complete ? "" : " (cut off)"), process->trace},
        {process->host, process->command},
        size_cell(process->live.peak)};
    for (const unsigned kind : kinds) row.push_back(size_cell(process->kinds[kind].live.peak));
    const Activity all = all_activity(*process);
    row.insert(row.end(),
               {size_cell(all.copied()), count_cell(all.refusals()), size_cell(all.left.bytes)});
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace ompmem::tools
