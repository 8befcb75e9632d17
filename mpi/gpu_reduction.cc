#include "mpi/gpu_reduction.h"

#include <ompmem/reduction.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <initializer_list>

#include "mpi/agreement.h"
#include "mpi/datatype.h"
#include "mpi/errors.h"
#include "mpi/settings.h"
#include "mpi/staging.h"

namespace ompmem::mpi {
namespace {

constexpr size_t kSegmentBytes = size_t{512} << 10;
constexpr size_t kScratchBytes = 4 * kSegmentBytes;

constinit bool has_opted_in = false;
constinit bool is_debugging = false;
constinit int ring_key = MPI_KEYVAL_INVALID;

int release_queues(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  has_opted_in = false;  // Other attributes' callbacks may still reduce.
  ompmem_reduction_release();
  return MPI_Comm_free_keyval(&ring_key);
}

MPI_Comm ring_in(void* attribute) {
  return MPI_Comm_f2c(static_cast<MPI_Fint>(reinterpret_cast<intptr_t>(attribute)));
}

int free_ring(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) {
  MPI_Comm ring = ring_in(attribute);
  return MPI_Comm_free(&ring);
}

// MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF.
void set_up() {
  constexpr const char* kName = "OMPMEM_MPI_GPU_REDUCTION";
  const Setting setting(kName);
  const std::optional<bool> wanted = setting.as_switch();
  if (!wanted)
    fprintf(stderr, "ompmem: %s=\"%.*s\" is ignored; set it to 1 or 0\n", kName, setting.length(),
            setting.text());
  is_debugging = Setting("OMPMEM_DEBUG").as_switch().value_or(false);
  int key = MPI_KEYVAL_INVALID;
  has_opted_in =
      wanted.value_or(false) &&
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_ring, &ring_key, nullptr) == MPI_SUCCESS &&
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_queues, &key, nullptr) == MPI_SUCCESS &&
      MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr) == MPI_SUCCESS;
  if (key != MPI_KEYVAL_INVALID) MPI_Comm_free_keyval(&key);
}

// A copy of the communicator, so that the program's receives cannot match our messages. Unlike
// MPI_Comm_dup, a split runs none of the program's attribute callbacks.
int find_ring(MPI_Comm comm, MPI_Comm& ring) {
  void* attribute = nullptr;
  int found = 0;
  if (const int error = MPI_Comm_get_attr(comm, ring_key, &attribute, &found)) return error;
  if (found) {
    ring = ring_in(attribute);
    return MPI_SUCCESS;
  }
  if (const int error = MPI_Comm_split(comm, 0, 0, &ring)) return error;
  MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
  return MPI_Comm_set_attr(comm, ring_key, reinterpret_cast<void*>(intptr_t{MPI_Comm_c2f(ring)}));
}

std::optional<ompmem_reduction_op> kernels_op(MPI_Op op) {
  if (op == MPI_SUM) return OMPMEM_REDUCE_SUM;
  if (op == MPI_PROD) return OMPMEM_REDUCE_PRODUCT;
  if (op == MPI_MIN) return OMPMEM_REDUCE_MIN;
  if (op == MPI_MAX) return OMPMEM_REDUCE_MAX;
  return std::nullopt;
}

std::optional<ompmem_reduction_type> kernels_type(MPI_Datatype type) {
  const auto is_among = [type](std::initializer_list<MPI_Datatype> types) {
    return std::ranges::find(types, type) != types.end();
  };
  const bool is_signed = is_among({MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG,
                                   MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_INTEGER});
  const bool is_unsigned =
      is_among({MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
                MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T});
  const bool is_floating = is_among({MPI_FLOAT, MPI_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION});
  // An MPI without Fortran may make its types null.
  if (type == MPI_DATATYPE_NULL || !(is_signed || is_unsigned || is_floating)) return std::nullopt;
  const size_t size = Datatype(type).size;
  if (is_floating && size == 4) return OMPMEM_REDUCE_FLOAT;
  if (is_floating && size == 8) return OMPMEM_REDUCE_DOUBLE;
  if (size == 1) return is_signed ? OMPMEM_REDUCE_INT8 : OMPMEM_REDUCE_UINT8;
  if (size == 2) return is_signed ? OMPMEM_REDUCE_INT16 : OMPMEM_REDUCE_UINT16;
  if (size == 4) return is_signed ? OMPMEM_REDUCE_INT32 : OMPMEM_REDUCE_UINT32;
  if (size == 8) return is_signed ? OMPMEM_REDUCE_INT64 : OMPMEM_REDUCE_UINT64;
  return std::nullopt;
}

bool is_device_array(const void* buffer, size_t alignment) {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  return reinterpret_cast<uintptr_t>(buffer) % alignment == 0 &&
         ompmem_query(buffer, &info) == OMPMEM_SUCCESS && info.kind == OMPMEM_KIND_DEVICE;
}

size_t divide_up(size_t dividend, size_t divisor) { return (dividend + divisor - 1) / divisor; }

// A round has one segment for each rank. A segment starts at the rank of its number and goes round
// the ring, gathering each rank's part; then it goes on round, and each rank keeps the result. So
// all get the same bits. Two rounds take turns: MPI moves one's while the kernel has the other's.
class RingAllreduce {
 public:
  // `whole` is the step that a single rank would take.
  RingAllreduce(const ompmem_reduction_step& whole, MPI_Datatype datatype, char* scratch,
                MPI_Comm ring)
      : whole_(whole), type_(datatype), scratch_(scratch), ring_(ring) {
    MPI_Comm_rank(ring, &rank_);
    MPI_Comm_size(ring, &ranks_);
    rounds_ = 2 * divide_up(whole.count * type_.size, 2 * kSegmentBytes * ranks_);
    // Each segment is as well aligned as the buffer, up to a GPU's widest access.
    constexpr size_t kRow = 128;
    if (rounds_ > 0) segment_length_ = divide_up(whole.count, rounds_ * ranks_ * kRow) * kRow;
  }

  // After a failure it still sends and receives everything, since the other ranks wait for that.
  // Returns MPI's first error.
  int run(ompmem_reduction_queue queue, DeferredError& failure) const {
    int error = MPI_SUCCESS;
    std::optional<Stage> unsent;
    for (size_t pair = 0; pair < rounds_; pair += 2)
      for (int hops = 0; hops <= last_hop(); ++hops)
        for (const Stage stage : {Stage{pair, hops}, Stage{pair + 1, hops}}) {
          const ompmem_reduction_step step = step_of(stage);
          if (!failure) failure.check(ompmem_reduction_post(queue, &step));
          // A post waits for the step before.
          const int result = unsent ? pass_on(*unsent) : MPI_SUCCESS;
          if (error == MPI_SUCCESS) error = result;
          unsent = hops < last_hop() ? std::optional(stage) : std::nullopt;
        }
    return error;
  }

 private:
  // This rank's dealings with the segment that has made so many hops.
  struct Stage {
    size_t round;
    int hops;
  };

  struct Segment {
    ptrdiff_t offset;
    size_t count;
  };

  int last_hop() const { return 2 * (ranks_ - 1); }
  int rank_behind(int hops) const { return (rank_ + ranks_ - hops % ranks_) % ranks_; }

  Segment segment_of(Stage stage) const {
    const size_t number = stage.round * ranks_ + rank_behind(stage.hops);
    const size_t first = std::min(number * segment_length_, whole_.count);
    return {static_cast<ptrdiff_t>(first * type_.size),
            std::min(segment_length_, whole_.count - first)};
  }

  char* buffer_of(Stage stage) const {
    return scratch_ + (stage.round % 2 * 2 + stage.hops % 2) * kSegmentBytes;
  }

  ompmem_reduction_step step_of(Stage stage) const {
    const auto [offset, count] = segment_of(stage);
    char* buffer = buffer_of(stage);
    const char* own_part = displaced(whole_.left, offset);
    char* answer = displaced(whole_.result, offset);
    if (stage.hops >= ranks_)
      return {whole_.op, whole_.type, count, buffer, nullptr, answer, nullptr};
    return {whole_.op,
            whole_.type,
            count,
            own_part,
            stage.hops > 0 ? buffer : nullptr,
            buffer,
            stage.hops == ranks_ - 1 ? answer : nullptr};
  }

  int pass_on(Stage stage) const {
    const Stage next{stage.round, stage.hops + 1};
    return MPI_Sendrecv(buffer_of(stage), static_cast<int>(segment_of(stage).count), type_.handle,
                        (rank_ + 1) % ranks_, 0, buffer_of(next),
                        static_cast<int>(segment_of(next).count), type_.handle, rank_behind(1), 0,
                        ring_, MPI_STATUS_IGNORE);
  }

  ompmem_reduction_step whole_;
  Datatype type_;
  char* scratch_;
  MPI_Comm ring_;
  int rank_ = 0;
  int ranks_ = 1;
  size_t rounds_ = 0;
  size_t segment_length_ = 0;
};

}  // namespace

bool can_reduce_on_gpu(const void* sendbuf, const void* recvbuf, MPI_Datatype datatype, MPI_Op op) {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up);
  if (!has_opted_in || !kernels_op(op) || !kernels_type(datatype)) return false;
  const size_t size = Datatype(datatype).size;
  return is_device_array(recvbuf, size) &&
         (sendbuf == MPI_IN_PLACE || is_device_array(sendbuf, size));
}

std::optional<int> allreduce_on_gpu(const void* sendbuf, void* recvbuf, int count,
                                    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  MPI_Comm ring = MPI_COMM_NULL;
  if (const int error = find_ring(comm, ring)) return error;
  if (sendbuf == MPI_IN_PLACE) sendbuf = recvbuf;
  const ompmem_reduction_step whole{*kernels_op(op),
                                    *kernels_type(datatype),
                                    static_cast<size_t>(count),
                                    sendbuf,
                                    nullptr,
                                    recvbuf,
                                    nullptr};
  const size_t size = whole.count * Datatype(datatype).size;

  // Freed only once the kernel has stopped.
  StagingBuffer scratch;
  ompmem_reduction_queue queue = nullptr;
  if (scratch.allocate(kScratchBytes) == OMPMEM_SUCCESS) {
    const ompmem_range buffers[] = {
        {recvbuf, size}, {sendbuf, size}, {scratch.data(), kScratchBytes}};
    ompmem_reduction_begin(buffers, std::size(buffers), &queue);
  }
  if (!queue && is_debugging)
    fprintf(stderr, "ompmem: an allreduce is staged: %s\n", ompmem_last_error());
  int64_t anyone_lacks = !queue;
  if (const int error = agree_on_largest({&anyone_lacks, 1}, comm); error || anyone_lacks) {
    if (queue) ompmem_reduction_end(queue);
    return error != MPI_SUCCESS ? std::optional(error) : std::nullopt;
  }

  DeferredError failure;
  const int ring_error = RingAllreduce(whole, datatype, scratch.data(), ring).run(queue, failure);
  failure.check(ompmem_reduction_end(queue));

  // What a failed rank has passed on is in everyone's result.
  int64_t anyone_failed = failure || ring_error != MPI_SUCCESS;
  if (const int error = agree_on_largest({&anyone_failed, 1}, comm); error || !anyone_failed)
    return error;
  if (failure) return failure.report(comm);
  ompmem_set_error(OMPMEM_ERROR_DRIVER, 0,
                   ring_error != MPI_SUCCESS
                       ? "MPI failed to pass on part of an allreduce; see its error code"
                       : "the allreduce failed on another rank; see that rank's error");
  return report(comm, ring_error != MPI_SUCCESS ? ring_error : MPI_ERR_OTHER);
}

}  // namespace ompmem::mpi
