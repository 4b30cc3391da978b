// The zip pass (rules/traversals/zip.hpp) that fills a new host value from any other form of it.
#pragma once

#include <cstring>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/memory/inspect/members.hpp>
#include <ferry/memory/inspect/relocation_table.hpp>
#include <ferry/memory/to_host/custom_builder.hpp>
#include <ferry/memory/transfer/strided_copies.hpp>
#include <type_traits>

namespace ferry::detail {

struct build_context {
  [[gnu::noinline]] build_context() = default;
  [[gnu::noinline]] ~build_context() = default;

  bool succeeded = false;
  bool is_pairing = false;  // a copy is still pairing its destination with its source
  relocation_table* relocations = nullptr;  // null unless there are raw pointers
  host_copies sources;
  worklist work{worklist::all_threads};
};

// The copy of a shared_ptr's object. A failure empties it, as half-built ones may own each other.
struct shared_object {
  std::shared_ptr<void> pointer;
  void (*destroy_iteratively)(void*);
  const build_context& context;

  ~shared_object() {
    if (!context.succeeded && destroy_iteratively != nullptr) destroy_iteratively(pointer.get());
  }
};

template <class To, class From>
concept is_flat_pair = is_sequence<To> && is_sequence<From> &&
                       same_bytes<element_of<To>, element_of<From>> && rule_of<To>::contiguous &&
                       rule_of<From>::contiguous && rule_of<To>::rank == rule_of<From>::rank;

template <class To, class From>
inline constexpr bool carries_raw_pointers =
    has_any<To, fact::has_raw_pointer> && has_any<From, fact::has_raw_pointer>;

// Records that raw pointers into `from` are to point into `to`. Both ranges must hold their
// original addresses, not those of a host copy.
template <class To, class From>
void note_range_referent(relocation_table* relocations, [[maybe_unused]] const To& to,
                         [[maybe_unused]] const From& from) {
  if constexpr (rule_of<To>::contiguous && rule_of<From>::contiguous) {
    using target = std::remove_const_t<element_of<To>>;
    using source = std::remove_const_t<element_of<From>>;
    constexpr bool alike = same_bytes<target, source> || std::is_same_v<target, source>;
    if constexpr (!has_any<target, fact::viewing> && (alike || is_view<From>)) {
      if (relocations != nullptr)
        relocations->add_referent(address_of(from), bytes_of(to), address_of(to), true, alike,
                                  &elements_of<target, is_pointer_like<To>>);
    }
  }
}

template <class List>
void make_room(List& list, index_t count) {
  if constexpr (requires { list.reserve(0); }) list.reserve(static_cast<std::size_t>(count));
  if constexpr (requires { list.data(); })
    prefer_huge_pages(list.data(), static_cast<std::size_t>(count) * sizeof(list[0]));
}

template <class To, class From>
void assign_flat(To& to, const From& from, const void* source) {
  using list = typename rule_of<To>::list;
  const auto* const first = static_cast<const element_of<To>*>(source);
  auto elements = empty_like<list>(to);
  if constexpr (std::is_copy_assignable_v<element_of<To>>) {
    make_room(elements, count_of(from));
    elements.assign(first, first + count_of(from));
  } else {
    elements = list(first, first + count_of(from), elements.get_allocator());
  }
  to = rule_of<To>::assemble(shape_of(from), std::move(elements));
}

// Counts a read of a CPU array as a transfer, although its memory is read in place.
template <class Handle>
void count_read([[maybe_unused]] const Handle& x) {
  using rule = rule_of<Handle>;
  if (is_gpu<typename rule::backend> || rule::owner_of(x) == nullptr) return;
  const driver<typename rule::backend> device{rule::backend_of(x)};
  counters& totals = device.totals();
  count(totals.transfers, 1);
  count(totals.bytes_to_host, is_flat_array<Handle> ? bytes_of(x) : rule::owner_of(x)->bytes());
}

template <class To, class From>
concept reads_directly =
    is_flat_array<From> && is_flat_pair<To, range_t<From>> && !std::is_same_v<element_of<To>, bool>;

// A handle to one plain object, such as a selected field. Only those bytes need be transferred.
template <class To, class From>
concept is_plain_object = is_image_handle<From> && same_bytes<To, typename rule_of<From>::contents>;

template <class To, class Array>
[[gnu::noinline]] void read_directly(To& to, const Array& from) {
  using element = element_of<To>;
  if constexpr (is_gpu<typename rule_of<Array>::backend>) {
    const auto count = static_cast<std::size_t>(from.size());
    auto elements = empty_like<typename rule_of<To>::list>(to);
    make_room(elements, from.size());
    if constexpr (std::is_trivially_default_constructible_v<element> &&
                  std::is_trivially_copyable_v<element>) {
      elements.resize(count);
    } else {
      while (elements.size() < count) elements.push_back(blank<element>());
    }
    download(from.backend(), elements.data(), address_of(from), bytes_of(from));
    to = rule_of<To>::assemble(shape_of(from), std::move(elements));
  } else {
    synchronize(from.backend());
    count_read(from);
    assign_flat(to, from, address_of(from));
  }
}

// The source of a task that is put off. A view may be a temporary, so it is copied.
template <class From>
struct delayed_source {
  std::conditional_t<is_view<From>, From, const From&> value;
};

// Each task has its own copy of the builder. A target must not move until `work` has finished.
struct builder {
  build_context* context;
  worklist* work = &context->work;
  reader source{{&context->sources}};
  int depth = 0;
  saved_blanks* blanks = nullptr;  // set for a restored_copy, whose objects stay in place

  static constexpr bool reads_memory = true;
  template <class To>
  static constexpr bool skips = std::is_empty_v<To> && is_plain<To>;
  template <class To, class From>
  static constexpr bool is_value = same_bytes<To, From> || converts_as_number<To, From>;

  template <class To, class From>
  void part(step /*taken*/, To& to, const From& from) {
    if constexpr (waits_for_pairing<To, From>()) {
      if (context->is_pairing && work == &context->work) {
        return work->delay([outer = *this, &to, held = delayed_source<From>{from}]() mutable {
          outer.part({}, to, held.value);
        });
      }
    }
    zip(*this, const_cast<std::remove_const_t<To>&>(to), from);
  }

  // Fills `to` completely before it returns, so either side may be a temporary.
  template <class To, class From>
  void fill_now(To& to, const From& from) const {
    worklist now(*work, depth == 0 ? worklist::all_threads : worklist::one_thread);
    builder{context, &now, source, depth}.part({}, to, from);
    now.finish();
  }

  template <class To, class From>
  void value(To& to, const From& from) {
    if constexpr (same_bytes<To, From>) {
      std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
    } else {
      to = convert_number<To>(from);
    }
  }

  template <class Field, class Object, class From>
  void bit_field(tag<Field>, Object& object, const From& from) {
    edit_field<Field>(object, [&](auto& field) { part({}, field, from); });
  }

  template <class To, class From>
  void raw_pointer(To& to, const From& from) {
    to = nullptr;
    if (stored_pointer_from(from).referent != nullptr)
      context->relocations->add_pointer(&to, stored_pointer_from(from), pointee_of<To>);
  }

  template <class To, class From>
  void object(To& to, const From& from) {
    if constexpr (!std::is_trivially_destructible_v<To> && !std::is_empty_v<To>) {
      if (blanks != nullptr) blanks->keep(to);
    }
    if (context->relocations == nullptr) return;
    context->relocations->add_referent(source.original(__builtin_addressof(from)), sizeof(To),
                                       __builtin_addressof(to), false, std::is_same_v<To, From>,
                                       &elements_of<To, true>);
  }

  // Returns a field to fill. A counted field's count may not be filled in yet, so it is not read.
  template <class Field, class To>
  decltype(auto) target(To& to) const {
    if constexpr (is_counted<Field>) {
      return without_count<Field>(to);
    } else {
      return Field::get(to);
    }
  }

  const host_copy_cursor* source_cursor() const { return &source; }

  template <class To, class From>
  void other_part(To& to, const From& from) {
    if constexpr (rule_of<To>::may_be_empty) {
      if (index_of(from) == no_part) return to.reset();
    }
    with_part<To>(index_of(from), [&](auto i) {
      const auto& held = rule_of<From>::template get<i.value>(from);
      complete(start<type_at<i.value, typename rule_of<To>::parts>>(
                   held,
                   [&](auto&&... seed) -> auto& {
                     return rule_of<To>::template emplace<decltype(i)::value>(to,
                                                                              std::move(seed)...);
                   }),
               held);
    });
  }

  template <class To, class From>
  void proxy(To& to, const From& from) {
    if constexpr (is_foreign<From>) {
      part({}, to, rule_of<From>::borrow(from));
    } else if constexpr (is_foreign<To>) {
      fill_foreign(*this, to, from);
    } else if constexpr (reads_directly<To, From>) {
      read_directly(to, from);
      note_range_referent(context->relocations, to, as_range(from));
    } else if constexpr (is_plain_object<To, From>) {
      download(from.backend(), __builtin_addressof(to), address_of(from), sizeof(To));
    } else if constexpr (is_remote<From>) {
      if constexpr (is_handle<From>) count_read(from);
      builder inner = *this;
      inner.part({}, to, inner.source.open(from));
    } else {
      to = make_custom<To>(from);
    }
  }

  template <class To, class From>
  void stand_in(To& to, const From& from) {
    builder inner = *this;
    with_stand_in(from, inner.source, [&]<class Contents>(Contents contents) {
      if constexpr (std::is_same_v<Contents, To>) {
        to = std::move(contents);
      } else {
        inner.part({}, to, work->make<Contents>(std::move(contents)));
      }
    });
  }

  // Fills a range. The first `skipped` elements of a sequence stay blank.
  template <class To, class From>
  void range(To& to, const From& from, [[maybe_unused]] index_t skipped = 0) {
    if constexpr (is_map<To>) {
      fill_map(to, from);
    } else if constexpr (is_pointer_like<To>) {
      return fill_pointer(to, from);
    } else if constexpr (same_bytes<element_of<To>, element_of<From>> &&
                         rule_of<From>::contiguous) {
      assign_flat(to, from, source.begin(from));
    } else {
      fill_sequence(to, from, skipped);
    }
    note_range_referent(context->relocations, to, from);
  }

  template <class To, class From>
  To make_custom(const From& from) const {
    if constexpr (is_remote<From>) {
      builder inner = *this;
      return inner.make_custom<To>(inner.source.open(from));
    } else {
      member_builder<std::remove_const_t<To>, builder> mapper{*this};
      return transform<From>(mapper, from);
    }
  }

  // The table's key for a shared source. Pointers to its base and to its final class get one key.
  template <class Object>
  static identity identity_of(const void* original) {
    return {original, 0,
            &type_key<std::conditional_t<std::is_polymorphic_v<Object>, void, Object>>};
  }

  // Records `pointer` as the copy of `original`, unless there is one already. Returns the copy.
  template <class Object>
  const shared_object& share(const void* original, const std::shared_ptr<Object>& pointer,
                             void (*destroy_iteratively)(void*)) {
    const shared_object& offered =
        work->make<shared_object>(pointer, destroy_iteratively, *context);
    return *static_cast<const shared_object*>(work->claim(identity_of<Object>(original), &offered));
  }

  template <class Targets, class Sources>
  void complete_each(Targets to, Sources from, index_t first, index_t last) {
    work->each(last - first, depth, [outer = *this, to, from, first](chunk some) {
      builder inner = outer;
      inner.depth = some.depth;
      for (index_t i = first + some.first; i < first + some.last; ++i)
        inner.complete(to[i], from[i]);
    });
  }

  // Inserts the source's keys with blank values, and returns the source's entries.
  template <class To, class From>
  map_entries<From> fill_keys(To& to, const From& from) {
    using rule = rule_of<To>;
    const auto sources = source.entries(from, *work);
    to.clear();
    if (sources.count > 0) expect_settings(to);
    for (index_t i = 0; i < sources.count; ++i) {
      auto key = blank<typename rule::key>();
      part({}, key, sources.keys[i]);
      if constexpr (rule::is_set) {
        rule::append(to, std::move(key));
      } else {
        start<element_of<To>>(sources.values[i], [&](auto&&... seed) {
          rule::append(to, std::move(key), std::move(seed)...);
        });
      }
    }
    if (count_of(to) != sources.count) throw shape_mismatch("a map has one key twice");
    return sources;
  }

 private:
  // Whether a part must wait until a copy has paired its two sides. The pairing may yet find an
  // object to keep for a shared source. It may also fail, and a class that was already filled would
  // then be destroyed with the source's handles in it.
  template <class To, class From>
  static constexpr bool waits_for_pairing() {
    if constexpr (is_pointer_like<To> && is_pointer_like<From>) {
      return rule_of<To>::shared;
    } else {
      return is_own_class<To> && !is_plain<To> && !is_proxy<From>;
    }
  }

  // Calls `construct` with the arguments for a new Part. A class with ferry_adapt is made whole, as
  // it may have no default constructor. Anything else starts blank, as it may not be movable, and
  // `complete` fills it.
  template <class Part, class From, class Construct>
  decltype(auto) start([[maybe_unused]] const From& from, const Construct& construct) const {
    if constexpr (is_custom<Part>) {
      return construct(make_custom<std::remove_const_t<Part>>(from));
    } else if constexpr (std::is_default_constructible_v<Part>) {
      return construct();
    } else {
      return construct(blank<std::remove_const_t<Part>>());
    }
  }

  template <class Part, class From>
  void complete([[maybe_unused]] Part& to, [[maybe_unused]] const From& from) {
    if constexpr (!is_custom<Part>) part({}, to, from);
  }

  template <class To, class From>
  void fill_sequence(To& to, const From& from, index_t skipped) {
    using element = element_of<To>;
    using list = typename rule_of<To>::list;
    const index_t count = count_of(from);
    auto elements = empty_like<list>(to);
    if constexpr (is_plain<element> && (!rule_of<From>::contiguous || !rule_of<list>::contiguous)) {
      make_room(elements, count);
      auto next = source.begin(from);
      for (index_t i = 0; i < count; ++i, ++next) {
        auto made = blank<element>();
        part({}, made, static_cast<const element_of<From>&>(*next));
        elements.push_back(made);
      }
      to = rule_of<To>::assemble(shape_of(from), std::move(elements));
    } else {
      const auto sources = source.elements(from, *work);
      if constexpr (std::is_default_constructible_v<element> && !is_custom<element> &&
                    requires { list(1, elements.get_allocator()); }) {
        elements = list(static_cast<std::size_t>(count), elements.get_allocator());
      } else {
        make_room(elements, count);
        for (index_t i = 0; i < count; ++i) {
          start<element>(sources[i],
                         [&](auto&&... seed) { elements.push_back(element(std::move(seed)...)); });
        }
      }
      to = rule_of<To>::assemble(shape_of(from), std::move(elements));
      complete_each(reader{}.elements(to, *work), sources, skipped, count);
    }
  }

  template <class To, class From>
  void fill_pointer(To& to, const From& from) {
    const auto* const original = source.begin(from);
    to.reset();
    if (original == nullptr) return;
    using object = std::remove_const_t<element_of<To>>;
    if constexpr (is_base_class<object>) {
      with_part<object>(index_of(*original), [&](auto i) {
        make_object<type_at<i.value, typename rule_of<object>::parts>>(
            to, original, rule_of<element_of<From>>::template get<i.value>(*original));
      });
    } else {
      make_object<object>(to, original, *original);
    }
    if constexpr (!has_any<object, fact::viewing>) {
      using read = std::remove_const_t<element_of<From>>;
      if (context->relocations == nullptr) return;
      context->relocations->add_referent(
          source.original(original), sizeof(object), __builtin_addressof(*to), true,
          same_bytes<object, read> || std::is_same_v<object, read>, &elements_of<object, true>);
    }
  }

  template <class Object, class To, class From>
  void make_object(To& to, [[maybe_unused]] const void* original, const From& from) {
    Object* target = nullptr;
    if constexpr (rule_of<To>::shared) {
      const void* known = work->claim(identity_of<Object>(original), nullptr);
      if (known == nullptr) {
        const auto made = start<Object>(
            from, [](auto&&... seed) { return std::make_shared<Object>(std::move(seed)...); });
        known = &share(original, made,
                       [](void* x) { detail::destroy_iteratively(*static_cast<Object*>(x)); });
        target = made.get();
      }
      to = std::static_pointer_cast<Object>(static_cast<const shared_object*>(known)->pointer);
      if (to.get() != target) return;
    } else {
      to.reset(target = start<Object>(
                   from, [](auto&&... seed) { return new Object(std::move(seed)...); }));
    }
    complete_each(target, __builtin_addressof(from), 0, 1);
  }

  // All keys go in first: some maps move their values as they grow.
  template <class To, class From>
  void fill_map(To& to, const From& from) {
    using rule = rule_of<To>;
    [[maybe_unused]] const auto sources = fill_keys(to, from);
    if constexpr (!rule::is_set) {
      const auto targets = reader{}.entries(to, *work);
      if (!align_entries(targets, reader{}, sources, source))
        throw shape_mismatch("a map has changed a key");
      complete_each(targets.values, sources.values, 0, sources.count);
    }
  }
};

template <class To, class From>
void start_relocations([[maybe_unused]] build_context& context) {
  if constexpr (carries_raw_pointers<To, From>)
    context.relocations = &context.work.make<relocation_table>();
}

// Runs the tasks that were put off, and then sets the raw pointers. A raw pointer must not point
// into `will_move`, the result if that is still to be moved.
template <class To, class From>
void finish_build(build_context& context, [[maybe_unused]] const From& from,
                  [[maybe_unused]] const To* will_move = nullptr) {
  context.work.finish();
  if constexpr (carries_raw_pointers<To, From>) {
    if (will_move != nullptr) context.relocations->forbid(will_move, sizeof(To));
    context.relocations->finish(contents(from), context.sources);
  }
  context.succeeded = true;
}

}  // namespace ferry::detail
