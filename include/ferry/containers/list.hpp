// A list of fixed capacity that kernels append to.
#pragma once

#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/host/fault_catcher.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <ferry/memory/transfer/strided_copies.hpp>
#include <ferry/rules/kinds/stand_ins.hpp>
#include <vector>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(growing_not_plain,
                    "a list or a hash map holds plain elements only. Store an index into nested "
                    "data instead.");

// Returns false if the buffer is full or belongs to another list.
template <class T>
[[gnu::always_inline]] inline bool append_to(append_buffer& buffer, const index_t* wanted,
                                             const T& value) {
  std::byte* const place = buffer.next;
  if (__builtin_expect(buffer.wanted != wanted || place == buffer.end, 0)) return false;
  ::new (static_cast<void*>(place)) T(value);
  buffer.next = place + sizeof(T);
  return true;
}

// Appends after claiming or flushing a buffer. False if this thread can get none for the list.
template <class T>
[[gnu::noinline]] bool append_slow_path(index_t* wanted, T* elements, index_t capacity, T value) {
  fault_catcher* const catcher = this_thread().hooks.catcher;
  if (catcher == nullptr || wanted == nullptr) return false;
  append_buffer* const buffer = catcher->buffer_for(wanted, elements, capacity, sizeof(T));
  return buffer != nullptr && append_to(*buffer, wanted, value);
}

// Storage and Counter are arrays, or views in a kernel. The counter is one number: how many
// elements have been pushed, dropped ones included.
template <class Storage, class Counter>
struct basic_list {
  using value_type = typename Storage::value_type;
  using size_type = index_t;

  Storage storage;
  Counter bookkeeping;

  constexpr index_t capacity() const { return storage.size(); }
  FERRY_DETAIL_HOST_TYPES_TOO
  FERRY_FN index_t size() const { return at_most(wanted(), capacity()); }
  FERRY_FN bool empty() const { return size() == 0; }

  // In a kernel

  FERRY_FN void push_back(const value_type& value) const
    requires is_view<Storage>
  {
    static_assert(!std::is_const_v<typename Storage::element_type>,
                  "ferry: this list is read-only. Pass it without const.");

    if constexpr (std::is_same_v<typename rule_of<Storage>::access, host_access> &&
                  sizeof(value_type) <= append_buffer::bytes / 16 &&
                  alignof(value_type) <= cache_line) {
      FERRY_DETAIL_ON_HOST(if (append_on_host(value)) return;)
    }
    if (bookkeeping.empty()) return note_overflow(list_is_full);
    const index_t position = atomic_update<atomic_op::add>(&bookkeeping[0], index_t{1});
    if (position >= capacity()) return note_overflow(list_is_full);
    put(storage[position], value);
  }

  // size(), empty() and the members below are valid only in a launch that does not append.
  FERRY_FN index_t wanted() const
    requires is_view<Storage>
  {
    return bookkeeping.empty() ? 0 : bookkeeping[0];
  }
  FERRY_FN auto elements() const
    requires is_view<Storage>
  {
    return storage.slice(0, size());
  }
  FERRY_FN auto& operator[](index_t i) const
    requires is_view<Storage>
  {
    using access = typename rule_of<Storage>::access;
    if constexpr (access::checks)
      access::check_index(this, rule_of<Storage>::begin(storage), 0, i, size());
    return storage[i];
  }
  FERRY_FN auto* begin() const
    requires is_view<Storage>
  {
    return elements().begin();
  }
  FERRY_FN auto* end() const
    requires is_view<Storage>
  {
    return elements().end();
  }

  // On the host

  auto backend() const
    requires is_handle<Storage>
  {
    return storage.backend();
  }

  index_t wanted() const
    requires is_handle<Storage>
  {
    index_t offered = 0;
    download(backend(), &offered, address_of(bookkeeping), bytes_of(bookkeeping));
    return offered;
  }
  auto elements()
    requires is_handle<Storage>
  {
    return storage.slice(0, size());
  }
  auto elements() const
    requires is_handle<Storage>
  {
    return storage.slice(0, size());
  }

  void clear()
    requires is_handle<Storage>
  {
    filled(bookkeeping, index_t{0});
  }

  void reserve(index_t room)
    requires is_handle<Storage>
  {
    if (room >= 0 && room <= capacity()) return;
    const auto kept = elements();
    basic_list grown{allocate<value_type>(backend(), room), full(backend(), kept.size(), 1)};
    copy_flat_array(grown.storage.slice(0, kept.size()), kept);
    *this = std::move(grown);
  }

 private:
  [[gnu::always_inline]] bool append_on_host(const value_type& value) const {
    append_buffer* const buffers = this_thread().hooks.appending;
    index_t* const counter = bookkeeping.data();
    return append_to(buffers[0], counter, value) || append_to(buffers[1], counter, value) ||
           append_slow_path(counter, storage.data(), capacity(), value);
  }
};

template <class Storage, class Counter>
struct rule<basic_list<Storage, Counter>> : stand_in_rule<Storage, Counter> {
  using shown = type_list<typename Storage::value_type>;
  static constexpr std::string_view shown_name = "ferry::list";
  static constexpr unsigned facts() { return fact::has_stand_in_part | fact::overflowing; }

  static std::string size_in_words(const basic_list<Storage, Counter>& x) {
    return join({", capacity ", x.capacity()});
  }

  template <class Form>
  using on_host = std::vector<typename Storage::value_type>;
  template <class Form, class Self>
  using rebind = basic_list<part_form_t<Form, Self, Storage>, part_form_t<Form, Self, Counter>>;
};

template <class Storage, class Counter, class F>
void with_stand_in(const basic_list<Storage, Counter>& from, reader source, const F& f) {
  if constexpr (is_handle<Storage>) {
    f(from.elements());
  } else {
    const index_t wanted = from.bookkeeping.empty() ? 0 : *readable(from.bookkeeping, source);
    f(from.storage.slice(0, at_most(wanted, from.capacity())));
  }
}

template <class Storage, class Counter, class From, class Update>
void assign_stand_in(basic_list<Storage, Counter>& to, const From& from, Update& update) {
  const index_t count = count_of(from);
  if (count > to.capacity()) {
    update.fail({"is a list with room for ", to.capacity(), " elements, but the source has ", count,
                 ". Reserve more first"});
  }
  update.part(to.storage.slice(0, count), from);
  if (!to.bookkeeping.empty()) update.from_host(to.bookkeeping, std::vector<index_t>(1, count));
}

}  // namespace detail

/// A shared handle to a list on a back end. Kernels `push_back`, in any order. What does not fit is
/// dropped, no item stops, and the launch or the next wait throws `kernel_fault`.
///
/// On the host `size()`, `empty()` and `wanted()`, which counts the dropped elements too, wait. So
/// do `elements()`, an array of them, and `reserve(n)`, which gives this handle a larger list with
/// the same elements. `clear()`, `capacity()` and `backend()` do not.
template <class T, class Backend>
using list = detail::basic_list<array<T, Backend>, array<index_t, Backend>>;

/// An empty list with room for `capacity` plain elements. It throws as `allocate` does.
template <class T, backend_type Backend>
[[nodiscard]] list<T, Backend> make_list(const Backend& backend, index_t capacity) {
  using refusal = detail::violation_if<!detail::is_plain<T>, detail::growing_not_plain, T>;
  if constexpr (detail::allowed<refusal>()) {
    return {allocate<T>(backend, capacity), zeros<index_t>(backend, 1)};
  } else {
    return {};
  }
}

}  // namespace ferry
