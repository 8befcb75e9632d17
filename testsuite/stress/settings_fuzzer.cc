// Properties of the parsers of OMP_ALLOCATOR and of sizes, for any text.
#include <algorithm>
#include <bit>
#include <cctype>
#include <string>

#include "libgomp/openmp/allocator_text.h"
#include "libgomp/support/size_text.h"
#include "testsuite/stress/require.h"

using namespace ompmem;
using namespace ompmem::openmp;

namespace {

// The same setting, as someone else might type it.
std::string retyped(std::string_view text) {
  std::string other(text);
  for (char& c : other) {
    const auto byte = static_cast<unsigned char>(c);
    c = static_cast<char>(isupper(byte) ? tolower(byte) : toupper(byte));
  }
  return " \"" + other + "\"\r\n";
}

std::string_view name_of(Handle handle) {
  const auto* entry = std::ranges::find(kPredefined, handle, &Predefined::handle);
  REQUIRE(entry != std::end(kPredefined));
  return entry->name;
}

std::string text_of(const Traits& traits) {
  constexpr const char* kClasses[] = {"omp_default_mem_space", "omp_high_bw_mem_space",
                                      "omp_large_cap_mem_space", "omp_low_lat_mem_space"};
  constexpr const char* kPartitions[] = {"environment", "nearest", "blocked", "interleaved"};
  const Placement& placement = traits.kind.placement;
  std::string text = traits.follows_default_device()
                         ? "ompx_unified_shared_mem_space"
                         : kClasses[static_cast<size_t>(placement.memory_class)];
  text += traits.kind.pinned ? ":pinned=true" : ":pinned=false";
  text.append(",partition=").append(kPartitions[static_cast<size_t>(placement.partition)]);
  if (placement.part_size != 0) text += ",part_size=" + std::to_string(placement.part_size);
  text += ",alignment=" + std::to_string(traits.alignment);
  if (traits.pool_size != kNoPoolSize) text += ",pool_size=" + std::to_string(traits.pool_size);
  if (traits.fallback == kNullFb) text += ",fallback=null_fb";
  if (traits.fallback == kAbortFb) text += ",fallback=abort_fb";
  if (traits.fallback == kAllocatorFb)
    text.append(",fallback=allocator_fb,fb_data=").append(name_of(traits.fb_data));
  return text;
}

bool means(std::string_view text, const AllocatorChoice& choice) {
  Problem problem;
  const std::optional<AllocatorChoice> parsed = parse_allocator(text, problem);
  return parsed && parsed->predefined == choice.predefined && parsed->traits == choice.traits;
}

void check_allocator(std::string_view text) {
  Problem problem;
  const std::optional<AllocatorChoice> choice = parse_allocator(text, problem);
  const bool is_explained = problem.c_str()[0] != '\0';
  REQUIRE(is_explained != choice.has_value());
  if (!choice) return;
  // Quotes around a whole list are removed by whoever reads the variable.
  std::string other = retyped(text);
  other[1] = other[other.size() - 3] = '\t';
  REQUIRE(means(other, *choice));
  if (choice->predefined != kNullAllocator) {
    REQUIRE(means(name_of(choice->predefined), *choice));
    return;
  }
  const Traits& traits = choice->traits;
  REQUIRE(std::has_single_bit(traits.alignment) && traits.alignment >= 16 && traits.pool_size != 0);
  REQUIRE(means(text_of(traits), *choice));
}

void check_size(std::string_view text) {
  constexpr size_t kWhole = size_t{3} << 33;
  const std::optional<size_t> size = parse_size(text, kWhole);
  REQUIRE(parse_size(retyped(text), kWhole) == size);
  if (!size) return;
  if (text.find('%') != std::string_view::npos) {
    const std::optional<size_t> of_double = parse_size(text, 2 * kWhole);
    REQUIRE(*size <= kWhole && (!of_double || *of_double / 2 == *size));
  } else {
    REQUIRE(parse_size(text, 1) == size && parse_size(text, SIZE_MAX) == size);
  }
  const std::string digits = std::to_string(*size);
  REQUIRE(parse_size(digits, kWhole) == size);
  REQUIRE(parse_size(digits + " KiB", kWhole) ==
          (*size <= SIZE_MAX / 1024 ? std::optional(*size * 1024) : std::nullopt));
  // What a message prints can be typed back, and is rounded down by no more than a tenth.
  const std::optional<size_t> printed = parse_size(SizeText(*size).c_str(), kWhole);
  REQUIRE(printed && *printed <= *size && *size - *printed <= *size / 10);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_allocator(text);
  check_size(text);
  return 0;
}
