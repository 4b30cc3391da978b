// adapt and clone: deep copies onto a back end.
#pragma once

#include <ferry/backends/any/backend.hpp>
#include <ferry/memory/adapt/device_clone.hpp>
#include <ferry/memory/adapt/pack.hpp>
#include <ferry/memory/adapt/real_object.hpp>
#include <ferry/memory/blocks/array.hpp>
#include <ferry/memory/transfer/flat_copies.hpp>
#include <ferry/memory/view_of/view_of.hpp>
#include <ferry/rules/traversals/zip.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

// Finds the parts that need the packer, so that it is compiled only for a value that has one.
struct packing_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = !is_plain<T> && !is_indirect<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    constexpr bool packs = is_custom<T> || keeps_own_type<T> ||
                           (is_indirect<T> && (!is_flat_on_host<T> || !is_owner<T>));
    return std::conditional_t<packs, type_list<T>, type_list<>>{};
  }
};

template <class T>
inline constexpr bool may_be_packed =
    !is_flat_array<T> && !is_flat_on_host<T> && violations_in<packing_check, T>::size > 0;

// One of A and B is any_backend, and the other is a back end that it can stand for.
template <class A, class B>
concept may_be_one_backend = is_chosen_at_run_time<A> != is_chosen_at_run_time<B> &&
                             (kind_of<A> != no_kind || kind_of<B> != no_kind);

// The mapper behind `adapt`. It gives each container that a struct holds directly a block of its
// own: a flat one by one upload, and a nested one through the packer.
template <class Backend, bool Packs>
struct uploader {
  using form = adapted_form<Backend>;

  const Backend& backend;
  bool shares_arrays;  // arrays that are already on the back end are not copied
  pack_context* context;
  bool is_alone = false;  // the whole value is one FERRY_CLASS

  template <class T>
  [[gnu::noinline]] mapped_t<T, uploader> replace(const T& x) const {
    if constexpr (std::is_same_v<mapped_t<T, uploader>, T>) {
      if (shares_arrays && rule_of<T>::backend_of(x) == backend) return x;
    } else if constexpr (is_handle<T>) {
      using rule = rule_of<T>;
      using other = rule_of<mapped_t<T, uploader>>;
      if constexpr (may_be_one_backend<Backend, typename rule::backend>) {
        if (shares_arrays && any_backend(rule::backend_of(x)) == any_backend(backend)) {
          note_writable(x);
          return other::make(backend, rule::owner_of(x),
                             std::bit_cast<typename other::root>(rule::root_of(x)));
        }
      }
    }
    if constexpr (may_be_real_object<T, Backend>()) {
      if (is_cpu(backend) && context->overlaps.empty() && (is_alone || shares_nothing<T>()))
        return real_object<mapped_t<T, uploader>>(backend, *context, x);
    }
    if constexpr (keeps_own_type<T>) {
      return image_of(x);
    } else if constexpr (!is_flat_array<T> && !is_flat_on_host<T>) {
      return packed(x);
    } else {
      if constexpr (Packs) {
        if (context->relocations != nullptr ||
            context->overlaps.around(address_of(x), bytes_of(x), true) != nullptr)
          return packed(x);
      }
      auto copy = new_array<mapped_t<T, uploader>>(backend, shape_of(x));
      if constexpr (is_flat_array<T>) {
        copy_flat_array(copy, x);
      } else {
        upload(backend, address_of(copy), address_of(x), bytes_of(copy));
      }
      return copy;
    }
  }

  template <class T>
  bool shares_nothing() const {
    return context->relocations == nullptr && !has_any<host_t<T>, fact::sharing>;
  }

  template <class T>
  image_handle<T, Backend> image_of(const T& x) const {
    std::shared_ptr<image_snapshot> snapshot;
    if (has_snapshots<T, Backend> && context->relocations == nullptr && context->overlaps.empty())
      snapshot = std::make_shared<image_snapshot>();
    auto made = pack<image_handle<T, Backend>>(backend, *context, [&](packer& pass) {
      return pass.place_object(reinterpret_cast<const whole_t<T>&>(x),
                               snapshot != nullptr ? snapshot->bytes : nullptr);
    });
    rule<decltype(made)>::snapshot_of(made) = std::move(snapshot);
    return made;
  }

  template <class T>
  mapped_t<T, uploader> packed(const T& x) const {
    return pack<mapped_t<T, uploader>>(backend, *context,
                                       [&](packer& pass) { return transform<T>(pass, x); });
  }
};

template <class Backend, class T>
auto deep_copy(const Backend& backend, const T& x, bool shares_arrays) {
  if constexpr (!can_carry<T>()) {
    return after_refusal<adapted_t<T, Backend>>();
  } else if constexpr (is_flat_strided<T>) {
    // A column or block that is sent alone shares memory with nothing, so only its elements travel.
    using result = adapted_t<T, Backend>;
    if constexpr (std::is_same_v<result, T>) {
      if (shares_arrays && x.backend() == backend) return x;
    } else if constexpr (may_be_one_backend<Backend, decltype(backend_under(x))> &&
                         is_handle<decltype(x.storage)>) {
      if (shares_arrays && any_backend(x.backend()) == any_backend(backend))
        return result{deep_copy(backend, x.storage, true), x.bookkeeping};
    }
    using elements = rule<typename rule<result>::storage_type>;
    const auto dense = deep_copy(backend, compacted(x), true);
    return result{elements::make(backend, rule_of<decltype(dense)>::owner_of(dense),
                                 rule<typename elements::root>::make(address_of(dense), nullptr,
                                                                     {dense.size()})),
                  decltype(x.bookkeeping)::dense(x.bookkeeping.shape)};
  } else if constexpr (may_be_packed<T>) {
    if constexpr (may_clone_on_device<T, Backend>) {
      device_cloner<Backend> cloner(backend, shares_arrays);
      if (auto made = transform<T>(cloner, x); cloner.succeeded()) return made;
    }
    return with_packing(backend, shares_arrays, x, [&](pack_context& context) {
      uploader<Backend, true> mapper{backend, shares_arrays, &context,
                                     keeps_own_type<T> || is_image_handle<T>};
      auto adapted = transform<T>(mapper, x);
      finish_packing(context, x);
      return adapted;
    });
  } else {
    uploader<Backend, false> mapper{backend, shares_arrays, nullptr};
    return transform<T>(mapper, x);
  }
}

}  // namespace detail

/// A deep copy of `x` on the back end, with the same field names. Host containers are always copied
/// and may be changed as soon as it returns; arrays that are already there are shared. Throws
/// `out_of_memory` or `backend_unavailable`.
template <backend_type Backend, class T>
[[nodiscard]] auto adapt(const Backend& backend, const T& x) {
  return detail::deep_copy(backend, x, true);
}

/// An independent copy of an adapted array or struct, on the same back end.
template <class T>
[[nodiscard]] auto clone(const T& x) {
  return detail::deep_copy(get_backend(x), x, false);
}

}  // namespace ferry
