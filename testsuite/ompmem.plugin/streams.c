// CUDA's fence and markers end no sooner than the work before them, and outlive their contexts.
// test-links: unlinked
// test-backends: cuda-*
#include "testsuite/ompmem.plugin/plugins.h"
#include "testsuite/support/process.h"

#include <stdatomic.h>

// Work that a real driver also keeps pending, until it is let go, and for a moment after.
struct work {
  atomic_bool may_end, has_ended;
};

static void do_work(void* stream, int status, void* data) {
  (void)stream, (void)status;
  struct work* work = data;
  for (int waited = 0; !work->may_end && waited < MILLISECONDS_UNTIL_HUNG; waited++) usleep(1000);
  if (!on_simulator()) usleep(20000);
  work->has_ended = true;
}

static void submit(void* stream, struct work* work) {
  CHECK_EQ(CUDA_CALL(cuStreamAddCallback, (void*, __typeof__(&do_work), void*, unsigned), stream,
                     do_work, work, 0),
           0);
}

static struct ompmem_plugin_marker mark_stream(void* stream) { return mark((uintptr_t)stream); }

static bool is_open(int device) {
  unsigned flags = 0;
  int active = 0;
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxGetState, (int, unsigned*, int*), device, &flags, &active),
           0);
  return active != 0;
}

static void waiting_opens_no_device(void) {
  CHECK(HOOK(current_context)() == NULL && HOOK(fence)(0, NULL, 0));
  const struct ompmem_plugin_marker marker = mark_stream(NULL);
  CHECK(is_reached(&marker) && !is_open(0));
}

static void a_fence_covers_the_primary_and_the_given_contexts(void* primary, void* own) {
  struct work in_primary = {true, false}, in_own = {true, false};
  void *primary_stream = new_stream(primary), *own_stream = new_stream(own);
  submit(primary_stream, &in_primary);
  CHECK(HOOK(fence)(0, NULL, 0) && in_primary.has_ended);

  enter_context(own);
  void* contexts[] = {NULL, HOOK(current_context)(), primary, HOOK(current_context)()};
  leave_context();
  submit(own_stream, &in_own);
  const uint64_t waits = on_simulator() ? sim()->call_count("cuCtxSynchronize") : 0;
  CHECK(HOOK(fence)(0, contexts, COUNT(contexts)) && in_own.has_ended);
  if (on_simulator()) CHECK_EQ(sim()->call_count("cuCtxSynchronize"), waits + 2);
  CHECK(HOOK(current_context)() == NULL);
}

static void check_marker_follows(void* stream, struct work* work, void* idle_stream) {
  const struct ompmem_plugin_marker marker = mark_stream(stream);
  CHECK(!is_reached(&marker));
  // A real GPU may put two streams in one hardware queue.
  if (on_simulator()) wait_for(mark_stream(idle_stream));
  CHECK(!is_reached(&marker));
  work->may_end = true;
  wait_for(marker);
  CHECK(work->has_ended);
}

static void markers_follow_their_own_stream(void* context) {
  void *own = new_stream(context), *idle = new_stream(context);
  struct work unentered = {false, false};
  submit(own, &unentered);
  check_marker_follows(own, &unentered, idle);
  CHECK(HOOK(current_context)() == NULL);

  void* streams[] = {own, NULL, LEGACY_STREAM, PER_THREAD_STREAM};
  enter_context(context);
  for (size_t i = 0; i < COUNT(streams); i++) {
    struct work work = {false, false};
    submit(streams[i], &work);
    check_marker_follows(streams[i], &work, idle);
  }
  CHECK(HOOK(current_context)() == context);
  leave_context();
}

static void without_a_context_the_primary_one_is_meant(void* primary) {
  struct work work = {false, false};
  void* idle = new_stream(primary);
  enter_context(primary);
  submit(NULL, &work);
  leave_context();
  check_marker_follows(NULL, &work, idle);
}

static uint64_t queue_of(void* context, void* stream) {
  enter_context(context);
  const struct ompmem_plugin_marker marker = mark_stream(stream);
  leave_context();
  wait_for(marker);
  return marker.queue;
}

static void* queue_of_this_thread(void* context) {
  return (void*)queue_of(context, PER_THREAD_STREAM);
}

static void queues_tell_streams_apart(void* primary, void* own) {
  void* stream = new_stream(own);
  const uint64_t queues[] = {queue_of(primary, NULL),
                             queue_of(primary, PER_THREAD_STREAM),
                             queue_of(own, stream),
                             queue_of(own, new_stream(own)),
                             queue_of(own, NULL),
                             queue_of(own, PER_THREAD_STREAM),
                             (uint64_t)run_in_thread(queue_of_this_thread, own),
                             (uint64_t)run_in_thread(queue_of_this_thread, own)};
  for (size_t i = 0; i < COUNT(queues); i++)
    for (size_t j = 0; j < i; j++) CHECK(queues[i] != queues[j]);
  CHECK_EQ(queue_of(primary, LEGACY_STREAM), queues[0]);
  CHECK_EQ(queue_of(primary, PER_THREAD_STREAM), queues[1]);
  CHECK_EQ(queue_of(primary, stream), queues[2]);
}

static void* mark_in_a_loop(void* stream) {
  struct ompmem_plugin_marker markers[10];
  for (int step = 0; step < 20; step++) {
    for (size_t i = 0; i < COUNT(markers); i++) markers[i] = mark_stream(stream);
    for (size_t i = 0; i < COUNT(markers); i++) wait_for(markers[i]);
  }
  return NULL;
}

static void events_are_reused(void* primary, void* own) {
  void* streams[] = {new_stream(primary), new_stream(own), new_stream(own)};
  mark_in_a_loop(streams[0]);
  mark_in_a_loop(streams[1]);
  const uint64_t events = on_simulator() ? sim()->call_count("cuEventCreate") : 0;
  for (size_t i = 0; i < COUNT(streams); i++) mark_in_a_loop(streams[i]);
  if (on_simulator()) CHECK_EQ(sim()->call_count("cuEventCreate"), events);

  pthread_t threads[COUNT(streams)];
  for (size_t i = 0; i < COUNT(threads); i++) threads[i] = start_thread(mark_in_a_loop, streams[i]);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
}

static void a_destroyed_context_has_no_work(void* own) {
  const struct ompmem_plugin_marker marker = mark_stream(new_stream(own));
  destroy_context(own);
  CHECK(is_reached(&marker) && HOOK(fence)(0, &own, 1));
}

static void a_reset_context_starts_afresh(void* primary) {
  const struct ompmem_plugin_marker first = mark_stream(NULL), second = mark_stream(NULL);
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
  CHECK(is_reached(&first) && HOOK(fence)(0, &primary, 1) && !is_open(0));
  primary = primary_context(0);
  CHECK(is_reached(&second));
  mark_in_a_loop(new_stream(primary));
  markers_follow_their_own_stream(primary);
}

static void a_capture_is_refused(void* primary) {
  enum { RELAXED_MODE = 2 };
  void* stream = new_stream(primary);
  struct ompmem_plugin_marker marker;
  CHECK_EQ(CUDA_CALL(cuStreamBeginCapture_v2, (void*, int), stream, RELAXED_MODE), 0);
  CHECK(!HOOK(mark_stream)(0, stream, &marker) && blames("captured"));
}

int main(void) {
  CHECK(open_plugin_of_backend() > 0);
  waiting_opens_no_device();
  void *primary = primary_context(0), *own = new_context(0);
  a_fence_covers_the_primary_and_the_given_contexts(primary, own);
  markers_follow_their_own_stream(primary);
  markers_follow_their_own_stream(own);
  without_a_context_the_primary_one_is_meant(primary);
  queues_tell_streams_apart(primary, own);
  events_are_reused(primary, own);
  a_destroyed_context_has_no_work(own);
  a_reset_context_starts_afresh(primary);
  a_capture_is_refused(primary_context(0));
  return 0;
}
