// Turns any form of a value into a message. It holds counts and no addresses.
#pragma once

#include <cstdint>
#include <ferry/interop/message/envelope.hpp>
#include <ferry/interop/message/schema.hpp>
#include <ferry/memory/reader.hpp>
#include <map>
#include <string_view>
#include <utility>

namespace ferry::detail::message {

// One pass over a value. With no target it only measures.
class writer {
 public:
  writer(block_images& images, std::span<std::byte> target, std::size_t start)
      : source_(images), target_(target), cursor_(start) {}

  // Gives the offset of the end.
  template <class T>
  std::size_t run(const T& x) {
    agenda_.complete([&] { write(x); });
    return cursor_;
  }

  // For a ferry_adapt friend: each container is written, and leaves a view that points nowhere.
  using form = view_form<host_access>;

  template <class T>
  mapped_t<T, writer> replace(const std::remove_const_t<T>& x) {
    using result = mapped_t<T, writer>;
    if constexpr (kind_of<T> == kind::leaf) {
      return x;
    } else {
      run(x);
      if constexpr (kind_of<result> != kind::sequence) {
        return {};
      } else if constexpr (kind_of<T> == kind::resident) {
        return result(nullptr, rule_of<decltype(source_.open(x))>::shape(source_.open(x)));
      } else {
        return result(nullptr, rule_of<T>::shape(x));
      }
    }
  }

 private:
  void put_at(std::size_t offset, const void* from, std::size_t count) {
    if (target_.empty()) return;
    if (offset + count > target_.size()) throw error("a value has changed while it was being sent");
    copy_bytes(target_.data() + offset, from, count);
  }

  void put(const void* from, std::size_t count) {
    put_at(std::exchange(cursor_, cursor_ + count), from, count);
  }

  template <class Number, class Value>
  void put_as(Value value) {
    const auto number = static_cast<Number>(value);
    put(&number, sizeof(number));
  }

  template <class T>
  void write(const T& x) {
    using its = rule_of<T>;
    if constexpr (std::is_same_v<T, bool>) {
      put_as<std::uint8_t>(x);
    } else if constexpr (is_raw<T>) {
      put(&x, sizeof(T));
    } else if constexpr (its::kind == kind::resident) {
      write(source_.open(x));
    } else if constexpr (its::kind == kind::custom) {
      const std::size_t offset = std::exchange(cursor_, cursor_ + sizeof(shell_t<T>));
      const shell_t<T> shell = transform<T>(*this, x);
      put_at(offset, &shell, sizeof(shell));
    } else if constexpr (its::kind == kind::sequence) {
      write_sequence(x);
    } else if constexpr (its::kind == kind::pointer) {
      write_pointer(x);
    } else if constexpr (its::kind == kind::map) {
      write_map(x);
    } else {
      if constexpr (its::kind == kind::optional) put_as<std::uint8_t>(x.has_value());
      if constexpr (its::kind == kind::variant) put_as<std::uint32_t>(x.index());
      opening_rule<T>::visit(x, [&](step, const auto& part) { write(part); });
    }
  }

  template <class T>
  void write_sequence(const T& x) {
    using element = std::remove_const_t<typename rule_of<T>::element>;
    const auto shape = rule_of<T>::shape(x);
    const index_t count = element_count(shape);
    put(&shape, sizeof(shape));
    if constexpr (is_raw<element>) {
      put(source_.elements(x), static_cast<std::size_t>(count) * sizeof(element));
    } else {
      agenda_.descend<element>([this, count, first = source_.elements(x)] {
        for (index_t i = 0; i < count; ++i) write<element>(first[i]);
      });
    }
  }

  // Shared objects are numbered from 1, and each follows the first mention of its number.
  template <class T>
  void write_pointer(const T& x) {
    using its = rule_of<T>;
    using element = std::remove_const_t<typename its::element>;
    const element* target = source_.target(x);
    if constexpr (its::shared) {
      if (target == nullptr) return put_as<std::uint64_t>(0);
      const auto [known, first] =
          numbers_.try_emplace({its::target(x), description<element>()}, numbers_.size() + 1);
      put_as<std::uint64_t>(known->second);
      if (!first) return;
    } else {
      put_as<std::uint8_t>(target != nullptr);
      if (target == nullptr) return;
    }
    if constexpr (kind_of<element> == kind::custom) {
      write(*target);
    } else {
      agenda_.descend<element>([this, target] { write(*target); });
    }
  }

  template <class T>
  void write_map(const T& x) {
    using element = std::remove_const_t<typename rule_of<T>::element>;
    const auto entries = source_.entries(x);
    put_as<index_t>(entries.size());
    agenda_.descend<element>([this, entries] {
      for (index_t i = 0; i < entries.size(); ++i) {
        write(entries.key(i));
        if constexpr (kind_of<element> == kind::custom) write(entries.value(i));
      }
      if constexpr (!std::is_same_v<element, no_value> && kind_of<element> != kind::custom) {
        for (index_t i = 0; i < entries.size(); ++i) write(entries.value(i));
      }
    });
  }

  reader source_;
  std::span<std::byte> target_;
  std::size_t cursor_;
  agenda agenda_;
  std::map<std::pair<const void*, std::string_view>, std::size_t> numbers_;
};

template <class T>
packet encode(const T& x) {
  if constexpr (can_carry<T>()) {
    const std::string& type = description<T>();
    const std::size_t start = sizeof(header) + type.size();
    block_images images;
    packet result(writer(images, {}, start).run(x));
    const std::span<std::byte> whole(result.memory.data(), result.size);
    writer(images, whole, start).run(x);
    seal(whole, type);
    return result;
  } else {
    return {};
  }
}

}  // namespace ferry::detail::message
