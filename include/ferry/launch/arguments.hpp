// How each argument of a launch is bound to what its kernel receives.
//
// A binder<Backend, Argument> lives for the launch, and has
//   value                    the type whose place and refusals are checked
//   by_reference             the kernel's parameter must be a reference
//   binder(argument, finder) makes views, and sends nothing
//   source()                 the user's object
//   bind(backend)            the bound argument, in the sense of job.hpp
//   collect(), store()       after the kernel: first all that can fail, then the write-back
#pragma once

#include <ferry/containers/box.hpp>
#include <ferry/launch/job.hpp>
#include <ferry/memory/view_of/view_of.hpp>
#include <ferry/rules/traversals/mutable_fields.hpp>
#include <type_traits>

namespace ferry::detail {

struct binder_defaults {
  static constexpr bool by_reference = false;
  void collect() {}
  void store() {}
};

// The type that a launch's argument stands for. Argument is as a forwarding reference deduces it.
template <class Argument, class Plain = std::remove_cvref_t<Argument>>
struct argument_value : tag<argument_t<Argument>> {};

// An argument's view form as an object in the back end's memory, for as long as the launch lasts.
template <class Backend, class View>
class argument_object {
  using pointer = pointer_view<View, access_of<Backend>, false>;

 public:
  template <class T, class Mapper>
  argument_object(tag<T> /*type*/, const std::remove_const_t<T>& x, Mapper mapper) {
    transform_into<T>(on_host_.data(), mapper, x);
  }

  by_reference<pointer> send([[maybe_unused]] const Backend& backend) {
    if constexpr (is_gpu<Backend>) {
      on_device_ = new_block(backend, sizeof(View), alignof(View));
      on_device_->write(on_device_->data(), on_host_.data(), sizeof(View));
      return {pointer(reinterpret_cast<View*>(on_device_->data()))};
    } else {
      return {pointer(&*on_host_)};
    }
  }

 private:
  uninitialized_storage<View> on_host_;
  std::shared_ptr<block> on_device_;
};

template <class Backend, class Argument, class Plain = std::remove_cvref_t<Argument>>
class binder : public binder_defaults {
  using value = argument_t<Argument>;
  // The kernel uses the user's own object if it is a class that is not plain, or that it may write.
  static constexpr bool in_place =
      keeps_own_type<value> &&
      (needs_image<value> || (!is_gpu<Backend> && !std::is_const_v<value>));
  static constexpr bool is_object = in_place || is_instance<Plain, box> || is_image_handle<Plain>;
  using view_type = made_view_t<Backend, value, in_place>;

 public:
  // The kernel must not copy an object image, as the class's copy constructor would allocate.
  static constexpr bool by_reference =
      in_place ? needs_image<value>
               : is_object && (!std::is_const_v<value> || has_any<value, fact::has_object_image>);

  binder(const Plain& x, backend_finder<Backend>& finder)
      : source_(x), view_(make_view<value, in_place>(finder, x)) {
    (void)can_be_copied_for_kernel<view_type>();
  }

  const Plain& source() const { return source_; }

  auto bind(const Backend& /*backend*/) const {
    if constexpr (is_image_handle<Plain>) {
      if (!view_)
        throw invalid_launch("an adapted class holds no object. Assign it one from ferry::adapt");
      using object = const_like<value, typename rule<Plain>::contents>;
      return detail::by_reference<pointer_view<object, access_of<Backend>, false>>{
          std::bit_cast<pointer_view<object, access_of<Backend>, false>>(view_)};
    } else if constexpr (is_object) {
      return detail::by_reference<view_type>{view_};
    } else if constexpr (has_class_field<value> && is_gpu<Backend> && !access_of<Backend>::checks) {
      return by_bytes<view_type>::of(&view_);
    } else {
      return by_value<view_type>{view_};
    }
  }

 private:
  const Plain& source_;
  view_type view_;
};

template <class Backend, class Argument>
class large_binder : public binder_defaults {
  using value = argument_t<Argument>;

 public:
  large_binder(const value& x, backend_finder<Backend>& finder)
      : source_(x), object_(tag<value>{}, x, viewer<Backend>{finder}) {
    (void)can_be_copied_for_kernel<mapped_t<value, viewer<Backend>>>();
  }

  const value& source() const { return source_; }
  auto bind(const Backend& backend) { return object_.send(backend); }

 private:
  const value& source_;
  argument_object<Backend, const mapped_t<value, viewer<Backend>>> object_;
};

template <class Backend, class T>
concept is_referred_to = has_class_field<T> || (keeps_own_type<T> && !is_gpu<Backend> &&
                                                (needs_image<T> || !std::is_const_v<T>));

template <class Backend, class Argument>
using binder_for = std::conditional_t<is_large<std::remove_cvref_t<Argument>> &&
                                          !is_referred_to<Backend, argument_t<Argument>>,
                                      large_binder<Backend, Argument>, binder<Backend, Argument>>;

template <class Kernel>
Kernel as_kernel(const by_value<Kernel>& bound) {
  return bound.value;
}
template <class Kernel, class Access>
auto as_kernel(const by_reference<pointer_view<Kernel, Access, false>>& bound) {
  using pointer = pointer_view<const Kernel, Access, false>;
  return kernel_by_reference<std::remove_const_t<Kernel>, pointer>{
      std::bit_cast<pointer>(bound.pointer)};
}

}  // namespace ferry::detail
