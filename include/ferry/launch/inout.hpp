// inout: an argument whose scalars a kernel may write.
#pragma once

#include <cstring>
#include <ferry/core/backend/scratch.hpp>
#include <ferry/launch/arguments.hpp>
#include <ferry/memory/to_host/builder.hpp>
#include <optional>
#include <span>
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

inline bool overlaps(std::span<const std::byte> range, const void* object, std::size_t bytes) {
  return !range.empty() && to_uintptr(object) < to_uintptr(range.data()) + range.size() &&
         to_uintptr(range.data()) < to_uintptr(object) + bytes;
}

// Calls `reaches` for each range of memory that an argument's outermost containers refer to.
class reach_visitor : public part_visitor {
 public:
  template <class T>
  void make_view([[maybe_unused]] const T& x) {
    if constexpr (keeps_own_type<T>) reaches(std::as_bytes(std::span(__builtin_addressof(x), 1)));
    if constexpr (has_any<T, fact::aliasing | fact::has_object_image>)
      part({}, __builtin_addressof(x), contents_of<T>());
  }

 protected:
  ~reach_visitor() = default;

 private:
  virtual void reaches(std::span<const std::byte> range) = 0;

  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if (type.refers && type.open != nullptr) type.open(object, *this);
  }
  void elements(const void* /*holder*/, const element_range& range) override {
    if (range.data != nullptr) reaches({static_cast<const std::byte*>(range.data), range.bytes()});
  }
};

// The zip pass that copies an inout argument's scalars back from the kernel's copy. A kernel may
// also have written the target in place, through a span, so only the changed bytes are stored.
struct scalar_write_back {
  const std::byte* after;
  const std::byte* before;  // null to store all
  // `load` copies the target's bytes before the launch, as changes are measured against them and a
  // copy may lack those of an empty optional's value. `check` throws for what `store` could not
  // write back. `guard` throws if a scalar lies in `reached`.
  enum action_type { load, check, store, guard } action;
  std::span<const std::byte> reached{};

  static constexpr bool reads_memory = false;
  template <class To>
  static constexpr bool skips = needs_image<To> || std::is_const_v<To> || std::is_empty_v<To> ||
                                is_indirect<To> || is_opaque_proxy<To>;
  template <class To, class From>
  static constexpr bool is_value = is_plain<To>;

  template <class To, class From>
  void part(step /*taken*/, To& to, const From& from) {
    zip(*this, to, from);
  }

  template <class To, class From>
  void value(To& to, const From& from) {
    if (static_cast<const void*>(&to) == &from) return;  // a plain class, written in place
    if (action == guard && overlaps(reached, &to, sizeof(To)))
      throw invalid_launch(
          "a field of an inout argument is also reached through a span or an array, and the kernel "
          "would see two copies of it. Reach it through the inout argument alone");
    if (action == store) store_changes(&to, &from, sizeof(To));
    if (action == load)
      std::memcpy(const_cast<void*>(static_cast<const void*>(&from)), static_cast<const void*>(&to),
                  sizeof(To));
  }

  template <class Field, class Object, class From>
  void bit_field(tag<Field>, Object& object, const From& from) {
    if (action == store) edit_field<Field>(object, [&](auto& field) { value(field, from); });
  }

  template <class Field, class To>
  static decltype(auto) target(To& to) {
    return Field::get(to);
  }
  static const host_copy_cursor* source_cursor() { return nullptr; }

  template <class To, class From>
  void other_part(To& to, const From& from) {
    if constexpr (rule_of<To>::may_be_empty) {
      if (action == store) to.reset();
    }
    with_part<To>(index_of(from), [&](auto i) {
      using held = type_at<i.value, typename rule_of<To>::parts>;
      if constexpr (!is_plain<held>) {
        throw kernel_fault(
            "a kernel gave an inout optional or variant a value that holds arrays, "
            "which cannot be brought back. Use a ferry::box");
      } else if (action == store) {
        scalar_write_back{after, nullptr, store}.part(
            {}, rule_of<To>::template emplace<i.value>(to, blank<held>()),
            rule_of<From>::template get<i.value>(from));
      }
    });
  }

  void store_changes(void* target, const void* source, std::size_t bytes) const {
    const auto* const from = static_cast<const std::byte*>(source);
    const std::byte* const old = before != nullptr ? before + (from - after) : nullptr;
    for (std::size_t i = 0; i < bytes; ++i) {
      if (old == nullptr || from[i] != old[i]) static_cast<std::byte*>(target)[i] = from[i];
    }
  }
};

template <class Backend, class Argument, class T>
class binder<Backend, Argument, inout_argument<T>> {
  using mapper = viewer_for<Backend, T, true>;
  using pinned = form_t<typename mapper::form, T>;
  using pointer = pointer_view<pinned, access_of<Backend>, false>;

 public:
  static constexpr bool by_reference = true;

  binder(const inout_argument<T>& x, backend_finder<Backend>& finder)
      : target_(const_cast<T&>(x.target)) {
    mapper viewing{finder};
    transform_into<T>(copy_.data(), viewing, std::as_const(target_));
    run_pass(scalar_write_back::load);
    std::memcpy(before_.data(), copy_.data(), sizeof(pinned));
  }

  const T& source() const { return target_; }

  detail::by_reference<pointer> bind([[maybe_unused]] const Backend& backend) {
    if constexpr (is_gpu<Backend>) {
      on_device_.emplace(backend, 1);
      backend_.emplace(backend);
      upload(backend, on_device_->data(), copy_.data(), sizeof(pinned));
      return {pointer(on_device_->data())};
    } else {
      return {pointer(&*copy_)};
    }
  }

  void collect() {
    if constexpr (is_gpu<Backend>)
      download(*backend_, copy_.data(), on_device_->data(), sizeof(pinned));
    run_pass(scalar_write_back::check);
  }
  void store() { run_pass(scalar_write_back::store); }

  // Only on the CPU can another argument reach the target.
  template <class... Other>
  void expect_unshared([[maybe_unused]] const Other&... others)
    requires(!is_gpu<Backend>)
  {
    struct guard final : reach_visitor {
      explicit guard(binder& guarded) : self(guarded) {}
      void reaches(std::span<const std::byte> range) override {
        if (refers_elsewhere<T> || overlaps(range, __builtin_addressof(self.target_), sizeof(T)))
          self.run_pass(scalar_write_back::guard, range);
      }
      binder& self;
    } visitor(*this);
    (visitor.make_view(others), ...);
  }

 private:
  void run_pass(scalar_write_back::action_type action, std::span<const std::byte> reached = {}) {
    scalar_write_back{static_cast<const std::byte*>(copy_.data()),
                      static_cast<const std::byte*>(before_.data()), action, reached}
        .part({}, target_, *copy_);
  }

  T& target_;
  uninitialized_storage<pinned> copy_;
  uninitialized_storage<pinned> before_;
  std::optional<scratch<pinned, Backend>> on_device_;
  std::optional<Backend> backend_;
};

// On the CPU the kernel works on a plain target itself, so other arguments may reach it too.
template <class Backend, class Argument, class T>
  requires(!is_gpu<Backend> && is_plain<T> && std::is_same_v<form_t<view_form<host_access>, T>, T>)
class binder<Backend, Argument, inout_argument<T>> {
  using pointer = pointer_view<T, host_access, false>;

 public:
  static constexpr bool by_reference = true;

  binder(const inout_argument<T>& x, backend_finder<Backend>& /*finder*/) : target_(x.target) {
    std::memcpy(before_.data(), static_cast<const void*>(__builtin_addressof(target_)), sizeof(T));
  }
  binder(const binder&) = delete;
  binder& operator=(const binder&) = delete;
  ~binder() {
    if (!is_kept_)
      std::memcpy(static_cast<void*>(__builtin_addressof(target_)), before_.data(), sizeof(T));
  }

  const T& source() const { return target_; }
  detail::by_reference<pointer> bind(const Backend& /*backend*/) {
    return {pointer(__builtin_addressof(target_))};
  }

  void collect() {}
  void store() { is_kept_ = true; }

 private:
  T& target_;
  uninitialized_storage<T> before_;
  bool is_kept_ = false;
};

template <class Binder>
concept has_copied_scalars = requires(Binder& one) { one.expect_unshared(); };

template <class Binder, class... Other>
void expect_unshared([[maybe_unused]] Binder& one, [[maybe_unused]] const Other&... others) {
  if constexpr (has_copied_scalars<Binder>) one.expect_unshared(others.source()...);
}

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
/// unless it throws. The kernel's parameter must be a reference. If `x` holds containers, and
/// another argument reaches one of its scalars, the launch throws `invalid_launch`.
template <class T>
[[nodiscard]] decltype(auto) inout(T&& x) {
  using value = std::remove_reference_t<T>;
  constexpr bool writable =
      !std::is_const_v<value> && (std::is_reference_v<T> || detail::refers_elsewhere<T>);
  if constexpr (!detail::allowed<detail::violation_if<!writable, detail::unwritable_inout, T>>()) {
    return detail::inout_argument<std::remove_const_t<value>>{
        const_cast<std::remove_const_t<value>&>(x)};
  } else if constexpr (detail::is_instance<value, box> || detail::is_image_handle<value> ||
                       detail::needs_image<value>) {
    return (x);
  } else {
    return detail::inout_argument<value>{x};
  }
}

}  // namespace ferry
