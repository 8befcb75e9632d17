#include "libgomp/openmp/allocator_text.h"

#include "libgomp/support/text.h"

namespace ompmem::openmp {

std::optional<AllocatorChoice> parse_allocator(std::string_view text, Problem& problem) {
  auto [name, rest, has_traits] = split(text, ':');
  if (const std::optional<Handle> predefined = predefined_named(name)) {
    if (rest.empty()) return AllocatorChoice{.predefined = *predefined};
    return problem.set("traits follow a memory space such as omp_default_mem_space, not \"%.*s\"",
                       OMPMEM_TEXT(name));
  }
  const std::optional<SpaceHandle> space = space_named(name);
  if (!space)
    return problem.set(
        "\"%.*s\" is no allocator or memory space; write, for example, ompx_pinned_mem_alloc or "
        "omp_default_mem_space:pinned=true",
        OMPMEM_TEXT(name));

  // As in libgomp, one of OpenMP's own spaces alone means its predefined allocator.
  static_assert(kLowLatMemAlloc - kDefaultMemAlloc == kLowLatMemSpace - kDefaultMemSpace);
  if (rest.empty() && *space <= kLowLatMemSpace)
    return AllocatorChoice{.predefined = kDefaultMemAlloc + *space};

  // A list that fills this has a key twice, which make_traits() reports.
  constexpr size_t kMostTraits = 32;
  Trait list[kMostTraits];
  size_t count = 0;
  while (!rest.empty() && count < kMostTraits) {
    const Split item = split(rest, ',');
    rest = item.after;
    const Split pair = split(item.before, '=');
    const std::optional<Trait> trait = parse_trait(pair.before, pair.after, problem);
    if (!trait) return std::nullopt;
    list[count++] = *trait;
  }
  const std::optional<AskedTraits> traits = make_traits(*space, {list, count}, problem);
  if (!traits) return std::nullopt;
  return AllocatorChoice{.traits = *traits};
}

}  // namespace ompmem::openmp
