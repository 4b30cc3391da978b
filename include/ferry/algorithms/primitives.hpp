// The operations that all algorithms are built from: the back end's own version of each where it
// has one, else the generic one. core/backend/native_algorithms.hpp states what they do.
#pragma once

#include <ferry/algorithms/generic/reduce_scan.hpp>
#include <ferry/algorithms/generic/sort.hpp>
#include <ferry/backends/any/backend.hpp>
#include <ferry/core/backend/native_algorithms.hpp>

namespace ferry::detail {

template <class Backend, class Source, class T, class Op>
T run_reduce(const Backend& backend, index_t count, const Source& source, const T& init,
             const Op& op) {
  if (count == 0) return init;
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::reduce");
  if constexpr (requires { native.reduce(count, source, init, op); }) {
    return timer.stop_after(native.reduce(count, source, init, op));
  } else {
    return timer.stop_after(generic_reduce(backend, count, source, maybe<T>(init), op));
  }
}

template <class T>
struct store_value {
  T* out;
  T value;
  FERRY_FN void operator()(index_t /*item*/) const { put(*out, value); }
};

template <class Backend, class Source, class T, class Op>
void run_reduce_into(const Backend& backend, index_t count, const Source& source, const T& init,
                     const Op& op, T* out) {
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::reduce");
  if constexpr (!is_gpu<Backend>) {
    put(*out, run_reduce(backend, count, source, init, op));
  } else if (count == 0) {
    run_each(backend, 1, store_value<T>{out, init});
  } else if constexpr (requires { native.reduce_into(count, source, init, op, out); }) {
    native.reduce_into(count, source, init, op, out);
  } else {
    generic_reduce_into(backend, count, source, maybe<T>(init), op, out);
  }
  timer.stop();
}

template <class Backend, class Source, class T, class Op>
T run_exclusive_scan(const Backend& backend, index_t count, const Source& source, T* out,
                     const T& init, const Op& op) {
  if (count == 0) return init;
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::scan");
  if constexpr (requires { native.exclusive_scan(count, source, out, init, op); }) {
    return timer.stop_after(native.exclusive_scan(count, source, out, init, op));
  } else {
    return timer.stop_after(generic_scan(backend, count, source, out, maybe<T>(init), op));
  }
}

template <class Backend, class Source, class T, class Op>
void run_inclusive_scan(const Backend& backend, index_t count, const Source& source, T* out,
                        const Op& op) {
  if (count == 0) return;
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::scan");
  if constexpr (requires { native.inclusive_scan(count, source, out, op); }) {
    native.inclusive_scan(count, source, out, op);
  } else {
    generic_scan(backend, count, source, out, maybe<T>(), op);
  }
  timer.stop();
}

template <class Backend, class Source, class Keep, class MakeOutput>
void run_select(const Backend& backend, index_t count, const Source& source, const Keep& keep,
                const MakeOutput& make_output) {
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::select");
  if (count == 0) {
    make_output(0);
  } else if constexpr (requires { native.select(count, source, keep, make_output); }) {
    native.select(count, source, keep, make_output);
  } else {
    generic_select(backend, count, source, keep, make_output);
  }
  timer.stop();
}

// If Value is no_values, only the keys are sorted.
template <class Backend, class Key, class Value, class Less>
void run_sort_by_key(const Backend& backend, index_t count, Key* keys, Value* values,
                     const Less& less) {
  if (count < 2) return;
  constexpr bool keys_only = std::is_same_v<Value, no_values>;
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, keys_only ? "ferry::sort" : "ferry::sort_by_key");
  constexpr bool native_sort = keys_only && requires { native.sort(count, keys, less); };
  constexpr bool native_by_key =
      !keys_only && requires { native.sort_by_key(count, keys, values, less); };
  if constexpr ((native_sort || native_by_key) &&
                requires { native.template order_may_fault<Key, Less>(); }) {
    if (native.template order_may_fault<Key, Less>()) {
      generic_sort(backend, count, keys, values, less);
      return timer.stop();
    }
  }
  if constexpr (native_sort) {
    native.sort(count, keys, less);
  } else if constexpr (native_by_key) {
    native.sort_by_key(count, keys, values, less);
  } else {
    generic_sort(backend, count, keys, values, less);
  }
  timer.stop();
}

template <class Backend, class Key, class Less>
void run_sort(const Backend& backend, index_t count, Key* keys, const Less& less) {
  run_sort_by_key(backend, count, keys, static_cast<no_values*>(nullptr), less);
}

// An any_backend forwards each operation to the back end that it stands for.
template <>
struct native_algorithms<any_backend> {
  const any_backend& backend;

  template <class F>
  void on_typed(const F& f) const {
    dispatch(backend, "ferry::", f);
  }

  template <class Source, class T, class Op>
  T reduce(index_t count, const Source& source, const T& init, const Op& op) const {
    maybe<T> total;
    on_typed([&total, count, &source, &init, &op](const auto& on) {
      total = maybe<T>(run_reduce(on, count, source, init, op));
    });
    return total.value();
  }

  template <class Source, class T, class Op>
  void reduce_into(index_t count, const Source& source, const T& init, const Op& op, T* out) const {
    on_typed([count, &source, &init, &op, out](const auto& on) {
      run_reduce_into(on, count, source, init, op, out);
    });
  }

  template <class Source, class T, class Op>
  T exclusive_scan(index_t count, const Source& source, T* out, const T& init, const Op& op) const {
    maybe<T> total;
    on_typed([&total, count, &source, out, &init, &op](const auto& on) {
      total = maybe<T>(run_exclusive_scan(on, count, source, out, init, op));
    });
    return total.value();
  }

  template <class Source, class T, class Op>
  void inclusive_scan(index_t count, const Source& source, T* out, const Op& op) const {
    on_typed([count, &source, out, &op](const auto& on) {
      run_inclusive_scan(on, count, source, out, op);
    });
  }

  template <class Source, class Keep, class MakeOutput>
  void select(index_t count, const Source& source, const Keep& keep,
              const MakeOutput& make_output) const {
    on_typed([count, &source, &keep, &make_output](const auto& on) {
      run_select(on, count, source, keep, make_output);
    });
  }

  template <class Key, class Less>
  void sort(index_t count, Key* keys, const Less& less) const {
    on_typed([count, keys, &less](const auto& on) { run_sort(on, count, keys, less); });
  }

  template <class Key, class Value, class Less>
  void sort_by_key(index_t count, Key* keys, Value* values, const Less& less) const {
    on_typed([count, keys, values, &less](const auto& on) {
      run_sort_by_key(on, count, keys, values, less);
    });
  }
};

}  // namespace ferry::detail
