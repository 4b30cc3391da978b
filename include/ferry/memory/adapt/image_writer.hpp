// Writes the object image of a FERRY_CLASS: its bytes, with the back end's addresses in them.
#pragma once

#include <cstring>
#include <ferry/backends/checked/engine/skipped_addresses.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/host/threads.hpp>
#include <ferry/memory/adapt/pack_pass.hpp>

namespace ferry::detail {

class image_writer {
 public:
  // `place` is not used while measuring.
  template <class T>
  static void write(pack_pass& pass, void* place, const T& x) {
    if (pass.writing()) {
      std::memcpy(place, static_cast<const void*>(__builtin_addressof(x)), sizeof(T));
      relocation_table::add_holders(pass.context.relocations, static_cast<T*>(place), 1);
    }
    image_writer self(pass, place, __builtin_addressof(x));
    for_each_address(self, x);
  }

  // Writes an object that no other image holds, and notes it as something that raw pointers may
  // reach.
  template <class T>
  static void write_outermost(pack_pass& pass, void* place, const T& x) {
    write(pass, place, x);
    if (pass.context.relocations == nullptr || !pass.writing() || pass.context.repeats) return;
    pass.context.relocations->add_referent(
        pass.source.original(__builtin_addressof(x)), sizeof(T),
        pass.device + (static_cast<std::byte*>(place) - pass.staging), false, true,
        &elements_of<T, true>);
  }

  // Places the elements' images in the block, and returns their address on the back end.
  template <class Element, bool Single = false>
  static void* place_elements(pack_pass& pass, const Element* first, index_t count, bool shared,
                              std::size_t tail = 0, std::size_t redzone = 0) {
    if constexpr (is_base_class<Element>) {
      void* address = nullptr;
      if (count == 0) return address;
      const auto& object =
          *static_cast<const Element*>(pass.source.resolve(first, sizeof(Element)));
      with_part<Element>(index_of(object), [&](auto i) {
        using derived = type_at<i.value, typename rule_of<Element>::parts>;
        address =
            place_elements<derived, true>(pass, reinterpret_cast<const derived*>(first), 1, shared);
      });
      return address;
    } else {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
      pack_source what{first, count, sizeof(Element), alignof(Element), nullptr,
                       true,  tail,  redzone};
      if constexpr (!is_plain<Element> && is_small<Element>) {
        what.write = write_each_inlined<Element>;
      } else if constexpr (!is_plain<Element>) {
        what.write = write_each<Element>;
      }
      return pass.place_range(what, what.size, shared, elements_of<Element, Single>);
    }
  }

  // The other public members are the visitor's interface of for_each_address.

  int in_sum = 0;

  template <class T, class Header>
  void range(const T& x, const Header& header) {
    using element = std::remove_const_t<element_of<T>>;
    const element* const first = rule_of<T>::begin(x);
    const index_t count = count_of(x);
    const std::size_t tail = tail_of(x);
    void* address = nullptr;
    std::size_t redzone = 0;
    if (is_plain<element> && is_simple_ && bytes_of(x) < pack_pass::long_array) {
      address = place_short(first, bytes_of(x), tail, alignof(element));
    } else {
      redzone = is_pointer_like<T> ? 0 : pass_.next_redzone();
      address = place_elements<element, is_pointer_like<T>>(
          pass_, count > 0 || !is_owner<T> ? first : nullptr, count, is_shared<T>, tail, redzone);
    }
    if (pass_.writing())
      write_container<Header>(image_of(header), address, static_cast<std::size_t>(count), redzone);
  }

  void raw_pointer(const auto& /*pointer*/) {}

  template <class Field, class T>
  void counted(const T& x) {
    const auto& pointer = declared_t<Field>::get(x);
    if (pointer == nullptr) return;
    const auto all = field_of<Field>(x, &pass_.source);
    void* address = nullptr;
    if constexpr (Field::how == listed_as::sized) {
      address = place_counted(all);
    } else {
      const auto rows = pass_.source.elements(all, pass_.context.work);
      pack_source table{rows.table, count_of(all), sizeof(void*), alignof(void*)};
      table.write = write_rows<element_of<typename Field::type>>;
      table.is_image = true, table.tail = 1, table.redzone = pass_.next_redzone();
      address = pass_.place(table);
    }
    static_assert(sizeof(pointer) == sizeof(address));
    if (pass_.writing()) std::memcpy(image_of(pointer), &address, sizeof(address));
  }

  // A skipped field keeps the host's bytes. On the checked back end a skipped number becomes a
  // redzone, where that is safe, and a skipped address is changed so that following it faults.
  template <class Field, class T>
  void skipped(const T& x) {
    using type = std::remove_const_t<typename Field::type>;
    if (!pass_.writing() || pass_.context.redzone == nullptr) return;
    if constexpr (std::is_reference_v<type>) {
      block_reference(x, std::bit_cast<std::uintptr_t>(__builtin_addressof(Field::get(x))),
                      Field::name(), entries_of<T>{});
    } else if constexpr (std::is_arithmetic_v<std::remove_all_extents_t<type>> ||
                         std::is_enum_v<type>) {
      if (in_sum == 0) add_redzone(image_of(Field::get(x)), sizeof(type), Field::name());
    } else if constexpr (alignof(type) >= alignof(void*)) {
      std::byte* const place = image_of(Field::get(x));
      bool only_addresses = is_raw_pointer<type>;
      if constexpr (is_instance<type, std::vector> && fits_in_image<type>) {
        // With room for an element, push_back follows an address and does not allocate.
        only_addresses = true;
        if (Field::get(x).capacity() == 0)
          write_container<type>(place, &pass_, 0, sizeof(typename type::value_type));
      }
      // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
      block_addresses(place, sizeof(type), only_addresses, Field::name());
    }
  }

  template <class T>
  void first_word_of(const T& x) {
    if (!pass_.writing()) return;
    std::uintptr_t word = first_word(__builtin_addressof(x));
    if (pass_.context.tables == virtual_table::tagged) {
      word = type_tag<T>;
    } else if (pass_.context.tables == virtual_table::trapped || word % 2 == 1) {
      word = trapping_table<T>();
    }
    std::memcpy(image_of(x), &word, sizeof(word));
  }

 private:
  image_writer(pack_pass& pass, void* place, const void* source)
      : pass_(pass),
        shift_(to_uintptr(place) - to_uintptr(source)),
        is_simple_(!pass.source.on_device && pass.context.overlaps.empty() &&
                   pass.context.relocations == nullptr && pass.context.redzone == nullptr) {}

  // A range is placed once if it may be reached twice: by a shared_ptr, or by a span in a cycle.
  template <class T>
  static constexpr bool is_shared =
      rule_of<T>::shared || (!is_owner<T> && has_any<element_of<T>, fact::recursive>);

  std::byte* image_of(const auto& part) const {
    return std::bit_cast<std::byte*>(to_uintptr(__builtin_addressof(part)) + shift_);
  }

  void add_redzone(const std::byte* place, std::size_t bytes, std::string_view skipped) const {
    pass_.context.redzone(pass_.device + (place - pass_.staging), bytes, skipped);
  }

  FERRY_DETAIL_RARE void block_addresses(std::byte* first, std::size_t bytes, bool only_addresses,
                                         std::string_view name) const {
    for (std::byte* place = first; place < first + bytes; place += sizeof(void*)) {
      const std::uintptr_t word = first_word(place);
      if (only_addresses ? word == 0 : !checked::is_mapped_address(word)) continue;
      const std::uintptr_t blocked = word | checked::skipped_bits;
      std::memcpy(place, &blocked, sizeof(blocked));
      add_redzone(place, 0, name);
    }
  }

  // nvcc has no offsetof for a reference, so this seeks it among the words of no other field.
  template <class T, class... Field>
  void block_reference(const T& x, std::uintptr_t referent, std::string_view name,
                       type_list<Field...>) const {
    constexpr field_extent fields[] = {extent_of<declared_t<Field>>()...};
    for (std::size_t at = 0; at + sizeof(void*) <= sizeof(T); at += sizeof(void*)) {
      bool is_it = first_word(image_of(x) + at) == referent;
      for (const field_extent& other : fields)
        is_it = is_it && !(other.is_located && at - other.offset < other.size);
      if (is_it) block_addresses(image_of(x) + at, sizeof(void*), true, name);
    }
  }

  // The inner loop for many small objects.
  void* place_short(const void* first, std::size_t bytes, std::size_t tail, std::size_t alignment) {
    if (bytes + tail == 0) return nullptr;
    const std::size_t offset = pass_.take_heap(bytes + tail, alignment);
    if (!pass_.writing()) return nullptr;
    prefetch_ahead(first);  // small allocations mostly follow each other
    copy_few_bytes(pass_.staging + offset, first, bytes);
    if (tail > 0) std::memset(pass_.staging + offset + bytes, 0, tail);
    return pass_.device + offset;
  }

  // Places the elements of a `sized` pointer, which stays non-null even if it has none.
  template <class T>
  [[gnu::noinline]] void* place_counted(const T& all) {
    if (all.data() == nullptr) return nullptr;
    const std::size_t redzone = pass_.next_redzone();
    return place_elements<std::remove_const_t<element_of<T>>>(
        pass_, all.data(), count_of(all), is_shared<T>, count_of(all) == 0 && redzone == 0 ? 1 : 0,
        redzone);
  }

  template <class Element>
  static void write_each(pack_pass& pass, const void* elements, void* out, index_t first,
                         index_t last) {
    const auto* const source = static_cast<const Element*>(elements);
    image_writer self(pass, out, source);
    if (out == nullptr) {
      for (index_t i = first; i < last; ++i) {
        prefetch_ahead(source + i);
        for_each_address(self, source[i]);
      }
      return;
    }
    relocation_table::add_holders(pass.context.relocations, static_cast<Element*>(out) + first,
                                  last - first);
    for (index_t i = first; i < last; ++i) {
      prefetch_ahead(source + i);
      std::memcpy(static_cast<void*>(static_cast<Element*>(out) + i),
                  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
                  static_cast<const void*>(source + i), sizeof(Element));
      for_each_address(self, source[i]);
    }
  }

  // Many small objects gain from a loop with no calls. For a large one, or one that leads to shared
  // or derived objects, that would only cost compile time, which grows faster than a function does.
  template <class Element>
  static constexpr bool is_small = sizeof(Element) <= 64 &&  // NOLINT(bugprone-sizeof-expression)
                                   !has_any<Element, fact::sharing | fact::recursive>;

  template <class Element>
  [[gnu::flatten]] static void write_each_inlined(pack_pass& pass, const void* elements, void* out,
                                                  index_t first, index_t last) {
    write_each<Element>(pass, elements, out, first, last);
  }

  template <class Row>
  static void write_rows(pack_pass& pass, const void* table, void* out, index_t first,
                         index_t last) {
    image_writer self(pass, nullptr, nullptr);
    for (index_t i = first; i < last; ++i) {
      void* const address =
          self.place_counted(*static_cast<const Row*>(static_cast<const void* const*>(table)[i]));
      if (out != nullptr) std::memcpy(static_cast<void**>(out) + i, &address, sizeof(address));
    }
  }

  pack_pass& pass_;
  std::uintptr_t shift_;  // from the object to its image
  bool is_simple_;
};

}  // namespace ferry::detail
