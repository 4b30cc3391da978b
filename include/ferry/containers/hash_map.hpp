// A hash map of fixed capacity that kernels insert into.
#pragma once

#include <ferry/containers/hash_map/table.hpp>
#include <ferry/containers/list.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <ferry/memory/forms/map_view.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace ferry {
namespace detail {

// A struct key is hashed by its fields, as its own std::hash and == might disagree with the map.
template <class Key, class Value>
using host_hash_map =
    std::conditional_t<std::is_scalar_v<Key> && std::is_default_constructible_v<std::hash<Key>>,
                       std::unordered_map<Key, Value>,
                       std::unordered_map<Key, Value, hash_of_fields, equal_fields>>;

// What `find` gives. It compares with `end()` as an iterator does, and is also true or false.
template <class Table, class Slot>
struct found_entry {
  Slot* place;

  FERRY_FN explicit operator bool() const { return place != nullptr; }
  FERRY_FN bool operator==(const found_entry& other) const { return place == other.place; }
  FERRY_FN auto operator*() const {
    Table::access::check_present(nullptr, place != nullptr,
                                 "a key that find has not found is used");
    return map_entry<typename Slot::key_type, const_like<Slot, typename Slot::mapped_type>>{
        place->first, Table::value_in(*place)};
  }
  FERRY_FN auto operator->() const { return **this; }
};

// The two parts of a map as the host makes them.
template <class Slot>
struct host_table {
  std::vector<Slot> slots;
  std::vector<index_t> numbers = std::vector<index_t>(map_counters::size);

  explicit host_table(index_t capacity)
      : slots(checked_bytes(extents<1>{slots_for(capacity)}, sizeof(Slot)) / sizeof(Slot),
              blank<Slot>()) {
    numbers[map_counters::capacity] = capacity;
  }

  void insert(const typename Slot::key_type& key, const typename Slot::mapped_type& value) {
    const view<Slot, 1, host_access> all(slots.data(), slots.size());
    hash_table(all, view<index_t, 1, host_access>(numbers.data(), numbers.size()))
        .insert(key, value);
  }
};

// Calls f(slot) for each key.
template <class Storage, class F>
void for_each_entry(const Storage& storage, reader source, const F& f) {
  const auto* const slots = readable(storage, source);
  for (index_t i = 0; i + spare_slots < storage.size(); ++i) {
    if (slots[i].state != 0) f(slots[i]);
  }
}

// Storage and Numbers are arrays, or views in a kernel. Value is the host's type for the values.
template <class Storage, class Numbers, class Value>
struct basic_hash_map {
  using slot = typename Storage::value_type;
  using key_type = typename slot::key_type;
  using mapped_type = typename slot::mapped_type;
  using size_type = index_t;

  Storage storage;
  Numbers bookkeeping;

  FERRY_DETAIL_HOST_TYPES_TOO
  FERRY_FN bool empty() const { return size() == 0; }

  // In a kernel

  // Returns true if the key is new and fits. A key that is already there keeps its value.
  FERRY_FN bool insert(const key_type& key, const mapped_type& value) const
    requires is_view<Storage>
  {
    return table().insert(key, value).is_new;
  }

  FERRY_FN auto& operator[](const key_type& key) const
    requires is_view<Storage>
  {
    const auto entries = table();
    slot* const place = entries.insert(key, mapped_type{}).place;
    return place != nullptr ? entries.value_in(*place) : entries.spare_value();
  }

  FERRY_FN bool contains(const key_type& key) const
    requires is_view<Storage>
  {
    return table().find(key) != nullptr;
  }

  FERRY_FN auto find(const key_type& key) const
    requires is_view<Storage>
  {
    return found_entry<decltype(table()), typename Storage::element_type>{table().find(key)};
  }

  FERRY_FN auto end() const
    requires is_view<Storage>
  {
    return found_entry<decltype(table()), typename Storage::element_type>{nullptr};
  }

  // The size is valid only in a launch that does not insert.
  FERRY_FN index_t size() const
    requires is_view<Storage>
  {
    return bookkeeping.empty() ? 0 : map_counters::keys_in(bookkeeping);
  }

  // On the host

  auto backend() const
    requires is_handle<Storage>
  {
    return storage.backend();
  }
  index_t size() const
    requires is_handle<Storage>
  {
    return map_counters::keys_in(numbers());
  }
  index_t capacity() const
    requires is_handle<Storage>
  {
    return numbers()[map_counters::capacity];
  }
  index_t wanted() const
    requires is_handle<Storage>
  {
    const auto now = numbers();
    return map_counters::keys_in(now) + dropped_keys::upper_bound(&now[map_counters::dropped]);
  }

  void clear()
    requires is_handle<Storage>
  {
    if (storage.empty()) return;
    filled(storage, blank<slot>());
    filled(bookkeeping.slice(0, map_counters::capacity), index_t{0});
    filled(bookkeeping.slice(map_counters::dropped, dropped_keys::size), index_t{0});
  }

  void reserve(index_t room)
    requires is_handle<Storage>
  {
    if (room >= 0 && room <= capacity()) return;
    host_table<slot> grown(room);
    host_copies copies;
    for_each_entry(storage, reader{{&copies}},
                   [&](const slot& entry) { grown.insert(entry.first, entry.second); });
    *this = {ferry::adapt(backend(), grown.slots), ferry::adapt(backend(), grown.numbers)};
  }

 private:
  FERRY_FN auto table() const { return hash_table<Storage, Numbers>(storage, bookkeeping); }

  std::array<index_t, map_counters::size> numbers() const {
    std::array<index_t, map_counters::size> now{};
    download(backend(), now.data(), address_of(bookkeeping), bytes_of(bookkeeping));
    return now;
  }
};

template <class Storage, class Numbers, class Value>
struct rule<basic_hash_map<Storage, Numbers, Value>> : stand_in_rule<Storage, Numbers> {
  using key_type = typename Storage::value_type::key_type;
  using shown = type_list<key_type, Value>;
  static constexpr std::string_view shown_name = "ferry::hash_map";
  static constexpr unsigned facts() { return fact::has_stand_in_part | fact::overflowing; }

  static std::string size_in_words(const basic_hash_map<Storage, Numbers, Value>& x) {
    return join({", ", bytes_of(x.storage), " bytes"});
  }

  template <class Form>
  using on_host = host_hash_map<key_type, Value>;

  template <class Form, class Self>
  static constexpr auto find_rebind() {
    static_assert(!Form::converts,
                  "ferry: an adaptor cannot convert a hash map. Leave it out with "
                  "ferry::select, or convert what to_host gives.");
    return tag<basic_hash_map<part_form_t<Form, Self, Storage>, part_form_t<Form, Self, Numbers>,
                              Value>>{};
  }
  template <class Form, class Self>
  using rebind = typename decltype(find_rebind<Form, Self>())::type;
};

template <class Storage, class Numbers, class Value, class F>
void with_stand_in(const basic_hash_map<Storage, Numbers, Value>& from, reader& source,
                   const F& f) {
  host_hash_map<typename Storage::value_type::key_type, Value> entries;
  reader counters = source;
  if (const index_t* const numbers = readable(from.bookkeeping, counters))
    entries.reserve(static_cast<std::size_t>(map_counters::keys_in(numbers)));
  for_each_entry(from.storage, source, [&](const auto& entry) {
    entries.emplace(entry.first, std::bit_cast<Value>(entry.second));
  });
  source.on_device = false;
  f(std::move(entries));
}

template <class Storage, class Numbers, class Value, class From, class Update>
void assign_stand_in(basic_hash_map<Storage, Numbers, Value>& to, const From& from,
                     Update& update) {
  using slot = typename Storage::value_type;
  const auto entries = update.template read_as<host_hash_map<typename slot::key_type, Value>>(from);
  reader counters = update.target();
  const index_t* const numbers = readable(to.bookkeeping, counters);
  const index_t capacity = numbers != nullptr ? numbers[map_counters::capacity] : 0;
  if (std::ssize(entries) > capacity) {
    update.fail({"is a hash map with room for ", capacity, " keys, but the source has ",
                 entries.size(), ". Reserve more first"});
  }
  if (numbers == nullptr) return;
  host_table<slot> made(capacity);
  for (const auto& [key, value] : entries)
    made.insert(key, std::bit_cast<typename slot::mapped_type>(value));
  update.from_host(to.storage, std::move(made.slots));
  update.from_host(to.bookkeeping, std::move(made.numbers));
}

}  // namespace detail

/// A shared handle to a hash map on a back end. Kernels have `insert(key, value)`, `find`,
/// `contains` and `[]`, which inserts `Value{}`. A key beyond the capacity is dropped, no item
/// stops, and the launch or the next wait throws `kernel_fault`. The host has the members of a
/// `list` but `elements()`; `capacity()` waits too, and `wanted()` counts each key once. Beyond
/// about a hundred dropped keys it is an estimate, which errs on the high side.
template <class Key, class Value, class Backend>
using hash_map =
    detail::basic_hash_map<array<detail::hash_slot<Key, detail::host_view_t<Value>>, Backend>,
                           array<index_t, Backend>, Value>;

/// An empty map with room for `capacity` plain keys and values. It throws as `allocate` does.
template <class Key, class Value, backend_type Backend>
[[nodiscard]] hash_map<Key, Value, Backend> make_hash_map(const Backend& backend,
                                                          index_t capacity) {
  using namespace detail;
  using refusal = decltype(violation_if<!is_plain<Value>, growing_not_plain, Value>{} +
                           violation_if<!is_hashable<Key>(), unhashable_key, Key>{});
  if constexpr (allowed<refusal>()) {
    hash_map<Key, Value, Backend> made{
        ferry::full(backend, blank<hash_slot<Key, host_view_t<Value>>>(), slots_for(capacity)),
        zeros<index_t>(backend, map_counters::size)};
    filled(made.bookkeeping.slice(map_counters::capacity, 1), capacity);
    return made;
  } else {
    return {};
  }
}

}  // namespace ferry
