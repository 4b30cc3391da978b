// Copies the bytes that a reach_map has marked, with the gaps closed and the addresses turned.
#pragma once

#include <cstdint>
#include <ferry/backends/bytes/reach_map.hpp>
#include <ferry/core/host/growable.hpp>
#include <string_view>

namespace ferry::detail {

struct compaction {
  // In order. The marking follows the first, and the host says where each chunk goes after the
  // second.
  enum pass_type { clear, rank, copy, turn, turn_roots };
  static constexpr std::uint64_t chunk_bytes = reach_map::chunk_cells * reach_map::cell_bytes;

  struct kept_chunk {
    std::uint64_t first;  // byte of its first cell
    std::uint64_t segment;
  };

  pass_type pass;
  reach_map map;
  index_t items;  // cells, chunks, pieces of the kept chunks, their cells, or roots
  const kept_chunk* kept = nullptr;
  std::uint64_t* roots = nullptr;  // addresses that the host holds
  std::uint64_t item_bytes = 8;    // that an item copies

  static std::string_view name() { return "clone"; }
  FERRY_FN void operator()(index_t i) const { run(i, item_copy{false}); }
  void on_host(index_t i) const { (*this)(i); }

  template <class Copy>
  FERRY_FN void run(index_t item, const Copy& copy_bytes) const {
    const auto i = static_cast<std::uint64_t>(item);
    if (pass == clear) {
      map.cells[i] = {};
    } else if (pass == rank) {
      rank_chunk(i);
    } else if (pass == copy) {
      const kept_chunk chunk = kept[i * item_bytes / chunk_bytes];
      copy_runs(map.segments[chunk.segment], chunk.first + i * item_bytes % chunk_bytes,
                copy_bytes);
    } else if (pass == turn) {
      const kept_chunk chunk = kept[i / reach_map::chunk_cells];
      turn_cell(map.segments[chunk.segment],
                chunk.first + i % reach_map::chunk_cells * reach_map::cell_bytes);
    } else {
      roots[i] = map.moved(*map.around(roots[i], 1), roots[i]);
    }
  }

 private:
  FERRY_FN void rank_chunk(std::uint64_t chunk) const {
    unsigned count = 0;
    for (std::uint64_t c = 0; c < reach_map::chunk_cells; ++c) {
      reach_map::cell& next = map.cells[chunk * reach_map::chunk_cells + c];
      const unsigned is_kept = next.is_needed() ? 1 : 0;
      next.rank = 2 * count + is_kept;
      count += is_kept;
    }
    map.chunks[chunk] = count;
  }

  // Only the bytes that are reached: others may be another thread's.
  template <class Copy>
  FERRY_FN void copy_runs(const reach_map::segment& in, std::uint64_t first,
                          const Copy& copy_bytes) const {
    std::uint64_t start = first;
    const auto end_run = [&](std::uint64_t end) {
      if (end > start) copy_bytes(map.moved(in, start) + in.to_stage, start, end - start);
    };
    const std::uint64_t width = item_bytes < 64 ? item_bytes : 64;
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - width);
    for (std::uint64_t at = first; at < first + item_bytes; at += width) {
      std::uint64_t bits = map.reached_from(in, at) & all;
      if (bits == all) continue;
      for (std::uint64_t k = 0; k < width; ++k, bits >>= 1) {
        if (bits % 2 == 1) continue;
        end_run(at + k);
        if (bits == 0) k = width - 1;
        start = at + k + 1;
      }
    }
    end_run(first + item_bytes);
  }

  FERRY_FN void turn_cell(const reach_map::segment& in, std::uint64_t word) const {
    for (unsigned sorts = map.cell_at(in, word).words; sorts != 0; sorts >>= 2, word += 8) {
      if ((sorts & 3U) == reach_map::value_word) continue;
      auto* const place = reach_map::at<std::uint64_t>(map.moved(in, word) + in.to_stage);
      const std::uint64_t address = *place;
      const reach_map::segment* const target =
          map.beside((sorts & 3U) == reach_map::end_word ? address - 1 : address);
      if ((sorts & 3U) == reach_map::link_word && address != 0 && !is_reached(target, address))
        return map.fail();
      // Otherwise only an empty range can lie in none.
      *place = target != nullptr ? map.moved(*target, address) : 0;
      if (target != nullptr && target->destination != in.destination)
        relaxed_store(&map.found->crosses, 1U);
    }
  }

  FERRY_FN bool is_reached(const reach_map::segment* in, std::uint64_t address) const {
    return in != nullptr &&
           ((map.reached_from(*in, address) & 1U) != 0 ||
            (address > in->first && (map.reached_from(*in, address - 1) & 1U) != 0));
  }
};

// On the checked back end an image's arrays are followed by fences, which must stay with them.
// This keeps those that start in or soon after a kept cell: a string's spare room lies between.
template <class Fences>
void keep_fences(const reach_map& map, const reach_map::segment& in, const Fences& redzones) {
  constexpr std::uint64_t step = reach_map::cell_bytes;
  growable<std::uint64_t> needed;
  for (const auto& redzone : redzones) {
    const std::uint64_t first = in.first + redzone.offset;
    bool is_used = false;
    for (std::uint64_t at = (redzone.offset < 2 * step ? in.first : first - 2 * step) / step * step;
         is_used ? at < first + redzone.bytes : at <= first; at += step) {
      is_used |= map.cell_at(in, at).is_needed();
      if (is_used) needed.push_back(at);
    }
  }
  for (const std::uint64_t at : needed) map.keep(in, at);
}

template <class Driver, class Fences>
void copy_fences(const Driver& device, const reach_map& map, const reach_map::segment& in,
                 const Fences& redzones) {
  constexpr std::uint64_t step = reach_map::cell_bytes;
  for (const auto& redzone : redzones) {
    const std::uint64_t first = in.first + redzone.offset;
    std::uint64_t at = first / step * step;
    while (at < first + redzone.bytes && map.cell_at(in, at).rank % 2 == 1) at += step;
    if (at < first + redzone.bytes) continue;
    device.copy(reach_map::at(map.moved(in, first)), reach_map::at(first), redzone.bytes);
    Driver::add_redzone(reach_map::at(map.moved(in, first)), redzone.bytes, redzone.skipped);
  }
}

template <class Backend>
void move_bytes(const Backend& backend, const compaction& job) {
  if constexpr (access_of<Backend>::checks) {
    const driver<Backend> device{backend};
    device.wait();
    for (std::uint32_t s = 0; s < job.map.segment_count && job.map.has_images; ++s) {
      const reach_map::segment& in = job.map.segments[s];
      const auto* const redzones = device.redzones_in(reach_map::at(in.first));
      if (in.is_whole || redzones == nullptr) continue;
      if (job.pass == compaction::rank) keep_fences(job.map, in, *redzones);
      if (job.pass == compaction::copy) copy_fences(device, job.map, in, *redzones);
    }
  }
  run_table_job(backend, job);
}

}  // namespace ferry::detail
