// Reads single parts of an object image, where a `reader` would download its whole block.
#pragma once

#include <algorithm>
#include <ferry/core/host/growable.hpp>
#include <ferry/memory/inspect/reader.hpp>
#include <string_view>

namespace ferry::detail {

// Whether a count's expression uses that name.
constexpr bool mentions(std::string_view text, std::string_view name) {
  const auto is_letter = [text](std::size_t i) {
    const char c = i < text.size() ? text[i] : ' ';
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  };
  for (std::size_t at = 0; at + name.size() <= text.size(); ++at) {
    if (!is_letter(at - 1) && !is_letter(at + name.size()) && text.substr(at, name.size()) == name)
      return true;
  }
  return false;
}

template <class Counted, class... Field>
auto fields_in_count(type_list<Field...>)
    -> decltype((type_list<>{} + ... +
                 std::conditional_t<mentions(Counted::texts().count, Field::name()) ||
                                        mentions(Counted::texts().lengths, Field::name()),
                                    type_list<Field>, type_list<>>{}));

// The fields of T on which the count of a `sized` or `jagged` field depends.
template <class Counted, class T>
using count_inputs = decltype(fields_in_count<Counted>(fields_of<T>{}));

template <class Field>
concept is_jagged = is_counted<Field> && Field::how == listed_as::jagged;

// A `sized` field's count, or a `jagged` field's number of rows and then the length of each.
using count_list = growable<index_t>;

template <class Field, class T>
const void* pointer_in(const T& x) {
  return std::bit_cast<const void*>(first_word(__builtin_addressof(declared_t<Field>::get(x))));
}

struct count_collector {
  count_list& all;
  std::string_view name;
  index_t given_rows;

  void operator()(index_t count) const {
    if (count < 0) throw shape_mismatch(join({"the field ", name, " has the count ", count}));
    all.push_back(count);
  }
  template <class Lengths>
  void operator()(index_t rows, const Lengths& lengths) const {
    (*this)(given_rows >= 0 ? given_rows : rows);
    index_t known = std::is_integral_v<Lengths> ? all[0] : rows;
    if constexpr (std::is_pointer_v<Lengths>) {
      if (lengths == nullptr) known = 0;
    } else if constexpr (requires { lengths.size(); }) {
      known = static_cast<index_t>(lengths.size());
    }
    if (all[0] > known) {
      throw shape_mismatch(join({"there are lengths for only ", known, " rows of ", name,
                                 ". Change those first, or use resend"}));
    }
    for (index_t i = 0; i < all[0]; ++i) {
      if constexpr (std::is_integral_v<Lengths>) {
        (*this)(static_cast<index_t>(lengths));
      } else {
        (*this)(static_cast<index_t>(lengths[i]));
      }
    }
  }
};

// Evaluates a field's counts in an object whose pointers the host can follow. A number of `rows`
// replaces that of a jagged field.
template <class Field, class T>
count_list counts_in(const T& x, index_t rows = -1) {
  count_list all;
  Field::with_counts(x, count_collector{all, Field::name(), rows});
  return all;
}

// The counts of a host object's field. There are none if it is null, or is not counted.
template <class Field, class T>
count_list counts_on_host([[maybe_unused]] const T& host) {
  if constexpr (is_counted<Field>) {
    if (pointer_in<Field>(host) != nullptr) return counts_in<Field>(host);
  }
  return {};
}

// The count of a pointer that is resized to that shape.
template <std::size_t N>
count_list counts_from(const std::array<index_t, N>& shape) {
  count_list counts;
  if (shape[0] > 0) counts.push_back(shape[0]);
  return counts;
}

// The same for a jagged pointer whose rows all get the last extent as their length.
template <std::size_t N>
count_list counts_of_rows(const std::array<index_t, N>& shape) {
  count_list counts = counts_from(shape);
  for (index_t i = 0; i < shape[0]; ++i) counts.push_back(shape.back());
  return counts;
}

class image_reader {
 public:
  static constexpr std::size_t rest_of_block = ~std::size_t{0};

  // Returns those bytes where the host can read them, for as long as this reader lives. An address
  // of the host's own is returned as it is.
  FERRY_DETAIL_RARE const void* read(const void* address, std::size_t bytes) {
    const std::shared_ptr<block> source =
        is_on_cpu || bytes == 0 ? nullptr : block::around(address, 1, {});
    if (source == nullptr || source->on_host()) return address;
    const std::size_t offset = to_uintptr(address) - to_uintptr(source->data());
    if (bytes == rest_of_block) bytes = source->bytes() - offset;
    if (!source->holds(address, bytes))
      throw shape_mismatch("a pointer's count is larger than its memory on the back end");
    const part* found = parts_.begin();
    while (found != parts_.end() && !found->holds(address, bytes)) ++found;
    if (found == parts_.end()) {
      // Each further download reaches twice as far, so that many rows need only a few.
      const std::size_t reach =
          parts_.size() < 16 ? 0
                             : std::size_t{256} << std::min(parts_.size() - 16, std::size_t{40});
      const std::size_t first = offset - std::min(offset, reach);
      const std::size_t size = std::min(source->bytes(), offset + bytes + reach) - first;
      const std::size_t lead = to_uintptr(source->data() + first) % alignment;
      host_buffer buffer(lead + size, alignment);
      std::byte* const copy = buffer.data() + lead;
      source->read(copy, source->data() + first, size);
      found = &parts_.push_back({source->data() + first, size, copy, std::move(buffer)});
    }
    return found->copy + (static_cast<const std::byte*>(address) - found->first);
  }

  template <class T>
  const T* elements(const void* address, index_t count = 1) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    return static_cast<const T*>(read(address, static_cast<std::size_t>(count) * sizeof(T)));
  }

  // counts_in for a copy of an image's bytes. It downloads only the fields that the counts name.
  template <class Field, class T>
  [[gnu::noinline]] count_list counts(const T& x, index_t rows = -1) {
    if (is_on_cpu || all_plain(decltype(types_of(count_inputs<Field, T>{})){}))
      return counts_in<Field>(x, rows);
    uninitialized_storage<T> nearby;
    std::memcpy(nearby.data(), static_cast<const void*>(__builtin_addressof(x)), sizeof(T));
    resolve(*nearby, count_inputs<Field, T>{});
    return counts_in<Field>(*nearby, rows);
  }

  bool is_on_cpu = false;

  // The other public members are the visitor's interface of for_each_address. They point a copy of
  // an object at elements that the host can read.

  int in_sum = 0;

  template <class T, class Header>
  void range(const T& x, const Header& header) {
    if (count_of(x) == 0) return;
    write_container<Header>(const_cast<Header*>(&header),
                            const_cast<void*>(read(address_of(x), bytes_of(x))),
                            static_cast<std::size_t>(count_of(x)), 0);
  }
  void raw_pointer(const auto& pointer) { point_at_copy(&pointer, rest_of_block); }
  template <class Field, class T>
  void counted(const T& x) {
    if (pointer_in<Field>(x) == nullptr) return;
    // A count may name its own pointer, whose extent is then not known.
    const counted_scope scope(depth_);
    std::size_t bytes = rest_of_block;
    if (depth_ < 4)
      bytes = static_cast<std::size_t>(counts<Field>(x)[0]) * sizeof(declared_t<Field>::get(x)[0]);
    point_at_copy(__builtin_addressof(declared_t<Field>::get(x)), bytes);
  }
  template <class Field>
  void skipped(const auto& /*x*/) {}
  void first_word_of(const auto& /*x*/) {}

 private:
  static constexpr std::size_t alignment = 256;

  struct part {
    const std::byte* first;
    std::size_t bytes;
    const std::byte* copy;
    host_buffer buffer;

    bool holds(const void* address, std::size_t size) const {
      const std::size_t offset = to_uintptr(address) - to_uintptr(first);
      return offset < bytes && size <= bytes - offset;
    }
  };

  template <class T, class... Field>
  void resolve([[maybe_unused]] const T& x, type_list<Field...>) {
    (for_addresses_in_field<Field>(*this, x), ...);
  }

  void point_at_copy(const void* pointer, std::size_t bytes) {
    const void* const address = read(std::bit_cast<const void*>(first_word(pointer)), bytes);
    std::memcpy(const_cast<void*>(pointer), &address, sizeof(address));
  }

  growable<part> parts_;
  int depth_ = 0;
};

}  // namespace ferry::detail
