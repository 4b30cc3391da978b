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

template <class T>
concept is_flat_part = is_flat_strided<T> || is_flat_array<T> || is_flat_on_host<T>;

// The contiguous range that a flat part lies in, and the part's layout there.
template <class T>
const auto& storage_under(const T& x) {
  if constexpr (is_strided<T>) {
    return x.storage;
  } else {
    return x;
  }
}
template <class T>
auto layout_in_storage(const T& x) {
  if constexpr (is_strided<T>) {
    return x.bookkeeping;
  } else {
    return strided_layout<rule_of<range_t<T>>::rank>::dense(shape_of(x));
  }
}

// Copies to or from a column or a block with no staging, if both sides have one shape, lie in one
// back end's memory and do not overlap. Otherwise returns false.
template <is_flat_part To, is_flat_part From>
bool moves_in_one_pass([[maybe_unused]] const To& to, [[maybe_unused]] const From& from) {
  using target = std::remove_cvref_t<decltype(storage_under(to))>;
  using source = std::remove_cvref_t<decltype(storage_under(from))>;
  using element = element_of<range_t<target>>;
  if constexpr (same_bytes<element, element_of<range_t<source>>> &&
                std::is_same_v<decltype(layout_in_storage(to)),
                               decltype(layout_in_storage(from))> &&
                std::is_same_v<decltype(backend_under(to)), decltype(backend_under(from))>) {
    const auto backend = backend_under(to);
    const auto [shape, strides] = layout_in_storage(to);
    if (backend != backend_under(from) || shape != layout_in_storage(from).shape) return false;
    const strided_move job =
        move_between(shape, sizeof(element), address_of(storage_under(to)), strides,
                     address_of(storage_under(from)), layout_in_storage(from).strides);
    if (job.may_overlap()) return false;
    move_bytes(backend, job);
    if constexpr (is_handle<target> != is_handle<source>) {
      counters& totals = driver<cpu_backend>{}.totals();
      count(totals.transfers, 1);
      count(is_handle<target> ? totals.bytes_to_device : totals.bytes_to_host,
            static_cast<std::size_t>(job.runs() * job.bytes));
    }
    return true;
  } else {
    return false;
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
