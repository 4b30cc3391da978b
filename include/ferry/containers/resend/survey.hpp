// Refuses a `resend` or `resize` that would part a pointer or a span from what it points into.
//
// A survey walks a value twice. The first pass lists ranges of the changed fields, and the second
// compares those of the other fields with them.
#pragma once

#include <ferry/containers/resend/field_change.hpp>
#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <string>

namespace ferry::detail {

inline constexpr unsigned pointing_facts = fact::borrowing | fact::has_raw_pointer;

// T is a struct or a class with named fields, into which a path can lead.
template <class T>
concept has_path_fields = !is_plain<T> && reflectable<std::remove_const_t<T>> &&
                          (has_named_parts<T> || (is_own_class<T> && !is_base_class<T>));

class survey {
 public:
  // Throws if another field of `sent` points into storage that the change replaces. It also tells
  // the change which field blocks are still in use.
  template <class T>
  static void of_sent(field_change& change, const T& sent, bool has_pointers) {
    survey self(change, false);
    if (has_pointers) self.walk(sent, nullptr);
    self.start_comparing();
    if (!self.listed_.empty() || change.seeks_uses) self.walk(sent, nullptr);
  }

  // Throws if a field that is sent again shares memory with one that does not travel with it.
  template <class T>
  static void of_source(field_change& change, const T& host) {
    survey self(change, true);
    self.walk(host, nullptr);
    self.start_comparing();
    if (!self.listed_.empty()) self.walk(host, nullptr);
  }

  // The other public members are the visitor's interface of for_each_address, for object images.

  int in_sum = 0;

  template <class T>
  void range(const T& x, const auto& /*header*/) {
    add_elements<element_of<T>>(rule_of<T>::begin(x), count_of(x), is_owner<T>, !is_owner<T>);
  }

  void raw_pointer(const auto& pointer) {
    add_pointer(std::bit_cast<const void*>(first_word(&pointer)));
  }

  template <class Field, class T>
  void counted(const T& x) {
    using element = element_of<typename Field::type>;
    const void* const first = pointer_in<Field>(x);
    constexpr bool points = !is_owner<typename Field::type>;
    if (first == nullptr) return;
    if constexpr (Field::how == listed_as::sized) {
      // To tell where a pointer leads takes no count, which might cost a download.
      const bool needs_count = !is_comparing_ || enters<element>();
      add_elements<element>(first, needs_count ? change_.images.counts<Field>(x)[0] : 0, true,
                            points);
    } else {
      const count_list counts = change_.images.counts<Field>(x);
      add_elements<const char>(first, counts[0] * index_t{sizeof(void*)}, true, true);
      const auto* const rows = change_.images.elements<const void*>(first, counts[0]);
      for (std::size_t i = 1; i < counts.size(); ++i)
        add_elements<element_of<element>>(rows[i - 1], counts[i], true, true);
    }
  }

  template <class Field>
  void skipped(const auto& /*x*/) {}
  void first_word_of(const auto& /*x*/) {}

 private:
  struct listed_range {
    std::uintptr_t first;
    std::uintptr_t end;
    int group;
    std::size_t name;
    const listed_range* farthest;  // of this range and those before it, the one that ends last
  };
  struct pending_elements {
    void (*visit)(survey&, const void*, index_t);
    const void* first;
    index_t count;
  };

  survey(field_change& change, bool is_source) : change_(change), is_source_(is_source) {}

  int group_at(const void* field) const {
    for (const changed_field& each : change_.fields) {
      const bool has_it =
          is_source_ ? to_uintptr(field) - to_uintptr(each.source.data()) < each.source.size()
                     : each.meets(field, 1);
      if (has_it && each.group != 0) return each.group;
    }
    return 0;
  }

  // Starts on a field that has no named fields of its own. Returns false if this pass skips it.
  FERRY_DETAIL_RARE bool start_field(const void* field, const path_node* path) {
    path_ = path;
    group_ = outer_group_ != 0 ? outer_group_ : group_at(field);
    if (is_comparing_) return is_source_ || group_ == 0;
    if (group_ != 0) names_.push_back(text_of(path));
    return group_ != 0;
  }

  // Walks a value in host memory.
  template <class T>
  void walk(const T& x, const path_node* path) {
    if constexpr (is_image_handle<T>) {
      using object = typename rule_of<T>::contents;
      if (address_of(x) == nullptr) return;
      outer_group_ = group_at(&x);
      const object& nearby = *change_.images.elements<object>(address_of(x));
      walk_image(nearby, path, to_uintptr(address_of(x)) - to_uintptr(__builtin_addressof(nearby)));
      outer_group_ = 0;
    } else if constexpr (has_path_fields<T>) {
      [&]<class... Field>(type_list<Field...>) {
        (walk_field<Field>(x, path), ...);
      }(fields_of<T>{});
    } else if (start_field(__builtin_addressof(x), path)) {
      add_regions(x);
    }
  }

  template <class Field, class T>
  void walk_field([[maybe_unused]] const T& x, [[maybe_unused]] const path_node* outer) {
    [[maybe_unused]] const path_node here{outer, {Field::name()}};
    if constexpr (is_counted<Field>) {
      if (start_field(__builtin_addressof(declared_t<Field>::get(x)), &here))
        add_regions(Field::get(x));
    } else if constexpr (!is_plain<typename Field::type>) {
      walk(Field::get(x), &here);
    }
  }

  // An adapted array does not show whether it was a span, so its own range counts as both kinds.
  template <class T>
  void add_regions(const T& x) {
    bool descends = true;
    if constexpr (is_handle<T>)
      descends = !is_comparing_ || has_any<typename rule_of<T>::contents, pointing_facts>;
    add_regions(contents(x), descends);
  }

  FERRY_DETAIL_RARE void add_regions(any_value value, bool descends) {
    for_each_region(value, copies_, [&](const region& r) {
      if (r.is_raw_pointer) add_pointer(r.data);
      if (!r.is_range) return true;
      if (r.list == nullptr && r.count > 0)
        add(r.data, r.bytes(), true, r.held != holding::owned || r.shared);
      return descends;
    });
  }

  // Walks a host copy of an image, which lies `shift` bytes before the image itself.
  template <class T>
  void walk_image(const T& x, const path_node* path, std::uintptr_t shift) {
    if constexpr (has_path_fields<T>) {
      [&]<class... Field>(type_list<Field...>) {
        (walk_image_field<Field>(x, path, shift), ...);
      }(fields_of<T>{});
    } else if (start_field(shifted(x, shift), path)) {
      for_each_address(*this, x);
      finish_field();
    }
  }

  template <class Field, class T>
  void walk_image_field([[maybe_unused]] const T& x, [[maybe_unused]] const path_node* outer,
                        [[maybe_unused]] std::uintptr_t shift) {
    [[maybe_unused]] const path_node here{outer, {Field::name()}};
    if constexpr (is_counted<Field>) {
      if (!start_field(shifted(declared_t<Field>::get(x), shift), &here)) return;
      counted<Field>(x);
      finish_field();
    } else if constexpr (!is_plain<typename Field::type>) {
      walk_image(Field::get(x), &here, shift);
    }
  }

  static const void* shifted(const auto& part, std::uintptr_t shift) {
    return std::bit_cast<const void*>(to_uintptr(__builtin_addressof(part)) + shift);
  }

  template <class Element>
  bool enters() const {
    return !is_plain<Element> &&
           (!is_comparing_ || change_.seeks_uses || has_any<Element, pointing_facts>);
  }

  // Nested elements are put off, which bounds the stack.
  template <class Element>
  void add_elements(const void* first, index_t count, bool is_storage, bool points) {
    if (first == nullptr) return;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    add(first, static_cast<std::size_t>(count) * sizeof(Element), is_storage, points);
    if constexpr (!is_plain<Element>) {
      if (count == 0 || !enters<Element>() || (!is_storage && !is_comparing_)) return;
      // An object is reached as its base class and then as its own, at one address.
      const identity key{first, 2 * static_cast<std::size_t>(count) + is_comparing_,
                         &type_key<std::remove_const_t<Element>>};
      if (has_any<Element, fact::recursive> && !seen_.is_first_visit(key)) return;
      pending_.push_back({visit_elements<std::remove_const_t<Element>>, first, count});
    }
  }

  template <class Element>
  static void visit_elements(survey& self, const void* first, index_t count) {
    const Element* const all = self.change_.images.elements<Element>(first, count);
    if constexpr (is_base_class<Element>) {
      with_part<Element>(index_of(*all), [&](auto i) {
        self.add_elements<type_at<i.value, typename rule_of<Element>::parts>>(first, 1, true,
                                                                              false);
      });
    } else {
      for (index_t i = 0; i < count; ++i) for_each_address(self, all[i]);
    }
  }

  FERRY_DETAIL_RARE void finish_field() {
    while (!pending_.empty()) {
      const pending_elements next = pending_.back();
      pending_.pop_back();
      next.visit(*this, next.first, next.count);
    }
  }

  // On a back end a pointer just past a range belongs to it, since a spare byte follows each.
  void add_pointer(const void* address) {
    if (address == nullptr) return;
    add(address, 1, false, true);
    if (!is_source_) add(static_cast<const char*>(address) - 1, 1, false, true);
  }

  // `is_storage` says that the field has these elements as its own, and `points` that they may be
  // another's. Both hold for a `sized` pointer.
  [[gnu::noinline]] void add(const void* data, std::size_t bytes, bool is_storage, bool points) {
    const std::uintptr_t first = to_uintptr(data);
    if (!is_comparing_) {
      if (bytes > 0 && (is_source_ ? points : is_storage))
        listed_.push_back({first, first + bytes, group_, names_.size() - 1, nullptr});
      return;
    }
    change_.note_use(data);
    if (!points && !is_source_) return;
    const listed_range* const last =
        last_at_or_before<&listed_range::first>(listed_, first + (bytes > 0 ? bytes - 1 : 0));
    if (last == nullptr || last->farthest->end <= first || last->farthest->group == group_) return;
    const std::string& changed = names_[last->farthest->name];
    throw shape_mismatch(
        is_source_ ? join({change_.verb, ": ", changed, " shares memory with ", text_of(path_),
                           ", and cannot travel without it. Name both, or adapt the whole again"})
                   : join({change_.verb, ": ", text_of(path_), " points into ", changed,
                           ", and would be left dangling. Resend both in one call"}));
  }

  FERRY_DETAIL_RARE void start_comparing() {
    is_comparing_ = true;
    if (listed_.size() > 1) sort_by_address<&listed_range::first>(listed_);
    const listed_range* farthest = listed_.begin();
    for (listed_range& each : listed_)
      each.farthest = farthest = each.end > farthest->end ? &each : farthest;
  }

  field_change& change_;
  bool is_source_;  // the value is the host's
  bool is_comparing_ = false;
  int group_ = 0;        // of the present field
  int outer_group_ = 0;  // of the handle whose image is being walked
  const path_node* path_ = nullptr;
  growable<listed_range> listed_;
  growable<std::string> names_;
  growable<pending_elements> pending_;
  worklist seen_{worklist::one_thread};
  host_copies copies_;
};

}  // namespace ferry::detail
