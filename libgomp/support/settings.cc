#include "libgomp/support/settings.h"

#include <cstdlib>

#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/text.h"
#include "libgomp/support/variables.h"

namespace ompmem {
namespace {

bool read_switch(const char* name, bool by_default = false) {
  const std::string_view text = environment(name);
  if (text.empty()) return by_default;
  const std::optional<bool> value = parse_switch(text);
  if (!value) report_error("%s=\"%.*s\" is ignored; set it to 1 or 0", name, OMPMEM_TEXT(text));
  return value.value_or(by_default);
}

}  // namespace

const Settings& settings() {
  static constinit Settings values;
  static constinit Once once;
  once.run([] {
    values.quiet = read_switch("OMPMEM_QUIET");
    if (!values.quiet) report_unknown_variables();
    values.check = read_switch("OMPMEM_CHECK");
    values.stats = read_switch("OMPMEM_STATS");
    values.requires_usm = read_switch("OMPMEM_REQUIRES_USM");
    values.offload_hooks = read_switch("OMPMEM_OFFLOAD_HOOKS", true);
    // libgomp complains about its own variable.
    values.debug =
        read_switch("OMPMEM_DEBUG") || parse_switch(environment("GOMP_DEBUG")).value_or(false);
  });
  return values;
}

std::string_view environment(const char* name) {
  const char* value = secure_getenv(name);
  return trimmed(value ? value : "");
}

}  // namespace ompmem
