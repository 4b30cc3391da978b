// copy: from any form of a value into an existing object of any form.
#pragma once

#include <ferry/memory/copy/updater.hpp>
#include <type_traits>

namespace ferry {

/// The type of `keep_objects`.
struct keep_objects_t {};

/// Makes `copy` write into the object that a smart pointer has. This is the default.
inline constexpr keep_objects_t keep_objects{};

/// The type of `new_objects`.
struct new_objects_t {};

/// Makes `copy` give smart pointers new objects, so that other owners keep the old values.
inline constexpr new_objects_t new_objects{};

namespace detail {

FERRY_DETAIL_REASON(unwritable_destination,
                    "copy needs a destination that it can write and that lasts: not a const object "
                    "or a temporary host value. ferry::to_host makes a new one.");

template <class Reference>
constexpr bool is_destination() {
  using value = std::remove_reference_t<Reference>;
  if constexpr (is_read_only<value>()) {
    return std::is_empty_v<value> && !std::is_const_v<value>;
  } else {
    return std::is_reference_v<Reference> || refers_elsewhere<value> ||
           ((is_indirect<value> || is_foreign<value>) && !has_any<value, fact::owning>);
  }
}

template <class Reference>
constexpr bool can_write() {
  return allowed<violation_if<!is_destination<Reference>(), unwritable_destination, Reference>>();
}

// If the source is a selection, the destination may have other fields that cannot travel.
template <class Reference, class From>
constexpr bool can_copy() {
  using value = std::remove_cvref_t<Reference>;
  if constexpr (has_any<value, fact::refused> &&
                std::is_same_v<typename origin<From>::type, value> && origin<From>::whole) {
    return can_carry<value>();
  } else if constexpr (is_image_handle<From> && has_any<value, fact::refused> &&
                       keeps_own_type<value>) {
    return can_carry<value>() && can_write<Reference>();
  } else {
    return can_write<Reference>();
  }
}

template <class To, class From>
void update(To& to, const From& from, bool keeps_objects = true) {
  if constexpr ((is_strided<To> || is_strided<From>) && is_flat_part<To> && is_flat_part<From>) {
    if (!is_read_only<To>() && moves_in_one_pass(to, from)) return;
  }
  // One flat transfer needs no plan.
  if constexpr (are_flat_forms<To, From> && (is_handle<To> || is_handle<From>) &&
                !is_read_only<To>()) {
    if (shape_of(to) == shape_of(from) && are_apart(to, from)) return copy_flat(to, from);
  }
  expect_whole_objects_in(to);
  expect_whole_objects_in(from);
  constexpr bool has_spans = has_any<To, fact::borrowing> && has_any<To, fact::owning>;
  copy_settings settings{keeps_objects, has_any<To, fact::aliasing>};
  if constexpr (has_spans) settings.with_spans = contents(to);
  if constexpr (carries_raw_pointers<To, From>) {
    settings.start_relocations = start_relocations<To, From>;
    settings.finish_relocations = &relocation_table::finish;
    settings.source = contents(from);
  }
  copy_plan::run(settings, [&](copy_plan& plan) { updater<has_spans>(plan).part({}, to, from); });
}

}  // namespace detail

/// Copies `from` into `to`, which may be any two forms of one type. A container whose shape is
/// unchanged keeps its storage, and other host containers are resized. A smart pointer keeps its
/// object if the type and the sharing of that are unchanged. Const fields and read-only spans are
/// left alone. It throws `shape_mismatch` if a span or an adapted container has the wrong shape, or
/// if parts of `to` share memory and cannot both take their value. Whatever it throws, `to` is as
/// it was.
template <class To, class From>
void copy(To&& to, const From& from, keep_objects_t = {}) {
  if constexpr (detail::can_copy<To, From>()) detail::update(to, from);
}

/// The same, but a smart pointer gets a new object, unless the old one has something that does not
/// travel or that a span in `to` points into.
template <class To, class From>
void copy(To&& to, const From& from, new_objects_t) {
  if constexpr (detail::can_copy<To, From>()) detail::update(to, from, false);
}

}  // namespace ferry
