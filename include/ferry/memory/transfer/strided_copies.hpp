// Lets a column or a block be either side of a copy. Plain elements are gathered or spread on their
// back end, so that the gaps do not travel. Nested elements are visited one by one.
#pragma once

#include <ferry/memory/inspect/reader.hpp>
#include <ferry/memory/transfer/flat_copies.hpp>

namespace ferry::detail {

// A strided part's elements, where the host can read them.
template <class T, int N>
struct spaced {
  T* first;
  strided_layout<N> layout;
  index_t position = 0;

  T& operator*() const { return first[layout.offset_at(position)]; }
  void operator++() { ++position; }
};

template <class T, int N>
struct rule<spaced<T, N>> : range_rule<T, holding::borrowed, N> {
  static constexpr bool contiguous = false;
  static extents<N> shape(const spaced<T, N>& x) { return x.layout.shape; }
  static spaced<T, N> begin(const spaced<T, N>& x) { return x; }
};

// Gives the host a contiguous range's elements. What they point to must be read through `source`.
template <class Range>
auto* readable(const Range& x, reader& source) {
  if constexpr (is_remote<Range>) {
    return source.begin(source.open(x));
  } else {
    return source.begin(x);
  }
}

template <class Storage, int N>
auto spaced_out(const strided<Storage, N>& x, reader& source) {
  auto* const first = readable(x.storage, source);
  return spaced<std::remove_pointer_t<decltype(first)>, N>{first, x.bookkeeping};
}

template <class Storage, int N, class F>
void with_stand_in(const strided<Storage, N>& from, reader& source, const F& f) {
  if constexpr (is_flat_array<Storage>) {
    f(compacted(from));
  } else {
    if constexpr (is_flat_on_host<Storage>) {
      if (!source.on_device) return f(compacted(from));
    }
    f(spaced_out(from, source));
  }
}

template <class Storage, int N, class From, class Update>
void assign_stand_in(const strided<Storage, N>& to, const From& from, Update& update) {
  if constexpr (is_flat_strided<strided<Storage, N>> && is_flat_array<From>) {
    // A strided source has just been gathered into a temporary, which needs no second staging.
    if constexpr (std::is_same_v<From, decltype(array_beside(to))>) {
      if (update.is_direct() && update.owns_source && from.backend() == backend_under(to) &&
          shape_of(from) == to.bookkeeping.shape)
        return update.at_last([to, from] { spread(to, from); });
    }
  }
  if constexpr (is_flat_strided<strided<Storage, N>>) {
    if (update.is_direct()) {
      auto staged = array_beside(to);
      update.copy_now(staged, from);
      return update.at_last([to, staged] { spread(to, staged); });
    }
  }
  update.elements(spaced_out(to, update.target()), from);
}

}  // namespace ferry::detail
