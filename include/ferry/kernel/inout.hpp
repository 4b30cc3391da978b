// inout: an argument whose scalars a kernel may write.
#pragma once

#include <cstring>
#include <ferry/kernel/arguments.hpp>
#include <ferry/memory/unpack.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(
    unwritable_inout,
    "inout needs a variable that is not const, or the kernel's writes would be lost.");

template <class T>
struct inout_argument {
  T& target;
};

// A selection is usually a temporary, so it is held by value.
template <refers_elsewhere T>
struct inout_argument<T> {
  T target;
};

template <class Argument, class T>
struct argument_value<Argument, inout_argument<T>> : tag<T> {};

// Brings the scalars of a pinned view back. With Store false it only checks that it can.
template <bool Store, class To, class From>
void bring_back(To& to, const From& from) {
  if constexpr (std::is_const_v<To> || is_indirect<To> || is_sealed<To>) {
    return;
  } else if constexpr (is_plain<To>) {
    if constexpr (Store && !std::is_empty_v<To>)
      std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  } else if constexpr (kind_of<To> == kind::product) {
    detail::pair_fields(to, from,
                        [&](auto& target, const auto& part) { bring_back<Store>(target, part); });
  } else if constexpr (kind_of<To> == kind::fixed) {
    for (std::size_t i = 0; i < rule_of<To>::size; ++i) bring_back<Store>(to[i], from[i]);
  } else {
    const auto refuse = [] {
      throw kernel_fault(
          "a kernel gave an inout optional or variant a value that holds arrays, "
          "which cannot be brought back. Use a ferry::box");
    };
    if constexpr (kind_of<To> == kind::optional) {
      if (!from.has_value()) {
        if (Store) to.reset();
      } else if (to.has_value()) {
        bring_back<Store>(*to, *from);
      } else {
        refuse();
      }
    } else {
      with_alternative(from, [&](auto i) {
        using part = std::variant_alternative_t<i.value, To>;
        if (to.index() != i) {
          if constexpr (is_plain<part>) {
            if (!Store) return;
            to.template emplace<i.value>(blank<part>());
          } else {
            refuse();
          }
        }
        bring_back<Store>(*std::get_if<i.value>(&to), *std::get_if<i.value>(&from));
      });
    }
  }
}

template <class Backend, class Argument, class T>
class binder<Backend, Argument, inout_argument<T>> {
  using pinned = form_t<view_form<access_of<Backend>, true>, T>;

 public:
  static constexpr bool by_reference = true;

  binder(const inout_argument<T>& x, backend_finder<Backend>& finder)
      : target_(const_cast<T&>(x.target)), copy_(tag<T>{}, target_, viewer<Backend, true>{finder}) {
    if constexpr (merges) {
      std::memcpy(before_.data(), static_cast<const void*>(&copy_.on_host()), sizeof(T));
    }
  }

  const T& source() const { return target_; }
  auto bind(const Backend& backend) { return copy_.send(backend); }

  void collect() {
    copy_.fetch();
    bring_back<false>(target_, copy_.on_host());
  }

  void store() {
    if constexpr (merges) {
      auto* const to = reinterpret_cast<unsigned char*>(&target_);
      const auto* const from = reinterpret_cast<const unsigned char*>(&copy_.on_host());
      const auto* const before = static_cast<const unsigned char*>(before_.data());
      for (std::size_t i = 0; i < sizeof(T); ++i) {
        if (from[i] != before[i]) to[i] = from[i];
      }
    } else {
      bring_back<true>(target_, copy_.on_host());
    }
  }

 private:
  // A plain target may be an element of an array that the kernel also writes in place. Storing only
  // the bytes that changed keeps such a write.
  static constexpr bool merges = !is_gpu<Backend> && is_plain<T> && !std::is_empty_v<T>;

  T& target_;
  argument_object<Backend, pinned> copy_;
  room_for<std::conditional_t<merges, T, char>> before_;
};

// Two inout arguments over the same bytes would each store their own copy, and one would be lost.
class inout_ranges {
 public:
  template <class Argument>
  void add(const Argument& /*other*/) {}

  template <class T>
  void add(const inout_argument<T>& x) {
    if constexpr (refers_elsewhere<T>) {
      rule_of<T>::visit(x.target, [&](step, const auto& part) { add_bytes(part); });
    } else {
      add_bytes(x.target);
    }
  }

 private:
  template <class T>
  void add_bytes(const T& x) {
    const auto first = reinterpret_cast<std::size_t>(&x);
    for (std::size_t i = 0; i < count_; ++i) {
      if (first < ranges_[i].second && ranges_[i].first < first + sizeof(T)) {
        throw invalid_launch("two inout arguments overlap, so the writes to one would be lost");
      }
    }
    if (count_ < ranges_.size()) ranges_[count_++] = {first, first + sizeof(T)};
  }

  std::array<std::pair<std::size_t, std::size_t>, max_fields> ranges_;
  std::size_t count_ = 0;
};

}  // namespace detail

/// Lets a kernel write every field of `x`, scalars too. The launch waits and stores them in `x`,
/// unless it throws. The kernel's parameter must be a reference.
template <class T>
[[nodiscard]] decltype(auto) inout(T&& x) {
  using value = std::remove_reference_t<T>;
  constexpr bool writable =
      !std::is_const_v<value> && (std::is_reference_v<T> || detail::refers_elsewhere<T>);
  if constexpr (!detail::allowed<detail::offence_if<!writable, detail::unwritable_inout, T>>()) {
    return detail::inout_argument<std::remove_const_t<value>>{
        const_cast<std::remove_const_t<value>&>(x)};
  } else if constexpr (detail::is_instance<value, box>) {
    return (x);
  } else {
    return detail::inout_argument<value>{x};
  }
}

}  // namespace ferry
