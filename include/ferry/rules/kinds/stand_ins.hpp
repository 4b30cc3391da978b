// The rule for a container that is an array and some bookkeeping: a strided part, a list or a hash
// map. Most traversals take it as the product of the two. On the host an ordinary container, its
// stand-in, takes its place.
//
// Such a rule also has `shown_name` and `size_in_words(x)` for `describe`, and `on_host<Form>`, the
// stand-in with its elements in that form. zip passes the container to
//   with_stand_in(from, reader, f)     which calls f with a range of the same contents
//   assign_stand_in(to, from, update)  see memory/copy/stand_in_update.hpp
#pragma once

#include <ferry/rules/kinds/structs.hpp>
#include <string_view>

namespace ferry::detail {

struct storage {};
struct bookkeeping {};

// The storage field has no name, so that the path to an element reads like an array's.
template <class Part>
struct storage_field {
  using type = Part;
  static constexpr bool bit_field = false;
  static constexpr storage label() { return {}; }
  static constexpr std::string_view name() { return ""; }
  template <class Whole>
  static constexpr auto& get(Whole& x) {
    return x.storage;
  }
};

template <class Part>
struct bookkeeping_field {
  using type = Part;
  static constexpr bool bit_field = false;
  static constexpr bookkeeping label() { return {}; }
  static constexpr std::string_view name() { return "bookkeeping"; }
  template <class Whole>
  static constexpr auto& get(Whole& x) {
    return x.bookkeeping;
  }
};

template <class Storage, class Bookkeeping>
struct stand_in_rule
    : product_rule<type_list<storage_field<Storage>, bookkeeping_field<Bookkeeping>>> {
  static constexpr bool stands_in = true;
  static constexpr bool refers = true;
  static constexpr unsigned facts() { return fact::has_stand_in_part; }
  using storage_type = Storage;
};

template <class T>
concept has_stand_in = requires { requires rule_of<T>::stands_in; };

}  // namespace ferry::detail
