// Plans new storage for a field of a class on a back end, knowing only the field's type.
//
// Plain elements get a block of their own, or heap memory in a real object. Any other fields are
// adapted together as a small class, whose bytes then replace theirs.
#pragma once

#include <ferry/containers/resend/field_change.hpp>
#include <ferry/containers/select.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <tuple>

namespace ferry::detail {

// These stand for a counted field outside its class.
template <class Pointer>
struct sized_part {
  Pointer first;
  index_t count;
};
FERRY_CLASS(sized_part, sized(first, count), count);

template <class Pointer>
struct jagged_part {
  Pointer first;
  index_t count;
  const index_t* lengths;
};
FERRY_CLASS(jagged_part, jagged(first, count, lengths), count, sized(lengths, count));

// A visitor for for_each_address, for a real object's field whose bytes have moved. A short string
// holds its own address.
struct self_pointer_mender {
  const void* old_place;
  const void* new_place;
  std::size_t bytes;
  int in_sum = 0;

  template <class Header>
  void range(const auto& /*x*/, const Header& header) {
    if constexpr (is_instance<Header, std::basic_string>) raw_pointer(header);
  }
  void raw_pointer(const auto& pointer) {
    const std::uintptr_t offset = first_word(&pointer) - to_uintptr(old_place);
    const std::uintptr_t moved = to_uintptr(new_place) + offset;
    if (offset < bytes) std::memcpy(container_emptier::place_of(pointer), &moved, sizeof(moved));
  }
  template <class Field>
  void counted(const auto& /*x*/) {}
  template <class Field>
  void skipped(const auto& /*x*/) {}
  void first_word_of(const auto& /*x*/) {}
};

template <class T>
void swap_real_fields(void* a, void* b) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  constexpr std::size_t bytes = sizeof(T);
  for (std::size_t i = 0; i < bytes; ++i)
    std::swap(static_cast<std::byte*>(a)[i], static_cast<std::byte*>(b)[i]);
  if constexpr (!is_instance<T, std::unique_ptr>) {
    self_pointer_mender in_a{b, a, bytes};
    for_each_address(in_a, *static_cast<const T*>(a));
    self_pointer_mender in_b{a, b, bytes};
    for_each_address(in_b, *static_cast<const T*>(b));
  }
}

// The bytes of a vector, a tensor or a pointer, which may own plain elements on the heap.
template <class Header>
struct flat_header {
  uninitialized_storage<Header> bytes;
  bool owns = false;

  flat_header() = default;
  flat_header(const flat_header&) = delete;
  flat_header& operator=(const flat_header&) = delete;
  ~flat_header() {
    if (owns) (*bytes).~Header();
  }

  template <std::size_t N>
  void point_at(void* data, const std::array<index_t, N>& shape) {
    const auto count = static_cast<std::size_t>(element_count(shape));
    if constexpr (is_instance<Header, std::vector>) {
      write_container<Header>(bytes.data(), data, count, 0);
    } else if constexpr (is_sequence<Header>) {  // a tensor is its shape and a vector
      using elements = std::remove_cvref_t<decltype(rule_of<Header>::storage_of(*bytes))>;
      static_assert(sizeof(Header) == sizeof(shape) + sizeof(elements));
      std::memcpy(bytes.data(), &shape, sizeof(shape));
      write_container<elements>(static_cast<std::byte*>(bytes.data()) + sizeof(shape), data, count,
                                0);
    } else {
      std::memcpy(bytes.data(), &data, sizeof(data));
    }
  }

  template <class Element>
  static void* allocate(std::size_t count) try {
    if constexpr (is_instance<Header, std::vector>) {
      return typename Header::allocator_type().allocate(count);
    } else if constexpr (is_instance<Header, std::unique_ptr>) {
      return new Element[count];
    } else {
      return std::allocator<Element>().allocate(count);
    }
  } catch (const std::bad_alloc&) {
    throw out_of_memory(join({"cannot allocate ", count * sizeof(Element), " bytes on cpu"}));
  }
};

template <int N>
struct flat_elements {
  void* data;
  extents<N> shape;
};

// The most bytes that an array at this address can have. It is exact in a field block of one array,
// whose margins are alike.
FERRY_DETAIL_RARE inline std::size_t room_at(const void* first) {
  const std::shared_ptr<block> memory = block::around(first, 1, {});
  if (memory == nullptr) return block::all_bytes;
  const std::size_t before = to_uintptr(first) - to_uintptr(memory->data());
  return memory->bytes() - before - (memory->field_role == block::role::one_array ? before + 1 : 0);
}

// What does not depend on the class, and so is compiled once for all fields of one type.
template <class Backend>
struct image_target {
  field_change& change;
  Backend backend;
  std::shared_ptr<block> owner;

  // `from` must last until the commit.
  void upload_later(void* to, const void* from, std::size_t bytes) const {
    change.at_commit([on = backend, to, from, bytes] { upload(on, to, from, bytes); });
  }

  // Gives the container at `place` unset elements of that shape, and returns their address.
  template <class Header, class Element, int N>
  void* reallocate(void* place, const void* old, const extents<N>& shape) const {
    const std::size_t bytes = checked_bytes(shape, sizeof(Element));
    const auto header = std::make_shared<flat_header<Header>>();
    header->point_at(nullptr, extents<N>{});
    void* data = nullptr;
    if constexpr (!std::is_pointer_v<Header>) {
      if (owner->real != nullptr) {
        if (bytes > 0) data = header->template allocate<Element>(bytes / sizeof(Element));
        header->point_at(data, shape);
        header->owns = true;
        prefer_huge_pages(data, bytes);
        // A kernel may have swapped the old elements in from an image.
        const bool owns_old = block::around(old, 0, {}) == nullptr;
        change.at_commit([header, place, owns_old] {
          swap_real_fields<Header>(place, header->bytes.data());
          header->owns = owns_old;
        });
        change.retire(*owner->real, header);
        return data;
      }
    }
    if (bytes > 0) data = new_field_block(bytes, alignof(Element));
    header->point_at(data, shape);
    change.release_array(owner, old);
    change.release_given_away(owner);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    upload_later(place, change.make<std::shared_ptr<flat_header<Header>>>(header)->bytes.data(),
                 sizeof(Header));
    return data;
  }

  // Fills new elements with the old ones that have the same indices, and the rest with Element{}.
  template <class Element, int N>
  void keep_elements(const flat_elements<N>& to, const flat_elements<N>& from) const {
    using stored = stored_t<Element, Backend>;
    extents<N> common = to.shape;
    for (std::size_t d = 0; d < N; ++d) common[d] = std::min(to.shape[d], from.shape[d]);
    if (common != to.shape) {
      filled(rule<array<stored, Backend>>::make(
                 backend, nullptr, {static_cast<stored*>(to.data), element_count(to.shape)}),
             stored{});
    }
    move_elements(backend, common, sizeof(Element), to.data,
                  strided_layout<N>::dense(to.shape).strides, from.data,
                  strided_layout<N>::dense(from.shape).strides);
  }

  // Replaces the fields at `places` with those of `parts`, which has the host's addresses.
  template <class... Part>
  void replace(const std::array<void*, sizeof...(Part)>& places,
               const std::array<std::size_t, sizeof...(Part)>& bytes,
               const itself<std::tuple<Part...>>& parts) const {
    using whole = itself<std::tuple<Part...>>;
    using handle = image_handle<whole, Backend>;
    constexpr bool may_be_real = may_be_real_object<whole, Backend>();
    const bool is_real = may_be_real && owner->real != nullptr;
    const handle made = with_packing(backend, true, parts, [&](pack_context& context) {
      handle sent;
      context.will_move = true;
      if constexpr (may_be_real) {
        if (is_real) sent = real_object<handle>(backend, context, parts);
      }
      if (!is_real) sent = uploader<Backend, true>{backend, true, &context}.image_of(parts);
      finish_packing(context, parts);
      return sent;
    });
    const std::shared_ptr<block>& memory = rule<handle>::owner_of(made);
    if (is_real) {
      memory->real->expect_swapped_storage();
      change.retire(*owner->real, memory);
    } else {
      change.release_unless_used(owner);
      change.add_field_block(owner, memory, block::role::fields);
    }
    for_each_index<sizeof...(Part)>([&](auto i) {
      const auto& part = std::get<i.value>(parts.value);
      void* const from = static_cast<std::byte*>(address_of(made)) +
                         (to_uintptr(__builtin_addressof(part)) - to_uintptr(&parts));
      if constexpr (may_be_real) {
        if (is_real) return swap_later(places[i.value], from, __builtin_addressof(part));
      }
      copy_later(places[i.value], from, bytes[i.value]);
    });
  }

 private:
  void copy_later(void* to, const void* from, std::size_t bytes) const {
    change.at_commit(
        [on = backend, to, from, bytes] { driver<Backend>{on}.copy(to, from, bytes); });
  }

  template <class Field>
  void swap_later(void* a, void* b, const Field* /*type*/) const {
    change.at_commit([a, b] { swap_real_fields<Field>(a, b); });
  }
  template <class Pointer>
  void swap_later(void* a, void* b, const sized_part<Pointer>* part) const {
    swap_later(a, b, __builtin_addressof(part->first));
  }

  // A spare byte tells the elements' end from the next block's start.
  void* new_field_block(std::size_t bytes, std::size_t alignment) const {
    redzone_function redzone = nullptr;
    if constexpr (is_chosen_at_run_time<Backend>) {
      redzone = driver<Backend>{backend}.erased().redzone;
    } else {
      redzone = redzone_on<Backend>();
    }
    const std::size_t margin = redzone != nullptr ? round_up(std::size_t{256}, alignment) : 0;
    const std::shared_ptr<block> memory = new_block(backend, bytes + 2 * margin + 1, alignment);
    change.add_field_block(owner, memory, block::role::one_array);
    if (redzone != nullptr) {
      redzone(memory->data(), margin, {});
      redzone(memory->data() + margin + bytes, margin, {});
    }
    return memory->data() + margin;
  }
};

}  // namespace ferry::detail
