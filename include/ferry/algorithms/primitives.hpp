// The operations that all algorithms are built from: the back end's own version of each where it
// has one, else the generic one. core/backend/native_algorithms.hpp states what they do.
#pragma once

#include <ferry/algorithms/generic/reduce_scan.hpp>
#include <ferry/algorithms/generic/sort.hpp>
#include <ferry/backends/any/backend.hpp>
#include <ferry/core/backend/native_algorithms.hpp>

namespace ferry::detail {

// Calls f with the back end in its own type. A lambda for this must list its captures.
template <class Backend, class F>
void with_typed(const Backend& backend, const F& f) {
  if constexpr (is_chosen_at_run_time<Backend>) {
    dispatch(backend, "ferry::", f);
  } else {
    f(backend);
  }
}

// Returns what store(the typed back end, T*) leaves in that back end's memory. It waits.
template <class T, class Backend, class Store>
T result_of(const Backend& backend, const Store& store) {
  maybe<T> result;
  with_typed(backend, [&result, &store]<class On>(const On& on) {
    if constexpr (is_gpu<On>) {
      const scratch<T, On> stored(on, 1);
      store(on, stored.data());
      driver<On>{on}.download(result.bytes, stored.data(), sizeof(T));
    } else {
      store(on, static_cast<T*>(static_cast<void*>(result.bytes)));
    }
  });
  return result.value();
}

template <class T>
struct store_value {
  T* out;
  T value;
  FERRY_FN void operator()(index_t i) const { put(out[i], value); }
};

template <class Backend, class T>
void run_store([[maybe_unused]] const Backend& backend, T* out, const T& value, index_t count = 1) {
  if constexpr (is_gpu<Backend>) {
    run_each(backend, count, store_value<T>{out, value});
  } else {
    for (index_t i = 0; i < count; ++i) put(out[i], value);
  }
}

template <class Backend, class Source, class T, class Op>
void run_reduce_into(const Backend& backend, index_t count, const Source& source, const T& init,
                     const Op& op, T* out) {
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::reduce");
  if (count == 0) {
    run_store(backend, out, init);
  } else if constexpr (!requires { native.reduce(count, source, init, op, out); }) {
    generic_reduce(backend, count, source, init, op, out);
  } else if constexpr (requires { native.least_to_reduce; }) {
    count < native.least_to_reduce ? generic_reduce(backend, count, source, init, op, out)
                                   : native.reduce(count, source, init, op, out);
  } else {
    native.reduce(count, source, init, op, out);
  }
  timer.stop();
}

template <class Backend, class Source, class T, class Op>
T run_reduce(const Backend& backend, index_t count, const Source& source, const T& init,
             const Op& op) {
  if (count == 0) return init;
  return result_of<T>(backend, [count, &source, &init, &op](const auto& on, T* total) {
    run_reduce_into(on, count, source, init, op, total);
  });
}

template <class Backend, class Source, class T, class Op>
void run_exclusive_scan_into(const Backend& backend, index_t count, const Source& source, T* out,
                             const T& init, const Op& op, T* total) {
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::scan");
  if (count == 0) {
    run_store(backend, total, init);
  } else if constexpr (requires { native.exclusive_scan(count, source, out, init, op, total); }) {
    native.exclusive_scan(count, source, out, init, op, total);
  } else {
    generic_scan(backend, count, source, out, maybe<T>(init), op, total);
  }
  timer.stop();
}

template <class Backend, class Source, class T, class Op>
T run_exclusive_scan(const Backend& backend, index_t count, const Source& source, T* out,
                     const T& init, const Op& op) {
  if (count == 0) return init;
  return result_of<T>(backend, [count, &source, out, &init, &op](const auto& on, T* total) {
    run_exclusive_scan_into(on, count, source, out, init, op, total);
  });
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
    generic_scan(backend, count, source, out, maybe<T>(), op, nullptr);
  }
  timer.stop();
}

template <class Backend, class Starts, class Keys, class Values, class Op, class MakeOutputs>
void run_reduce_by_key(const Backend& backend, index_t count, const Starts& starts,
                       const Keys& keys, const Values& values, const Op& op,
                       const MakeOutputs& make_outputs) {
  [[maybe_unused]] const native_algorithms<Backend> native{backend};
  kernel_timer timer(backend, "ferry::reduce_by_key");
  if (count == 0) {
    make_outputs(0);
  } else if constexpr (requires {
                         native.reduce_by_key(count, starts, keys, values, op, make_outputs);
                       }) {
    native.reduce_by_key(count, starts, keys, values, op, make_outputs);
  } else {
    generic_reduce_by_key(backend, count, starts, keys, values, op, make_outputs);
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

  template <class Source, class T, class Op>
  void reduce(index_t count, const Source& source, const T& init, const Op& op, T* out) const {
    with_typed(backend, [count, &source, &init, &op, out](const auto& on) {
      run_reduce_into(on, count, source, init, op, out);
    });
  }

  template <class Source, class T, class Op>
  void exclusive_scan(index_t count, const Source& source, T* out, const T& init, const Op& op,
                      T* total) const {
    with_typed(backend, [count, &source, out, &init, &op, total](const auto& on) {
      run_exclusive_scan_into(on, count, source, out, init, op, total);
    });
  }

  template <class Starts, class Keys, class Values, class Op, class MakeOutputs>
  void reduce_by_key(index_t count, const Starts& starts, const Keys& keys, const Values& values,
                     const Op& op, const MakeOutputs& make_outputs) const {
    with_typed(backend, [count, &starts, &keys, &values, &op, &make_outputs](const auto& on) {
      run_reduce_by_key(on, count, starts, keys, values, op, make_outputs);
    });
  }

  template <class Source, class T, class Op>
  void inclusive_scan(index_t count, const Source& source, T* out, const Op& op) const {
    with_typed(backend, [count, &source, out, &op](const auto& on) {
      run_inclusive_scan(on, count, source, out, op);
    });
  }

  template <class Source, class Keep, class MakeOutput>
  void select(index_t count, const Source& source, const Keep& keep,
              const MakeOutput& make_output) const {
    with_typed(backend, [count, &source, &keep, &make_output](const auto& on) {
      run_select(on, count, source, keep, make_output);
    });
  }

  template <class Key, class Less>
  void sort(index_t count, Key* keys, const Less& less) const {
    with_typed(backend, [count, keys, &less](const auto& on) { run_sort(on, count, keys, less); });
  }

  template <class Key, class Value, class Less>
  void sort_by_key(index_t count, Key* keys, Value* values, const Less& less) const {
    with_typed(backend, [count, keys, values, &less](const auto& on) {
      run_sort_by_key(on, count, keys, values, less);
    });
  }
};

}  // namespace ferry::detail
