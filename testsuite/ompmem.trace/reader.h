// Reads a trace by docs/trace-format.md alone, and checks its order on the way.
#ifndef OMPMEM_TESTSUITE_OMPMEM_TRACE_READER_H
#define OMPMEM_TESTSUITE_OMPMEM_TRACE_READER_H

#include "testsuite/support/check.h"

#include <search.h>

enum {
  END = 1,
  CLOCK,
  ALLOCATE,
  FREE,
  REFUSAL,
  ACQUIRE,
  RELEASE,
  PIN,
  UNPIN,
  COPY,
  MODULE,
  TEXT,
  ON_HOST,
  UNSEEN,
  ARRAY,
  TYPES
};
enum { PAGEABLE_KIND, PINNED_KIND, USM_KIND, DEVICE_KIND, KINDS };
enum {
  RESIZED = 1,
  FAILED = 2,
  INHERITED = 4,
  FROM_DEVICE = 8,
  NOT_COPIED = 16,
  FIRST_COPY = 32,
  MAPPED = 64
};

struct header {
  char magic[8];
  uint32_t version, header_size, record_size;
  int32_t pid, rank, forked_from;
  uint64_t start_time, lock_limit;
  char release[32], backend[32], host[80], reserved[320], command[3584];
};

struct record {
  uint8_t type, kind, detail, flags;
  int16_t device;
  uint16_t length;
  uint64_t address, size, value;
};

struct trace {
  struct header header;
  size_t file_size;
  size_t counts[TYPES], unknown_frees;
  int64_t live[KINDS], reserved[KINDS];
  size_t acquisitions[KINDS], releases[KINDS], failures[KINDS];
  size_t copied[2][KINDS], spared;  // To the device, and from it.
  struct record last[TYPES];
  char module_of_last_site[4096];  // Of the last allocation or copy.
};

static inline int by_address(const void* left, const void* right) {
  const uint64_t a = ((const struct record*)left)->address,
                 b = ((const struct record*)right)->address;
  return (a > b) - (a < b);
}

static inline void replay_block(struct trace* trace, const struct record* record, void** live) {
  if (record->type == ALLOCATE) {
    CHECK(*(const struct record**)tsearch(record, live, by_address) == record);
    trace->live[record->kind] += (int64_t)record->size;
    return;
  }
  const struct record* const* found = tfind(record, live, by_address);
  if (found == NULL) {
    trace->unknown_frees++;
    return;
  }
  CHECK_EQ(record->size, (*found)->size);
  CHECK(record->kind == (*found)->kind && record->device == (*found)->device);
  trace->live[record->kind] -= (int64_t)record->size;
  tdelete(record, live, by_address);
}

static inline void replay(struct trace* trace, const struct record* record, void** live) {
  CHECK(record->type < TYPES && record->kind < KINDS && trace->counts[END] == 0);
  trace->counts[record->type]++;
  trace->last[record->type] = *record;
  const int64_t change = record->flags & FAILED ? 0 : (int64_t)record->size;
  if (record->type == ALLOCATE || record->type == FREE) {
    replay_block(trace, record, live);
  } else if (record->type == REFUSAL) {
    trace->failures[record->kind] += record->detail == 1;
  } else if (record->type == ACQUIRE) {
    trace->acquisitions[record->kind]++;
    trace->reserved[record->kind] += change;
  } else if (record->type == RELEASE) {
    trace->releases[record->kind]++;
    CHECK_LE(0, trace->reserved[record->kind] -= change);
  } else if (record->type == COPY && record->flags & NOT_COPIED) {
    trace->spared += record->size;
  } else if (record->type == COPY) {
    trace->copied[(record->flags & FROM_DEVICE) != 0][record->kind] += record->size;
  }
}

static inline void copy_module_path(const struct record* module, char* path) {
  for (size_t i = module->detail; i < module->length; i++) {
    const struct record* text = module + 1 + i / 24;
    CHECK_EQ(text->type, TEXT);
    *path++ = ((const char*)text)[8 + i % 24];
  }
  *path = '\0';
}

static inline void keep_record(void* record) { (void)record; }

// It calls no malloc of the program's own, which could be traced.
static inline struct trace read_trace(const char* path) {
  struct trace trace = {0};
  FILE* file = fopen(path, "r");
  if (file == NULL) FAIL("no trace %s", path);
  CHECK_EQ(fread(&trace.header, sizeof trace.header, 1, file), 1);
  CHECK(memcmp(trace.header.magic, "\x89OMPMEM\n", 8) == 0 && trace.header.version == 1);
  CHECK(trace.header.header_size == 4096 && trace.header.record_size == sizeof(struct record));
  char* bytes = NULL;
  size_t size = 0;
  FILE* contents = open_memstream(&bytes, &size);
  for (char part[4096]; !feof(file);) fwrite(part, 1, fread(part, 1, sizeof part, file), contents);
  CHECK(fclose(file) == 0 && fclose(contents) == 0);
  trace.file_size = sizeof trace.header + size;

  const struct record *first = (struct record*)bytes, *end = first + size / sizeof *first;
  void* live = NULL;
  uint64_t site = 0;
  for (const struct record* record = first; record < end; record++) {
    if (record->type != 0) replay(&trace, record, &live);
    if (record->type == ALLOCATE || record->type == COPY) site = record->value;
  }
  for (const struct record* record = first; record < end; record++) {
    if (record->type == MODULE && site - record->address < record->size) {
      copy_module_path(record, trace.module_of_last_site);
    }
  }
  tdestroy(live, keep_record);
  free(bytes);
  return trace;
}

// What this process has written so far.
static inline struct trace own_trace(void) { return read_trace(setting("OMPMEM_TRACE")); }

static inline bool last_site_is_ours(const struct trace* trace) {
  char path[4096] = "";
  CHECK(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
  return equals(trace->module_of_last_site, path);
}

#endif
