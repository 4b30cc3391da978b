// Which bytes of a device's memory some nested data reaches, which of those are addresses, and
// where each goes when the gaps are closed. address_walk.hpp fills it, and compaction.hpp uses it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/host/threads.hpp>

namespace ferry::detail {

// All it points at is in the device's memory.
struct reach_map {
  // A cell is kept or left out whole, so each range keeps its alignment and its overlaps.
  static constexpr std::uint64_t cell_bytes = 128;
  static constexpr std::uint64_t chunk_cells = 256;

  // An end belongs to the memory before it. A link must point at what something else reaches.
  enum word_sort : unsigned { value_word, address_word, end_word, link_word };

  struct cell {
    std::uint64_t reached[2];  // a bit for each byte
    unsigned words;            // a word_sort for each word
    unsigned rank;             // bit 0: it is kept. Above that: how many before it in its chunk are

    // Before the ranking.
    FERRY_FN bool is_needed() const { return (reached[0] | reached[1] | rank) != 0; }
  };

  // A block, or a flat array, which travels whole and has no cells.
  struct segment {
    std::uint64_t first;
    std::uint64_t bytes;
    std::uint64_t first_chunk;
    std::uint64_t whole_to;
    std::uint64_t to_stage;  // from its destination to where this device writes it
    std::uint32_t destination;
    bool is_whole;
  };

  // What the host reads after a launch.
  struct findings {
    std::uint64_t tasks;  // for the next launch, with those that found no room
    std::uint64_t stray;  // the address of a range that lies in no segment
    unsigned has_failed;
    unsigned is_shared;  // some byte is reached twice
    unsigned crosses;    // one destination points into another
  };

  const segment* segments;  // in the order of their addresses
  std::uint32_t segment_count;
  bool has_images = false;  // which may hold the address of a range's end
  cell* cells = nullptr;
  std::uint64_t* chunks = nullptr;  // how many cells each keeps, and later where the first goes
  findings* found = nullptr;

  template <class T = std::byte>
  FERRY_FN static T* at(std::uint64_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  FERRY_FN void fail() const { relaxed_store(&found->has_failed, 1U); }

  // Null if none holds all those bytes.
  FERRY_FN const segment* around(std::uint64_t address, std::uint64_t bytes) const {
    for (std::uint32_t low = 0, high = segment_count; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      const segment& next = segments[middle];
      const std::uint64_t offset = address - next.first;
      if (offset < next.bytes) return bytes <= next.bytes - offset ? &next : nullptr;
      address < next.first ? high = middle : low = middle + 1;
    }
    return nullptr;
  }

  // Also for the address just past a segment.
  FERRY_FN const segment* beside(std::uint64_t address) const {
    const segment* const holder = around(address, 1);
    return holder != nullptr ? holder : around(address - 1, 1);
  }

  FERRY_FN static std::uint64_t cell_number(const segment& in, std::uint64_t address) {
    return in.first_chunk * chunk_cells + address / cell_bytes - in.first / cell_bytes;
  }
  FERRY_FN cell& cell_at(const segment& in, std::uint64_t address) const {
    return cells[cell_number(in, address)];
  }

  FERRY_FN void keep(const segment& in, std::uint64_t address) const {
    if (!in.is_whole) relaxed_store(&cell_at(in, address).rank, 1U);
  }

  FERRY_FN void mark(const segment& in, std::uint64_t address, std::uint64_t bytes) const {
    if (in.is_whole) return;
    const std::uint64_t end = address + bytes;
    while (address < end) {
      const std::uint64_t room = 64 - address % 64;
      const std::uint64_t length = end - address < room ? end - address : room;
      const std::uint64_t bits = (~std::uint64_t{0} >> (64 - length)) << (address % 64);
      std::uint64_t* const half = &cell_at(in, address).reached[address / 64 % 2];
      if ((atomic_update<atomic_op::bit_or>(half, bits) & bits) != 0)
        relaxed_store(&found->is_shared, 1U);
      address += length;
    }
    if (has_images) keep(in, end);
  }

  // False if that word has been noted before.
  FERRY_FN bool note(const segment& in, std::uint64_t word, word_sort sort) const {
    const auto shift = static_cast<unsigned>(word % cell_bytes / 4);
    const unsigned old = atomic_update<atomic_op::bit_or>(&cell_at(in, word).words, sort << shift);
    return ((old >> shift) & 3U) == 0;
  }

  // The rest is for after the marking.

  FERRY_FN unsigned sort_of(const segment& in, std::uint64_t word) const {
    return (cell_at(in, word).words >> (word % cell_bytes / 4)) & 3U;
  }

  // A bit for this byte, and one for each later byte before the next multiple of 64.
  FERRY_FN std::uint64_t reached_from(const segment& in, std::uint64_t address) const {
    return cell_at(in, address).reached[address / 64 % 2] >> (address % 64);
  }

  FERRY_FN std::uint64_t moved(const segment& in, std::uint64_t address) const {
    if (in.is_whole) return in.whole_to + (address - in.first);
    const std::uint64_t number = cell_number(in, address);
    return chunks[number / chunk_cells] + cells[number].rank / 2 * cell_bytes +
           address % cell_bytes;
  }
};

// How an item copies bytes. Where data is `shared`, other items may write the same ones.
struct item_copy {
  bool shared;

  FERRY_FN void operator()(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) const {
    const std::uint64_t low_bits = to | from | bytes;
    FERRY_DETAIL_ON_HOST(return on_host(reach_map::at(to), reach_map::at(from), bytes);)
    low_bits % 8 == 0   ? in_units<std::uint64_t>(to, from, bytes)
    : low_bits % 4 == 0 ? in_units<std::uint32_t>(to, from, bytes)
                        : in_units<std::byte>(to, from, bytes);
  }

 private:
  template <class Unit>
  FERRY_FN static void in_units(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
    for (std::uint64_t done = 0; done < bytes; done += sizeof(Unit))
      *reach_map::at<Unit>(to + done) = *reach_map::at<Unit>(from + done);
  }

  // For host threads even equal stores would be a race.
  void on_host(std::byte* to, std::byte* from, std::size_t bytes) const {
    if (!shared) return void(__builtin_memcpy(to, from, bytes));
    for (std::size_t i = 0; i < bytes; ++i) __atomic_store(to + i, from + i, __ATOMIC_RELAXED);
  }
};

// The checked back end would run such a job twice, could not undo the first run, and follows unset
// bytes only through its own copies. So the host runs the items, and queues what they copy.
template <class Backend, class Job>
void run_table_job(const Backend& backend, const Job& job) {
  const driver<Backend> device{backend};
  if constexpr (is_chosen_at_run_time<Backend>) {
    device.erased().move_bytes(job);
  } else if constexpr (access_of<Backend>::checks) {
    device.wait();
    std::uint64_t to = 0;
    std::uint64_t from = 0;
    std::uint64_t bytes = 0;
    const auto starts_segment = [&](std::uint64_t address) {
      const reach_map::segment* const in = job.map.around(address, 1);
      return in != nullptr && in->first == address;
    };
    const auto copy = [&](std::uint64_t next_to, std::uint64_t next_from, std::uint64_t more) {
      if (next_to == to + bytes && next_from == from + bytes && !starts_segment(next_to) &&
          !starts_segment(next_from))
        return void(bytes += more);
      if (bytes > 0) device.copy(reach_map::at(to), reach_map::at(from), bytes);
      to = next_to, from = next_from, bytes = more;
    };
    for (index_t i = 0; i < job.items; ++i) job.run(i, copy);
    copy(0, 0, 0);
  } else if constexpr (!is_gpu<Backend>) {
    const auto run_items = [&](index_t first, index_t last) {
      for (index_t i = first; i < last; ++i) job(i);
    };
    job.items < 64 ? run_items(0, job.items)
                   : share_equally(job.items, as_span_work(run_items, false));
  } else if (job.items > 0) {
    device.run(job.items, job, {});
  }
}

}  // namespace ferry::detail
