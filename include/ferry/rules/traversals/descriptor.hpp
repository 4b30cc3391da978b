// Turns a type's rule into its run-time descriptor, with one small function per type.
#pragma once

#include <cstring>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/virtual_tables.hpp>
#include <ferry/core/util/type_descriptor.hpp>
#include <ferry/rules/kinds/maps.hpp>
#include <ferry/rules/kinds/values.hpp>
#include <ferry/rules/traversals/layout.hpp>
#include <ferry/rules/traversals/mutable_fields.hpp>
#include <type_traits>

namespace ferry::detail {

// memory/inspect/members.hpp and memory/inspect/schema.hpp define these two, as they need views.
template <descriptor_use Use, class T>
void visit_members(const T& x, part_visitor& visitor);
template <class T>
struct schema_for;

// Writes the address of each element of a sequence.
template <class T>
void list_elements(const T& x, const void** addresses, index_t most = INT64_MAX) {
  static constexpr bool bits[] = {false, true};
  auto next = rule_of<T>::begin(x);
  for (index_t left = element_count(rule_of<T>::shape(x)); left > 0 && most-- > 0; --left, ++next) {
    if constexpr (std::is_reference_v<decltype(*next)>) {
      *addresses++ = __builtin_addressof(*next);
    } else {
      *addresses++ = &bits[*next ? 1 : 0];
    }
  }
}

template <descriptor_use Use, class Part>
void visit_part(part_visitor& visitor, step taken, const Part& part) {
  visitor.part(taken, __builtin_addressof(part), descriptor_of<Part, Use>());
}

// Reports the elements that a field points to. A layout identifies them by the field's address.
template <class Element>
void visit_pointees(part_visitor& visitor, const void* field, Element* first, std::size_t count,
                    int rank = 1) {
  const auto shape = static_cast<index_t>(count);
  visitor.elements(field, {.data = first,
                           .element = &layout_of<Element>(),
                           .count = shape,
                           .rank = rank,
                           .shape = &shape,
                           .held = holding::borrowed});
}

template <class Field, class T>
void visit_counted_layout(part_visitor& visitor, const T& x) {
  const auto& pointer = declared_t<Field>::get(x);
  visitor.part({Field::name()}, &pointer, layout_of<typename Field::type*>());
  if (!visitor.wants_elements()) return;
  const auto all = Field::get(x);
  if constexpr (Field::how == listed_as::sized) {
    visit_pointees(visitor, &pointer, all.data(), static_cast<std::size_t>(all.size()));
  } else {
    visit_pointees(visitor, &pointer, pointer, all.size());
    for (std::size_t i = 0; i < all.size(); ++i)
      visit_pointees(visitor, pointer + i, all[i].data(), all[i].size());
  }
}

// A bit-field has no address, so the visitor gets a copy, which is written back if it has changed.
template <descriptor_use Use, class Field, class T>
void visit_field(part_visitor& visitor, [[maybe_unused]] const T& x) {
  [[maybe_unused]] constexpr std::string_view name = Field::name();
  if constexpr (Use == descriptor_use::layout && is_reference_slot<Field>) {
    const auto* const slot =
        static_cast<const typename Field::template slot<typename Field::held>*>(&x);
    visitor.part({name}, slot, layout_of<typename Field::type*>());
    visit_pointees(visitor, slot, __builtin_addressof(Field::get(x)), 1, 0);
  } else if constexpr (Use == descriptor_use::layout && is_counted<Field>) {
    visit_counted_layout<Field>(visitor, x);
  } else if constexpr (is_counted<Field>) {
    visit_part<Use>(visitor, {name}, field_of<Field>(x, visitor.cursor()));
  } else if constexpr (!Field::bit_field) {
    visit_part<Use>(visitor, {name}, Field::get(x));
  } else if constexpr (Use == descriptor_use::schema) {
    auto value = Field::get(x);
    visit_part<Use>(visitor, {name}, value);
    if constexpr (!std::is_const_v<typename Field::type>) {
      if (value != Field::get(x)) Field::put(const_cast<T&>(x), value);
    }
  }
}

template <descriptor_use Use, class Element, class T>
element_range range_in(const T& x, const index_t* shape) {
  using rule = rule_of<T>;
  element_range range{.element = &descriptor_of<Element, Use>(),
                      .read_only = std::is_const_v<Element>,
                      .rank = rule::rank,
                      .shape = shape,
                      .held = rule::held,
                      .shared = rule::shared};
  if constexpr (Use == descriptor_use::layout && std::is_const_v<Element>)
    range.read_only = mutability_of<std::remove_const_t<Element>>() != mutability::some;
  // The bytes may be anything after a fault, and unsigned numbers cannot overflow.
  auto count = static_cast<std::size_t>(shape[0]);
  for (int d = 1; d < rule::rank; ++d) count *= static_cast<std::size_t>(shape[d]);
  range.count = static_cast<index_t>(count);
  if constexpr (!is_base_class<Element> && requires { rule::control_block(x); })
    range.control_block = rule::control_block(x);
  range.is_temporary = has_temporary_elements<T>;
  if constexpr (is_view<T>) {
    range.on_device = !rule::access::host_memory;
  } else if constexpr (is_owner<T> && has_any<Element, fact::recursive> &&
                       !is_instance<T, owned_elements>) {
    if constexpr (rule::shared) range.alone = x.use_count() == 1;
    range.empty = [](const void* holder) {
      T& owner = *static_cast<T*>(const_cast<void*>(holder));
      if constexpr (requires { owner.clear(); }) {
        owner.clear();
      } else {
        owner = T();
      }
    };
  }
  return range;
}

template <descriptor_use Use, bool Values, class T>
void visit_entries(part_visitor& visitor, const T& x, const index_t* shape) {
  using rule = rule_of<T>;
  using element = std::conditional_t<Values, typename rule::element, const typename rule::key>;
  element_range range = range_in<Use, element>(x, shape);
  range.are_values = Values;
  if constexpr (is_view<T>) {
    range.data = Values ? static_cast<const void*>(rule::first_value(x)) : rule::first_key(x);
  } else {
    range.list = [](const void* holder, const void** table) {
      rule::list_entries(*static_cast<const T*>(holder), Values ? nullptr : table,
                         Values ? table : nullptr);
    };
  }
  visitor.elements(&x, range);
}

template <descriptor_use Use, class T>
void visit_elements(part_visitor& visitor, const T& x) {
  using rule = rule_of<T>;
  const auto shape = rule::shape(x);
  if constexpr (!is_map<T>) {
    element_range range = range_in<Use, typename rule::element>(x, shape.data());
    if constexpr (rule::contiguous) {
      range.data = rule::begin(x);
    } else {
      range.list = [](const void* holder, const void** table) {
        list_elements(*static_cast<const T*>(holder), table);
      };
    }
    visitor.elements(&x, range);
  } else if constexpr (Use == descriptor_use::layout) {
    // The keys have no name: they start where the map does, so a fault there is the map's.
    visit_part<Use>(visitor, {}, rule::keys(x));
    visit_part<Use>(visitor, {"values"}, rule::values(x));
  } else {
    visit_entries<Use, false>(visitor, x, shape.data());
    if constexpr (!rule::is_set) visit_entries<Use, true>(visitor, x, shape.data());
  }
}

template <class Backend>
std::string name_of_backend(const void* backend) {
  return static_cast<const Backend*>(backend)->name();
}

template <class Backend>
void wait_for_backend(const void* backend) {
  synchronize(*static_cast<const Backend*>(backend));
}

template <class T, descriptor_use Use>
[[gnu::cold]] void open_object(const void* object, part_visitor& visitor) {
  using rule = opening_rule<T>;
  [[maybe_unused]] const T& x = *static_cast<const T*>(object);
  if constexpr (is_raw_pointer<T>) {
    visitor.raw_pointer(object);
  } else if constexpr (is_range<T>) {
    visit_elements<Use>(visitor, x);
  } else if constexpr (is_handle<T>) {
    using backend = typename rule::backend;
    const typename rule::root root = rule::root_of(x);
    visitor.handle({&rule::owner_of(x), &rule::backend_of(x), &type_key<backend>,
                    name_of_backend<backend>, wait_for_backend<backend>, rule::holds_one_object},
                   &root, descriptor_of<typename rule::root, Use>());
  } else if constexpr (is_foreign<T>) {
    visit_part<Use>(visitor, {}, rule::borrow(x));
  } else if constexpr (is_custom<T>) {
    visit_members<Use>(x, visitor);
  } else if constexpr (Use == descriptor_use::layout && requires { requires rule::may_be_empty; }) {
    // Every standard library puts an optional's flag after its value. The flag may be
    // uninitialised, so it is read as a byte.
    using value = typename T::value_type;
    const auto* flag = static_cast<const unsigned char*>(object) + sizeof(value);
    visitor.value_byte(flag);
    if (*flag == 1) visitor.part({}, object, layout_of<value>());
  } else if constexpr (is_sum<T>) {
    if constexpr (is_base_class<T>) {
      if (!rule::is_listed(x)) return visitor.unlisted_class(type_name<T>(), rule::real_name(x));
    }
    visitor.choice(rule::index(x));
    with_part<T>(rule::index(x),
                 [&](auto i) { visit_part<Use>(visitor, {}, rule::template get<i.value>(x)); });
  } else if constexpr (is_fixed_array<T>) {
    index_t position = 0;
    for (const auto& part : x) visit_part<Use>(visitor, {{}, position++}, part);
  } else {
    if constexpr (Use == descriptor_use::schema && needs_image<T> && is_own_class<T>)
      expect_complete_list(x);
    if constexpr (Use != descriptor_use::layout && requires { requires rule::may_be_sliced; }) {
      if (first_word(object) % 2 == 0 && find_real_type<T>(x) != 0)
        visitor.unlisted_class(type_name<T>(), real_type(x).name());
    }
    [&]<class... Field>(type_list<Field...>) {
      (visit_field<Use, Field>(visitor, x), ...);
    }(typename rule::fields{});
  }
}

template <class T, descriptor_use Use>
constexpr bool is_opened() {
  if constexpr (is_raw_pointer<T>) {
    return true;
  } else if constexpr (Use == descriptor_use::layout) {
    return has_open_layout<T>();
  } else if constexpr (is_leaf<T>) {
    return requires { requires Use == descriptor_use::schema&& has_fields<T>; };
  } else {
    return !is_refused<T> && (Use == descriptor_use::schema || !is_plain<T>);
  }
}

template <class T, descriptor_use Use>
constexpr type_descriptor make_descriptor() {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  type_descriptor type{sizeof(T), alignof(T)};
  if constexpr (is_opened<T, Use>()) {
    type.refers = !is_plain<T>;
    type.open = &open_object<T, Use>;
  }
  if constexpr (Use == descriptor_use::layout) {
    add_layout<T>(type);
    type.may_be_mutable = mutability_of<T>() != mutability::none;
  } else {
    type.facts = gather_facts<T>();
  }
  if constexpr (Use == descriptor_use::schema) type.schema = &schema_for<T>::value;
  return type;
}

template <class T, descriptor_use Use>
struct descriptor_for {
  static constexpr type_descriptor value = make_descriptor<T, Use>();
};

}  // namespace ferry::detail
