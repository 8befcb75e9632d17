// Any bytes are refused or reported. The figures agree with a model, and the text stays text.
#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>

#include "testsuite/stress/require.h"
#include "tools/report/render.h"

namespace {

namespace tools = ompmem::tools;
namespace format = ompmem::tracing::format;

// No report has it as markup, so it can only come from a string that was not escaped.
constexpr char kTag[] = "\"<evil>\x1b\xff\\";

tools::Symbols invented_symbols(const tools::Module& module) {
  return {[module](uint64_t address) {
            return tools::SourceLine{module.build_id + kTag, module.path + kTag,
                                     static_cast<int>(address % 3)};
          },
          [module](uint64_t address) {
            return tools::Variable{address % 2 == 0 ? "" : module.path + kTag, address / 4};
          },
          kTag};
}

// Five bytes for each record, so that addresses and sites often meet.
std::string expanded(std::string_view input) {
  std::string bytes;
  for (; input.size() >= 5; input.remove_prefix(5)) {
    const auto byte = [input](size_t index) { return static_cast<uint8_t>(input[index]); };
    const format::Record record{static_cast<format::Type>(byte(0) % 17),
                                static_cast<format::Kind>(byte(0) / 17 % 5),
                                static_cast<uint8_t>(byte(1) % 4),
                                static_cast<uint8_t>(byte(1) / 4 | (byte(4) & 8) * 8),
                                0,
                                static_cast<uint16_t>(byte(2) / 8),
                                byte(2) % 8U,
                                uint64_t{byte(3)} << (byte(3) % 57),
                                uint64_t{byte(4) % 8U} << (byte(4) / 32 * 8)};
    bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
  }
  return bytes;
}

// The first byte says whether the rest is a whole file, plain records or short ones.
std::string file_from(std::string_view input) {
  if (input.empty()) return {};
  const std::string_view rest = input.substr(1);
  if (input[0] % 4 == 0) return std::string(rest);
  format::Header header{};
  memcpy(header.magic, format::kMagic, sizeof header.magic);
  header.version = format::kVersion;
  header.header_size = sizeof header;
  header.record_size = sizeof(format::Record);
  rest.copy(header.host, sizeof header.host);
  memcpy(header.command, kTag, sizeof kTag);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) +
         (input[0] % 4 == 1 ? std::string(rest) : expanded(rest));
}

bool is_of_a_map(const format::Record& block) {
  return block.kind == format::Kind::kDevice && (block.flags & format::kMapped) != 0;
}

void check_against_model(const std::string& file, const tools::Process& process) {
  uint64_t in_maps = 0, peak_of_maps = 0;
  std::map<uint64_t, format::Record> blocks;
  std::array<uint64_t, format::kKindCount> live{}, peak{};
  format::Record record;
  for (size_t at = sizeof(format::Header); at + sizeof record <= file.size(); at += sizeof record) {
    memcpy(&record, &file[at], sizeof record);
    const auto kind = static_cast<unsigned>(record.kind);
    const bool allocates = record.type == format::Type::kAllocate && record.address != 0;
    if (kind >= format::kKindCount || record.size >> 48 != 0) continue;
    if (!allocates && record.type != format::Type::kFree) continue;
    if (const auto old = blocks.extract(record.address)) {
      live[static_cast<unsigned>(old.mapped().kind)] -= old.mapped().size;
      if (is_of_a_map(old.mapped())) in_maps -= old.mapped().size;
    }
    if (!allocates) continue;
    blocks[record.address] = record;
    peak[kind] = std::max(peak[kind], live[kind] += record.size);
    if (is_of_a_map(record)) peak_of_maps = std::max(peak_of_maps, in_maps += record.size);
  }
  REQUIRE(process.peak_of_maps == peak_of_maps);
  for (unsigned kind = 0; kind < format::kKindCount; ++kind) {
    const tools::KindFigures& figures = process.kinds[kind];
    REQUIRE(figures.live.now == live[kind] && figures.activity.left.bytes == live[kind]);
    REQUIRE(figures.live.peak == peak[kind] && figures.activity.at_peak == peak[kind]);
    for (const tools::Axis axis : {tools::kByTime, tools::kByEvent}) {
      const std::vector<uint64_t> drawn = figures.live.history[axis].highs(process.end[axis], 7);
      REQUIRE(*std::max_element(drawn.begin(), drawn.end()) == peak[kind]);
    }
  }
}

// Every pageable byte is of one array, or too small to gain.
void check_arrays(const tools::Summary& summary) {
  uint64_t bytes = summary.copy_figures().small;
  for (const tools::Array* array : summary.arrays())
    bytes = tools::capped_sum(bytes, array->copied.bytes);
  REQUIRE(bytes == summary.activity(tools::kPageable).copied());
}

// A string that lost an escape would leave the tag outside quotes, or end with its line.
void check_json_strings(std::string_view json) {
  bool is_inside = false;
  for (size_t at = 0; at < json.size(); ++at) {
    REQUIRE(json[at] != (is_inside ? '\n' : '<'));
    if (json[at] == '"') is_inside = !is_inside;
    if (json[at] != '\\') continue;
    ++at;
    REQUIRE(is_inside && (json[at] == '"' || json[at] == '\\'));
  }
}

void check_harmless(std::string_view text) {
  for (const char c : text) REQUIRE(c == '\n' || (c != '\xff' && static_cast<uint8_t>(c) >= ' '));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string file = file_from({reinterpret_cast<const char*>(data), size});
  FILE* stream = fmemopen(file.data(), file.size(), "rb");
  if (stream == nullptr) return 0;
  try {
    tools::TraceFile trace(stream, kTag);
    tools::Summary summary(invented_symbols);
    const tools::Replayed replayed = tools::replay(trace, [] {});
    check_against_model(file, replayed.process);
    for (size_t copy = 0; copy <= size % 2; ++copy) summary.add(replayed);
    const std::string page = tools::render_page(summary);
    REQUIRE(page.find("<evil") == std::string::npos);
    check_harmless(page);
    check_harmless(tools::render_text(summary));
    const std::string json = tools::render_json(summary);
    check_harmless(json);
    check_json_strings(json);
    check_arrays(summary);
  } catch (const std::runtime_error& refusal) {
    REQUIRE(size == 0 || data[0] % 4 == 0);
    check_harmless(refusal.what());
  }
  fclose(stream);
  return 0;
}
