#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <sstream>
#include <system_error>
#include <thread>

#include "libgomp/api/survey.h"
#include "libgomp/support/shared_object.h"
#include "tools/info/facts.h"

namespace ompmem::tools {
namespace {

// A fact travels as its path, a NUL, one of these, its value as text, and a NUL.
enum Type : char { kText = 't', kNumber = 'n', kFlag = 'f' };
constexpr char kFinished[] = "finished";

int facts_file = -1;

void send(const char* path, Type type, const std::string& value) {
  dprintf(facts_file, "%s%c%c%s%c", path, '\0', type, value.c_str(), '\0');
}

constexpr api::Listener kSender{
    [](const char* path, const char* value) { send(path, kText, value); },
    [](const char* path, size_t value) { send(path, kNumber, std::to_string(value)); },
    [](const char* path, bool value) { send(path, kFlag, value ? "1" : "0"); }};

bool report_runtime(const char* file, const char* path) {
  const SharedObject runtime = SharedObject::load(file);
  int (*routine)() = nullptr;
  Dl_info module{};
  if (!runtime || !runtime.find("omp_get_num_devices", routine) ||
      !dladdr(reinterpret_cast<void*>(routine), &module))
    return false;
  kSender.text(path, module.dli_fname);
  return true;
}

// Devices are libgomp's where there is one. Merely loaded, libomp starts nothing.
void load_openmp_runtime() {
  kSender.text(api::kSurveyStep, "loading libomp");
  const auto report_libomp = [](const char* path) {
    return report_runtime("libomp.so.5", path) || report_runtime("libomp.so", path);
  };
  report_libomp("/openmp/libomp");
  kSender.text(api::kSurveyStep, "loading libgomp");
  if (report_runtime("libgomp.so.1", "/openmp/library")) return;
  const char* error = dlerror();
  const std::string reason = error ? error : "libgomp.so.1 is no OpenMP runtime";
  if (!report_libomp("/openmp/library")) kSender.text("/openmp/reason", reason.c_str());
}

[[noreturn]] void survey(const std::string& library, Depth depth, int messages_file) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(messages_file, STDOUT_FILENO);
  dup2(messages_file, STDERR_FILENO);
  // Notices are problems to be listed, and the trials are not the program that is to be traced.
  for (const char* name : {"OMPMEM_QUIET", "OMPMEM_STATS", "OMPMEM_TRACE"}) unsetenv(name);
  load_openmp_runtime();
  kSender.text(api::kSurveyStep, "loading ompmem");
  const SharedObject ompmem = SharedObject::load(library.c_str());
  decltype(&ompmem_survey) survey_library = nullptr;
  if (!ompmem || !ompmem.find("ompmem_survey", survey_library)) {
    dprintf(STDERR_FILENO, "ompmem: %s; install ompmem again\n",
            ompmem ? "the library is older than the command" : dlerror());
    _exit(EXIT_FAILURE);
  }
  survey_library(&kSender, depth);
  kSender.text(api::kSurveyStep, kFinished);
  _exit(EXIT_SUCCESS);
}

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start the probe");
  return result;
}

std::istringstream take_contents(int file) {
  std::string text(1 << 20, '\0');
  text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), 0), 0));
  close(file);
  return std::istringstream(text);
}

// How it ended. One that is stuck in the kernel survives SIGKILL, so that is not waited for.
std::string await(pid_t child, int timeout_seconds) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + seconds(timeout_seconds);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      return "hung for " + std::to_string(timeout_seconds) + " s";
    }
    std::this_thread::sleep_for(milliseconds(2));
  }
  return WIFSIGNALED(status) ? std::string("crashed (") + strsignal(WTERMSIG(status)) + ")"
                             : "exited with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

Probe probe(const std::string& library, int timeout_seconds, Depth depth) {
  facts_file = checked(memfd_create("facts", MFD_CLOEXEC));
  const int messages_file = checked(memfd_create("messages", MFD_CLOEXEC));
  // SIG_IGN discards the child's status, and with it what a program that follows would be charged.
  const sighandler_t inherited = signal(SIGCHLD, depth == Depth::kAll ? SIG_DFL : SIG_IGN);
  const pid_t child = checked(fork());
  if (child == 0) survey(library, depth, messages_file);
  const std::string ending = await(child, timeout_seconds);
  signal(SIGCHLD, inherited);

  Probe result;
  std::string step = "starting";
  std::istringstream facts = take_contents(facts_file);
  for (std::string path, value; getline(facts, path, '\0') && getline(facts, value, '\0');) {
    const char type = value[0];
    value.erase(0, 1);
    if (path == api::kSurveyStep)
      step = value;
    else if (type == kNumber)
      result.facts.push_back({path, size_t{std::stoul(value)}});
    else if (type == kFlag)
      result.facts.push_back({path, value == "1"});
    else
      result.facts.push_back({path, value});
  }
  std::istringstream messages = take_contents(messages_file);
  for (std::string line; getline(messages, line);)
    if (!line.empty()) result.messages.push_back(line);
  if (step != kFinished) result.accident = ending + " while " + step;
  return result;
}

}  // namespace ompmem::tools
