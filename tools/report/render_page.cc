// One file without scripts. Every string from a trace or a binary goes through html_text.
#include "tools/report/advice.h"
#include "tools/report/charts.h"
#include "tools/report/page_style.h"
#include "tools/report/render.h"
#include "tools/report/tables.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

constexpr size_t kOpenRows = 12, kMostRows = 200, kOpenProcesses = 16;

using Rows = std::span<const std::vector<Cell>>;

std::string element(const std::string& tag, const std::string& text) {
  return "<" + tag + ">" + html_text(text) + "</" + tag + ">";
}

std::string class_of(unsigned kind) { return " class='k" + std::to_string(kind) + "'"; }

std::string class_of(const Column& column) {
  static constexpr const char* kNames[] = {"word", "figure", "measure", "name", "word"};
  return std::string(" class='") + kNames[static_cast<int>(column.style)] + "'";
}

std::string swatch(unsigned kind) { return "<i" + class_of(kind) + "></i>"; }

std::string section(const Table& table, const std::string& content) {
  return "<section id='" + table.id + "'>" + element("h2", table.title) +
         (table.caption.empty() ? "" : element("p", table.caption)) + "\n" + content +
         "</section>\n";
}

std::string cell_markup(const Cell& cell, const Column& column, uint64_t greatest_measure) {
  std::string out = "<td" + class_of(column);
  if (cell.value) out += " data-value='" + std::to_string(*cell.value) + "'";
  if (!cell.hint.empty()) out += " title='" + html_text(cell.hint) + "'";
  if (column.style == Style::kMeasure && greatest_measure != 0) {
    const auto percent = static_cast<unsigned __int128>(*cell.value) * 100 / greatest_measure;
    out += " style='--share:" + std::to_string(static_cast<int>(percent)) + "%'";
  }
  return out + ">" + (cell.kind ? swatch(*cell.kind) : "") + html_text(cell.text) + "</td>";
}

// `pictures` has one for each row, or none.
std::string grid(const Table& table, Rows rows, const std::vector<std::string>& pictures = {}) {
  uint64_t greatest_measure = 0;
  std::string out = "<div class='scroll'><table><thead><tr>";
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    out += "<th" + class_of(column) + ">" + html_text(column.title) + "</th>";
    if (column.style != Style::kMeasure) continue;
    for (const std::vector<Cell>& row : table.rows)
      greatest_measure = std::max(greatest_measure, *row[index].value);
  }
  out += pictures.empty() ? "</tr></thead>\n" : "<th>Live bytes</th></tr></thead>\n";
  for (size_t number = 0; number < rows.size(); ++number) {
    out += "<tr";
    for (const Cell& cell : rows[number])
      if (cell.kind) out += class_of(*cell.kind);
    out += ">";
    for (size_t index = 0; index < table.columns.size(); ++index)
      out += cell_markup(rows[number][index], table.columns[index], greatest_measure);
    out += pictures.empty() ? "</tr>\n" : "<td>" + pictures[number] + "</td></tr>\n";
  }
  return out + "</table></div>";
}

std::string folded(const std::string& title, const std::string& content) {
  return "<details>" + element("summary", title) + content + "</details>";
}

std::string table_section(const Table& table, const char* if_empty = "None.") {
  if (table.rows.empty()) return section({table.id, table.title, if_empty, {}}, "");
  const Rows open = Rows(table.rows).first(std::min(table.rows.size(), kOpenRows));
  const Rows rest = Rows(table.rows).subspan(open.size());
  std::string content = grid(table, open);
  if (!rest.empty()) {
    const size_t shown = std::min(rest.size(), kMostRows - kOpenRows);
    const std::string part = shown < rest.size() ? count_text(shown) + " of " : "";
    content += folded(part + count_text(rest.size()) + " more", grid(table, rest.first(shown)));
  }
  return section(table, content);
}

std::string advice_section(const Summary& summary) {
  std::string items;
  for (const Advice& advice : advise(summary))
    items += "<li>" + element("b", advice.finding) + element("span", advice.remedy) + "</li>\n";
  return items.empty() ? section({"advice", "Advice", "Nothing stands out.", {}}, "")
                       : section({"advice", "Advice", "", {}}, "<ul>" + items + "</ul>");
}

std::string figure(const std::string& caption, const std::string& chart) {
  return "<figcaption>" + caption + "</figcaption>" + chart + "</figure>\n";
}

std::string history_section(const Summary& summary) {
  std::vector<unsigned> kinds;
  for (unsigned kind = 0; kind < kKindCount; ++kind)
    if (is_used(summary, kind)) kinds.push_back(kind);
  const size_t columns = kinds.size() == kKindCount ? 2 : kinds.size();
  std::string charts;
  for (const unsigned kind : kinds) {
    const std::string peaks = size_text(summary.peak(kind, &KindFigures::live)) + " live, " +
                              size_text(summary.peak(kind, &KindFigures::reserved)) + " reserved";
    charts += "<figure" + class_of(kind) + ">" +
              figure(swatch(kind) + element("b", kind_name(kind)) + element("span", peaks),
                     history_chart(summary, kind, columns));
  }
  if (charts.empty()) return {};
  std::string caption = "Live bytes are filled, and reserved bytes dashed; the figures are peaks.";
  if (summary.processes().size() > 1) caption += " Each point is the highest of any process.";
  return section(
      {"history", "Memory over time", caption, {}},
      "<div class='charts' style='--columns:" + std::to_string(columns) + "'>" + charts + "</div>");
}

std::string sizes_section(const Summary& summary) {
  const Table table = sizes_table(summary);
  if (table.rows.empty()) return {};
  std::string out = "<p>A bar has the blocks of up to its size, and of more than half that.";
  for (unsigned kind = 0; kind < kKindCount; ++kind)
    if (is_used(summary, kind)) out += swatch(kind) + kind_name(kind);
  out += "</p><div class='charts'><figure>";
  out += figure(element("b", "Allocations"), sizes_chart(summary, &Tally::count)) + "<figure>";
  out += figure(element("b", "Bytes allocated"), sizes_chart(summary, &Tally::bytes)) + "</div>";
  return section(table, out + folded("As a table", grid(table, table.rows)));
}

std::string processes_section(const Summary& summary) {
  const size_t count = summary.processes().size();
  if (count == 1) return {};
  const std::vector<const Process*> largest = largest_processes(summary, kOpenProcesses);
  const Table table = processes_table(summary, largest);
  const uint64_t top = spread_of_peaks(summary).back();
  std::vector<std::string> pictures;
  pictures.reserve(largest.size());
  for (const Process* process : largest) pictures.push_back(sparkline(summary, *process, top));
  const std::string open = grid(table, table.rows, pictures);
  if (count == largest.size()) return section(table, open);
  const Table all = processes_table(summary, largest_processes(summary, count));
  return section(table, processes_chart(summary) + open +
                            folded("All " + counted(count, "process"), grid(all, all.rows)));
}

}  // namespace

std::string render_page(const Summary& summary) {
  const std::string command = command_line(summary);
  const std::string title = "Memory of " + file_name(command.substr(0, command.find(' ')));
  std::string out =
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta http-equiv='Content-Security-Policy' "
      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n";
  out += element("title", title) + "\n<style>" + kPageStyle + "</style></head>\n<body>";
  out += element("h1", title) + "<p>" + element("code", command) + "<br>" +
         html_text(overview(summary));
  for (const std::string& line : headlines(summary)) out += "<br>" + html_text(line);
  out += "</p>\n";
  for (const std::string& note : summary.notes())
    out += "<p class='note'>" + html_text(note) + "</p>\n";
  out += advice_section(summary);
  out += history_section(summary);
  if (const Table table = on_host_table(summary); !table.rows.empty()) out += table_section(table);
  const char* no_copies = summary.copy_figures().has_unseen ? "Not traced." : "None.";
  out += table_section(arrays_table(summary), no_copies);
  out += table_section(copies_table(summary), no_copies);
  out += processes_section(summary);
  out += table_section(sites_table(summary));
  out += table_section(leaks_table(summary));
  out += table_section(refusals_table(summary));
  out += sizes_section(summary);
  out += table_section(kinds_table(summary));
  out += table_section(copy_totals_table(summary), no_copies);
  out += table_section(traffic_table(summary));
  return out + "</body></html>\n";
}

}  // namespace ompmem::tools
