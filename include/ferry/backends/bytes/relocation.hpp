// Turns the addresses in a bytewise copy of nested data to that copy, where it lies.
//
// It goes down one level with each launch. A table says where a type's addresses are, so one kernel
// serves all types.
//
// The copy may be on its way into existing data, its twin. The addresses are then turned to the
// twin's and compared with those, and a last launch writes the bytes that were reached.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend.hpp>
#include <ferry/core/thread_state.hpp>
#include <string_view>

namespace ferry::detail {

struct relocation {
  // An address, which `rank` extents follow. With a `guarded` count it is instead an optional's
  // flag, without which so many further steps are left out.
  struct step {
    std::uint32_t offset;
    std::uint32_t guarded;
    std::uint32_t rank;
    std::uint32_t element;  // in `types`
  };
  struct type {
    std::uint32_t first_step;
    std::uint32_t last_step;
    std::size_t size;
  };
  struct segment {
    std::uintptr_t from;
    std::byte* to;
    std::size_t bytes;
  };
  // Elements whose addresses are yet to be turned.
  struct task {
    std::byte* first;
    std::uint32_t count;
    std::uint32_t element;
  };
  struct findings {
    std::uint64_t tasks;  // for the next launch
    std::uint64_t pieces;
    std::uint32_t lost;   // an address lies in no segment, a list is full, or the twin differs
    std::uint32_t links;  // one segment points into another
  };

  const step* steps;
  const type* types;
  const segment* segments;
  std::uint32_t segment_count;
  std::uint32_t task_length;
  task* next;
  std::uint64_t room;  // in `next`
  findings* found;

  // For a twin, with one segment. A piece is its offset there times `longest_piece`, plus its bytes
  // less one.
  static constexpr std::uint64_t longest_piece = 256;
  std::uint64_t* pieces = nullptr;
  std::uint64_t piece_room = 0;
  std::uintptr_t to_twin = 0;  // from the copy
  bool writes_pieces = false;

  // An item takes a task, or if there are none an element of `whole`.
  const task* tasks = nullptr;
  task whole{};
  index_t items = 0;

  static std::string_view name() { return "clone"; }
  FERRY_FN void operator()(index_t i) const {
    if (writes_pieces) return write_piece(pieces[i]);
    const task own = tasks != nullptr ? tasks[i] : whole;
    const type its = types[own.element];
    const index_t first = tasks != nullptr ? 0 : i;
    for (index_t k = first; k < (tasks != nullptr ? index_t{own.count} : i + 1); ++k)
      turn_all(own.first + static_cast<std::size_t>(k) * its.size, its);
  }
  void on_host(index_t i) const { (*this)(i); }

  FERRY_FN void turn_all(std::byte* object, const type& its) const {
    for (std::uint32_t s = its.first_step; s < its.last_step; ++s) {
      const step next_step = steps[s];
      if (next_step.guarded == 0) {
        turn(object + next_step.offset, next_step);
        continue;
      }
      const std::byte* const flag = object + next_step.offset;
      if (*flag != *twin_of(flag)) return give_up();
      if (*flag != std::byte{1}) s += next_step.guarded;
    }
  }

 private:
  // Without a twin, it is the same place.
  template <class T>
  FERRY_FN T* twin_of(T* place) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): they lie in two allocations
    return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(place) + to_twin);
  }

  FERRY_FN void give_up() const { relaxed_store(&found->lost, 1U); }

  // Shared elements are reached more than once, perhaps by two items at a time.
  FERRY_FN void turn(std::byte* place, const step& how) const {
    auto* const words = reinterpret_cast<std::uint64_t*>(place);
    const std::uint64_t address = relaxed_load(words);
    std::uint64_t count = address != 0 ? 1 : 0;
    const std::uint64_t* const twin = twin_of(words);
    for (std::uint32_t d = 1; d <= how.rank; ++d) {
      if (words[d] != twin[d]) return give_up();
      count *= words[d];
    }
    if (pieces != nullptr && how.rank == 0 && count == 0 && twin[0] != 0) return give_up();
    if (count == 0) return relaxed_store(words, std::uint64_t{0});
    const type element = types[how.element];
    for (std::uint32_t s = 0; s < segment_count; ++s) {
      const segment moved = segments[s];
      const auto to = reinterpret_cast<std::uintptr_t>(twin_of(moved.to));
      if (address - to < moved.bytes)
        return pieces != nullptr && twin[0] != address ? give_up() : void();
      const std::uint64_t offset = address - moved.from;
      if (offset >= moved.bytes) continue;
      if (count > moved.bytes || count * element.size > moved.bytes - offset) break;
      if (pieces != nullptr &&
          (twin[0] != to + offset || !note_pieces(offset, count * element.size)))
        break;
      relaxed_store(words, std::uint64_t{to + offset});
      if (reinterpret_cast<std::uintptr_t>(twin_of(place)) - to >= moved.bytes)
        relaxed_store(&found->links, 1U);
      if (element.first_step < element.last_step) put_off(moved.to + offset, count, how.element);
      return;
    }
    give_up();
  }

  FERRY_FN bool note_pieces(std::uint64_t offset, std::uint64_t bytes) const {
    const std::uint64_t added = (bytes - 1) / longest_piece + 1;
    std::uint64_t at = atomic_update<atomic_op::add>(&found->pieces, added);
    if (at + added > piece_room) return false;
    for (std::uint64_t done = 0; done < bytes; done += longest_piece) {
      const std::uint64_t length = bytes - done < longest_piece ? bytes - done : longest_piece;
      pieces[at++] = (offset + done) * longest_piece + length - 1;
    }
    return true;
  }

  FERRY_FN void write_piece(std::uint64_t piece) const {
    std::byte* const from = segments[0].to + piece / longest_piece;
    std::byte* const to = twin_of(from);
    for (std::uint64_t i = 0; i <= piece % longest_piece; ++i) {
      // Shared elements are in several pieces. For host threads, equal stores would still be a
      // race.
      bool stored = false;
      FERRY_DETAIL_ON_HOST(__atomic_store(to + i, from + i, __ATOMIC_RELAXED); stored = true;)
      if (!stored) to[i] = from[i];
    }
  }

  FERRY_FN void put_off(std::byte* first, std::uint64_t count, std::uint32_t element) const {
    const std::uint64_t added = count <= task_length ? 1 : (count - 1) / task_length + 1;
    std::uint64_t at = atomic_update<atomic_op::add>(&found->tasks, added);
    if (at + added > room) return give_up();
    for (std::uint64_t done = 0; done < count; done += task_length) {
      const std::uint64_t length = count - done < task_length ? count - done : task_length;
      next[at++] = {first + done * types[element].size, static_cast<std::uint32_t>(length),
                    element};
    }
  }
};

// The checked back end would run it twice, and could not undo the first run.
template <class Backend>
void move_bytes(const Backend& backend, const relocation& job) {
  const driver<Backend> device{backend};
  if constexpr (is_chosen_at_run_time<Backend>) {
    device.erased().move_bytes(job);
  } else if constexpr (access_of<Backend>::checks) {
    device.wait();
    for (index_t i = 0; i < job.items; ++i) job(i);
  } else {
    device.run(job.items, job, {});
  }
}

}  // namespace ferry::detail
