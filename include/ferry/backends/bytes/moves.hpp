// Strided and scattered copies of bytes. The jobs have no template parameters, so a file that the
// device's compiler never sees can start them through an any_backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/host/threads.hpp>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace ferry::detail {

// Copies `bytes` bytes for each position in a box, with one set of strides for each side. The two
// sides do not overlap.
struct strided_move {
  static constexpr int most_dimensions = 8;

  struct dimension {
    index_t extent;
    index_t to_stride;  // in bytes
    index_t from_stride;
  };

  std::byte* to;
  const std::byte* from;
  index_t bytes;
  int rank = 0;
  dimension dimensions[most_dimensions + 1] = {};  // the fastest first

  // Adds a dimension that varies more slowly than those added before.
  void add(dimension next) {
    if (rank == 0 && next.to_stride == bytes && next.from_stride == bytes) {
      bytes *= next.extent;
    } else if (next.extent != 1) {
      dimensions[rank++] = next;
    }
  }

  index_t runs() const {
    index_t count = bytes > 0 ? 1 : 0;
    for (int d = 0; d < rank; ++d) count *= dimensions[d].extent;
    return count;
  }

  // Whether the two sides may have a byte in common. Two columns of one matrix have none, since all
  // their runs repeat with one period and lie in different parts of it.
  bool may_overlap() const {
    const auto distance = static_cast<index_t>(to_uintptr(to) - to_uintptr(from));
    index_t reach = bytes;  // of the side that starts first
    index_t period = 0;
    for (int d = 0; d < rank; ++d) {
      const auto [extent, to_stride, from_stride] = dimensions[d];
      reach += (extent - 1) * (distance < 0 ? to_stride : from_stride);
      for (index_t other : {to_stride, from_stride}) {
        while (other != 0) period = std::exchange(other, period % other);
      }
    }
    const index_t apart = distance < 0 ? -distance : distance;
    if (apart >= reach) return false;
    return period == 0 || apart % period < bytes || period - apart % period < bytes;
  }

  // The same move in runs of one aligned word, so that a GPU's threads touch neighbouring words.
  strided_move in_words() const {
    auto low_bits = static_cast<index_t>((to_uintptr(to) | to_uintptr(from)) % 8) | bytes;
    for (int d = 0; d < rank; ++d) low_bits |= dimensions[d].to_stride | dimensions[d].from_stride;
    const index_t word = low_bits % 8 == 0 ? 8 : low_bits % 4 == 0 ? 4 : 1;
    strided_move words{to, from, word};
    if (bytes != word) words.dimensions[words.rank++] = {bytes / word, word, word};
    for (int d = 0; d < rank; ++d) words.dimensions[words.rank++] = dimensions[d];
    return words;
  }

  struct ends {
    std::byte* to;
    const std::byte* from;
  };

  FERRY_FN ends run_at(index_t i) const {
    ends run{to, from};
    for (int d = 0; d < rank; ++d) {
      const index_t rest = d + 1 < rank ? i / dimensions[d].extent : 0;
      const index_t place = i - rest * dimensions[d].extent;
      run.to += place * dimensions[d].to_stride;
      run.from += place * dimensions[d].from_stride;
      i = rest;
    }
    return run;
  }

  // Copies the runs [first, last) on the host. `Size` is their length, or 0 for any.
  template <std::size_t Size>
  void copy_runs(index_t first, index_t last) const {
    [[maybe_unused]] const auto length = static_cast<std::size_t>(bytes);
    const dimension inner = dimensions[0];
    while (first < last) {
      const ends line = run_at(first);
      const index_t rest = inner.extent - first % inner.extent;
      const index_t count = rest < last - first ? rest : last - first;
      FERRY_DETAIL_UNROLL(4)
      for (index_t i = 0; i < count; ++i) {
        std::byte* const target = line.to + i * inner.to_stride;
        const std::byte* const source = line.from + i * inner.from_stride;
        if constexpr (Size > 0) {
          std::memcpy(target, source, Size);
        } else {
          copy_few_bytes(target, source, length);
        }
      }
      first += count;
    }
  }

  // A move that `in_words` has returned is also a job, with one item for each run.
  static std::string_view name() { return "copy"; }
  FERRY_FN void operator()(index_t i) const {
    const ends run = run_at(i);
    if (bytes == 8) {
      *reinterpret_cast<std::uint64_t*>(run.to) = *reinterpret_cast<const std::uint64_t*>(run.from);
    } else if (bytes == 4) {
      *reinterpret_cast<std::uint32_t*>(run.to) = *reinterpret_cast<const std::uint32_t*>(run.from);
    } else {
      *run.to = *run.from;
    }
  }
};

struct byte_run {
  static constexpr std::size_t longest = 256;  // for one item

  std::byte* to;
  std::size_t offset;  // in the staged bytes
  std::size_t bytes;
};

// Copies each run from the staged bytes to its place. All addresses are in the back end's memory.
struct scatter_job {
  const byte_run* runs;
  const std::byte* staged;
  index_t count;

  static std::string_view name() { return "copy"; }
  FERRY_FN void operator()(index_t i) const {
    const byte_run run = runs[i];
    for (std::size_t k = 0; k < run.bytes; ++k) run.to[k] = staged[run.offset + k];
  }
  void on_host(index_t i) const { (*this)(i); }
};

// The checked back end gets plain copies in place of a job, because it tracks unset bytes through
// copies and cannot track them through a job's raw pointers.
template <class Backend>
void move_bytes(const Backend& backend, const strided_move& job) {
  const driver<Backend> device{backend};
  const index_t runs = job.runs();
  const auto bytes = static_cast<std::size_t>(job.bytes);
  if (runs == 0) return;
  if (job.rank == 0) return device.copy(job.to, job.from, bytes);
  if constexpr (is_chosen_at_run_time<Backend>) {
    device.erased().move_bytes(job);
  } else if constexpr (access_of<Backend>::checks) {
    for (index_t i = 0; i < runs; ++i) device.copy(job.run_at(i).to, job.run_at(i).from, bytes);
  } else if constexpr (is_gpu<Backend>) {
    const strided_move words = job.in_words();
    device.run(words.runs(), words, {});
  } else {
    const auto copy_runs = [&](index_t first, index_t last) {
      if (bytes == 4) return job.copy_runs<4>(first, last);
      bytes == 8 ? job.copy_runs<8>(first, last) : job.copy_runs<0>(first, last);
    };
    if (runs * (job.bytes + 64) < 1 << 18) return copy_runs(0, runs);
    parallel_for_static(runs, as_span_work(copy_runs, false));
  }
}

template <class Backend>
void move_bytes(const Backend& backend, const scatter_job& job) {
  const driver<Backend> device{backend};
  if constexpr (is_chosen_at_run_time<Backend>) {
    device.erased().move_bytes(job);
  } else if constexpr (access_of<Backend>::checks) {
    device.wait();  // for the runs
    for (index_t i = 0; i < job.count; ++i)
      device.copy(job.runs[i].to, job.staged + job.runs[i].offset, job.runs[i].bytes);
  } else {
    device.run(job.count, job, {});
  }
}

}  // namespace ferry::detail
