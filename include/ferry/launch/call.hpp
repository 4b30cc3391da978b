// call: runs a kernel once, with no index.
#pragma once

#include <ferry/core/backend/scratch.hpp>
#include <ferry/launch/launch.hpp>
#include <ferry/launch/method.hpp>
#include <new>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(result_not_plain,
                    "call returns only plain data. Let the kernel write the rest into an "
                    "argument, or read a field with ferry::select.");

// Runs a job's kernel without a position. It stores the value at `result`, unless Result is void.
template <class Result, class Access, class Job>
struct job_of_call;

template <class Result, class Access, class Kernel, std::size_t... I, class... Bound>
struct job_of_call<Result, Access, job<Kernel, std::index_sequence<I...>, Bound...>>
    : job<Kernel, std::index_sequence<I...>, Bound...> {
  Result* result;

  FERRY_DETAIL_DEVICE_FN void operator()([[maybe_unused]] std::integral auto item) const {
    if constexpr (std::is_void_v<Result>) {
      this->kernel(this->argument<I, Bound>::bound.get(item)...);
    } else {
      ::new (static_cast<void*>(result))
          Result(this->kernel(this->argument<I, Bound>::bound.get(item)...));
    }
  }

  FERRY_DETAIL_LOOP_INLINE void on_host([[maybe_unused]] index_t item) const {
    if constexpr (std::is_void_v<Result>) {
      this->kernel(this->argument<I, Bound>::bound.get(item)...);
    } else {
      ::new (static_cast<void*>(&Access::element(result, 0)))
          Result(this->kernel(this->argument<I, Bound>::bound.get(item)...));
    }
  }
};

// Returns a tag of the value that the kernel returns, or of void if the call is refused.
template <class Backend, class Kernel, class... Argument>
constexpr auto find_call_result() {
  if constexpr (!can_launch<index_t, Argument...>()) {
    return tag<void>{};
  } else if constexpr (!can_bind<Backend, false, value_of<Kernel>, value_of<Argument>...>()) {
    return tag<void>{};
  } else {
    using on = std::conditional_t<is_chosen_at_run_time<Backend>, cpu_backend, Backend>;
    using callable = decltype(std::declval<bound_by<on, binder_for<on, Kernel>>&>().get(0));
    if constexpr (!can_call<on, no_position, std::remove_cvref_t<callable>,
                            binder_for<on, Argument>...>(std::index_sequence_for<Argument...>{})) {
      return tag<void>{};
    } else {
      using result =
          std::remove_cvref_t<decltype(std::declval<const std::remove_cvref_t<callable>&>()(
              std::declval<const bound_by<on, binder_for<on, Argument>>&>().get(index_t{})...))>;
      using value = std::conditional_t<std::is_void_v<result>, char, result>;
      constexpr bool fits = allowed<violation_if<!is_plain<value>, result_not_plain, value>>();
      return tag<std::conditional_t<fits, result, void>>{};
    }
  }
}

template <class Backend, class Kernel, class... Argument>
auto call_on(const Backend* named, Kernel&& kernel, Argument&&... arguments) {
  using result = typename decltype(find_call_result<Backend, Kernel, Argument...>())::type;
  maybe<std::conditional_t<std::is_void_v<result>, char, result>> value;
  const auto run = [kept = &value]<class On, class Job>(const On& backend, const Job& job) {
    using once = job_of_call<result, access_of<On>, Job>;
    if constexpr (std::is_void_v<result>) {
      (void)kept;
      driver<On>{backend}.run(1, once{job, nullptr}, {});
      stop_if_overflowed<Kernel, Argument...>(backend);
    } else {
      const scratch<result, On> place(backend, 1);
      driver<On>{backend}.run(1, once{job, place.data()}, {});
      *kept = maybe<result>(fetch(backend, place.data()));
    }
  };
  bind_and_run<no_position>(named, run, std::forward<Kernel>(kernel),
                            std::forward<Argument>(arguments)...);
  if constexpr (!std::is_void_v<result>) return result(value.value());
}

template <class Kernel>
inline constexpr bool is_method = false;
template <class Key, class Parts>
inline constexpr bool is_method<method_kernel<Key, true, Parts>> = true;

// The kernel as a class whose call operator takes no position.
template <class Kernel>
decltype(auto) without_position(Kernel&& kernel) {
  using plain = std::remove_cvref_t<Kernel>;
  if constexpr (is_method<plain>) {
    return method_kernel<typename plain::key, false>{};
  } else if constexpr (std::is_function_v<std::remove_pointer_t<plain>>) {
    return as_class(+kernel);
  } else {
    return std::forward<Kernel>(kernel);
  }
}

}  // namespace detail

/// Runs `kernel(arguments...)` once on the back end, with no index. The kernel may be a `method`.
/// If it returns a value or a reference to one, this waits and returns that value, which must be
/// plain. It throws as `launch` does.
template <backend_type Backend, class Kernel, class... Argument>
auto call(const Backend& backend, Kernel&& kernel, Argument&&... arguments) {
  return detail::call_on(&backend, detail::without_position(std::forward<Kernel>(kernel)),
                         detail::with_item_count(1, std::forward<Argument>(arguments))...);
}

/// The same, on the back end that holds the arguments.
template <class Kernel, class... Argument>
  requires(!backend_type<std::remove_cvref_t<Kernel>>)
auto call(Kernel&& kernel, Argument&&... arguments) {
  const detail::inferred_backend<Kernel, Argument...>* unnamed = nullptr;
  return detail::call_on(unnamed, detail::without_position(std::forward<Kernel>(kernel)),
                         detail::with_item_count(1, std::forward<Argument>(arguments))...);
}

}  // namespace ferry
