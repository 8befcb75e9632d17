// A receive that allocates. Once a message is matched no other call can take it, so every path
// below receives it.
#include <algorithm>
#include <climits>
#include <span>
#include <utility>

#include "mpi/datatype.h"
#include "mpi/discard.h"
#include "mpi/errors.h"
#include "mpi/export.h"
#include "mpi/staging.h"

namespace ompmem::mpi {
namespace {

// MPI delivers a message in one piece, so a larger one waits for its copy in pageable memory.
constexpr size_t kMostPinnedPerReceive = size_t{4} << 20;

class OwnedBlock {
 public:
  OwnedBlock() = default;
  OwnedBlock(const OwnedBlock&) = delete;
  ~OwnedBlock() { ompmem_free(address); }

  ompmem_status allocate(Place place, size_t size) { return allocate_in(place, size, &address); }

  void* address = nullptr;
};

// Where a message goes.
class Destination {
 public:
  // The block starts at the elements' origin, or before it if data does.
  ompmem_status allocate(Span data, std::span<const ompmem_range> near) {
    data_ = data;
    if (data.size == 0) return OMPMEM_SUCCESS;
    const size_t size = lead() + data.size;
    if (find_device_near(near, OMPMEM_HOST, device_) != OMPMEM_SUCCESS) device_ = OMPMEM_HOST;
    prefer_pinning_through(device_);
    // The other GPUs are not tried: they are other ranks'.
    if (device_ == OMPMEM_HOST ||
        block_.allocate({OMPMEM_KIND_DEVICE, device_}, size) != OMPMEM_SUCCESS) {
      device_ = OMPMEM_HOST;
      if (block_.allocate({OMPMEM_KIND_PINNED}, size) == OMPMEM_SUCCESS) return OMPMEM_SUCCESS;
      return block_.allocate({OMPMEM_KIND_PAGEABLE}, size);
    }
    return data.size <= kMostPinnedPerReceive
               ? pinned_.allocate(data.size)
               : pageable_.allocate({OMPMEM_KIND_PAGEABLE}, data.size);
  }

  // What MPI is given.
  void* origin() const { return displaced(staged() ? staged() : first_byte(), -data_.offset); }

  ompmem_status deliver() const {
    return staged() ? ompmem_copy(first_byte(), staged(), data_.size) : OMPMEM_SUCCESS;
  }

  int device() const { return device_; }
  void* release() { return std::exchange(block_.address, nullptr); }

 private:
  ptrdiff_t lead() const { return std::max<ptrdiff_t>(data_.offset, 0); }
  void* first_byte() const { return displaced(block_.address, lead()); }
  void* staged() const { return pageable_.address ? pageable_.address : pinned_.data(); }

  Span data_;
  OwnedBlock block_, pageable_;
  StagingBuffer pinned_;
  int device_ = OMPMEM_HOST;
};

// Of elements that hold so many bytes, the last perhaps in part.
int count_elements(const Datatype& type, MPI_Count bytes, int& count) {
  const size_t elements = type.size == 0 ? 0 : (bytes + type.size - 1) / type.size;
  ptrdiff_t reach = 0;
  if ((elements == 0 && bytes != 0) || elements > INT_MAX ||
      __builtin_mul_overflow(elements, type.extent, &reach))
    return describe_error(MPI_ERR_COUNT,
                          "no count of elements of %zu bytes describes a message of %lld; receive "
                          "it with a larger datatype",
                          type.size, static_cast<long long>(bytes));
  count = static_cast<int>(elements);
  return MPI_SUCCESS;
}

}  // namespace
}  // namespace ompmem::mpi

using namespace ompmem::mpi;

OMPMEM_EXPORT int ompmem_recv_alloc(MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                                    const ompmem_range* data, size_t data_count, void** buffer,
                                    int* count, int* device, MPI_Status* status) {
  if (buffer) *buffer = nullptr;
  if (count) *count = 0;
  if (device) *device = OMPMEM_HOST;
  // MPI checks the communicator and the datatype here, while no message depends on them.
  char unused = 0;
  if (const int error = MPI_Recv(&unused, 1, datatype, MPI_PROC_NULL, 0, comm, MPI_STATUS_IGNORE))
    return error;
  const char* missing = !buffer               ? "buffer"
                        : !count              ? "count"
                        : !data && data_count ? "data"
                                              : nullptr;
  if (missing)
    return report(comm, describe_error(MPI_ERR_ARG, "`%s` is null; pass an address", missing));

  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status probed;
  if (const int error = MPI_Mprobe(source, tag, comm, &message, &probed)) return error;
  MPI_Count bytes = 0;
  MPI_Get_elements_x(&probed, MPI_BYTE, &bytes);

  const Datatype type(datatype);
  Destination destination;
  int room = 0;
  int error = count_elements(type, bytes, room);
  if (!error) error = error_class_of(destination.allocate(type.span(room), {data, data_count}));
  if (error) {
    // MPI has given an error of its own to a handler already.
    if (const int own_error = discard(comm, message, bytes, status)) return own_error;
    return report(comm, error);
  }
  if ((error = MPI_Mrecv(room ? destination.origin() : &unused, room, datatype, &message, status)))
    return error;
  if ((error = error_class_of(destination.deliver()))) return report(comm, error);

  *buffer = destination.release();
  *count = room * type.size == static_cast<size_t>(bytes) ? room : MPI_UNDEFINED;
  if (device) *device = destination.device();
  return MPI_SUCCESS;
}
