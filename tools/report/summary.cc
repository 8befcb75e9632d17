#include "tools/report/summary.h"

#include <algorithm>
#include <cinttypes>
#include <utility>

#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

std::string hexadecimal(uint64_t number) {
  char text[19];
  snprintf(text, sizeof text, "0x%" PRIx64, number);
  return text;
}

Place place_outside_modules(uint64_t address) {
  return {address == 0 ? kUnknownPlace : hexadecimal(address), {}, {}};
}

std::string offset_label(const Module& module, uint64_t offset) {
  return file_name(module.path).append("+").append(hexadecimal(offset));
}

// "'a'", "'a', 'b'" or "'a', 'b', 'c' and 97 more", for the traces that pass the test.
std::string traces_where(const std::vector<Process>& processes, bool (*test)(const Process&)) {
  constexpr size_t kMostNames = 3;
  std::string names;
  size_t count = 0;
  for (const Process& process : processes)
    if (test(process) && ++count <= kMostNames)
      names.append(count == 1 ? "" : ", ").append(quoted(process.trace));
  return count > kMostNames ? names + " and " + count_text(count - kMostNames) + " more" : names;
}

}  // namespace

const std::pair<Place, unsigned>& Array::heaviest_construct() const {
  return std::max_element(bytes_by_construct.begin(), bytes_by_construct.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

void Summary::add(Replayed replayed) {
  for (const CallSite& call : replayed.sites) {
    const Place place = place_of(call, replayed);
    Site& site = sites_[{place, call.kind, call.construct, call.is_mapped}];
    site.place = place;
    site.kind = call.kind;
    site.construct = call.construct;
    site.is_mapped = call.is_mapped;
    site.activity += call.activity;
  }
  for (const ArrayCopies& copies : replayed.arrays) add_array(copies, replayed);
  for (size_t size_class = 0; size_class < kSizeClasses; ++size_class)
    for (unsigned kind = 0; kind < kKindCount; ++kind)
      sizes_[size_class][kind] += replayed.sizes[size_class][kind];
  processes_.push_back(std::move(replayed.process));
  is_sorted_ = false;
}

const std::vector<Process>& Summary::processes() const {
  if (!std::exchange(is_sorted_, true))
    std::stable_sort(processes_.begin(), processes_.end(), [](const Process& a, const Process& b) {
      return std::tie(a.rank, a.is_forked, a.pid) < std::tie(b.rank, b.is_forked, b.pid);
    });
  return processes_;
}

void Summary::add_array(const ArrayCopies& copies, const Replayed& replayed) {
  const CallSite& copier = replayed.sites[copies.copier];
  const Place origin = origin_of(copies, replayed), construct = place_of(copier, replayed);
  // An array without a name is known by the line that copies it.
  Array& array =
      arrays_[{origin.label == kUnknownPlace ? construct : origin, copies.holder, copies.obstacle}];
  array.holder = copies.holder;
  array.obstacle = copies.obstacle;
  array.origin = origin;
  array.copied += copies.copied;
  uint64_t& bytes = array.bytes_by_construct[{construct, copier.construct}];
  bytes = capped_sum(bytes, copies.copied.bytes);
}

Summary::KnownModule& Summary::module_of(const Module& file) {
  const auto [module, is_new] = modules_.try_emplace(file);
  if (is_new) module->second.symbols = loader_(file);
  return module->second;
}

Place Summary::origin_of(const ArrayCopies& copies, const Replayed& replayed) {
  if (copies.allocator) return place_of(replayed.sites[*copies.allocator], replayed);
  if (!copies.module) return place_outside_modules(copies.address);
  const LoadedModule& loaded = replayed.modules[*copies.module];
  const Symbols& symbols = module_of(loaded.file).symbols;
  const uint64_t offset = copies.address - loaded.bias;
  const Variable variable = symbols.variable_at ? symbols.variable_at(offset) : Variable();
  return {variable.name.empty() ? offset_label(loaded.file, offset) : variable.name,
          loaded.file.path,
          {},
          variable.start};
}

Place Summary::place_of(const CallSite& site, const Replayed& replayed) {
  if (!site.module) return place_outside_modules(site.address);
  const LoadedModule& loaded = replayed.modules[*site.module];
  KnownModule& known = module_of(loaded.file);
  // The last byte of the call, since the next instruction may be of another line.
  const uint64_t offset = site.address - loaded.bias - 1;
  const auto [entry, is_new_place] = known.places.try_emplace(offset);
  if (is_new_place) {
    const SourceLine source = known.symbols.look_up ? known.symbols.look_up(offset) : SourceLine();
    entry->second =
        source.is_known()
            ? Place{line_label(source.file, source.line), source.file, source.function}
            : Place{offset_label(loaded.file, offset), loaded.file.path, source.function};
  }
  return entry->second;
}

std::vector<std::string> Summary::notes() const {
  std::vector<std::string> notes = notes_;
  const auto note = [&](const char* what, bool (*test)(const Process&), const char* meaning) {
    const std::string names = traces_where(processes(), test);
    if (!names.empty()) notes.push_back(what + names + meaning);
  };
  note(
      "Cut off: ", [](const Process& process) { return !process.is_complete; },
      ". The process was killed, called exec or _exit, or still runs, or its disk was full. The "
      "figures go as far as the trace does.");
  note(
      "Records that are damaged or of a later release were skipped in ",
      [](const Process& process) { return process.skipped_records != 0; }, ".");
  note(
      "The copies and the maps' device memory are missing from ",
      [](const Process& process) { return process.has_unseen_copies; }, ".");
  note(
      "There are too many call sites in ",
      [](const Process& process) { return process.has_too_many_sites; },
      ". The later ones are shown as unknown.");
  for (const auto& [file, known] : modules_)
    if (!known.symbols.problem.empty())
      notes.push_back(quoted(file.path) + " " + known.symbols.problem + ".");
  return notes;
}

std::vector<const Site*> Summary::sites_by(uint64_t (*weight)(const Site&)) const {
  std::vector<const Site*> sites;
  for (const auto& [key, site] : sites_)
    if (weight(site) != 0) sites.push_back(&site);
  std::stable_sort(sites.begin(), sites.end(),
                   [weight](const Site* a, const Site* b) { return weight(*a) > weight(*b); });
  return sites;
}

std::vector<const Array*> Summary::arrays() const {
  std::vector<const Array*> arrays;
  arrays.reserve(arrays_.size());
  for (const auto& [key, array] : arrays_) arrays.push_back(&array);
  std::stable_sort(arrays.begin(), arrays.end(), [](const Array* a, const Array* b) {
    return a->copied.bytes > b->copied.bytes;
  });
  return arrays;
}

CopyFigures Summary::copy_figures() const {
  CopyFigures all{.pinned = activity(kPinned).copied(),
                  .regions_on_host = activity(kPageable).on_host};
  for (unsigned kind = 0; kind < kKindCount; ++kind)
    all.copied = capped_sum(all.copied, activity(kind).copied());
  for (const Process& process : processes_) {
    all.small = capped_sum(all.small, process.small_copies);
    all.peak_of_maps = std::max(all.peak_of_maps, process.peak_of_maps);
    all.has_unseen |= process.has_unseen_copies;
  }
  return all;
}

Activity Summary::activity(unsigned kind) const {
  Activity sum;
  for (const Process& process : processes_) sum += process.kinds[kind].activity;
  return sum;
}

Traffic Summary::traffic(unsigned kind) const {
  Traffic sum;
  for (const Process& process : processes_) sum += process.kinds[kind].traffic;
  return sum;
}

uint64_t Summary::peak(unsigned kind, Level KindFigures::*level) const {
  uint64_t most = 0;
  for (const Process& process : processes_)
    most = std::max(most, (process.kinds[kind].*level).peak);
  return most;
}

Moment Summary::end() const {
  Moment last{};
  for (const Process& process : processes_)
    for (const Axis axis : {kByTime, kByEvent})
      last[axis] = std::max(last[axis], process.end[axis]);
  return last;
}

}  // namespace ompmem::tools
