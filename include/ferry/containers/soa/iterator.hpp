// A random-access iterator over the rows of a soa.
#pragma once

#include <compare>
#include <ferry/containers/soa/row.hpp>
#include <iterator>
#include <type_traits>

namespace ferry::detail {

// The iterator points at a host soa's columns, but copies a view's, as a view is often a temporary.
template <class Value, class Columns, bool OfView>
class soa_iterator {
  using source = std::conditional_t<OfView, std::remove_const_t<Columns>, Columns*>;

 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Value;
  using difference_type = index_t;
  using reference = const soa_row<Value, Columns>;
  using pointer = void;

  soa_iterator() = default;
  FERRY_FN constexpr soa_iterator(Columns& columns, index_t position) : position_(position) {
    if constexpr (OfView) {
      source_ = columns;
    } else {
      source_ = &columns;
    }
  }

  template <class Writable>
    requires(!OfView && std::is_same_v<const Writable, Columns> && !std::is_const_v<Writable>)
  soa_iterator(const soa_iterator<Value, Writable, OfView>& other)
      : source_(other.source_), position_(other.position_) {}

  FERRY_FN constexpr reference operator[](index_t offset) const {
    if constexpr (OfView) {
      return {source_, position_ + offset};
    } else {
      return {*source_, position_ + offset};
    }
  }
  FERRY_FN constexpr reference operator*() const { return (*this)[0]; }

  struct arrow {
    soa_row<Value, Columns> row;
    FERRY_FN constexpr const soa_row<Value, Columns>* operator->() const { return &row; }
  };
  FERRY_FN constexpr arrow operator->() const { return {**this}; }

  FERRY_FN constexpr soa_iterator& operator+=(index_t offset) { return position_ += offset, *this; }
  FERRY_FN constexpr soa_iterator& operator-=(index_t offset) { return *this += -offset; }
  FERRY_FN constexpr soa_iterator& operator++() { return *this += 1; }
  FERRY_FN constexpr soa_iterator& operator--() { return *this -= 1; }
  FERRY_FN constexpr soa_iterator operator++(int) { return ++*this - 1; }
  FERRY_FN constexpr soa_iterator operator--(int) { return --*this + 1; }

  friend FERRY_FN constexpr soa_iterator operator+(soa_iterator a, index_t offset) {
    return a += offset;
  }
  friend FERRY_FN constexpr soa_iterator operator+(index_t offset, soa_iterator a) {
    return a += offset;
  }
  friend FERRY_FN constexpr soa_iterator operator-(soa_iterator a, index_t offset) {
    return a -= offset;
  }
  friend FERRY_FN constexpr index_t operator-(const soa_iterator& a, const soa_iterator& b) {
    return a.position_ - b.position_;
  }
  friend FERRY_FN constexpr bool operator==(const soa_iterator& a, const soa_iterator& b) {
    return a.position_ == b.position_;
  }
  friend constexpr auto operator<=>(const soa_iterator& a, const soa_iterator& b) {
    return a.position_ <=> b.position_;
  }

  // Moving a row must make a value, or a later write would change what was moved.
  friend constexpr Value iter_move(const soa_iterator& a) { return *a; }
  friend constexpr void iter_swap(const soa_iterator& a, const soa_iterator& b) {
    swap_cells(*a, *b);
  }

 private:
  template <class, class, bool>
  friend class soa_iterator;

  source source_{};
  index_t position_ = 0;
};

}  // namespace ferry::detail
