// The tables that the text, the page and the JSON share. Their strings are not yet escaped.
// The JSON's keys are made from the ids and the columns' titles, so those must stay.
#pragma once

#include "tools/report/summary.h"

namespace ompmem::tools {

struct Cell {
  std::string text;
  std::string hint{};               // For the page, when the pointer rests on it.
  std::optional<uint64_t> value{};  // The exact figure.
  std::optional<unsigned> kind{};   // Of the memory that the text names.
};

// A measure is the figure by which rows are compared; a name may be of any length. A place is a
// word whose hint is its path.
enum class Style { kWord, kFigure, kMeasure, kName, kPlace };

struct Column {
  std::string title;
  Style style = Style::kFigure;
};

struct Table {
  std::string id, title, caption;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows{};  // The most important first.
};

// What ran, and where.
std::string command_line(const Summary& summary);
std::string overview(const Summary& summary);
// Sentences on the share of pinned copies, and on the device memory of maps.
std::vector<std::string> headlines(const Summary& summary);

Table kinds_table(const Summary& summary);
Table traffic_table(const Summary& summary);
Table sizes_table(const Summary& summary);
Table sites_table(const Summary& summary);
Table leaks_table(const Summary& summary);
Table on_host_table(const Summary& summary);
Table arrays_table(const Summary& summary);
Table copies_table(const Summary& summary);
Table copy_totals_table(const Summary& summary);
Table refusals_table(const Summary& summary);

// Up to `count` processes, those with the highest peaks, in the order of their ranks.
std::vector<const Process*> largest_processes(const Summary& summary, size_t count);
Table processes_table(const Summary& summary, const std::vector<const Process*>& processes);
// The least, the median and the greatest of the processes' peaks.
std::array<uint64_t, 3> spread_of_peaks(const Summary& summary);

bool is_used(const Summary& summary, unsigned kind);

}  // namespace ompmem::tools
