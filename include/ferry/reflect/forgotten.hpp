// Finds a field that a class's list forgets where offsets cannot show it: in what could be padding,
// or beside a bit-field or a reference. Only a running program can ask the compiler about those.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/core/compiler/member_scan.hpp>
#include <ferry/core/host/uninitialized_storage.hpp>
#include <ferry/core/types/errors.hpp>
#include <ferry/reflect/fields.hpp>
#include <string>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

// Tells whether a bit belongs to a listed bit-field, by reading them all with only that bit set.
template <class T, class... Field>
class bit_field_probe {
 public:
  explicit bit_field_probe(const T& x) {
    std::memset(sample_.data(), 0, sizeof(T));
    if constexpr (std::is_polymorphic_v<T>)  // a sanitizer looks at the virtual table
      std::memcpy(sample_.data(), static_cast<const void*>(__builtin_addressof(x)), sizeof(void*));
  }

  bool reads(std::size_t byte, unsigned bits) {
    if (std::is_polymorphic_v<T> && byte < sizeof(void*)) return false;
    auto* const place = static_cast<unsigned char*>(sample_.data()) + byte;
    *place = static_cast<unsigned char>(bits);
    const bool is_read = (is_set<Field>() || ...);
    *place = 0;
    return is_read;
  }

 private:
  template <class One>
  bool is_set() {
    if constexpr (One::bit_field) return One::get(*sample_) != typename One::type{};
    return false;
  }

  uninitialized_storage<T> sample_;
};

// Each find_by_* function says where the forgotten field is, or returns "" if there is none.
template <class T, class... Field>
std::string find_by_bits(const T& x, type_list<Field...>) {
  const field_extent extents[] = {extent_of<Field>()..., {}};
  const std::string_view names[] = {Field::name()..., {}};
  // References, the virtual table pointer and weak_this have no known offset, only a size.
  constexpr std::size_t words = (has_weak_this<T> ? 2 : 0) + (std::is_polymorphic_v<T> ? 1 : 0) +
                                (std::size_t{std::is_reference_v<typename Field::type>} + ... + 0);
  std::size_t spare_bits = 8 * sizeof(void*) * words;
  const unsigned char* const used = member_bits<T>();
  bit_field_probe<T, Field...> probe(x);
  std::string_view previous;
  for (std::size_t byte = 0; byte < sizeof(T);) {
    std::size_t end = byte;
    for (std::size_t i = 0; i < sizeof...(Field); ++i) {
      if (!extents[i].is_located || extents[i].offset != byte) continue;
      if (byte + extents[i].size > end) end = byte + extents[i].size, previous = names[i];
    }
    for (unsigned bit = 1; end == byte && bit < 256; bit *= 2) {
      if ((used[byte] & bit) != 0 && !probe.reads(byte, bit) && spare_bits-- == 0)
        return previous.empty() ? join({" near its start"}) : join({", after ", previous});
    }
    byte = end > byte ? end : byte + 1;
  }
  return {};
}

template <class T, class... Field>
std::string find_by_names(const T& x, type_list<Field...> listed) {
  std::string_view missing;
  for_each_member_name(x, [&](std::string_view name) {
    const bool is_weak_this = name.find("_weak_this") != std::string_view::npos;
    if (!is_weak_this && !name.empty() && find_field(listed, name) == no_field) missing = name;
  });
  return missing.empty() ? std::string() : join({": ", missing});
}

// Detects unlisted members by a structured binding, which must name all that a class declares.
template <class T, class... Field>
constexpr bool binds_other_members(type_list<Field...>) {
  constexpr std::size_t count = sizeof...(Field);
  if constexpr (count == 0 || count + 8 > max_fields || requires { std::tuple_size<T>::value; }) {
    return false;
  } else {
    const field_extent extents[] = {extent_of<Field>()...};
    bool must_bind = !has_weak_this<T>;
    for (const field_extent& one : extents) {
      must_bind = must_bind && one.owner == type_name<T>();
      for (const field_extent& other : extents)  // as in an unnamed union
        must_bind = must_bind && (&one == &other || one.offset != other.offset);
    }
    if (must_bind) return !with_members<count>::template binds<T>();
    return []<std::size_t... More>(std::index_sequence<More...>) {
      return (with_members<count + 1 + More>::template binds<T>() || ...);
    }(std::make_index_sequence<8>{});
  }
}

// Also locates the bit-fields, which narrows the holes for a class that cannot be bound.
template <class T, class... Field>
std::string find_by_binding(const T& x, type_list<Field...> listed) {
  const auto measured = [&]<class One>(tag<One>) {
    if constexpr (One::bit_field) {
      bit_field_probe<T, One> probe(x);
      field_extent extent{true, 0, 0, alignof(typename One::type), "a bit-field", alignof(T)};
      while (!probe.reads(extent.offset, 0xff)) ++extent.offset;
      while (extent.offset + extent.size < sizeof(T) &&
             probe.reads(extent.offset + extent.size, 0xff))
        ++extent.size;
      return extent;
    } else {
      return extent_of<One>();
    }
  };
  field_extent fields[] = {measured(tag<Field>{})..., {}};
  constexpr bool binds_more = binds_other_members<T>(decltype(listed){});
  return binds_more || !cover<T, sizeof...(Field)>(fields).is_complete ? " among its members" : "";
}

template <class T>
FERRY_DETAIL_RARE bool check_list(const T& x) {
  using listed = decltype(declared_in(entries_of<T>{}));
  std::string place;
  if constexpr (member_scan_in_use == member_scan::of_names) {
    place = find_by_names(x, listed{});
  } else if constexpr (member_scan_in_use == member_scan::by_binding) {
    place = find_by_binding(x, listed{});
  } else if constexpr (sizeof(T) <= std::size_t{1} << 20) {  // g++ writes a store for each gap
    place = find_by_bits(x, listed{});
  }
  if (place.empty()) return true;
  throw error(join({"the list of the fields of ", type_name<T>(), " leaves one out", place,
                    ". List every one, inherited ones too. skip(field) keeps one on the host"}));
}

// An aggregate without bases has had its members counted at compile time.
template <class T>
concept may_forget_field =
    has_field_list<T> && !coverage_of<T>.is_dense && (!std::is_aggregate_v<T> || has_base<T>);

// Throws if the list of T, a class sent as itself, forgets a field. Each T is checked once.
template <class T>
void expect_complete_list([[maybe_unused]] const T& x) {
  if constexpr (may_forget_field<T>) {
    [[maybe_unused]] static const bool is_complete = check_list(x);
  }
}

}  // namespace ferry::detail
