// Sizes as people type them, and the memory that the kernel's files say is left.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "libgomp/linux/budget.h"
#include "libgomp/os/free_memory.h"
#include "libgomp/support/size_text.h"

namespace ompmem {
namespace {

constexpr size_t mib(size_t count) { return count << 20; }
constexpr size_t kWhole = mib(1000);

std::optional<size_t> parse(std::string_view text) { return parse_size(text, kWhole); }

TEST(ParseSize, AcceptsWhatPeopleType) {
  const std::pair<const char*, size_t> cases[] = {{"0", 0},
                                                  {"4096", 4096},
                                                  {"010", 10},
                                                  {"100 bytes", 100},
                                                  {"64k", 65536},
                                                  {"512M", mib(512)},
                                                  {"512MB", mib(512)},
                                                  {"512Mi", mib(512)},
                                                  {"2 GiB", mib(2048)},
                                                  {"2\u00a0GiB", mib(2048)},
                                                  {"1.5g", mib(1536)},
                                                  {".5G", mib(512)},
                                                  {"1T", mib(1 << 20)},
                                                  {" 8m\r\n", mib(8)},
                                                  {"25%", mib(250)},
                                                  {"12.5 %", mib(125)},
                                                  {"0%", 0},
                                                  {"100%", kWhole},
                                                  {"Unlimited", kUnlimited}};
  for (const auto& [text, bytes] : cases) EXPECT_EQ(parse(text), bytes) << text;
}

TEST(ParseSize, RejectsAllElse) {
  for (const char* text : {"",      " ",     ".",     "M",    "%",      "-1",     "-1M",     "1,5G",
                           "1,024", "1 024", "1.024", "1e6",  "0x1000", "1.2.3M", "1MM",     "1M1",
                           "1 M B", "1X",    "2G%",   "101%", "100.1%", "lots",   "1G # one"})
    EXPECT_EQ(parse(text), std::nullopt) << text;
}

TEST(ParseSize, NeverWrapsAround) {
  EXPECT_EQ(parse("18446744073709551615"), SIZE_MAX);
  EXPECT_EQ(parse("15E"), size_t{15} << 60);
  EXPECT_EQ(parse_size("50%", SIZE_MAX), SIZE_MAX / 2);
  for (const char* text : {"18446744073709551616", "16E", "17179869184G", "18446744073709551616%"})
    EXPECT_EQ(parse(text), std::nullopt) << text;
}

TEST(ParseSize, AgreesWithArithmeticInEverySpelling) {
  std::mt19937_64 random(1);
  const char* const suffixes[] = {"", "b", "B", "iB", "ib"};
  for (int round = 0; round < 20000; ++round) {
    const size_t thousandths = random() % 10'000'000, unit = random() % 4;
    std::string text = std::to_string(thousandths / 1000) + '.';
    text += std::to_string(1000 + thousandths % 1000).substr(1);
    text.append(random() % 2, ' ');
    text += (random() % 2 ? "kmgt" : "KMGT")[unit];
    text += suffixes[random() % std::size(suffixes)];
    ASSERT_EQ(parse(text), (thousandths << 10 * (unit + 1)) / 1000) << text;
  }
}

TEST(ParseSize, ReadsWhatMessagesPrint) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 20000; ++round) {
    const size_t shift = random() % 64, bytes = random() >> shift;
    const size_t read = parse(SizeText(bytes).c_str()).value_or(0);
    ASSERT_LE(read, bytes);
    ASSERT_LE(bytes - read, bytes / 10 + 1) << SizeText(bytes).c_str();
  }
}

// All amounts are in MiB.
class FreeMemoryTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  static std::string line(size_t amount) { return std::to_string(mib(amount)) + '\n'; }

  void write(const std::string& name, const std::string& text) {
    const std::filesystem::path path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  void machine(size_t total, size_t available, size_t free_swap = 0) {
    const auto field = [](const std::string& name, size_t amount) {
      return name + ":    " + std::to_string(amount * 1024) + " kB\n";
    };
    write("/proc/meminfo", field("MemTotal", total) + field("MemFree", 1) +
                               field("MemAvailable", available) + field("SwapTotal", 9999) +
                               field("SwapFree", free_swap));
  }

  void member_of(const std::string& groups) { write("/proc/self/cgroup", groups); }

  void version2(const std::string& group, size_t limit, size_t used) {
    write("/sys/fs/cgroup" + group + "/memory.max", line(limit));
    write("/sys/fs/cgroup" + group + "/memory.current", line(used));
  }

  void version1(const std::string& group, size_t limit, size_t used) {
    write("/sys/fs/cgroup/memory" + group + "/memory.limit_in_bytes", line(limit));
    write("/sys/fs/cgroup/memory" + group + "/memory.usage_in_bytes", line(used));
  }

  os::FreeMemory read() const { return os::read_free_memory(root_.c_str()); }

  void expect(size_t total, size_t left, bool bound_by_cgroup) const {
    const os::FreeMemory memory = read();
    EXPECT_EQ(memory.total, mib(total));
    EXPECT_EQ(memory.left, mib(left));
    EXPECT_EQ(memory.bound_by_cgroup, bound_by_cgroup);
  }

 private:
  std::string root_ = testing::TempDir() + "ompmem-XXXXXX";
};

TEST_F(FreeMemoryTest, WhatCannotBeReadSetsNoBound) {
  EXPECT_EQ(read().total, kUnlimited);
  EXPECT_EQ(read().left, kUnlimited);
  write("/proc/meminfo", "MemTotal: many\n");
  member_of("nonsense\n0::/job\n");
  write("/sys/fs/cgroup/job/memory.max", "");
  EXPECT_EQ(read().left, kUnlimited);
}

TEST_F(FreeMemoryTest, MachineAlone) {
  machine(8000, 3000);
  expect(8000, 3000, false);
}

TEST_F(FreeMemoryTest, SwapMakesRoomButCannotBePinned) {
  machine(8000, 3000, 1000);
  expect(8000, 4000, false);
  machine(8000, 3000, 9000);
  expect(8000, 8000, false);
}

TEST_F(FreeMemoryTest, GroupsWithoutALimit) {
  machine(8000, 3000);
  member_of("4:memory:/job\n0::/job\n");
  write("/sys/fs/cgroup/job/memory.max", "max\n");
  write("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  expect(8000, 3000, false);
}

TEST_F(FreeMemoryTest, Version2CountsDroppableCachesAsFree) {
  machine(8000, 3000);
  member_of("0::/job\n");
  version2("/job", 1000, 900);
  expect(1000, 100, true);
  write("/sys/fs/cgroup/job/memory.stat", "anon " + line(500) + "inactive_file " + line(200) +
                                              "active_file " + line(40) + "slab_reclaimable " +
                                              line(3) + "slab_unreclaimable " + line(50));
  expect(1000, 343, true);
}

TEST_F(FreeMemoryTest, Version1CountsDroppableCachesAsFree) {
  machine(8000, 3000);
  member_of("5:cpu,cpuacct:/other\n4:memory:/job\n1:name=systemd:/other\n0::/other\n");
  version1("/other", 10, 0);
  version1("/job", 1000, 900);
  expect(1000, 100, true);
  write("/sys/fs/cgroup/memory/job/memory.stat", "inactive_file " + line(1) +
                                                     "total_inactive_file " + line(200) +
                                                     "total_active_file " + line(40));
  expect(1000, 340, true);
}

TEST_F(FreeMemoryTest, TheTightestAncestorBinds) {
  machine(8000, 3000);
  member_of("0::/slurm/job/step/task\n");
  write("/sys/fs/cgroup/slurm/job/step/task/memory.max", "max\n");
  version2("/slurm/job/step", 1000, 100);
  expect(1000, 900, true);
  version2("/slurm", 2000, 1950);
  expect(1000, 50, true);
}

TEST_F(FreeMemoryTest, TheMachineMayBeTighterThanTheGroup) {
  machine(8000, 300);
  member_of("0::/job\n");
  version2("/job", 1000, 100);
  expect(1000, 300, false);
}

TEST_F(FreeMemoryTest, ContainerWithItsOwnNamespace) {
  machine(8000, 3000);
  member_of("0::/\n");
  version2("", 512, 12);
  expect(512, 500, true);
}

TEST_F(FreeMemoryTest, ContainerThatSeesTheHostsPath) {
  machine(8000, 3000);
  member_of("4:memory:/system.slice/pod.slice:cri-containerd:0123abcd\n");
  version1("", 512, 12);
  expect(512, 500, true);
}

TEST_F(FreeMemoryTest, Version2MayLimitSwap) {
  machine(8000, 3000, 500);
  member_of("0::/job\n");
  version2("/job", 1000, 900);
  for (const auto& [swap, left] : {std::pair{line(0), 100}, {line(200), 300}, {"max\n", 600}}) {
    write("/sys/fs/cgroup/job/memory.swap.max", swap);
    expect(1000, left, true);
  }
}

TEST_F(FreeMemoryTest, Version1LimitsMemoryAndSwapTogether) {
  machine(8000, 3000, 500);
  member_of("4:memory:/job\n");
  version1("/job", 1000, 900);
  for (const size_t swap : {0, 200}) {
    write("/sys/fs/cgroup/memory/job/memory.memsw.limit_in_bytes", line(1000 + swap));
    expect(1000, 100 + swap, true);
  }
}

TEST_F(FreeMemoryTest, AGroupBeyondItsLimitHasNothingLeft) {
  machine(8000, 3000);
  member_of("0::/job\n");
  version2("/job", 1000, 1001);
  expect(1000, 0, true);
}

TEST_F(FreeMemoryTest, AGroupBindsWithoutMeminfoOrUsage) {
  member_of("0::/job");
  write("/sys/fs/cgroup/job/memory.max", line(1000));
  expect(1000, 1000, true);
}

TEST_F(FreeMemoryTest, LongPathsOfEveryControllerDoNotHideTheLimit) {
  const std::string group = "/kubepods/" + std::string(200, 'a') + '/' + std::string(100, 'b');
  std::string groups;
  for (int number = 14; number > 1; --number)
    groups += std::to_string(number) + ":other:" + group + '\n';
  machine(8000, 3000);
  member_of(groups + "1:memory:" + group + '\n');
  version1(group, 1000, 900);
  expect(1000, 100, true);
}

// This only counts, and pins nothing.
TEST(Budget, ResidentBytesNeedNoFreeMemory) {
  const os::FreeMemory memory = os::read_free_memory();
  const size_t size = memory.left + mib(256);
  if (size + mib(256) > memory.total) GTEST_SKIP() << "too little memory is in use";
  EXPECT_TRUE(linux::reserve_pinned(size).is_shortage());
  ASSERT_FALSE(linux::reserve_pinned(size, size));
  linux::unreserve_pinned(size);
}

}  // namespace
}  // namespace ompmem
