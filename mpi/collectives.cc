// The collectives of <ompmem_mpi.h>: which buffers count on which rank, and how each is cut.
// Arguments that are plainly bad go straight to MPI, which reports them in its own way.
#include <ompmem_mpi.h>

#include <numeric>

#include "mpi/export.h"
#include "mpi/gpu_reduction.h"
#include "mpi/pipeline.h"

namespace ompmem::mpi {
namespace {

struct Group {
  explicit Group(MPI_Comm comm) {
    MPI_Comm_test_inter(comm, &is_inter);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    peers = size;
    if (is_inter) MPI_Comm_remote_size(comm, &peers);
  }

  bool has_root(int root) const {
    return (root >= 0 && root < peers) || (is_inter && (root == MPI_ROOT || root == MPI_PROC_NULL));
  }
  bool is_root(int root) const { return root == (is_inter ? MPI_ROOT : rank); }

  int is_inter = 0, rank = 0, size = 0;
  int peers = 0;  // The ranks that send to a root.
};

bool is_plausible(int count, MPI_Datatype type, MPI_Comm comm) {
  return count >= 0 && type != MPI_DATATYPE_NULL && type != MPI_Datatype{} && comm != MPI_COMM_NULL;
}

// A sequence in windows of equal length, but for the last.
struct Windows {
  // The length is a multiple of `grain`, and as near to `wanted` as that allows.
  Windows(size_t whole, size_t wanted, size_t grain = 1)
      : total(whole), length(std::max<size_t>(wanted / grain, 1) * grain) {}

  size_t count() const { return (total + length - 1) / length; }
  Slice operator[](size_t i) const { return intersection({i * length, length}, {0, total}); }

  size_t total, length;
};

// The part of `block` that is in `window`, counted from the block's start.
Slice part_of(Slice block, Slice window) {
  const Slice common = intersection(block, window);
  return common.count ? Slice{common.first - block.first, common.count} : Slice{};
}

// The four reductions in which element i of the result depends on element i of each rank alone.
class Elementwise {
 public:
  Elementwise(const void* sendbuf, bool sends, void* recvbuf, bool receives, int count,
              MPI_Datatype type, MPI_Comm comm, bool is_root = false)
      : type_(type),
        count_(count),
        receives_(receives),
        collective_{comm, Buffer(sendbuf, type_, sends ? count : 0),
                    Buffer(recvbuf, type_, receives || sendbuf == MPI_IN_PLACE ? count : 0),
                    is_root} {}

  int make_plan(bool can_use_gpu = false) {
    return mpi::make_plan(collective_, count_ * type_.size, plan_, can_use_gpu);
  }
  const Plan& plan() const { return plan_; }

  // With `call(sendbuf, recvbuf, count)`.
  template <class Call>
  int run(Call call) const {
    const auto step_for = [&](Slice slice) { return Step{slice, receives_ ? slice : Slice{}}; };
    if (!plan_.cuts)
      return run_whole(collective_, step_for({0, count_}), [&](const void* from, void* to) {
        return call(from, to, static_cast<int>(count_));
      });
    const Windows windows(count_, plan_.piece_bytes / type_.size);
    return Pipeline(collective_, plan_)
        .run(
            windows.count(), [&](size_t i) { return step_for(windows[i]); },
            [&](size_t i, const void* from, void* to) {
              return call(from, to, static_cast<int>(windows[i].count));
            });
  }

  template <class Call>
  int plan_and_run(Call call) {
    const int error = make_plan();
    return error ? error : run(call);
  }

 private:
  Datatype type_;
  size_t count_;
  bool receives_;
  Collective collective_;
  Plan plan_;
};

// Room for MPI's arrays of counts. If there is none, the pipeline fails on all ranks before a call.
int* allocate_counts(StagingBuffer& buffer, size_t count, Pipeline& pipeline) {
  pipeline.error().check(buffer.allocate(count * sizeof(int), false));
  return reinterpret_cast<int*>(buffer.data());
}

// Each step reduces a window of the whole vector, and scatters it to the ranks whose blocks it
// meets. `count_of(rank)` is a block's length, and `whole(sendbuf, recvbuf)` MPI's own function.
template <class CountOf, class Whole>
int reduce_scatter(const void* sendbuf, void* recvbuf, CountOf count_of, MPI_Datatype datatype,
                   MPI_Op op, MPI_Comm comm, Whole whole) {
  const Group group(comm);
  size_t total = 0;
  Slice own;
  for (int rank = 0; rank < group.size; ++rank) {
    if (count_of(rank) < 0) return whole(sendbuf, recvbuf);
    if (rank == group.rank) own = {total, static_cast<size_t>(count_of(rank))};
    total += count_of(rank);
  }
  const Datatype type(datatype);
  const bool is_in_place = sendbuf == MPI_IN_PLACE;
  Collective collective{comm, Buffer(sendbuf, type, total),
                        Buffer(recvbuf, type, is_in_place ? total : own.count)};
  Plan plan;
  if (const int error = make_plan(collective, total * type.size, plan)) return error;
  if (!plan.cuts) return run_whole(collective, {{0, total}, {0, own.count}}, whole);

  // A result lands at or before its own input, so never on a later window's. But it may land in its
  // own window, so even the host's is staged.
  if (is_in_place) {
    collective.send = collective.receive;
    collective.receive.is_staged = true;
  }
  const Windows windows(total, plan.piece_bytes / type.size);
  Pipeline pipeline(collective, plan);
  StagingBuffer scratch;
  int* counts = allocate_counts(scratch, group.size, pipeline);
  return pipeline.run(
      windows.count(),
      [&](size_t i) {
        return Step{windows[i], part_of(own, windows[i])};
      },
      [&](size_t i, const void* from, void* to) {
        Slice block;
        for (int rank = 0; rank < group.size; ++rank) {
          block = {block.end(), static_cast<size_t>(count_of(rank))};
          counts[rank] = static_cast<int>(intersection(block, windows[i]).count);
        }
        return MPI_Reduce_scatter(from, to, counts, datatype, op, comm);
      });
}

Slice in_elements(Slice bytes, const Buffer& buffer) {
  if (!buffer.type) return {};
  return {bytes.first / buffer.type->size, bytes.count / buffer.type->size};
}

// Each step fills a window of the root's buffer. The ranks' types may differ, so windows are
// measured in bytes of data, and end where every type ends an element.
int gather_in_pieces(const Collective& collective, const Plan& plan, const Group& group,
                     size_t block_bytes, int root) {
  const Buffer &send = collective.send, &receive = collective.receive;
  uint64_t grain = std::lcm(send.type ? send.type->size : 1, receive.type ? receive.type->size : 1);
  if (const int error = agree_on_multiple(grain, collective.comm)) return error;
  const Windows windows(block_bytes * group.size, plan.piece_bytes, grain);
  const auto block_of = [&](int rank) { return Slice{rank * block_bytes, block_bytes}; };
  const auto step_at = [&](size_t i) {
    const Slice own = block_of(group.rank);
    return Step{send.address == MPI_IN_PLACE ? in_elements(intersection(own, windows[i]), receive)
                                             : in_elements(part_of(own, windows[i]), send),
                in_elements(windows[i], receive)};
  };

  Pipeline pipeline(collective, plan);
  StagingBuffer scratch;
  const int senders = group.is_root(root) ? group.size : 0;
  int* counts = allocate_counts(scratch, 2 * senders, pipeline);
  return pipeline.run(windows.count(), step_at, [&](size_t i, const void* from, void* to) {
    int* displacements = counts + senders;
    for (int rank = 0; rank < senders; ++rank) {
      const Slice part = in_elements(part_of(windows[i], block_of(rank)), receive);
      counts[rank] = static_cast<int>(part.count);
      displacements[rank] = static_cast<int>(part.first);
    }
    return MPI_Gatherv(from, static_cast<int>(step_at(i).input.count),
                       send.type ? send.type->handle : MPI_BYTE, to, counts, displacements,
                       receive.type ? receive.type->handle : MPI_BYTE, root, collective.comm);
  });
}

}  // namespace
}  // namespace ompmem::mpi

using namespace ompmem::mpi;

OMPMEM_EXPORT int ompmem_allreduce(const void* sendbuf, void* recvbuf, int count,
                                   MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  const auto call = [&](const void* from, void* to, int length) {
    return MPI_Allreduce(from, to, length, datatype, op, comm);
  };
  if (!is_plausible(count, datatype, comm)) return call(sendbuf, recvbuf, count);
  Elementwise reduction(sendbuf, true, recvbuf, true, count, datatype, comm);
  if (const int error = reduction.make_plan(can_reduce_on_gpu(sendbuf, recvbuf, datatype, op)))
    return error;
  if (reduction.plan().all_can_use_gpu)
    if (const auto result = allreduce_on_gpu(sendbuf, recvbuf, count, datatype, op, comm))
      return *result;
  return reduction.run(call);
}

OMPMEM_EXPORT int ompmem_reduce(const void* sendbuf, void* recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm) {
  const auto call = [&](const void* from, void* to, int length) {
    return MPI_Reduce(from, to, length, datatype, op, root, comm);
  };
  if (comm == MPI_COMM_NULL) return call(sendbuf, recvbuf, count);
  const Group group(comm);
  if (!group.has_root(root) || (root != MPI_PROC_NULL && !is_plausible(count, datatype, comm)))
    return call(sendbuf, recvbuf, count);
  if (root == MPI_PROC_NULL) {
    const int error = check_piece_size(comm);
    return error ? error : call(sendbuf, recvbuf, count);
  }
  const bool is_root = group.is_root(root);
  return Elementwise(sendbuf, root >= 0, recvbuf, is_root, count, datatype, comm, is_root)
      .plan_and_run(call);
}

OMPMEM_EXPORT int ompmem_scan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                              MPI_Op op, MPI_Comm comm) {
  const auto call = [&](const void* from, void* to, int length) {
    return MPI_Scan(from, to, length, datatype, op, comm);
  };
  if (!is_plausible(count, datatype, comm)) return call(sendbuf, recvbuf, count);
  return Elementwise(sendbuf, true, recvbuf, true, count, datatype, comm).plan_and_run(call);
}

OMPMEM_EXPORT int ompmem_exscan(const void* sendbuf, void* recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  const auto call = [&](const void* from, void* to, int length) {
    return MPI_Exscan(from, to, length, datatype, op, comm);
  };
  if (!is_plausible(count, datatype, comm)) return call(sendbuf, recvbuf, count);
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return Elementwise(sendbuf, true, recvbuf, rank != 0, count, datatype, comm).plan_and_run(call);
}

OMPMEM_EXPORT int ompmem_reduce_scatter(const void* sendbuf, void* recvbuf, const int recvcounts[],
                                        MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  const auto whole = [&](const void* from, void* to) {
    return MPI_Reduce_scatter(from, to, recvcounts, datatype, op, comm);
  };
  if (!recvcounts || !is_plausible(0, datatype, comm)) return whole(sendbuf, recvbuf);
  return reduce_scatter(
      sendbuf, recvbuf, [&](int rank) { return recvcounts[rank]; }, datatype, op, comm, whole);
}

OMPMEM_EXPORT int ompmem_reduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount,
                                              MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  const auto whole = [&](const void* from, void* to) {
    return MPI_Reduce_scatter_block(from, to, recvcount, datatype, op, comm);
  };
  if (!is_plausible(recvcount, datatype, comm)) return whole(sendbuf, recvbuf);
  return reduce_scatter(
      sendbuf, recvbuf, [&](int) { return recvcount; }, datatype, op, comm, whole);
}

OMPMEM_EXPORT int ompmem_gather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                void* recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                                MPI_Comm comm) {
  const auto whole = [&](const void* from, void* to) {
    return MPI_Gather(from, sendcount, sendtype, to, recvcount, recvtype, root, comm);
  };
  if (comm == MPI_COMM_NULL) return whole(sendbuf, recvbuf);
  const Group group(comm);
  const bool sends = root >= 0 && sendbuf != MPI_IN_PLACE, receives = group.is_root(root);
  if (!group.has_root(root) || (sends && !is_plausible(sendcount, sendtype, comm)) ||
      (receives && !is_plausible(recvcount, recvtype, comm)) || (root >= 0 && !sends && !receives))
    return whole(sendbuf, recvbuf);

  const Datatype sent(sends ? sendtype : MPI_BYTE);
  const Datatype received = receives && recvtype != sent.handle ? Datatype(recvtype) : sent;
  const size_t own = sends ? sendcount : 0, each = receives ? recvcount : 0;
  const Collective collective{comm, Buffer(sendbuf, sent, own),
                              Buffer(recvbuf, received, each * group.peers), receives};
  const size_t block_bytes = receives ? each * received.size : own * sent.size;
  Plan plan;
  if (const int error = make_plan(collective, block_bytes * group.size, plan)) return error;
  if (plan.cuts) return gather_in_pieces(collective, plan, group, block_bytes, root);
  const Slice input = sendbuf == MPI_IN_PLACE ? Slice{group.rank * each, each} : Slice{0, own};
  return run_whole(collective, {input, {0, each * group.peers}}, whole);
}
