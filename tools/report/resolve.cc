#include "tools/report/resolve.h"

#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "libgomp/support/text.h"
#include "tools/report/output.h"
#include "tools/report/symbols.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

struct Question {
  bool is_data;
  uint64_t base, offset;
};

Question parse_question(const std::string& text) {
  const Split what = split(text, ':'), where = split(what.after, ':');
  const auto base = parse_integer<uint64_t>(where.before),
             offset = parse_integer<uint64_t>(where.after);
  if ((what.before != "code" && what.before != "data") || !base || !offset)
    throw std::runtime_error(quoted(std::string_view(text)) +
                             " is no question; write code:BASE:OFFSET or data:BASE:OFFSET");
  return {what.before == "data", *base, *offset};
}

// The kernel adds " (deleted)" to the path of a file that has been rebuilt since, so the new file
// is never taken for it.
std::map<uint64_t, std::string> read_mappings() {
  std::map<uint64_t, std::string> paths;
  for (std::string line; std::getline(std::cin, line);) {
    const size_t path = line.find('/');
    if (uint64_t start = 0;
        path != std::string::npos && std::istringstream(line) >> std::hex >> start)
      paths[start] = line.substr(path);
  }
  return paths;
}

Variable answer(const Question& question, const Symbols& symbols) {
  if (!symbols.look_up) return {};
  if (question.is_data) return symbols.variable_at(question.offset);
  const SourceLine source = symbols.look_up(question.offset);
  return {source.is_known() ? line_label(source.file, source.line) : ""};
}

}  // namespace

int resolve(const std::vector<std::string>& questions) {
  std::vector<Question> parsed(questions.size());
  std::transform(questions.begin(), questions.end(), parsed.begin(), parse_question);
  std::map<uint64_t, std::string> paths = read_mappings();
  std::map<uint64_t, Symbols> modules;
  for (const Question& question : parsed) {
    const auto [module, is_new] = modules.try_emplace(question.base);
    if (is_new) module->second = load_current_symbols(paths[question.base]);
    const Variable found = answer(question, module->second);
    // One by one, as the asker does not wait for ever.
    write_output("-", std::to_string(found.start) + ' ' + printable(found.name) + '\n');
  }
  return 0;
}

}  // namespace ompmem::tools
