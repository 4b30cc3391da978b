// The view form of a value that holds a FERRY_CLASS. A kernel's writes to the class must last, so
// the view has a reference to it if it is a struct's field, and a pointer if it stands alone.
#pragma once

#include <ferry/memory/view_of/viewer.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

template <class T>
concept has_class_field = has_any<T, fact::class_inside | fact::class_handle> && has_named_parts<T>;

template <class Access, bool Pinned>
struct referring_form : form_defaults {
  using placement = view_placement;
  static constexpr bool read_only = true;
  template <class T>
  static constexpr bool takes = true;

  template <class T>
  static constexpr auto find_result() {
    if constexpr (is_image_handle<T>) {
      return tag<const_like<T, typename rule_of<T>::contents>&>{};
    } else if constexpr (keeps_own_type<T> && Access::host_memory) {
      return tag<T&>{};
    } else if constexpr (has_class_field<T>) {
      return tag<mirror_t<T, referring_form>>{};
    } else {
      return tag<form_t<view_form<Access, Pinned>, T>>{};
    }
  }
  template <class T>
  using result = typename decltype(find_result<T>())::type;
};

template <class Backend, bool Pinned>
struct referring_viewer {
  using form = referring_form<access_of<Backend>, Pinned>;
  backend_finder<Backend>& finder;

  template <class T>
  mapped_t<T, referring_viewer> replace(const std::remove_const_t<T>& x) {
    using result = mapped_t<T, referring_viewer>;
    if constexpr (is_image_handle<T>) {
      viewer<Backend> mapper{finder};
      auto* const object = rule_of<mapped_t<T, viewer<Backend>>>::begin(transform<T>(mapper, x));
      if (object == nullptr)
        throw invalid_launch("an adapted class holds no object. Assign it one from ferry::adapt");
      return *reinterpret_cast<std::remove_reference_t<result>*>(object);
    } else if constexpr (std::is_reference_v<result>) {
      return const_cast<T&>(x);
    } else if constexpr (has_class_field<T>) {
      return struct_rule<std::remove_const_t<T>>::template rebuild<result>(
          x, part_mapper<T, referring_viewer>{*this});
    } else {
      viewer<Backend, Pinned> mapper{finder};
      return transform<T>(mapper, x);
    }
  }
};

// A mirror that holds references can only be a kernel's parameter or a lambda's capture.
template <class Schema, class Access, bool Pinned, class Hint>
struct rule<mirror<Schema, referring_form<Access, Pinned>, Hint>>
    : struct_rule<mirror<Schema, referring_form<Access, Pinned>, Hint>> {
  static constexpr bool never_plain = true;
  static constexpr bool holds_references = true;
  static constexpr unsigned facts() { return fact::unsendable | fact::has_object_image; }
};

template <class Backend, class T, bool Pinned = false>
using viewer_for = std::conditional_t<has_class_field<T>, referring_viewer<Backend, Pinned>,
                                      viewer<Backend, Pinned>>;

// Returns the view form of x, and copies no elements. A plain class is copied like any plain value,
// unless `InPlace` asks for a pointer to it.
template <class T, bool InPlace = false, class Backend>
auto make_view(backend_finder<Backend>& finder, const std::remove_const_t<T>& x) {
  if constexpr (needs_image<T> || InPlace) {
    return pointer_view<T, host_access, false>(const_cast<T*>(__builtin_addressof(x)));
  } else {
    viewer_for<Backend, T> mapper{finder};
    return transform<T>(mapper, x);
  }
}

template <class Backend, class T, bool InPlace = false>
using made_view_t = decltype(make_view<T, InPlace>(std::declval<backend_finder<Backend>&>(),
                                                   std::declval<const T&>()));

// Reports the back ends of x's arrays to the finder.
template <class Backend, class T>
void find_backends(backend_finder<Backend>& finder, const T& x) {
  (void)make_view<std::conditional_t<has_any<T, fact::class_handle>, const T, T>>(finder, x);
}

template <class T, class Backend>
constexpr auto find_view() {
  using adapted = const_like<T, adapted_t<T, Backend>>;
  if constexpr (keeps_own_type<T>) {
    return tag<T>{};
  } else {
    return tag<form_t<typename viewer_for<Backend, adapted>::form, adapted>>{};
  }
}

}  // namespace detail

/// What a kernel receives for an adapted T. For a const T it is read-only at every depth.
template <class T, backend_type Backend>
using view_t = typename decltype(detail::find_view<T, Backend>())::type;

}  // namespace ferry
