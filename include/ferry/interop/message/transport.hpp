// Moves messages of any size between MPI ranks.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <exception>
#include <ferry/interop/message/envelope.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ferry::detail::message {

// MPI returns from a failed call only if the communicator's error handler lets it.
inline void check(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw error(std::string(call) + " failed: " + text);
}

// An MPI datatype of `size` bytes. MPI counts in int, so a long message travels as one element of
// this type. The other rank still sees a run of MPI_BYTE.
class bytes_datatype {
 public:
  explicit bytes_datatype(std::size_t size) {
    constexpr std::size_t chunk_size = std::size_t{1} << 30;
    MPI_Datatype chunk = MPI_DATATYPE_NULL;
    check(MPI_Type_contiguous(chunk_size, MPI_BYTE, &chunk), "MPI_Type_contiguous");
    const int counts[] = {static_cast<int>(size / chunk_size), static_cast<int>(size % chunk_size)};
    const MPI_Aint offsets[] = {0, static_cast<MPI_Aint>(size - size % chunk_size)};
    const MPI_Datatype types[] = {chunk, MPI_BYTE};
    const int status = MPI_Type_create_struct(2, counts, offsets, types, &type_);
    MPI_Type_free(&chunk);
    check(status, "MPI_Type_create_struct");
    check(MPI_Type_commit(&type_), "MPI_Type_commit");
  }
  bytes_datatype(const bytes_datatype&) = delete;
  bytes_datatype& operator=(const bytes_datatype&) = delete;
  ~bytes_datatype() { MPI_Type_free(&type_); }

  MPI_Datatype type() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

// A communicator that throws on the mistakes for which MPI itself would end the program.
class channel {
 public:
  explicit channel(MPI_Comm comm) : comm_(comm) {
    int started = 0;
    int finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (started == 0 || finished != 0) throw error("MPI is not running. Call MPI_Init first");
    if (comm == MPI_COMM_NULL) throw error("the communicator is MPI_COMM_NULL");
    check(MPI_Comm_rank(comm, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_test_inter(comm, &between_groups_), "MPI_Comm_test_inter");
    check(between_groups_ != 0 ? MPI_Comm_remote_size(comm, &size_) : MPI_Comm_size(comm, &size_),
          "MPI_Comm_size");
  }

  int rank() const { return rank_; }
  int size() const { return size_; }

  void check_destination(int rank, int tag) const {
    if (rank != MPI_PROC_NULL) check_rank(rank);
    check_tag(tag);
  }

  void check_source(int rank, int tag) const {
    if (rank != MPI_ANY_SOURCE) check_rank(rank);
    if (tag != MPI_ANY_TAG) check_tag(tag);
  }

  void check_root(int root) const {
    if (between_groups_ != 0) throw error("broadcast and gather take no inter-communicator");
    check_rank(root);
  }

  void send(const packet& message, int rank, int tag) const {
    check(MPI_Send(message.memory.data(), 1, bytes_datatype(message.size).type(), rank, tag, comm_),
          "MPI_Send");
  }

  // MPI_Mprobe reserves the message, so that no other thread takes it while its size is asked.
  packet receive(int rank, int tag, MPI_Status& status) const {
    MPI_Message matched = MPI_MESSAGE_NULL;
    check(MPI_Mprobe(rank, tag, comm_, &matched, &status), "MPI_Mprobe");
    MPI_Count size = 0;
    check(MPI_Get_elements_x(&status, MPI_BYTE, &size), "MPI_Get_elements_x");
    packet message(static_cast<std::size_t>(size));
    check(
        MPI_Mrecv(message.memory.data(), 1, bytes_datatype(message.size).type(), &matched, &status),
        "MPI_Mrecv");
    return message;
  }

  // Every rank calls f. If it throws on one, all throw, so that none waits for ever.
  template <class F>
  void collectively(const F& f) const {
    std::exception_ptr failure;
    char cause[1024] = "";
    try {
      f();
    } catch (const std::exception& thrown) {
      failure = std::current_exception();
      without_prefix(thrown.what()).copy(cause, sizeof(cause) - 1);
    } catch (...) {
      failure = std::current_exception();
    }
    int first = failure != nullptr ? rank_ : size_;
    check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_), "MPI_Allreduce");
    if (first == size_) return;
    check(MPI_Bcast(cause, sizeof(cause) - 1, MPI_CHAR, first, comm_), "MPI_Bcast");
    if (failure != nullptr) std::rethrow_exception(failure);
    throw error("rank " + std::to_string(first) + " failed: " + cause);
  }

  // Returns, on every rank, the message that make() gives on the root.
  template <class Make>
  packet broadcast(int root, const Make& make) const {
    packet message;
    collectively([&] {
      if (rank_ == root) message = make();
    });
    std::uint64_t size = message.size;
    check(MPI_Bcast(&size, 1, MPI_UINT64_T, root, comm_), "MPI_Bcast");
    collectively([&] {
      if (rank_ != root) message = packet(size);
    });
    check(MPI_Bcast(message.memory.data(), 1, bytes_datatype(size).type(), root, comm_),
          "MPI_Bcast");
    return message;
  }

  // Returns, on the root, the message that make() gives on each rank.
  template <class Make>
  std::vector<packet> gather(int root, const Make& make) const {
    packet own;
    collectively([&] { own = make(); });
    const std::uint64_t own_size = own.size;
    std::vector<std::uint64_t> sizes(rank_ == root ? static_cast<std::size_t>(size_) : 0);
    check(MPI_Gather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, root, comm_),
          "MPI_Gather");
    std::vector<packet> all;
    collectively([&] {
      for (const std::uint64_t size : sizes) {
        all.push_back(std::ssize(all) == root ? std::exchange(own, {}) : packet(size));
      }
    });
    // MPI_Gatherv counts in int, so each rank sends, on a communicator that no user's message has.
    const duplicate isolated(comm_);
    if (rank_ != root) channel(isolated.comm).send(own, root, 0);
    for (int from = 0; from < std::ssize(all); ++from) {
      if (from == root) continue;
      const packet& message = all[static_cast<std::size_t>(from)];
      check(MPI_Recv(message.memory.data(), 1, bytes_datatype(message.size).type(), from, 0,
                     isolated.comm, MPI_STATUS_IGNORE),
            "MPI_Recv");
    }
    return all;
  }

  // Sends and receives at once, so that ranks in a ring do not wait for each other.
  packet exchange(const packet& message, int to, int from, int tag, MPI_Status& status) const {
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Isend(message.memory.data(), 1, bytes_datatype(message.size).type(), to, tag, comm_,
                    &request),
          "MPI_Isend");
    packet answer;
    try {
      answer = receive(from, tag, status);
    } catch (...) {
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      throw;
    }
    check(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
    return answer;
  }

 private:
  struct duplicate {
    MPI_Comm comm = MPI_COMM_NULL;
    explicit duplicate(MPI_Comm original) { check(MPI_Comm_dup(original, &comm), "MPI_Comm_dup"); }
    duplicate(const duplicate&) = delete;
    duplicate& operator=(const duplicate&) = delete;
    ~duplicate() { MPI_Comm_free(&comm); }
  };

  void check_rank(int rank) const {
    if (rank < 0 || rank >= size_) throw error(join({"there is no rank ", rank, " among ", size_}));
  }

  static void check_tag(int tag) {
    const int* largest = nullptr;
    int known = 0;
    check(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest, &known), "MPI_Comm_get_attr");
    if (tag < 0 || (known != 0 && tag > *largest))
      throw error(join({"MPI does not allow the tag ", tag}));
  }

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
  int between_groups_ = 0;
};

}  // namespace ferry::detail::message
