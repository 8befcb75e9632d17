// Calls that meet a running kernel or a graph capture.
#include "testsuite/gpu/probe/cuda.h"
#include "testsuite/support/process.h"

// `spin` takes nanoseconds, and `store` an address.
static const char kernels[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry spin(.param .u64 time) {\n"
    "  .reg .u64 %end, %now; .reg .pred %early;\n"
    "  ld.param.u64 %end, [time]; mov.u64 %now, %globaltimer; add.u64 %end, %end, %now;\n"
    "again: mov.u64 %now, %globaltimer; setp.lt.u64 %early, %now, %end; @%early bra again;\n"
    "  ret;\n}\n"
    ".visible .entry store(.param .u64 place) {\n"
    "  .reg .u64 %at; ld.param.u64 %at, [place]; st.u64 [%at], %at; ret;\n}\n"
    ".visible .entry fail(.param .u64 unused) {\n  trap;\n}\n";

enum { SPIN_NANOSECONDS = 400000000 };

static void launch(const char* name, uintptr_t stream, uint64_t argument) {
  uintptr_t module = 0, function = 0;
  void* parameters[] = {&argument};
  NEED(cuModuleLoadData, WORD(&module), WORD(kernels));
  NEED(cuModuleGetFunction, WORD(&function), module, WORD(name));
  NEED(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, WORD(parameters), 0);
}

// The calls that a pool makes as it grows and shrinks. Each gets the memory that `prepare` made.
static int allocate_pinned(char* unused) { return (void)unused, try_pinned(4 * MIB); }
static int allocate_managed(char* unused) { return (void)unused, try_managed(4 * MIB); }
static int allocate_on_device(char* memory) { return CALL(cuMemAlloc_v2, WORD(&memory), 4 * MIB); }
static int free_pinned(char* memory) { return CALL(cuMemFreeHost, WORD(memory)); }
static int free_other(char* memory) { return CALL(cuMemFree_v2, WORD(memory)); }
static int pin(char* memory) { return try_register(memory, 4 * MIB); }
static int unpin(char* memory) { return CALL(cuMemHostUnregister, WORD(memory)); }
static int fence(char* unused) { return (void)unused, CALL(cuCtxSynchronize, 0); }
static int use_legacy_stream(char* memory) { return CALL(cuMemsetD8Async, WORD(memory), 0, 1, 1); }

static const struct call {
  const char* name;
  char* (*prepare)(size_t size);
  int (*make)(char* memory);
} calls[] = {{"cuMemHostAlloc", fresh_pages, allocate_pinned},
             {"cuMemAllocManaged", fresh_pages, allocate_managed},
             {"cuMemAlloc", fresh_pages, allocate_on_device},
             {"cuMemFreeHost", new_pinned, free_pinned},
             {"cuMemFree of managed", new_managed, free_other},
             {"cuMemFree", new_on_device, free_other},
             {"cuMemHostRegister", fresh_pages, pin},
             {"cuMemHostUnregister", new_registered, unpin},
             {"the legacy stream", new_on_device, use_legacy_stream},
             {"cuCtxSynchronize", fresh_pages, fence}};

static void calls_that_wait(void) {
  open_gpu();
  const uintptr_t stream = new_stream();
  for (size_t i = 0; i < COUNT(calls); i++) {
    char* memory = calls[i].prepare(4 * MIB);
    launch("spin", stream, SPIN_NANOSECONDS);
    need(calls[i].name, calls[i].make(memory));
    say_whether(calls[i].name, CALL(cuStreamQuery, stream) == 0);
    NEED(cuStreamSynchronize, stream);
  }
}

static void free_in_another_context(void) {
  uintptr_t other = 0;
  const uintptr_t primary = open_gpu();
  char* pinned = new_pinned(4 * MIB);
  NEED(cuCtxCreate_v2, WORD(&other), 0, 0);
  const uintptr_t stream = new_stream();
  launch("spin", stream, SPIN_NANOSECONDS);
  NEED(cuCtxSetCurrent, primary);
  need("cuMemFreeHost", free_pinned(pinned));
  NEED(cuCtxSetCurrent, other);
  say_whether("cuMemFreeHost", CALL(cuStreamQuery, stream) == 0);
}

enum { GLOBAL_MODE = 0, RELAXED_MODE = 2 };

struct bystander {
  uintptr_t context;
  int mode, status;
  const struct call* call;
  char* memory;
};

static void* call_beside_capture(void* data) {
  struct bystander* bystander = data;
  NEED(cuCtxSetCurrent, bystander->context);
  NEED(cuThreadExchangeStreamCaptureMode, WORD(&bystander->mode));
  bystander->status = bystander->call->make(bystander->memory);
  return NULL;
}

// Each answer is the status of another thread's call, and then that of ending the capture.
static void capture_beside(int mode) {
  const uintptr_t context = open_gpu();
  for (size_t i = 0; i < COUNT(calls); i++) {
    struct bystander bystander = {context, mode, 0, &calls[i], calls[i].prepare(4 * MIB)};
    uintptr_t stream = new_stream(), graph = 0;
    NEED(cuStreamBeginCapture_v2, stream, GLOBAL_MODE);
    run_in_thread(call_beside_capture, &bystander);
    const int ending = CALL(cuStreamEndCapture, stream, WORD(&graph));
    say("%s: %d, then %d", calls[i].name, bystander.status, ending);
  }
}

static void capture_beside_default(void) { capture_beside(GLOBAL_MODE); }
static void capture_beside_relaxed(void) { capture_beside(RELAXED_MODE); }

static void managed_during_kernel(void) {
  enum { CONCURRENT_MANAGED_ACCESS = 89 };
  int concurrent = 0;
  open_gpu();
  NEED(cuDeviceGetAttribute, WORD(&concurrent), CONCURRENT_MANAGED_ACCESS, 0);
  say_whether("promised", concurrent);
  char *pinned = new_pinned(PAGE), *managed = new_managed(PAGE);
  launch("spin", new_stream(), SPIN_NANOSECONDS);
  say_whether("pinned memory works", holds(filled(pinned, PAGE, 1), PAGE, 1));
  say_whether("managed memory works", holds(filled(managed, PAGE, 1), PAGE, 1));
}

static void memory_of_another_context(void) {
  uintptr_t own = 0;
  NEED(cuInit, 0);
  NEED(cuCtxCreate_v2, WORD(&own), 0, 0);
  char* memory = new_on_device(PAGE);
  open_gpu();
  launch("store", 0, WORD(memory));
  say("a kernel's store: %d", CALL(cuCtxSynchronize, 0));
}

static void sticky_error(void) {
  open_gpu();
  char* pinned = filled(new_pinned(PAGE), PAGE, 1);
  launch("fail", 0, 0);
  say("the kernel: %d", CALL(cuCtxSynchronize, 0));
  say("allocating: %d", try_pinned(PAGE));
  say_whether("pinned memory is known", pointer_attribute(MEMORY_TYPE, pinned));
  say_whether("it is readable", holds(pinned, PAGE, 1));
  say("freeing it: %d", free_pinned(pinned));
}

const struct question cuda_work_questions[] = {
    {"waits-for-a-kernel", calls_that_wait},
    {"waits-for-another-context", free_in_another_context},
    {"call-during-capture", capture_beside_default},
    {"relaxed-call-during-capture", capture_beside_relaxed},
    {"host-access-during-kernel", managed_during_kernel},
    {"memory-of-another-context", memory_of_another_context},
    {"after-a-kernel-fails", sticky_error},
    {NULL, NULL}};
