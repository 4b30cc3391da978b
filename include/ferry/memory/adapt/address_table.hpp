// Lists where the addresses lie in a stored type, and in all that it reaches, for a device's walk.
#pragma once

#include <cstring>
#include <ferry/backends/bytes/address_walk.hpp>
#include <ferry/core/backend/virtual_tables.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/memory/inspect/addresses.hpp>

namespace ferry::detail {

class address_table {
 public:
  explicit address_table(virtual_table tables) : tables_(tables) {}

  growable<address_step> steps;
  growable<stepped_type> types;
  // It is not if only the user's own code knows: a ferry_adapt, or the count of a pointer.
  bool is_complete = true;
  bool has_images = false;
  bool has_raw_pointers = false;

  template <class T>
  std::uint32_t add() {
    const std::uint32_t number = number_for<T>();
    list_the_rest();
    return number;
  }

  // What follows is for for_each_address, which is given an object of zeros.

  template <class T, class Header>
  void range(const T& x, const Header& header) {
    if constexpr (is_map<T>) {
      for_each_address(*this, rule_of<T>::keys(x));
      for_each_address(*this, rule_of<T>::values(x));
    } else {
      const container_words words = words_of<Header>();
      const std::uint32_t start = offset_of(&header);
      has_images |= !is_view<T>;
      add_step({words.has_ends ? address_step::vector : address_step::range, start + words.address,
                number_for<std::remove_const_t<element_of<T>>>(), words.fixed_count, words.rank,
                start + words.counts, offset_of(&x), offset_of(&x + 1),
                std::is_const_v<element_of<T>>, words.has_terminator, rule_of<T>::shared});
    }
  }

  void raw_pointer(const auto& pointer) {
    has_images = has_raw_pointers = true;
    add_step({address_step::raw_pointer, offset_of(&pointer)});
  }

  template <class T>
  void sum(const T& x) {
    using rule = rule_of<T>;
    is_complete &= rule::parts::size < 255;
    const std::uint32_t choice = choice_offset<T>();
    for_each_index<rule::parts::size>([&](auto i) {
      constexpr auto value = static_cast<unsigned char>(i.value + (rule::may_be_empty ? 1 : 0));
      auto* const bytes = reach_map::at<unsigned char>(to_uintptr(&x));
      std::memset(bytes, 0, sizeof(T));
      bytes[choice] = value;
      compiler_barrier();
      const std::size_t guard = steps.size();
      steps.push_back({address_step::guard, offset_of(&x) + choice, 0, value});
      for_each_address(*this, rule::template get<i.value>(x));
      steps[guard].element = static_cast<std::uint32_t>(steps.size() - guard - 1);
      if (steps[guard].element == 0) steps.pop_back();
    });
  }

  void proxy() { is_complete = false; }

  template <class Field>
  void counted(const auto& /*x*/) {
    is_complete = false;
  }

  template <class Field>
  void skipped(const auto& /*x*/) {
    has_images = true;
  }

  // A sanitizer looks at that word before it lets a field be reached.
  template <class T>
  void first_word_of(const T& x) {
    has_images = true;
    const std::uintptr_t word = trapping_table<T>();
    std::memcpy(reach_map::at(to_uintptr(__builtin_addressof(x))), &word, sizeof(word));
  }

 private:
  struct known_type {
    void (*list)(address_table& self, const void* zeros);  // null for a plain type
    std::size_t size;
    std::size_t alignment;
  };

  template <class T>
  std::uint32_t number_for() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    known_type wanted{nullptr, is_base_class<T> ? sizeof(void*) : sizeof(T), alignof(T)};
    if constexpr (is_base_class<T> || !is_plain<T>) wanted.list = list<T>;
    return number_for(wanted);
  }

  template <class T>
  static void list(address_table& self, [[maybe_unused]] const void* zeros) {
    if constexpr (is_base_class<T>) {
      self.list_derived(typename rule_of<T>::parts{});
    } else {
      for_each_address(self, *static_cast<const T*>(zeros));
    }
  }

  template <class... Derived>
  void list_derived(type_list<Derived...>) {
    has_images = true;
    (add_step({address_step::derived, 0, number_for<Derived>(),
               tables_ == virtual_table::tagged ? type_tag<Derived> : trapping_table<Derived>()}),
     ...);
  }

  std::uint32_t offset_of(const volatile void* part) const {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(part) - zeros_);
  }
  void add_step(const address_step& step);
  std::uint32_t number_for(const known_type& wanted);
  void list_the_rest();

  virtual_table tables_;
  growable<known_type> known_;
  std::uintptr_t zeros_ = 0;
};

#if FERRY_DETAIL_DEFINES_COMPILED
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void address_table::add_step(const address_step& step) {
  is_complete &= step.offset % 8 == 0;
  steps.push_back(step);
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::uint32_t address_table::number_for(
    const known_type& wanted) {
  is_complete &= wanted.alignment <= reach_map::cell_bytes && wanted.size <= UINT32_MAX;
  std::uint32_t number = 0;
  for (const known_type& each : known_) {
    if (each.list == wanted.list && each.size == wanted.size) return number;
    ++number;
  }
  return known_.push_back(wanted), number;
}

// Where the tables are the objects' own, the memory is the host's, and may hold real objects.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void address_table::list_the_rest() {
  while (types.size() < known_.size()) {
    const known_type next = known_[types.size()];
    const auto first = static_cast<std::uint32_t>(steps.size());
    if (next.list != nullptr) {
      const host_buffer zeros(next.size, next.alignment);
      zeros_ = to_uintptr(std::memset(zeros.data(), 0, next.size));
      next.list(*this, zeros.data());
    }
    types.push_back({first, static_cast<std::uint32_t>(steps.size()), next.size});
  }
  is_complete &= !has_images || tables_ != virtual_table::kept;
}
#endif

}  // namespace ferry::detail
