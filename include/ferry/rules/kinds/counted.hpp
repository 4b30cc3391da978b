// What a `sized` or `jagged` field stands for. A raw pointer with a count is a span.
#pragma once

#include <ferry/rules/kinds/sequences.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace ferry::detail {

FERRY_DETAIL_REASON(not_a_counted_pointer,
                    "sized takes a pointer to objects or a std::unique_ptr<T[]>, and jagged a "
                    "pointer to pointers.");

template <class Pointer>
struct uncountable {};
template <class Pointer>
struct rule<uncountable<Pointer>> : refused_rule<not_a_counted_pointer> {};

// A `sized` unique_ptr<Element[]> as a range. It refers to the field, and assigning to it fills the
// field. One that was not made from a field owns its elements itself.
template <class Element>
class owned_elements {
 public:
  using pointer = std::unique_ptr<Element[]>;

  owned_elements() = default;
  explicit owned_elements(const pointer& field) : field_(const_cast<pointer*>(&field)) {}
  explicit owned_elements(std::vector<Element>&& elements) : count_(std::ssize(elements)) {
    if (count_ > 0) own_.reset(new Element[elements.size()]());
    for (std::size_t i = 0; i < elements.size(); ++i) own_[i] = std::move(elements[i]);
  }
  owned_elements(owned_elements&&) noexcept = default;
  owned_elements& operator=(owned_elements&& other) noexcept {
    owner() = std::move(other.owner());
    count_ = std::exchange(other.count_, 0);
    return *this;
  }
  ~owned_elements() = default;

  void set_count(index_t count) { count_ = count; }
  index_t size() const { return count_; }
  Element* data() const { return (field_ != nullptr ? *field_ : own_).get(); }
  Element* begin() const { return data(); }
  Element* end() const { return data() + count_; }

 private:
  pointer& owner() { return field_ != nullptr ? *field_ : own_; }

  pointer* field_ = nullptr;
  pointer own_;
  index_t count_ = 0;
};

template <class Element>
struct rule<owned_elements<Element>> : list_rule<owned_elements<Element>, Element, holding::owned> {
  using list = std::vector<Element>;
  static owned_elements<Element> assemble(extents<1> /*shape*/, list&& elements) {
    return owned_elements<Element>(std::move(elements));
  }
};

// A `jagged` field as a range. Its spans die with it, so a traversal that defers them copies them.
template <class Element>
struct jagged_rows : std::vector<std::span<Element>> {};

template <class Element>
struct rule<jagged_rows<Element>>
    : list_rule<jagged_rows<Element>, std::span<Element>, holding::borrowed> {
  static constexpr bool contiguous = false;
  static constexpr bool has_temporary_elements = true;
  static auto* begin(const jagged_rows<Element>& x) {
    return const_cast<std::span<Element>*>(x.data());
  }
};

template <class T>
concept has_temporary_elements = requires { requires rule_of<T>::has_temporary_elements; };

template <listed_as How, class Pointer>
struct counted_type : tag<uncountable<Pointer>> {};
template <class Element>
  requires std::is_object_v<Element>
struct counted_type<listed_as::sized, Element*> : tag<std::span<Element>> {};
template <class Element>
struct counted_type<listed_as::sized, std::unique_ptr<Element[]>> : tag<owned_elements<Element>> {};
template <class Row>
  requires std::is_pointer_v<Row> && std::is_object_v<std::remove_pointer_t<Row>>
struct counted_type<listed_as::jagged, Row*> : tag<jagged_rows<std::remove_pointer_t<Row>>> {};

// What a counted field stands for while its count is unknown.
template <class Field, class T>
typename Field::type without_count([[maybe_unused]] const T& x) {
  if constexpr (is_owner<typename Field::type>) {
    return typename Field::type(declared_t<Field>::get(x));
  } else {
    return {};
  }
}

// Gets a field of x, counted or not. A count in an object image is read through the cursor.
template <class Field, class T>
decltype(auto) field_of(T& x, [[maybe_unused]] const host_copy_cursor* cursor) {
  if constexpr (is_counted<Field>) {
    return read_counted<Field, std::remove_const_t<T>>(x, cursor);
  } else {
    return Field::get(x);
  }
}

}  // namespace ferry::detail
