// into: a reduction's result stays on the back end.
#pragma once

#include <ferry/algorithms/primitives.hpp>
#include <ferry/containers/box.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(into_not_plain, "into takes a box of plain data that is not const.");

template <class T, class Backend>
struct into_argument {
  box<T, Backend> target;
};

struct as_it_is {
  template <class T>
  FERRY_FN const T& operator()(const T& total) const {
    return total;
  }
};

template <class T, class Out, class Finish>
struct store_result {
  const T* total;
  Out* out;
  Finish finish;
  FERRY_FN void operator()(index_t /*item*/) const { put(*out, static_cast<Out>(finish(*total))); }
};

// Stores finish(the T that produce(T*) writes) in the box, converted to the box's type. With
// `Direct` it may write to the box itself. If the box is on an any_backend, `backend` may be the
// concrete back end behind it.
template <class T, bool Direct, class Backend, class Stored, class BoxBackend, class Produce,
          class Finish = as_it_is>
void store_in_box(const into_argument<Stored, BoxBackend>& result, const Backend& backend,
                  const Produce& produce, const Finish& finish = {}) {
  using stored = stored_t<Stored, Backend>;
  auto* const out = static_cast<stored*>(address_of(result.target));
  if constexpr (Direct && std::is_same_v<stored, T> && std::is_same_v<Finish, as_it_is>) {
    produce(out);
  } else {
    const scratch<T, Backend> total(backend, 1);
    produce(total.data());
    run_each(backend, 1, store_result<T, stored, Finish>{total.data(), out, finish});
  }
}

// Stores finish(the reduction) in the box.
template <class Backend, class Into, class Source, class T, class Op, class Finish = as_it_is>
void reduce_to(const Into& result, const Backend& backend, index_t count, const Source& source,
               const T& init, const Op& op, const Finish& finish = {}) {
  const auto produce = [&](T* total) { run_reduce_into(backend, count, source, init, op, total); };
  store_in_box<T, true>(result, backend, produce, finish);
}

template <class T>
concept is_into = is_instance<std::remove_cvref_t<T>, into_argument>;

}  // namespace detail

/// As the first argument of `launch_reduce`, `reduce`, `sum`, `minimum`, `maximum`, `argmin`,
/// `argmax`, `count_if`, `any_of`, `all_of` or `exclusive_scan`: the result goes into the box,
/// converted to its type, and the call does not wait. The work is queued where the box is, and may
/// itself read the box.
template <class T, class Backend>
[[nodiscard]] detail::into_argument<T, Backend> into(box<T, Backend>& target) {
  (void)detail::allowed<detail::violation_if<!detail::is_plain<T> || std::is_const_v<T>,
                                             detail::into_not_plain, T>>();
  return {target};
}

}  // namespace ferry
