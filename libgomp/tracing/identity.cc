#include "libgomp/tracing/identity.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "libgomp/os/kernel_file.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"

namespace ompmem::tracing::identity {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;

constinit uint64_t start_of_run = 0;
constinit uint64_t start_time = 0;
constinit uint64_t start_on_steady_clock = 0;
constinit pid_t own_pid = 0;
constinit pid_t forked_from = 0;

uint64_t read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

// Unlike the start, this outlasts an exec. It is a little too early, or 0 if it is unknown.
uint64_t birth_time() {
  const os::KernelFile<1024> status("/proc/self/stat");
  std::string_view fields = status.text();
  fields.remove_prefix(fields.rfind(')') + 1);  // The name may hold anything.
  for (int field = 3; field < 22; ++field) fields = split(trimmed(fields), ' ').after;
  const std::optional<uint64_t> ticks = parse_integer<uint64_t>(split(fields, ' ').before);
  if (!ticks) return 0;
  const uint64_t now = read_clock(CLOCK_REALTIME);
  return now - read_clock(CLOCK_BOOTTIME) + *ticks * (kSecond / sysconf(_SC_CLK_TCK));
}

void read_command(format::Header& header) {
  const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const ssize_t length = read(file, header.command, sizeof header.command - 1);
  if (length > 0) std::replace(header.command, header.command + length - 1, '\0', ' ');
  close(file);
}

}  // namespace

void start() {
  start_time = read_clock(CLOCK_REALTIME);
  start_on_steady_clock = read_clock(CLOCK_MONOTONIC);
  own_pid = getpid();
  if (start_of_run == 0)
    start_of_run = parse_integer<uint64_t>(environment(kRunStartVariable)).value_or(start_time);
}

void start_in_child() {
  forked_from = own_pid;
  start();
}

uint64_t elapsed() { return read_clock(CLOCK_MONOTONIC) - start_on_steady_clock + 1; }

// Slurm's comes last: under mpirun it numbers the nodes' daemons.
int rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                           "PALS_RANKID", "ALPS_APP_PE", "FLUX_TASK_RANK", "SLURM_PROCID"})
    if (const int number = parse_integer<int>(environment(name)).value_or(-1); number >= 0)
      return number;
  return format::kNoRank;
}

// A start in the future is from another machine's clock, and says nothing.
bool is_of_this_run(const format::Header& header) {
  return header.start_time <= read_clock(CLOCK_REALTIME) &&
         (header.start_time >= start_of_run ||
          (header.pid == own_pid && header.start_time >= birth_time()));
}

void describe(format::Header& header) {
  header = {};
  std::ranges::copy(format::kMagic, header.magic);
  header.version = format::kVersion;
  header.header_size = sizeof header;
  header.record_size = sizeof(format::Record);
  header.pid = own_pid;
  header.rank = rank();
  header.forked_from = forked_from;
  header.start_time = start_time;
  snprintf(header.release, sizeof header.release, "%s", PACKAGE_VERSION);
  gethostname(header.host, sizeof header.host - 1);
  read_command(header);
}

}  // namespace ompmem::tracing::identity
