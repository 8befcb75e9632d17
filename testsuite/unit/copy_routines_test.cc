// The library's own memmove, which this program is linked with in place of libc's.
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <vector>

namespace {

TEST(Memmove, AgreesWithACopyFromASnapshot) {
  void* (*volatile const move)(void*, const void*, size_t) = std::memmove;
  std::mt19937 random(1);
  std::vector<unsigned char> bytes(4096);
  for (int step = 0; step < 2000; ++step) {
    for (unsigned char& byte : bytes) byte = random();
    const size_t size = random() % 2048;
    const size_t from = random() % 2048;
    const size_t to = step % 16 == 0 ? from : random() % 2048;
    std::vector<unsigned char> expected = bytes;
    for (size_t i = 0; i < size; ++i) expected[to + i] = bytes[from + i];
    ASSERT_EQ(move(&bytes[to], &bytes[from], size), &bytes[to]);
    ASSERT_TRUE(bytes == expected) << size << " bytes from " << from << " to " << to;
  }
}

}  // namespace
