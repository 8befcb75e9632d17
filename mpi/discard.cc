#include "mpi/discard.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstddef>

namespace ompmem::mpi {
namespace {

constexpr size_t kUnit = size_t{1} << 20;
constexpr size_t kMostMappings = 1024;

constexpr size_t pieces_in(size_t size, size_t piece) { return (size + piece - 1) / piece; }

// MPI forbids a datatype that names an address twice. So every byte gets an address of its own,
// and the same few pages lie behind them again and again.
class Sink {
 public:
  explicit Sink(size_t units) {
    const size_t piece = pieces_in(units, kMostMappings) * kUnit;
    size_ = pieces_in(units * kUnit, piece) * piece;
    base_ = mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    // Beyond that limit, sizing the file would raise a signal.
    rlimit file_size{};
    if (base_ == MAP_FAILED || getrlimit(RLIMIT_FSIZE, &file_size) != 0 ||
        file_size.rlim_cur < piece)
      return;
    const int file = memfd_create("ompmem-discard", MFD_CLOEXEC);
    if (file < 0) return;
    is_usable_ = ftruncate(file, static_cast<off_t>(piece)) == 0;
    for (size_t at = 0; is_usable_ && at < size_; at += piece)
      is_usable_ = mmap(static_cast<char*>(base_) + at, piece, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
    close(file);
  }
  Sink(const Sink&) = delete;
  ~Sink() {
    if (base_ != MAP_FAILED) munmap(base_, size_);
  }

  void* data() const { return is_usable_ ? base_ : nullptr; }

 private:
  void* base_;
  size_t size_;
  bool is_usable_ = false;
};

class ErrorsReturn {
 public:
  explicit ErrorsReturn(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_get_errhandler(comm_, &usual_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ~ErrorsReturn() {
    MPI_Comm_set_errhandler(comm_, usual_);
    MPI_Errhandler_free(&usual_);
  }

 private:
  MPI_Comm comm_;
  MPI_Errhandler usual_ = MPI_ERRHANDLER_NULL;
};

}  // namespace

int discard(MPI_Comm comm, MPI_Message& message, MPI_Count bytes, MPI_Status* status) {
  char small[2048];
  if (static_cast<size_t>(bytes) <= sizeof small)
    return MPI_Mrecv(small, sizeof small, MPI_PACKED, &message, status);
  const size_t units = pieces_in(bytes, kUnit);
  if (const Sink sink(units); sink.data()) {
    MPI_Datatype unit = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(kUnit, MPI_PACKED, &unit);
    MPI_Type_commit(&unit);
    const int error = MPI_Mrecv(sink.data(), static_cast<int>(units), unit, &message, status);
    MPI_Type_free(&unit);
    return error;
  }
  // The truncation is no error of the program's. MPICH raises it on the world's communicator.
  const ErrorsReturn own(comm), world(MPI_COMM_WORLD);
  // Open MPI's single-copy protocol writes all of a message to a contiguous buffer, however short.
  MPI_Datatype with_gap = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_PACKED, &with_gap);
  MPI_Type_commit(&with_gap);
  MPI_Mrecv(small, 1, with_gap, &message, status);
  MPI_Type_free(&with_gap);
  return MPI_SUCCESS;
}

}  // namespace ompmem::mpi
