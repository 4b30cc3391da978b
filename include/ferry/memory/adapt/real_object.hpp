// Makes a real object: the CPU's copy of a FERRY_CLASS that has a handle of its own. Its containers
// own their storage, so a kernel that resizes one does no harm.
//
// In all else a real object is like an object image: it starts as the source's bytes, and none of
// the user's constructors, assignments or destructors runs on it or on its elements.
#pragma once

#include <cstring>
#include <ferry/backends/any/backend.hpp>
#include <ferry/memory/adapt/pack_pass.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>
#include <ferry/memory/to_host/builder.hpp>
#include <memory>
#include <new>
#include <type_traits>

namespace ferry::detail {

// Finds the ranges whose storage cannot be made anew: borrowed ones, those with a deleter of the
// user's, and a sized unique_ptr of nested elements, whose count a kernel may change.
struct foreign_storage_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = !is_plain<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_range<T>) {
      constexpr bool is_foreign_storage =
          !is_owner<T> || (own_facts<T>() & fact::unbuildable) != 0 ||
          (is_instance<T, owned_elements> && !is_plain<element_of<T>>);
      return std::conditional_t<is_foreign_storage, type_list<T>, type_list<>>{};
    } else {
      return type_list<>{};
    }
  }
};

template <class T, class Backend>
constexpr bool may_be_real_object() {
  if constexpr (is_gpu<Backend> && !is_chosen_at_run_time<Backend>) {
    return false;
  } else if constexpr (is_image_handle<T>) {
    return may_be_real_object<typename rule_of<T>::contents, Backend>();
  } else if constexpr (!needs_image<T> || is_base_class<T>) {
    return false;
  } else {
    return has_any<T, fact::owning> && violations_in<foreign_storage_check, T>::size == 0;
  }
}

template <class Backend>
bool is_cpu([[maybe_unused]] const Backend& backend) {
  if constexpr (is_chosen_at_run_time<Backend>) {
    return driver<Backend>::inside(backend).kind == cpu_kind;
  } else {
    return !is_gpu<Backend>;
  }
}

// A visitor for for_each_address that empties the containers in a copy of an object's bytes. The
// copy can then be released, whatever fails later.
struct container_emptier {
  int in_sum = 0;

  template <class T>
  static void* place_of(const T& part) {
    return const_cast<void*>(static_cast<const void*>(__builtin_addressof(part)));
  }

  template <class Header>
  void range(const auto& /*x*/, const Header& header) {
    ::new (place_of(header)) Header();
  }
  template <class Field>
  void counted(const auto& x) {
    std::memset(place_of(declared_t<Field>::get(x)), 0, sizeof(void*));
  }
  template <class T>
  void first_word_of(const T& x) {
    if (first_word(__builtin_addressof(x)) % 2 == 0) return;
    const std::uintptr_t word = trapping_table<T>();
    std::memcpy(place_of(x), &word, sizeof(word));
  }
  void raw_pointer(const auto& /*pointer*/) {}
  template <class Field>
  void skipped(const auto& /*x*/) {}
};

// A visitor for for_each_address that walks the source and gives the copy's containers their own
// elements. Each parallel task has its own writer.
struct real_writer {
  pack_context* context;
  real_storage* storage;
  reader source;
  std::uintptr_t shift = 0;  // from the source to its copy
  int depth = 0;
  int in_sum = 0;

  template <class Element>
  static void copy_bytes_of(Element* to, const Element* from, index_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    copy_bytes(to, from, static_cast<std::size_t>(count) * sizeof(Element));
    if constexpr (!is_plain<Element>) {
      container_emptier emptier;
      for (index_t i = 0; i < count; ++i) for_each_address(emptier, to[i]);
    }
  }

  // Fills the containers of elements that copy_bytes_of has made. Something must own them already.
  template <bool Single, class Element>
  void fill(Element* to, const Element* from, index_t count, bool is_range = true) const {
    if (context->relocations != nullptr) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
      const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(Element);
      context->relocations->add_referent(count > 0 ? source.original(from) : from, bytes, to,
                                         is_range, true, &elements_of<Element, Single>);
    }
    if constexpr (!is_plain<Element>) {
      context->work.each(count, depth, [outer = *this, to, from](chunk some) {
        real_writer inner = outer;
        inner.depth = some.depth;
        inner.shift = to_uintptr(to) - to_uintptr(from);
        relocation_table::add_holders(inner.context->relocations, to + some.first,
                                      some.last - some.first);
        for (index_t i = some.first; i < some.last; ++i) for_each_address(inner, from[i]);
      });
    }
  }

  template <class T, class Header>
  void range(const T& x, const Header& header) {
    using element = std::remove_const_t<element_of<T>>;
    const element* const first = source.begin(x);
    const index_t count = count_of(x);
    const auto size = static_cast<std::size_t>(count);
    Header& copy = copy_of(header);
    if constexpr (is_pointer_like<T> && is_base_class<element>) {
      if (first == nullptr) return;
      with_part<element>(index_of(*first), [&](auto i) {
        point_to_copy(copy, rule_of<element>::template get<i.value>(*first));
      });
    } else if constexpr (is_pointer_like<T>) {
      if (first != nullptr) point_to_copy(copy, *first);
    } else if constexpr (is_instance<Header, std::basic_string>) {
      if (context->will_move && context->relocations != nullptr) copy.reserve(sizeof(Header));
      if (size > 0) copy.assign(first, size);
      fill<false>(copy.data(), first, count);
    } else if (size > 0) {
      using stored = typename Header::value_type;
      constexpr bool is_debug_vector =
          sizeof(Header) != sizeof(three_words) && std::is_default_constructible_v<stored>;
      // If there are raw pointers, a spare element tells this range's end from the next one's
      // start.
      [[maybe_unused]] const std::size_t spare =
          context->relocations != nullptr ? bytes_of(x) / size : 0;
      if constexpr (is_debug_vector) {
        ::new (static_cast<void*>(&copy)) Header(size);
      } else {
        write_container<Header>(&copy, nullptr, 0, 0);  // throws for a layout that is not known
        stored* const memory =
            typename Header::allocator_type().allocate(size + (spare > 0 ? 1 : 0));
        write_container<Header>(&copy, memory, 0, bytes_of(x) + spare);
      }
      auto* const made = reinterpret_cast<element*>(copy.data());
      prefer_huge_pages(made, bytes_of(x));
      copy_bytes_of(made, first, count);
      if constexpr (!is_debug_vector) write_container<Header>(&copy, made, size, spare);
      fill<false>(made, first, count);
    } else if (first != nullptr) {
      fill<false>(static_cast<element*>(nullptr), first, 0);
    }
  }

  template <class Field, class T>
  void counted(const T& x) {
    const auto& pointer = declared_t<Field>::get(x);
    if (pointer == nullptr) return;
    const auto all = field_of<Field>(x, &source);
    using element = std::remove_const_t<element_of<typename Field::type>>;
    auto* const made = new element[static_cast<std::size_t>(count_of(all))];
    copy_of(pointer).reset(made);
    const element* const first = source.begin(all);
    copy_bytes_of(made, first, count_of(all));
    fill<false>(made, first, count_of(all));
  }

  void raw_pointer(const auto& /*pointer*/) {}
  template <class Field>
  void skipped(const auto& /*x*/) {}
  void first_word_of(const auto& /*x*/) {}

 private:
  template <class T>
  T& copy_of(const T& part) const {
    return *std::bit_cast<T*>(to_uintptr(__builtin_addressof(part)) + shift);
  }

  template <class Object>
  static Object* new_object(const Object& from) {
    Object* const made = std::allocator<Object>().allocate(1);
    try {
      copy_bytes_of(made, __builtin_addressof(from), 1);
    } catch (...) {
      std::allocator<Object>().deallocate(made, 1);
      throw;
    }
    return made;
  }

  // The storage owns shared objects, and their shared_ptrs own nothing, so a cycle is freed too.
  template <class Pointer, class Object>
  void point_to_copy(Pointer& pointer, const Object& from) {
    const Object* const original = __builtin_addressof(from);
    const identity key = builder::identity_of<Object>(original);
    Object* made = nullptr;
    if constexpr (rule_of<Pointer>::shared) {
      void* known = context->work.claim(key, nullptr);
      if (known == nullptr) {
        storage->add_shared(storage_releaser::piece_of(made = new_object(from), 1));
        known = context->work.claim(key, made);
      }
      write_container<Pointer>(&pointer, known, 1, 0);
      if (known != made) return;
    } else {
      ::new (static_cast<void*>(&pointer)) Pointer(made = new_object(from));
    }
    fill<true>(made, original, 1);
  }
};

// The caller must translate the raw pointers afterwards, and must know that nothing else in the
// value shares an object with this one.
template <class Handle, class Backend, class From>
Handle real_object(const Backend& backend, pack_context& context, const From& from) {
  using object = typename rule<Handle>::contents;
  real_writer writer{&context, nullptr, {{&context.sources}}};
  const object* original = nullptr;
  if constexpr (is_handle<From>) {
    if (rule_of<From>::owner_of(from) == nullptr) return Handle();
    count_read(from);
    original = __builtin_addressof(writer.source.open(from));
  } else {
    original = __builtin_addressof(from);
  }
  if (is_profiling()) add_to_profile(backend.name(), context.totals);
  const auto memory =
      block::share(new real_block<Backend>(backend, sizeof(object), alignof(object)));
  auto* const made = reinterpret_cast<object*>(memory->data());
  real_writer::copy_bytes_of(made, original, 1);
  std::shared_ptr<block> owner =
      memory->real->adopt(memory, contents(*made), storage_releaser::piece_of(made, 0));
  void* const lowest = std::bit_cast<void*>(std::uintptr_t{8});
  owner->keep_alive(block::share(new borrowed_block<Backend>(backend, lowest, block::all_bytes)));
  writer.storage = owner->real;
  if constexpr (has_any<object, fact::recursive>)
    context.work.claim(builder::identity_of<object>(original), made);
  writer.fill<true>(made, original, 1, false);
  context.work.finish();
  count(context.totals.transfers, 1);
  count(context.totals.bytes_to_device, sizeof(object));
  return rule<Handle>::make(backend, std::move(owner),
                            typename rule<Handle>::root(reinterpret_cast<whole_t<object>*>(made)));
}

}  // namespace ferry::detail
