// summed: an array that a kernel only adds to.
#pragma once

#include <concepts>
#include <ferry/kernel/atomics.hpp>
#include <ferry/launch/arguments.hpp>
#include <ferry/launch/private_sums.hpp>
#include <optional>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(
    not_summable,
    "summed takes a writable array, vector, tensor, view or column of the types that "
    "atomic_add does: 32- and 64-bit numbers, complex numbers, or std::arrays of "
    "those.");

template <class T>
// NOLINTNEXTLINE(bugprone-sizeof-expression): the two may be one type
inline constexpr index_t numbers_per = sizeof(T) / sizeof(number_in<T>);

// An element of a summed array. It cannot be read, as it may hold one thread's part alone.
template <class T>
class summand {
 public:
  FERRY_FN summand(T& place, bool is_private) : place_(&place), is_private_(is_private) {}
  summand(const summand&) = default;
  summand& operator=(const summand&) = delete;
  ~summand() = default;

  template <class Whole = T>
  FERRY_FN auto operator[](index_t i) const {
    return summand<typename Whole::value_type>((*place_)[static_cast<std::size_t>(i)], is_private_);
  }

  template <atomic_op Op>
  FERRY_FN void take(const T& value) const {
    if constexpr (!std::is_arithmetic_v<T>) {
      for (index_t i = 0; i < numbers_per<T>; ++i) {
        summand<number_in<T>>(numbers_of(*place_)[i], is_private_)
            .template take<Op>(numbers_of(value)[i]);
      }
    } else if (is_private_) {
      using wrapping = std::conditional_t<std::is_integral_v<T>, atomic_word<T>, T>;
      const auto before = static_cast<wrapping>(*place_);
      const auto term = static_cast<wrapping>(value);
      *place_ = static_cast<T>(Op == atomic_op::add ? before + term : before - term);
    } else {
      atomic_update<Op>(place_, value);
    }
  }

 private:
  T* place_;
  bool is_private_;
};

// What a kernel receives for a summed argument.
template <class View>
struct summed_view {
  using value_type = typename View::value_type;

  View storage;
  bool is_private;

  FERRY_FN index_t size() const { return storage.size(); }
  FERRY_FN index_t extent(int dimension) const { return storage.extent(dimension); }
  FERRY_FN summand<value_type> operator[](index_t i) const { return {storage[i], in_copy()}; }
  template <std::integral... Index>
  FERRY_FN summand<value_type> operator()(Index... index) const {
    return {storage(index...), in_copy()};
  }

  FERRY_FN auto row(index_t i) const {
    return summed_view<decltype(storage.row(i))>{storage.row(i), is_private};
  }

 private:
  FERRY_FN bool in_copy() const {
    if constexpr (is_view<View>) {
      return rule_of<View>::access::host_memory && is_private;
    } else {
      return false;
    }
  }
};

template <class View>
struct rule<summed_view<View>> : product_rule<type_list<storage_field<View>>> {};

template <class View>
struct summed_by_threads : by_value<summed_view<View>> {
  private_sums<number_in<typename View::value_type>>* copies;

  void enter_thread() {
    void* const own = copies->of_this_thread();
    if (own == nullptr) return;
    this->value = {rule<View>::make(own, nullptr, rule<View>::shape(this->value.storage)), true};
  }
};

template <class Bound>
inline constexpr bool is_summed_array = false;
template <class View>
inline constexpr bool is_summed_array<by_value<summed_view<View>>> = !is_strided<View>;

template <class Bound, class F>
FERRY_FN void move_if_summed([[maybe_unused]] Bound& bound, [[maybe_unused]] F& f) {
  if constexpr (is_summed_array<Bound>) {
    using view_type = decltype(bound.value.storage);
    using element = typename view_type::value_type;
    view_type& array = bound.value.storage;
    auto* const numbers = reinterpret_cast<number_in<element>*>(rule<view_type>::begin(array));
    auto* const moved = f(numbers, array.size() * numbers_per<element>);
    array = view_type(reinterpret_cast<element*>(moved), rule<view_type>::shape(array));
  }
}

// Lets a GPU's driver move a job's summed arrays to shared memory: see backends/gpu/sums.hpp.
template <class Kernel, std::size_t... I, class... Bound, class F>
  requires(is_summed_array<Bound> || ...)
FERRY_FN void move_summed(job<Kernel, std::index_sequence<I...>, Bound...>& work, F& f) {
  (move_if_summed(static_cast<argument<I, Bound>&>(work).bound, f), ...);
}

// A temporary handle or view is held by value, so that it lasts as long as the argument.
template <class Target>
struct summed_argument {
  Target target;
  index_t items = 0;  // of the launch
};

template <class Argument, class Target>
struct argument_value<Argument, summed_argument<Target>> : tag<std::remove_reference_t<Target>> {};

template <class Backend, class Argument, class Target>
class binder<Backend, Argument, summed_argument<Target>> : public binder_defaults {
  using value = std::remove_reference_t<Target>;
  using view_type = made_view_t<Backend, value>;
  using number = number_in<typename view_type::value_type>;

 public:
  binder(const summed_argument<Target>& x, backend_finder<Backend>& finder)
      : source_(x.target), view_(make_view<value>(finder, x.target)), items_(x.items) {}

  const value& source() const { return source_; }

  auto bind(const Backend& /*backend*/) {
    if constexpr (is_gpu<Backend> || is_strided<view_type>) {
      return by_value<summed_view<view_type>>{{view_, false}};
    } else {
      constexpr index_t each = numbers_per<typename view_type::value_type>;
      copies_.emplace(static_cast<number*>(address_of(view_)), view_.size() * each, items_);
      return summed_by_threads<view_type>{{{view_, false}}, &*copies_};
    }
  }

 private:
  const value& source_;
  view_type view_;
  index_t items_;
  std::optional<private_sums<number>> copies_;
};

// Tells a summed argument how many items the launch has. Other arguments pass through.
template <class Argument>
decltype(auto) with_item_count([[maybe_unused]] index_t items, Argument&& argument) {
  if constexpr (is_instance<std::remove_cvref_t<Argument>, summed_argument>) {
    return std::remove_cvref_t<Argument>{argument.target, items};
  } else {
    return std::forward<Argument>(argument);
  }
}

template <class T>
constexpr bool is_summable() {
  if constexpr (is_strided<T>) {
    return is_summable<typename rule_of<T>::storage_type>() && !std::is_const_v<T>;
  } else if constexpr (is_handle<T>) {
    return is_summable<const_like<T, typename rule_of<T>::root>>() && !std::is_const_v<T>;
  } else if constexpr (is_sequence<T>) {
    return !std::is_const_v<T> && !std::is_const_v<element_of<T>> &&
           is_atomic_number<number_in<element_of<T>>>;
  } else {
    return false;
  }
}

}  // namespace detail

/// As a launch's argument: an array, vector, tensor or view that the kernel only `atomic_add`s
/// into, or `atomic_sub`s from. It cannot read it. On the CPU each thread adds into a copy of its
/// own, with no atomics, as long as the copies together take at most 64 MiB. On CUDA and HIP
/// each block may add into a copy in its shared memory.
template <class T>
[[nodiscard]] auto summed(T&& x) {
  using plain = std::remove_cvref_t<T>;
  // A const view of writable elements can write them.
  using value = std::conditional_t<detail::is_view<plain>, plain, detail::argument_t<T>>;
  using refusal = detail::violation_if<!detail::is_summable<value>(), detail::not_summable, plain>;
  if constexpr (!detail::allowed<refusal>()) {
    return detail::after_refusal<detail::summed_argument<view<float, 1, detail::any_access>>>();
  } else if constexpr (detail::is_owner<plain> ||
                       (detail::is_handle<plain> && std::is_reference_v<T>)) {
    return detail::summed_argument<plain&>{x};
  } else {
    return detail::summed_argument<plain>{x};
  }
}

/// Adds to an element of a `summed` array. It returns nothing.
template <class T>
FERRY_FN void atomic_add(const detail::summand<T>& target, const std::type_identity_t<T>& value) {
  target.template take<detail::atomic_op::add>(value);
}

/// Subtracts from an element of a `summed` array.
template <class T>
FERRY_FN void atomic_sub(const detail::summand<T>& target, const std::type_identity_t<T>& value) {
  target.template take<detail::atomic_op::subtract>(value);
}

}  // namespace ferry
