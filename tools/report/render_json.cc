// docs/report.md describes the object. Keys may be added; any other change needs a new version.
#include <cctype>

#include "tools/report/advice.h"
#include "tools/report/render.h"
#include "tools/report/tables.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

constexpr uint64_t kJsonVersion = 1;

// Every string here is JSON already, but for the keys.
using Values = std::vector<std::string>;
using Members = std::vector<std::pair<std::string, std::string>>;

std::string number(uint64_t value) { return std::to_string(value); }
std::string boolean(bool value) { return value ? "true" : "false"; }
std::string if_known(bool is_known, const std::string& value) { return is_known ? value : "null"; }

// Each value gets a line. No string holds a line break, so every one that is there is layout.
std::string enclosed(const char* brackets, const Values& values) {
  if (values.empty()) return brackets;
  std::string out(1, brackets[0]);
  for (const std::string& value : values) {
    out += out.size() == 1 ? "\n  " : ",\n  ";
    for (const char c : value) (out += c).append(c == '\n' ? 2 : 0, ' ');
  }
  return out + '\n' + brackets[1];
}

std::string array(const Values& values) { return enclosed("[]", values); }

std::string object(const Members& members) {
  Values values;
  for (const auto& [key, value] : members) values.push_back(json_text(key).append(": ") += value);
  return enclosed("{}", values);
}

std::string key_of(std::string title) {
  for (char& c : title) c = c == ' ' || c == '-' ? '_' : static_cast<char>(tolower(c));
  return title;
}

std::string rows_of(const Table& table) {
  Values rows;
  for (const std::vector<Cell>& row : table.rows) {
    Members members;
    for (size_t index = 0; index < row.size(); ++index) {
      const Cell& cell = row[index];
      const std::string key = key_of(table.columns[index].title);
      members.emplace_back(key, cell.value ? number(*cell.value) : json_text(cell.text));
      if (table.columns[index].style == Style::kPlace)
        members.emplace_back(key + "_path", json_text(cell.hint));
    }
    rows.push_back(object(members));
  }
  return array(rows);
}

std::string figures_of(const Summary& summary) {
  const CopyFigures all = summary.copy_figures();
  const bool is_seen = !all.has_unseen;
  const double share =
      static_cast<double>(all.pinned) / static_cast<double>(std::max<uint64_t>(all.copied, 1));
  return object({{"copies_traced", boolean(is_seen)},
                 {"copied", if_known(is_seen, number(all.copied))},
                 {"copied_pinned", if_known(is_seen, number(all.pinned))},
                 {"pinned_share", if_known(is_seen && all.copied != 0, std::to_string(share))},
                 {"copied_too_small", if_known(is_seen, number(all.small))},
                 {"peak_of_maps", if_known(all.peak_of_maps != 0, number(all.peak_of_maps))},
                 {"regions_on_host", number(all.regions_on_host)}});
}

std::string process_of(const Process& process) {
  Members peaks;
  Activity all;
  for (unsigned kind = 0; kind < kKindCount; ++kind) {
    peaks.emplace_back(kind_name(kind), number(process.kinds[kind].live.peak));
    all += process.kinds[kind].activity;
  }
  return object(
      {{"trace", json_text(process.trace)},
       {"command", json_text(process.command)},
       {"host", json_text(process.host)},
       {"pid", std::to_string(process.pid)},
       {"rank", if_known(process.rank >= 0, std::to_string(process.rank))},
       {"forked", boolean(process.is_forked)},
       {"complete", boolean(process.is_complete)},
       {"backend", json_text(process.backend)},
       {"events", number(process.end[kByEvent])},
       {"time", number(process.end[kByTime])},
       {"peak_live", number(process.live.peak)},
       {"peak_by_kind", object(peaks)},
       {"peak_of_maps", if_known(process.peak_of_maps != 0, number(process.peak_of_maps))},
       {"copied", if_known(!process.has_unseen_copies, number(all.copied()))},
       {"refused", number(all.refusals())},
       {"live_at_the_end", number(all.left.bytes)}});
}

}  // namespace

std::string render_json(const Summary& summary) {
  Values notes, advice, processes;
  for (const std::string& note : summary.notes()) notes.push_back(json_text(note));
  for (const Advice& item : advise(summary))
    advice.push_back(object({{"id", json_text(item.id)},
                             {"finding", json_text(item.finding)},
                             {"remedy", json_text(item.remedy)}}));
  for (const Process& process : summary.processes()) processes.push_back(process_of(process));
  Members tables;
  for (const auto make : {on_host_table, arrays_table, kinds_table, copies_table, copy_totals_table,
                          sites_table, leaks_table, refusals_table, sizes_table, traffic_table}) {
    const Table table = make(summary);
    tables.emplace_back(key_of(table.id), rows_of(table));
  }
  return object({{"version", number(kJsonVersion)},
                 {"figures", figures_of(summary)},
                 {"notes", array(notes)},
                 {"advice", array(advice)},
                 {"processes", array(processes)},
                 {"tables", object(tables)}}) +
         '\n';
}

}  // namespace ompmem::tools
