// Sends any value that Ferry can adapt between MPI ranks, as one packed and checked message.
#pragma once

#include <ferry/interop/message/read.hpp>
#include <ferry/interop/message/transport.hpp>
#include <ferry/interop/message/update.hpp>
#include <ferry/interop/message/write.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ferry {
namespace detail::message {

template <class T>
inline constexpr bool can_receive =
    allowed<decltype(refusals_in<T>{} + violations_in<build_check, host_t<T>>{})>();

inline std::string from_rank(int rank) { return "the message from rank " + std::to_string(rank); }

template <class T>
void decode_into(T&& to, const packet& message, int rank) {
  using value = std::remove_reference_t<T>;
  if constexpr (is_foreign<value> && has_any<value, fact::has_stand_in_part>) {
    if constexpr (can_write<T>()) decode_into(rule_of<value>::borrow(to), message, rank);
  } else if constexpr (can_carry<value>() && can_write<T>()) {
    with_contents<std::remove_const_t<value>>(message.contents(), from_rank(rank),
                                              [&](const auto& x) { update_from_stored(to, x); });
  }
}

}  // namespace detail::message

namespace mpi {

/// Sends `x`, in any form, and blocks as MPI_Send does. Every function in this header throws
/// `error` for a rank or a tag that MPI does not have.
template <class T>
void send(const T& x, int rank, int tag = 0, MPI_Comm comm = MPI_COMM_WORLD) {
  const detail::message::channel channel(comm);
  channel.check_destination(rank, tag);
  if (rank != MPI_PROC_NULL) channel.send(detail::message::encode(x), rank, tag);
}

/// Waits for a T in any form, and returns what `to_host` would. The rank and the tag may be
/// wildcards; `status` then tells which they were. A message that is damaged or of another type is
/// consumed, and throws `bad_message`.
template <class T>
[[nodiscard]] auto receive(int rank, int tag = 0, MPI_Comm comm = MPI_COMM_WORLD,
                           MPI_Status* status = MPI_STATUS_IGNORE) {
  namespace message = detail::message;
  if constexpr (message::can_receive<T>) {
    const message::channel channel(comm);
    channel.check_source(rank, tag);
    MPI_Status own_status{};
    MPI_Status& found = status == MPI_STATUS_IGNORE ? own_status : *status;
    const message::packet packet = channel.receive(rank, tag, found);
    return message::decode<detail::host_t<T>>(packet.contents(),
                                              message::from_rank(found.MPI_SOURCE));
  }
}

/// Receives into an existing object of any form, as spans, arrays and selections require. Their
/// shapes must match, as for `copy`, and so must the values of const fields. After any exception,
/// `x` is unchanged. MPI_PROC_NULL changes nothing.
template <class T>
void receive_into(T&& x, int rank, int tag = 0, MPI_Comm comm = MPI_COMM_WORLD,
                  MPI_Status* status = MPI_STATUS_IGNORE) {
  const detail::message::channel channel(comm);
  if (rank != MPI_PROC_NULL) channel.check_source(rank, tag);
  MPI_Status own_status{};
  MPI_Status& found = status == MPI_STATUS_IGNORE ? own_status : *status;
  const detail::message::packet packet = channel.receive(rank, tag, found);
  if (rank == MPI_PROC_NULL) return;
  detail::message::decode_into(std::forward<T>(x), packet, found.MPI_SOURCE);
}

/// `send(out, to)` and `receive_into(in, from)` at once, so that a ring of ranks cannot deadlock.
/// `in` may be `out`.
template <class Out, class In>
void send_receive(const Out& out, int to, In&& in, int from, int tag = 0,
                  MPI_Comm comm = MPI_COMM_WORLD) {
  namespace message = detail::message;
  const message::channel channel(comm);
  channel.check_destination(to, tag);
  if (from != MPI_PROC_NULL) channel.check_source(from, tag);
  MPI_Status found{};
  const message::packet packet = channel.exchange(message::encode(out), to, from, tag, found);
  if (from != MPI_PROC_NULL) message::decode_into(std::forward<In>(in), packet, found.MPI_SOURCE);
}

/// Collective: every other rank receives the root's `x` into its own, as by `receive_into`. If the
/// root cannot send it, all ranks throw.
template <class T>
void broadcast(T&& x, int root, MPI_Comm comm = MPI_COMM_WORLD) {
  const detail::message::channel channel(comm);
  channel.check_root(root);
  const auto packet = channel.broadcast(root, [&] { return detail::message::encode(x); });
  if (channel.rank() != root) detail::message::decode_into(std::forward<T>(x), packet, root);
}

/// Collective: on the root, a vector of the host form of each rank's `x`; elsewhere an empty one.
/// If a rank cannot send its value, all ranks throw.
template <class T>
[[nodiscard]] auto gather(const T& x, int root, MPI_Comm comm = MPI_COMM_WORLD) {
  namespace message = detail::message;
  if constexpr (message::can_receive<T>) {
    const message::channel channel(comm);
    channel.check_root(root);
    std::vector<detail::host_t<T>> all;
    for (message::packet& packet : channel.gather(root, [&] { return message::encode(x); })) {
      all.push_back(message::decode<detail::host_t<T>>(
          packet.contents(), message::from_rank(static_cast<int>(all.size()))));
      packet = {};
    }
    return all;
  }
}

}  // namespace mpi
}  // namespace ferry
