#include "mpi/agreement.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <numeric>

#include "mpi/errors.h"
#include "mpi/settings.h"

namespace ompmem::mpi {
namespace {

constexpr char kVariable[] = "OMPMEM_MPI_PIECE";

constinit size_t own_piece_size = 0;
constinit int checked_key = MPI_KEYVAL_INVALID;

// Spares most calls the attribute's lookup, which takes a lock. MPI reuses handles, so the
// attribute's deletion clears it.
constinit std::atomic<MPI_Comm> last_checked{};

int forget(MPI_Comm comm, int, void*, void*) {
  last_checked.compare_exchange_strong(comm, MPI_Comm{});
  return MPI_SUCCESS;
}

void set_up() {
  const Setting setting(kVariable);
  own_piece_size = setting.length() == 0 ? kDefaultPieceSize : setting.as_size(kLargestPieceSize);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &checked_key, nullptr);
}

int compare_piece_sizes(MPI_Comm comm) {
  const auto own = static_cast<int64_t>(own_piece_size);
  int64_t bounds[2] = {own, -own};
  int is_inter = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  // An intercommunicator gives each group the other's result, so a second round brings its own.
  for (int round = 0; round <= is_inter; ++round) {
    int64_t others[2];
    if (const int error = MPI_Allreduce(bounds, others, 2, MPI_INT64_T, MPI_MAX, comm))
      return error;
    for (int i = 0; i < 2; ++i) bounds[i] = std::max(bounds[i], others[i]);
  }
  const int64_t largest = bounds[0], smallest = -bounds[1];
  const Setting setting(kVariable);
  if (own == 0)
    describe_error(MPI_ERR_ARG, "%s=\"%.*s\" is no piece size; set it to one such as 4M, up to 1G",
                   kVariable, setting.length(), setting.text());
  else if (smallest == 0)
    describe_error(MPI_ERR_ARG, "%s is bad on another rank; give all ranks one size", kVariable);
  else if (smallest != largest)
    describe_error(MPI_ERR_ARG,
                   "%s differs between ranks, from %" PRId64 " to %" PRId64
                   " bytes; give all ranks one size",
                   kVariable, smallest, largest);
  else
    return MPI_SUCCESS;
  return report(comm, MPI_ERR_ARG);
}

void least_common_multiple(void* in, void* in_out, int* count, MPI_Datatype*) {
  auto* results = static_cast<uint64_t*>(in_out);
  for (int i = 0; i < *count; ++i) results[i] = std::lcm(results[i], static_cast<uint64_t*>(in)[i]);
}

}  // namespace

size_t piece_size() { return own_piece_size; }

int check_piece_size(MPI_Comm comm) {
  if (comm != MPI_Comm{} && comm == last_checked.load(std::memory_order_acquire))
    return MPI_SUCCESS;
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up);
  void* unused = nullptr;
  int is_checked = 0;
  if (const int error = MPI_Comm_get_attr(comm, checked_key, &unused, &is_checked)) return error;
  if (!is_checked) {
    if (const int error = compare_piece_sizes(comm)) return error;
    if (const int error = MPI_Comm_set_attr(comm, checked_key, nullptr)) return error;
  }
  last_checked.store(comm, std::memory_order_release);
  return MPI_SUCCESS;
}

int agree_on_largest(std::span<int64_t> values, MPI_Comm comm) {
  return MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                       MPI_MAX, comm);
}

int agree_on_multiple(uint64_t& value, MPI_Comm comm) {
  MPI_Op op = MPI_OP_NULL;
  if (const int error = MPI_Op_create(least_common_multiple, 1, &op)) return error;
  const int error = MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, op, comm);
  MPI_Op_free(&op);
  return error;
}

}  // namespace ompmem::mpi
