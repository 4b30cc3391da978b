// The rules for smart pointers.
#pragma once

#include <cstring>
#include <ferry/rules/kinds/range.hpp>
#include <memory>
#include <type_traits>

namespace ferry::detail {

template <class T, class Element, bool Shared, template <class...> class Template>
struct pointer_rule : range_rule<Element, holding::owned, 0> {
  static constexpr bool shared = Shared;
  static constexpr bool contiguous = true;

  static constexpr unsigned facts() {
    return fact::owning | (Shared ? fact::sharing : 0U) |
           (std::is_same_v<T, Template<Element>> ? 0U : fact::unbuildable);
  }

  static extents<1> shape(const T& x) { return {x != nullptr ? 1 : 0}; }
  static Element* begin(const T& x) { return x.get(); }

  template <class Form, class Self>
  using rebind = Template<const_like<Element, form_t<Form, Element>>>;
};

template <class Element, class Deleter>
struct rule<std::unique_ptr<Element, Deleter>>
    : pointer_rule<std::unique_ptr<Element, Deleter>, Element, false, std::unique_ptr> {};

template <class Element>
struct rule<std::shared_ptr<Element>>
    : pointer_rule<std::shared_ptr<Element>, Element, true, std::shared_ptr> {
  // Null for a sole owner. In every standard library a shared_ptr is the object's address and this.
  static const void* control_block(const std::shared_ptr<Element>& x) {
    const void* words[2] = {};
    static_assert(sizeof(x) == sizeof(words));
    std::memcpy(words, static_cast<const void*>(&x), sizeof(words));
    return x.use_count() > 1 ? words[words[0] == x.get() ? 1 : 0] : nullptr;
  }
};

template <class Element, class Deleter>
struct rule<std::unique_ptr<Element[], Deleter>> : refused_rule<raw_pointer> {};
template <class Element>
struct rule<std::shared_ptr<Element[]>> : refused_rule<raw_pointer> {};

}  // namespace ferry::detail
