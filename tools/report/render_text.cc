#include "tools/report/advice.h"
#include "tools/report/render.h"
#include "tools/report/tables.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

constexpr size_t kMostSites = 10, kMostProcesses = 16, kLongestName = 100;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::string shortened(std::string text) {
  if (text.size() <= kLongestName) return text;
  size_t size = kLongestName;
  while (!starts_character(text[size])) --size;
  return text.erase(size) + "...";
}

void add_table(std::string& out, const Table& table, size_t most_rows = SIZE_MAX) {
  if (table.rows.empty()) return;
  std::vector<std::vector<std::string>> lines(1);
  for (const Column& column : table.columns) lines[0].push_back(column.title);
  const size_t shown = std::min(most_rows, table.rows.size());
  for (const std::vector<Cell>& row : std::span(table.rows).first(shown)) {
    lines.emplace_back();
    for (const Cell& cell : row) lines.back().push_back(shortened(printable(cell.text)));
  }
  std::vector<size_t> widths(table.columns.size());
  for (const std::vector<std::string>& line : lines)
    for (size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], width_of(line[column]));

  out += "\n" + table.title + "\n";
  if (!table.caption.empty()) out += "  " + table.caption + "\n";
  for (const std::vector<std::string>& line : lines) {
    for (size_t column = 0; column < widths.size(); ++column) {
      const Style style = table.columns[column].style;
      const size_t padding = widths[column] - width_of(line[column]);
      const size_t before = style == Style::kFigure || style == Style::kMeasure ? padding : 0;
      out.append(2 + before, ' ').append(line[column]).append(padding - before, ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  if (shown < table.rows.size())
    out += "  and " + count_text(table.rows.size() - shown) + " more\n";
}

}  // namespace

std::string render_text(const Summary& summary) {
  std::string out = printable(command_line(summary)) + "\n" + printable(overview(summary)) + "\n";
  for (const std::string& line : headlines(summary)) out += line + "\n";
  for (const std::string& note : summary.notes()) out += "Note: " + printable(note) + "\n";
  const std::vector<Advice> list = advise(summary);
  out += list.empty() ? "\nAdvice\n  Nothing stands out.\n" : "\nAdvice\n";
  for (const Advice& advice : list)
    out += "  - " + printable(advice.finding) + "\n    " + printable(advice.remedy) + "\n";
  add_table(out, on_host_table(summary), kMostSites);
  add_table(out, arrays_table(summary), kMostSites);
  add_table(out, kinds_table(summary));
  add_table(out, copies_table(summary), kMostSites);
  add_table(out, copy_totals_table(summary));
  add_table(out, sites_table(summary), kMostSites);
  add_table(out, leaks_table(summary), kMostSites);
  add_table(out, refusals_table(summary), kMostSites);
  if (summary.processes().size() > 1)
    add_table(out, processes_table(summary, largest_processes(summary, kMostProcesses)));
  add_table(out, sizes_table(summary));
  add_table(out, traffic_table(summary));
  return out;
}

}  // namespace ompmem::tools
