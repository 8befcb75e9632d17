// The command line. CLI11 is slow to compile, so it stays in this file.
#include <CLI/CLI.hpp>
#include <span>

#include "libgomp/support/message.h"
#include "tools/info/info.h"
#include "tools/preload_list.h"
#include "tools/report/report.h"
#include "tools/report/resolve.h"
#include "tools/run/run.h"

namespace ompmem::tools {
namespace {

constexpr int kUsageError = 2;

// CLI11 would take the next option, or the "--" before the program, for a forgotten file's name.
std::string check_file_name(const std::string& word) {
  if (!word.starts_with('-') || word == "-") return "";
  return "\"" + word + "\" stands where the file's name should; name a file, or write ./" + word;
}

CLI::App* add_info(CLI::App& app, InfoOptions& options) {
  CLI::App* command = app.add_subcommand("info", "Show what can be pinned here, and try it");
  command->add_flag("--json", options.json, "Print JSON");
  command->add_option("--timeout", options.timeout, "Give up on a driver after so long [60]")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 86400).description(""));
  return command;
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Run an unchanged program with ompmem");
  command
      ->add_option("--allocator", options.allocator, "The default, such as ompx_pinned_mem_alloc")
      ->type_name("NAME");
  command
      ->add_option("--offload-memory", options.offload_memory,
                   "For the program's own malloc, new and allocate")
      ->type_name("pinned|unified");
  command->add_flag("--gpu-per-rank", options.gpu_per_rank,
                    "Give each MPI rank of a node a GPU of its own");
  command->add_flag("--no-mpi-addon", options.no_mpi_addon, "Leave MPI_Alloc_mem as it is");
  command->add_flag("--check", options.check, "Find overruns, wrong frees and leaks");
  command->add_option("--limit", options.limit, "Pin no more than this, such as 2G or 25%")
      ->type_name("SIZE");
  command->add_flag("--stats", options.stats, "Print statistics at exit");
  command->add_option("--trace", options.trace, "Record a trace for 'ompmem report'")
      ->type_name("FILE")
      ->check(check_file_name);
  command->footer("The program comes last: ompmem run [OPTIONS] [--] PROGRAM [ARGUMENT...]");
  return command;
}

// Moves the program and its arguments out of the words after "run", so that CLI11 never sees them.
// Returns how many words are left.
int take_program(const CLI::App& command, std::span<char*> words, RunOptions& options) {
  size_t own = 0;
  while (own < words.size() && words[own][0] == '-' && words[own] != std::string_view("--")) {
    const CLI::Option* option = command.get_option_no_throw(words[own]);
    own = std::min(own + (option && option->get_items_expected_max() > 0 ? 2 : 1), words.size());
  }
  const bool has_separator = own < words.size() && words[own] == std::string_view("--");
  for (const char* word : words.subspan(own + has_separator)) options.command.emplace_back(word);
  return static_cast<int>(own);
}

CLI::App* add_report(CLI::App& app, ReportOptions& options) {
  CLI::App* command = app.add_subcommand("report", "Summarise traces, and advise what to pin");
  command->add_option("TRACE", options.traces, "Files that --trace wrote")->required();
  command->add_option("-o,--output", options.output, "Write a web page, or the JSON, to this file")
      ->type_name("FILE")
      ->check(check_file_name);
  command->add_flag("--json", options.json, "Give the figures, tables and advice as JSON");
  return command;
}

// It is for the library, so the help leaves it out.
CLI::App* add_resolve(CLI::App& app, std::vector<std::string>& questions) {
  CLI::App* command = app.add_subcommand("resolve", "Name addresses for OMPMEM_STATS")->group("");
  command->add_option("QUESTION", questions)->required();
  return command;
}

int dispatch(int count, char** arguments) {
  CLI::App app("Pinned and unified memory for OpenMP offload programs.", "ompmem");
  app.set_version_flag("--version", "ompmem " PACKAGE_VERSION);
  app.require_subcommand(1);
  InfoOptions info_options;
  RunOptions run_options;
  ReportOptions report_options;
  const CLI::App* info_command = add_info(app, info_options);
  const CLI::App* run_command = add_run(app, run_options);
  add_report(app, report_options);
  std::vector<std::string> questions;
  const CLI::App* resolve_command = add_resolve(app, questions);
  const bool runs = count > 1 && arguments[1] == run_command->get_name();
  if (runs) count = 2 + take_program(*run_command, {arguments + 2, arguments + count}, run_options);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : runs ? kCannotStart : kUsageError;
  }
  if (runs) return run(run_options);
  restart_without_preloaded_ompmem(arguments);
  if (resolve_command->parsed()) return resolve(questions);
  return info_command->parsed() ? info(info_options) : report(report_options);
}

}  // namespace
}  // namespace ompmem::tools

// A subcommand that cannot go on throws an exception whose text names the cause and the fix.
int main(int count, char** arguments) {
  try {
    return ompmem::tools::dispatch(count, arguments);
  } catch (const std::bad_alloc&) {
    ompmem::report_error(
        "out of memory: a report needs room for every call site and live block of its traces; "
        "raise 'ulimit -v' or the job's memory limit, or give it fewer traces at a time");
    return 1;
  } catch (const std::exception& error) {
    ompmem::report_error("%s", error.what());
    return 1;
  }
}
