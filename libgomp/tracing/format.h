// The layout of a trace file, for the runtime and for readers; docs/trace-format.md explains it.
// Nothing here may change: later releases only add record types, flags and values.
#pragma once

#include <bit>
#include <cstdint>

namespace ompmem::tracing::format {

static_assert(std::endian::native == std::endian::little, "traces are written as they lie");

inline constexpr char kMagic[8] = {'\x89', 'O', 'M', 'P', 'M', 'E', 'M', '\n'};
inline constexpr uint32_t kVersion = 1;
inline constexpr int32_t kNoRank = -1;
inline constexpr uint64_t kNoLimit = UINT64_MAX;

// Texts are bytes in no promised encoding, padded with zeroes.
struct Header {
  char magic[8];
  uint32_t version;
  uint32_t header_size;  // The offset of the first record.
  uint32_t record_size;
  int32_t pid;
  int32_t rank;
  int32_t forked_from;  // The parent's pid if the process has its memory, else 0.
  uint64_t start_time;  // Nanoseconds since 1970.
  uint64_t lock_limit;  // Bytes.
  char release[32];     // Of the library.
  char backend[32];     // "mlock" or a plugin's name; empty if no pinning was tried.
  char host[80];
  char reserved[320];
  char command[3584];  // The arguments with a space between them, cut to fit.
};
static_assert(sizeof(Header) == 4096);

enum class Type : uint8_t {
  kUnwritten = 0,  // Its other bytes mean nothing. Valid records may follow.
  kEnd = 1,        // The process exited, and nothing is missing.
  kClock = 2,      // value: nanoseconds since the start.
  kAllocate = 3,   // address, size; value: the call site.
  kFree = 4,       // address, size and kind as they were allocated; value: the call site.
  kRefusal = 5,    // size; value: the call site; detail: a Sequel.
  kAcquire = 6,    // address, size; value: nanoseconds taken; detail: a Source.
  kRelease = 7,    // The same. Any run of pages of a mapping may go by itself.
  kPin = 8,        // The same, for a buffer pinned in place,
  kUnpin = 9,      // and its unpinning.
  kCopy = 10,      // address on the host, size; value: the call site; detail: a Construct.
  kModule = 11,    // address and size of its image; value: the load bias. See Record::length.
  kText = 12,      // The next kTextBytes of the record before, in address, size and value.
  kOnHost = 13,    // A target region that was meant for a device ran on the host; value: its site.
  kUnseen = 14,    // libgomp uses a device, but its copies cannot be traced.
  kArray = 15,     // address, size; value: the allocating call site; detail: a Storage.
};

// As ompmem_kind.
enum class Kind : uint8_t { kPageable = 0, kPinned = 1, kUsm = 2, kDevice = 3 };
inline constexpr unsigned kKindCount = 4;

enum class Sequel : uint8_t { kFallback = 0, kFailure = 1 };

enum class Source : uint8_t { kMmap = 0, kMlock = 1, kDriver = 2, kMalloc = 3 };

enum class Construct : uint8_t {
  kTarget = 0,
  kTargetData = 1,  // Its start copies to the device, and its end back; both have the start's site.
  kEnterData = 2,
  kExitData = 3,
  kUpdate = 4,
  kMemcpy = 5,  // omp_target_memcpy and omp_target_memcpy_rect.
  kOther = 6,   // OpenACC, and asynchronous routines. It has no site.
};

// A kArray comes before each sizeable kCopy of pageable memory that is no traced block, and says
// what holds the copy's first byte. Only kMalloc has a site, and more than the copy's own range.
enum class Storage : uint8_t { kUnknown = 0, kMalloc = 1, kStatic = 2, kStack = 3 };

// Record::length of a kCopy of pageable memory: why it was not pinned.
enum class Obstacle : uint16_t {
  kUnknown = 0,
  kNoMode = 1,      // The program does not run in the pinned mode.
  kSmall = 2,       // The copy is below OMPMEM_PIN_THRESHOLD.
  kUntracked = 3,   // The stack or a mapping of the program's, outside a target data region.
  kSparse = 4,      // Most of the block is untouched.
  kShortLived = 5,  // Blocks have been freed before their pins paid.
  kRefused = 6,     // By a limit or the driver.
  kDevice = 7,      // libgomp does not use the device in the context of a plugin that can pin.
};

// Record::flags.
enum Flag : uint8_t {
  kResized = 1,     // Half of a realloc or an mremap: a kFree or kRelease, then its counterpart.
  kFailed = 2,      // A kAcquire or kRelease that took time and changed nothing.
  kInherited = 4,   // A kAcquire, without an address, of what a forked child starts with.
  kFromDevice = 8,  // A kCopy to the host; else it is to the device.
  kNotCopied = 16,  // A kCopy that was spared, as the memory is USM.
  kFirstCopy = 32,  // The first kCopy in that direction of one execution of a construct.
  kMapped = 64,     // A kAllocate or kFree of device memory that libgomp asked for: maps and
                    // omp_target_alloc.
};

inline constexpr int16_t kHost = -1;
inline constexpr unsigned kTextBytes = 24;

// The first eight bytes are stored last, and at once. A call site is a return address, or 0.
struct Record {
  Type type;
  Kind kind;  // For a kCopy, of the host's side.
  uint8_t detail;
  uint8_t flags;
  int16_t device;  // OpenMP's number for USM, device memory and copies; else kHost.
  // A kModule has this many bytes in the kText records that directly follow it: `detail` bytes of
  // build id, and then its path. A kCopy has an Obstacle here.
  uint16_t length;
  uint64_t address;
  uint64_t size;
  uint64_t value;
};
static_assert(sizeof(Record) == 32);

}  // namespace ompmem::tracing::format
