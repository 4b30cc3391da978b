// Packs nested data into one block, as the views that a kernel sees.
#pragma once

#include <bit>
#include <cstring>
#include <ferry/core/host/threads.hpp>
#include <ferry/memory/adapt/image_writer.hpp>
#include <ferry/memory/adapt/whole_objects.hpp>
#include <ferry/memory/inspect/members.hpp>
#include <new>
#include <type_traits>

namespace ferry::detail {

// The mapper that turns containers into views, for one pass of one job. It makes the CPU's views,
// whose layout every back end shares.
class packer {
 public:
  using form = view_form<host_access>;

  explicit packer(pack_pass& pass) : pass_(pass) {}

  [[nodiscard]] counted_scope without_delay() { return counted_scope(pass_.urgent); }

  template <class T>
  mapped_t<T, packer> replace(const std::remove_const_t<T>& x) {
    using result = mapped_t<T, packer>;
    if constexpr (is_leaf<T>) {
      return x;
    } else if constexpr (is_remote<T>) {
      return std::bit_cast<result>(place_remote(x));
    } else if constexpr (!is_map<T>) {
      return rule<result>::make(place_elements(x), nullptr, shape_of(x));
    } else if constexpr (is_view<T>) {
      void* const keys = place_elements(rule_of<T>::keys(x));
      return rule<result>::make(keys, place_elements(rule_of<T>::values(x)), shape_of(x));
    } else {
      // Listing the entries sorts them, and jobs of their own have the list from measuring.
      const auto entries = pass_.has_put_off(count_of(x))
                               ? map_entries<std::remove_const_t<T>>{{}, {}, count_of(x)}
                               : pass_.source.entries(x, pass_.context.work);
      void* const keys = place_listed(entries.keys, entries.count);
      void* values = nullptr;
      if constexpr (!rule_of<T>::is_set) values = place_listed(entries.values, entries.count);
      return rule<result>::make(keys, values, shape_of(x));
    }
  }

  template <class T>
  void write_image(void* place, const T& x) {
    image_writer::write_outermost(pass_, place, x);
  }

  // Places a single object, to which a shared_ptr inside it may lead back. If `bytes` is not null,
  // it receives a copy of the object image.
  template <class T>
  pointer_view<mapped_t<T, packer>, host_access, false> place_object(
      const T& x, [[maybe_unused]] std::byte* bytes = nullptr) {
    void* address = nullptr;
    if constexpr (keeps_own_type<T>) {
      address = image_writer::place_elements<T, true>(pass_, __builtin_addressof(x), 1,
                                                      has_any<T, fact::recursive>);
      if (bytes != nullptr && pass_.writing())
        std::memcpy(bytes, pass_.staging + (static_cast<std::byte*>(address) - pass_.device),
                    sizeof(T));
    } else {
      address = pass_.place(source_of<T, T*>(&x, 1));
    }
    return pointer_view<mapped_t<T, packer>, host_access, false>(
        static_cast<mapped_t<T, packer>*>(address));
  }

  template <class T>
  mapped_t<T, packer>* place_copies(const T& x, index_t count) {
    return static_cast<mapped_t<T, packer>*>(pass_.place(source_of<T, repeated<T>>(&x, count)));
  }

 private:
  template <class T>
  struct repeated {
    const T* value;
    const T& operator[](index_t /*i*/) const { return *value; }
  };

  template <class T>
  host_view_t<range_t<T>> place_remote(const T& x) {
    using rule = rule_of<T>;
    if constexpr (is_handle<T>) {
      if (pass_.context.target.shares(&type_key<typename rule::backend>, &rule::backend_of(x))) {
        pass_.keep_alive(rule::owner_of(x));
        note_writable(x);
        return std::bit_cast<host_view_t<range_t<T>>>(rule::root_of(x));
      }
    }
    const bool was_on_device = pass_.source.on_device;
    const auto placed = replace<host_view_t<range_t<T>>>(pass_.source.enter(x));
    pass_.source.on_device = was_on_device;
    return std::bit_cast<host_view_t<range_t<T>>>(placed);
  }

  template <class T>
  void* place_elements(const T& x) {
    using rule = rule_of<T>;
    using element = std::remove_const_t<element_of<T>>;
    const index_t count = count_of(x);
    if constexpr (rule::contiguous && needs_image<element>) {
      return image_writer::place_elements<element, is_pointer_like<T>>(pass_, rule::begin(x), count,
                                                                       rule::shared);
    } else if constexpr (rule::contiguous) {
      return pass_.place_range(source_of<element, element*>(rule::begin(x), count), sizeof(element),
                               rule::shared, elements_of<element, is_pointer_like<T>>);
    } else if constexpr (is_plain<element>) {
      const std::size_t offset = pass_.take_heap(bytes_of(x), alignof(element));
      auto next = rule::begin(x);
      for (index_t i = 0; i < count && pass_.writing(); ++i, ++next) {
        const element& value = *next;
        std::memcpy(pass_.staging + offset + static_cast<std::size_t>(i) * sizeof(element),
                    static_cast<const void*>(&value), sizeof(element));
      }
      return count > 0 ? pass_.on_device(offset) : nullptr;
    } else {
      return place_listed(pass_.source.elements(x, pass_.context.work), count);
    }
  }

  template <class T>
  void* place_listed(listed<T> all, index_t count) {
    using element = std::remove_const_t<T>;
    return pass_.place(source_of<element, listed<element>>(all.table, count));
  }

  // `Elements` is a pointer, or a class that wraps one pointer and can be indexed.
  template <class Element, class Elements>
  static pack_source source_of(const void* elements, index_t count) {
    if constexpr (is_plain<Element> && std::is_pointer_v<Elements>) {
      return {elements, count, sizeof(Element), alignof(Element)};
    } else {
      using stored = mapped_t<Element, packer>;
      return {elements, count, sizeof(stored), alignof(stored), write<Element, Elements>};
    }
  }

  template <class Element, class Elements>
  static void write(pack_pass& pass, const void* elements, void* place, index_t first,
                    index_t last) {
    using stored = mapped_t<Element, packer>;
    const auto source = std::bit_cast<Elements>(elements);
    auto* const out = static_cast<stored*>(place);
    packer self(pass);
    for (index_t i = first; i < last; ++i) {
      if constexpr (is_flat_on_host<Element>) {
        if (!pass.source.on_device && pass.context.overlaps.empty() &&
            pass.context.relocations == nullptr) {
          i = out != nullptr ? self.place_short_rows<true>(out, source, i, last)
                             : self.place_short_rows<false>(out, source, i, last);
          if (i == last) break;
        }
      }
      if constexpr (is_made_in_place<stored>) {
        uninitialized_storage<stored> unused;
        transform_into<Element>(out != nullptr ? out + i : unused.data(), self, source[i]);
      } else {
        const stored value = transform<Element>(self, source[i]);
        if (out != nullptr) ::new (out + i) stored(value);
      }
    }
  }

  // The inner loop of ragged data, with its state in registers. It stops at a long row, and returns
  // where it stopped.
  template <bool Writing, class View, class Elements>
  index_t place_short_rows([[maybe_unused]] View* out, Elements source, index_t i, index_t last) {
    using element = typename View::element_type;
    std::byte* const staging = pass_.staging;
    std::byte* const device = pass_.device;
    std::size_t cursor = pass_.take_heap(0, alignof(element));
    for (; i < last; ++i) {
      const auto& row = source[i];
      const std::size_t bytes = bytes_of(row);
      if (bytes >= pack_pass::long_array) break;
      if constexpr (Writing) {
        if (i + 32 < last) __builtin_prefetch(address_of(source[i + 32]));
        const auto shape = shape_of(row);
        copy_few_bytes(staging + cursor, address_of(row), bytes);
        ::new (out + i)
            View(bytes > 0 ? reinterpret_cast<element*>(device + cursor) : nullptr, shape);
      }
      cursor += bytes;
    }
    pass_.cursor = cursor;
    return i;
  }

  pack_pass& pass_;
};

// Holds back the upload of blocks with raw pointers until all their referents have a place.
struct staged_blocks : relocation_table {
  staged_blocks() : relocation_table() {}

  struct waiting {
    std::shared_ptr<block> target;
    host_buffer staging;
  };
  growable<waiting> all{};

  static std::byte* stage(relocation_table& self, const std::shared_ptr<block>& target) {
    const waiting& added = static_cast<staged_blocks&>(self).all.push_back(
        {target,
         target->on_host() ? host_buffer() : host_buffer(target->bytes(), alignment_of(*target))});
    return target->on_host() ? target->data() : added.staging.data();
  }

  // Any block may point into any other, so each keeps all alive. It holds their memory alone:
  // holding their handles would make a shared_ptr cycle.
  void send() const {
    for (const auto& [target, staging] : all) {
      for (const waiting& other : all) target->keep_alive(other.target->shared_from_this());
      if (!target->on_host()) target->write(target->data(), staging.data(), target->bytes());
    }
  }

  static std::size_t alignment_of(const block& target) {
    const std::uintptr_t start = to_uintptr(target.data()) | 4096;
    return start & (~start + 1);
  }
};

// Prepares the context for what x holds. Call it before any part of x is packed.
template <class Backend, class T>
void start_packing([[maybe_unused]] pack_context& context, [[maybe_unused]] const T& x,
                   [[maybe_unused]] bool joins_owners = false) {
  expect_whole_objects_in(x);
  if constexpr (has_any<T, fact::has_object_image>) {
    context.has_images = true;
    const Backend& backend = *static_cast<const Backend*>(context.target.backend);
    context.tables = tables_of(backend);
    if constexpr (is_chosen_at_run_time<Backend>) {
      context.redzone = driver<Backend>{backend}.erased().redzone;
    } else {
      context.redzone = redzone_on<Backend>();
    }
  }
  if constexpr (has_any<T, fact::has_raw_pointer>) {
    context.relocations = &context.work.make<staged_blocks>();
    context.stage = staged_blocks::stage;
  }
  if constexpr (has_any<T, fact::aliasing | fact::has_raw_pointer> && !is_flat_array<T> &&
                !is_flat_on_host<T>) {
    if (has_any<T, fact::aliasing> || joins_owners)
      context.overlaps.fill(contents(x), context.target, context.sources, joins_owners);
  }
}

// Returns pack_all(context). A raw pointer may prove to be both the end of one container and the
// start of the next. Packing is then repeated with the two kept adjacent, which suits both.
template <class Backend, class T, class F>
auto with_packing(const Backend& backend, bool shares_arrays, const T& x, const F& pack_all) {
  if constexpr (has_any<T, fact::has_raw_pointer>) {
    try {
      pack_context context(backend, shares_arrays);
      start_packing<Backend>(context, x);
      return pack_all(context);
    } catch (const ambiguous_pointer&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  pack_context context(backend, shares_arrays);
  start_packing<Backend>(context, x, has_any<T, fact::has_raw_pointer>);
  return pack_all(context);
}

// Translates the raw pointers and uploads their blocks. Call it once all of x is packed.
template <class T>
void finish_packing([[maybe_unused]] pack_context& context, [[maybe_unused]] const T& x) {
  if constexpr (has_any<T, fact::has_raw_pointer>) {
    context.relocations->finish(
        contents(x), context.sources,
        context.repeats ? relocation_table::cannot_repeat : relocation_table::stays_behind);
    static_cast<const staged_blocks*>(context.relocations)->send();
  }
}

// Packs a new block and returns a handle to it, whose root view comes from make_root(packer).
template <class Handle, class Backend, class MakeRoot>
Handle pack(const Backend& backend, pack_context& context, const MakeRoot& make_root) {
  using root_type = typename rule_of<Handle>::root;
  const auto run = [](pack_pass& pass, const void* state, void* root, index_t, index_t) {
    packer mapper(pass);
    *static_cast<root_type*>(root) =
        std::bit_cast<root_type>((*static_cast<const MakeRoot*>(state))(mapper));
  };
  root_type root;
  std::shared_ptr<block> owner = pack_pass::pack(context, run, &make_root, &root);
  if constexpr (is_sequence<root_type> || is_image_handle<Handle>) {
    if (owner != nullptr && !context.root_overlaps &&
        owner->holds(address_of(root), bytes_of(root))) {
      owner->outermost = {static_cast<const std::byte*>(address_of(root)), bytes_of(root)};
    }
  }
  return rule_of<Handle>::make(backend, std::move(owner), root);
}

}  // namespace ferry::detail
