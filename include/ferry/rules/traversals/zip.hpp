// The zip traversal walks two forms of one value side by side, to carry one into the other.
//
// It pairs the parts of products and sums itself, and leaves the rest to a Pass:
//   skips<To>                 the pass writes nothing to a To
//   reads_memory              the pass follows the addresses in views
//   is_value<To, From>        `value(to, from)` takes the two whole
//   part(step, to, from)      calls zip
//   bit_field(tag<Field>, object, from)
//   other_part(to, from)      for sums that hold different parts
//   range(to, from)
//   raw_pointer(to, from)
//   object(to, from)          before the fields of a FERRY_CLASS
//   target<Field>(to), source_cursor()   for counted fields
//   stand_in(to, from)        where either side has a stand-in, if the pass reads memory
//   proxy(to, from)           where either side is a proxy, or a view into a back end's memory
#pragma once

#include <ferry/rules/kinds/classes.hpp>
#include <ferry/rules/kinds/stand_ins.hpp>
#include <type_traits>

namespace ferry::detail {

FERRY_DETAIL_REASON(differs_in_structure,
                    "the two sides of a copy must be forms of one type, with the same fields and "
                    "the same kinds of container.");

FERRY_DETAIL_REASON(rows_and_columns,
                    "copy does not convert between a soa and an array of structs. On a back end "
                    "use ferry::to_columns(array) or ferry::to_rows(soa), and on the host "
                    "ferry::soa<T>(vector) or std::vector<T>(soa.begin(), soa.end()).");

template <class T>
inline constexpr bool is_complex = is_instance<T, std::complex> || is_instance<T, ferry::complex>;

template <class To, class From>
concept converts_as_number =
    (is_complex<To> && is_complex<From>) ||
    (is_leaf<To> && is_leaf<From> && std::is_convertible_v<const From&, To>);

template <class To, class From>
To convert_number(const From& from) {
  if constexpr (is_complex<To> && is_complex<From>) {
    using part = typename To::value_type;
    return To(static_cast<part>(from.real()), static_cast<part>(from.imag()));
  } else {
    return static_cast<To>(from);
  }
}

// The host cannot read T's elements without the back end's help.
template <class T>
concept is_remote = is_handle<T> || (is_view<T> && !rule_of<T>::access::host_memory);

// A proxy that may hold the other side's kind of container is opened first.
template <class T>
concept hides_its_kind = is_foreign<T> || requires { requires rule_of<T>::holds_one_object; };

// Whether the outermost layers agree. Inner ones are compared when the traversal gets there.
template <class To, class From>
constexpr bool same_structure() {
  using to = rule_of<To>;
  using from = rule_of<From>;
  if constexpr (has_fields<To> && has_fields<From>) {
    return opening_rule<To>::fields::size == opening_rule<From>::fields::size ||
           !origin<To>::whole || !origin<From>::whole;
  } else if constexpr (is_fixed_array<To> && is_fixed_array<From>) {
    return to::size == from::size;
  } else if constexpr (is_sum<To> && is_sum<From>) {
    return to::parts::size == from::parts::size && to::may_be_empty == from::may_be_empty;
  } else if constexpr (is_range<To> && is_range<From>) {
    return to::rank == from::rank && is_map<To> == is_map<From>;
  } else {
    return false;
  }
}

template <class Rows, class Columns>
concept are_rows_and_columns =
    is_sequence<Rows> && has_named_parts<Columns> && requires { typename Columns::iterator; };

template <class To, class From>
inline constexpr bool can_pair = allowed<violation_if<
    !same_structure<To, From>(),
    std::conditional_t<are_rows_and_columns<To, From> || are_rows_and_columns<From, To>,
                       rows_and_columns, differs_in_structure>,
    type_list<To, From>>>();

// Zips a field with the source's field of the same name, which only a selection may lack.
template <class Target, std::size_t Position, class Pass, class To, class From>
void zip_by_name(Pass& pass, To& to, const From& from) {
  using sources = typename opening_rule<From>::fields;
  constexpr std::size_t source = find_by_name<sources, Target, Position>();
  if constexpr (source == no_field) {
    using missing =
        violation_if<origin<From>::whole, differs_in_structure, To, decltype(Target::label())>;
    (void)allowed<missing>();
  } else if constexpr (is_computed<Target> || is_computed<type_at<source, sources>>) {
    constexpr std::string_view name = Target::name();
    if constexpr (!Pass::template skips<typename Target::type>) {
      auto&& target = pass.template target<Target>(to);
      pass.part({name}, target, field_of<type_at<source, sources>>(from, pass.source_cursor()));
    }
  } else if constexpr (!Target::bit_field) {
    constexpr std::string_view name = Target::name();
    pass.part({name}, Target::get(to), type_at<source, sources>::get(from));
  } else if constexpr (!Pass::template skips<typename Target::type>) {
    pass.bit_field(tag<Target>{}, to, type_at<source, sources>::get(from));
  }
}

// A mirror's fields derive from its struct's, so the two pair up with no look at their names.
template <class... Target, class... Source>
constexpr bool mirrors_in_order(type_list<Target...>, type_list<Source...>) {
  if constexpr (sizeof...(Target) == sizeof...(Source)) {
    return ((__is_base_of(Target, Source) && !Target::bit_field && !is_computed<Target>) && ...);
  } else {
    return false;
  }
}

// Where it can, this avoids a function for each field, so that a wide struct compiles quickly.
template <class Pass, class To, class From, class... Target, class... Source, std::size_t... I>
void zip_fields([[maybe_unused]] Pass& pass, [[maybe_unused]] To& to,
                [[maybe_unused]] const From& from, type_list<Target...>, type_list<Source...>,
                std::index_sequence<I...>) {
  if constexpr (mirrors_in_order(type_list<Target...>{}, type_list<Source...>{})) {
    (pass.part({Target::name()}, Target::get(to), Source::get(from)), ...);
  } else {
    (zip_by_name<Target, I>(pass, to, from), ...);
  }
}

// Copies what looks like padding, in case it is a forgotten field that the compiler cannot find.
template <std::size_t Offset, std::size_t Size, class Pass>
void zip_gap(Pass& pass, void* to, const void* from) {
  pass.value(*reinterpret_cast<std::array<std::byte, Size>*>(static_cast<std::byte*>(to) + Offset),
             *reinterpret_cast<const std::array<std::byte, Size>*>(
                 static_cast<const std::byte*>(from) + Offset));
}

template <class Pass, class T, std::size_t... I>
void zip_gaps([[maybe_unused]] Pass& pass, [[maybe_unused]] T& to, [[maybe_unused]] const T& from,
              std::index_sequence<I...>) {
  (zip_gap<coverage_of<T>.gaps[I].offset, coverage_of<T>.gaps[I].size>(
       pass, __builtin_addressof(to), __builtin_addressof(from)),
   ...);
}

template <class Pass, class To, class From>
void zip(Pass& pass, To& to, const From& from) {
  if constexpr (Pass::template skips<To>) {
    return;
  } else if constexpr (Pass::template is_value<To, From>) {
    pass.value(to, from);
  } else if constexpr (is_raw_pointer<To> &&
                       (is_raw_pointer<From> || std::is_same_v<From, stored_raw_pointer>)) {
    pass.raw_pointer(to, from);
  } else if constexpr (is_refused<To>) {
    (void)can_carry<To>();
  } else if constexpr (
      Pass::reads_memory &&
      (requires { rule_of<To>::holds_references; } || requires { rule_of<From>::holds_references; })) {
    (void)allowed<type_list<at<reference, To, From>>>();
  } else if constexpr (Pass::reads_memory && (has_stand_in<To> || has_stand_in<From>) &&
                       !hides_its_kind<To> && !hides_its_kind<From>) {
    pass.stand_in(to, from);
  } else if constexpr (is_proxy<To> || is_proxy<From> || is_remote<To> || is_remote<From>) {
    pass.proxy(to, from);
  } else if constexpr (!can_pair<To, From>) {
    return;
  } else if constexpr (is_range<To>) {
    pass.range(to, from);
  } else if constexpr (is_sum<To>) {
    if (rule_of<To>::index(to) != index_of(from)) {
      if constexpr (is_base_class<To>) {
        throw shape_mismatch("copy: an object is of another class than its source");
      } else {
        return pass.other_part(to, from);
      }
    }
    with_part<To>(index_of(from), [&](auto i) {
      pass.part({}, rule_of<To>::template get<i.value>(to),
                rule_of<From>::template get<i.value>(from));
    });
  } else if constexpr (is_fixed_array<To>) {
    for (std::size_t i = 0; i < rule_of<To>::size; ++i) {
      pass.part({{}, static_cast<index_t>(i)}, to[i], from[i]);
    }
  } else {
    if constexpr (is_own_class<To>) {
      expect_complete_list(to);
      pass.object(to, from);
      if constexpr (std::is_same_v<To, From>)
        zip_gaps(pass, to, from, std::make_index_sequence<coverage_of<To>.gap_count>{});
    }
    using targets = typename opening_rule<To>::fields;
    zip_fields(pass, to, from, targets{}, typename opening_rule<From>::fields{},
               std::make_index_sequence<targets::size>{});
  }
}

}  // namespace ferry::detail
