#include "libgomp/tracing/findings.h"

#include <cstring>

#include "libgomp/support/shelter.h"
#include "libgomp/tracing/arrays.h"
#include "libgomp/tracing/names.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem::tracing::findings {
namespace {

using advice::Holder;
using advice::Sentence;
using names::Name;

void add_line(Buffer<char>& lines, const char* sentence, const char* indent = "") {
  const Sentence line("ompmem: %s%s", indent, sentence);
  const std::string_view text = line.c_str();
  if (!lines.reserve(lines.size() + text.size() + 1)) return;
  // A module's name must not start a new line or steer the terminal.
  for (const char c : text)
    static_cast<void>(lines.append(static_cast<unsigned char>(c) < ' ' || c == 0x7f ? '?' : c));
  static_cast<void>(lines.append('\n'));
}

void add_advice(Buffer<char>& lines, const char* finding, const char* remedy) {
  add_line(lines, finding);
  add_line(lines, remedy, "  ");
}

// The addresses to name, each once, so that one process resolves them all.
class Names {
 public:
  void want(uint64_t address, bool is_data) {
    if (&of(address, is_data) == &kNone) static_cast<void>(all_.append({address, is_data}));
  }
  void resolve() { names::resolve(all_); }

  const Name& of(uint64_t address, bool is_data) const {
    for (const Name& name : all_)
      if (name.address == address && name.is_data == is_data) return name;
    return kNone;
  }

 private:
  static constexpr Name kNone{0, false};
  ScopedBuffer<Name> all_;
};

// Copies of one array can differ in their keys: a line may have several calls, and a symbol has
// many addresses. An array without a name is known by the line that copies it.
struct Array {
  arrays::Copied heaviest;
  const Name* identity;
  uint64_t bytes;
};

bool is_static(const arrays::Key& key) { return key.holder == Holder::kStatic; }

void join(const arrays::Copied& copied, const Names& names, Buffer<Array>& joined) {
  const arrays::Key& key = copied.key;
  const Name& identity =
      key.origin != 0 ? names.of(key.origin, is_static(key)) : names.of(key.site, false);
  for (Array& array : joined) {
    if (array.heaviest.key.holder != key.holder || array.heaviest.key.obstacle != key.obstacle ||
        array.identity->symbol != identity.symbol ||
        strcmp(array.identity->text, identity.text) != 0)
      continue;
    array.bytes += copied.bytes;
    if (copied.bytes > array.heaviest.bytes) array.heaviest = copied;
    return;
  }
  static_cast<void>(joined.append({copied, &identity, copied.bytes}));
}

void add_arrays(const Buffer<arrays::Copied>& copies, const Names& names, Buffer<char>& lines) {
  ScopedBuffer<Array> joined;
  for (const arrays::Copied& copied : copies) join(copied, names, joined);
  std::sort(joined.begin(), joined.end(),
            [](const Array& a, const Array& b) { return a.bytes > b.bytes; });
  size_t heavy = 0;
  for (const Array& array : joined) {
    if (!advice::is_heavy(array.bytes, joined[0].bytes) || ++heavy > advice::kMostArraysNamed)
      continue;
    const arrays::Key& key = array.heaviest.key;
    const Sentence finding =
        advice::pageable_array({key.holder, names.of(key.origin, is_static(key)).text, key.obstacle,
                                array.bytes, key.construct, names.of(key.site, false).text});
    add_advice(lines, finding.c_str(), advice::explain(key.holder, key.obstacle).remedy);
  }
  if (heavy > advice::kMostArraysNamed)
    add_line(lines, Sentence("%zu more; `ompmem report` lists all pageable arrays of a trace",
                             heavy - advice::kMostArraysNamed)
                        .c_str());
}

}  // namespace

void describe(const Figures& figures, Buffer<char>& lines) {
  if (figures.copied != 0 && !figures.has_unseen_copies)
    add_line(lines, advice::pinned_share(figures.copied_pinned, figures.copied).c_str());
  if (figures.copied_small >= advice::kLeastHeavyBytes)
    add_line(lines, advice::small_copies(figures.copied_small).c_str());
  if (figures.peak_of_maps != 0)
    add_line(lines, advice::peak_of_maps(figures.peak_of_maps).c_str());

  ScopedBuffer<arrays::Copied> copies;
  const bool is_complete = arrays::list(copies);
  uint64_t pageable_bytes = 0;
  for (const arrays::Copied& copied : copies) pageable_bytes += copied.bytes;
  if (pageable_bytes < advice::kLeastHeavyBytes) copies.clear();
  Names names;
  names.want(figures.site_on_host, false);
  for (const arrays::Copied& copied : copies) {
    names.want(copied.key.origin, is_static(copied.key));
    names.want(copied.key.site, false);
  }
  names.resolve();

  if (figures.regions_on_host != 0) {
    const char* site = names.of(figures.site_on_host, false).text;
    add_advice(lines, advice::regions_on_host(figures.regions_on_host, site).c_str(),
               advice::kOnHostRemedy);
  }
  if (figures.has_unseen_copies) add_advice(lines, advice::kUnseenFinding, advice::kUnseenRemedy);
  add_arrays(copies, names, lines);
  if (!is_complete)
    add_line(lines,
             "There were too many arrays to count them all; `ompmem report` has no such limit");
}

}  // namespace ompmem::tracing::findings
