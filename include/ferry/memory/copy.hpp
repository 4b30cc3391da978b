// copy: from any form of a value into an existing object of any form.
#pragma once

#include <ferry/memory/adapt.hpp>
#include <ferry/memory/commit.hpp>
#include <ferry/memory/unpack.hpp>
#include <string>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(
    unwritable_destination,
    "copy needs a destination that it can write and that lasts: not a const object, "
    "a temporary host value or a class with ferry_adapt. ferry::to_host makes a "
    "new one.");

template <class T>
constexpr bool is_read_only() {
  if constexpr (std::is_const_v<T> || kind_of<T> == kind::custom) {
    return true;
  } else if constexpr (kind_of<T> == kind::resident) {
    return is_read_only<typename rule_of<T>::root>();
  } else if constexpr (kind_of<T> == kind::foreign) {
    return !rule_of<T>::builds && is_read_only<typename rule_of<T>::storage>();
  } else if constexpr (is_indirect<T>) {
    return rule_of<T>::held != holding::owned && std::is_const_v<typename rule_of<T>::element>;
  } else {
    return false;
  }
}

// Walks both sides, checks them and prepares the changes. It writes nothing.
class copy_planner {
 public:
  // Sources are read at the commit. If that would overwrite one, as when two fields swap their
  // arrays, the copy is planned again with every source saved first.
  template <class To, class From>
  static void run(To& to, const From& from) {
    if (!copy_planner(false).attempt(to, from)) copy_planner(true).attempt(to, from);
  }

 private:
  explicit copy_planner(bool saves_sources) : saves_sources_(saves_sources) {}

  template <class To, class From>
  bool attempt(To& to, const From& from) {
    try {
      plan(to, from);
      while (!pending_.empty()) {
        const std::function<void()> next = std::move(pending_.back());
        pending_.pop_back();
        next();
      }
      context_.finish(builder_);
      if (!saves_sources_ && changes_.overwrites_a_source(targets_)) {
        context_.abandon();
        return false;
      }
    } catch (const mismatch& found) {
      context_.abandon();
      throw shape_mismatch(
          join({"copy: ", found.path, found.path.empty() ? "the destination " : " ", found.what}));
    } catch (...) {
      context_.abandon();
      throw;
    }
    changes_.commit(targets_);
    return true;
  }

  // Gathers its path on the way out.
  struct mismatch {
    std::string what;
    std::string path{};
  };

  template <class To, class From>
  void plan_at(step way, To& to, const From& from) {
    try {
      plan(to, from);
    } catch (mismatch& found) {
      found.path = way.before(found.path);
      throw;
    }
  }

  // A host container that can simply give way to a new one.
  template <class T>
  static constexpr bool buildable = !has_any<T, fact::unbuildable | fact::resident | fact::viewing>;
  template <class T>
  static constexpr bool replaceable =
      buildable<T> && !has_any<T, fact::private_state | fact::custom>;

  template <class To, class From>
  void plan(To& to, const From& from) {
    if constexpr (is_read_only<To>()) {
      return;
    } else if constexpr (kind_of<From> == kind::foreign) {
      plan(to, rule_of<From>::borrow(from));
    } else if constexpr (kind_of<To> == kind::foreign) {
      plan_foreign(to, from);
    } else if constexpr (kind_of<To> == kind::resident) {
      plan_handle(to, from);
    } else if constexpr (is_indirect<To> && kind_of<From> == kind::resident) {
      plan_from_handle(to, from);
    } else if constexpr (kind_of<From> == kind::resident) {
      plan(to, builder_.source().open(from));
    } else if constexpr (is_plain<To> && !std::is_array_v<To> && !has_any<From, fact::resident>) {
      room_for<To> value;
      builder_.fill(*::new (value.data()) To(to), from);
      if constexpr (!std::is_empty_v<To>) changes_.set_later(&to, value.data(), sizeof(To));
    } else if constexpr (!can_pair<To, From>) {
      return;
    } else if constexpr (is_struct_like<To>) {
      plan_fields(to, from);
    } else if constexpr (kind_of<To> == kind::fixed) {
      for (std::size_t i = 0; i < rule_of<To>::size; ++i)
        plan_at({{}, static_cast<index_t>(i)}, to[i], from[i]);
    } else if constexpr (kind_of<To> == kind::optional) {
      if (to.has_value() && from.has_value()) return plan(*to, *from);
      if (to.has_value() != from.has_value()) replace(to, from, "is empty on one side only");
    } else if constexpr (kind_of<To> == kind::variant) {
      if (to.index() != from.index())
        return replace(to, from, "holds another alternative than the source");
      with_alternative(
          from, [&](auto i) { plan(*std::get_if<i.value>(&to), *std::get_if<i.value>(&from)); });
    } else if constexpr (kind_of<To> == kind::sequence) {
      plan_sequence(to, from);
    } else if constexpr (replaceable<To>) {
      replace(to, from, "");
    } else if constexpr (kind_of<To> == kind::pointer) {
      plan_pointer(to, from);
    } else {
      plan_map(to, from);
    }
  }

  template <class To, class From>
  void plan_fields(To& to, const From& from) {
    detail::pair_named_fields(
        to, from,
        [&](std::string_view name, auto& target, const auto& part) {
          plan_at({name}, target, part);
        },
        [&]<class Field>(tag<Field>, const auto& part) {
          if constexpr (!std::is_const_v<typename Field::type>) {
            changes_.do_later([&to, part] { Field::put(to, part); });
          }
        });
  }

  // In place if the shapes allow. Changes that were planned before a mismatch do no harm: they go
  // to storage that is then replaced.
  template <class To, class From>
  void plan_foreign(To& to, const From& from) {
    try {
      auto storage = rule_of<To>::borrow(to);
      plan_borrowed<buildable<To>>(storage, from);
    } catch (const mismatch&) {
      if constexpr (!buildable<To>) throw;
      replace(to, from, "");
    }
  }

  // Borrowed storage is a temporary, so only its arrays can be written.
  template <bool Buildable, class To, class From>
  void plan_borrowed(To& to, const From& from) {
    if constexpr (is_indirect<To> || kind_of<To> == kind::foreign) {
      if (Buildable && is_read_only<To>()) throw mismatch{};
      plan(to, from);
    } else if constexpr (kind_of<From> == kind::resident) {
      plan_borrowed<Buildable>(to, builder_.source().open(from));
    } else if constexpr (is_plain<To>) {
      std::remove_const_t<To> value = to;
      builder_.fill(value, from);
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a plain type may have no ==
      if (std::memcmp(&value, &to, sizeof(To)) != 0) throw mismatch{"differs from the source"};
    } else if constexpr (!is_struct_like<To>) {
      throw mismatch{"cannot be written in place"};
    } else if constexpr (can_pair<To, From>) {
      detail::pair_fields(to, from, [&](auto& target, const auto& part) {
        plan_borrowed<Buildable>(target, part);
      });
    }
  }

  template <class T>
  struct replacement {
    T value{};
    ~replacement() { detail::dismantle(value); }
  };

  template <class To, class From>
  void replace(To& to, const From& from, [[maybe_unused]] const std::string& otherwise) {
    if constexpr (buildable<To> && std::is_move_assignable_v<To>) {
      const auto fresh = std::make_shared<replacement<To>>();
      changes_.do_later([&to, fresh] {
        detail::dismantle(to);
        to = std::move(fresh->value);
      });
      builder_.fill(fresh->value, from);
    } else {
      throw mismatch{otherwise};
    }
  }

  template <class F>
  void descend(const F& f) {
    if (depth_ >= 64) return void(pending_.push_back(f));
    const walk_depth::scope inside(depth_);
    f();
  }

  template <std::size_t N>
  static std::string shapes_differ(const std::array<index_t, N>& to,
                                   const std::array<index_t, N>& from) {
    return "has the shape " + shape_text(to) + ", but the source has " + shape_text(from);
  }

  template <class To, class From>
  static constexpr bool flat_pair() {
    if constexpr (kind_of<To> == kind::sequence && kind_of<From> == kind::sequence) {
      return same_bytes<typename rule_of<To>::element, typename rule_of<From>::element> &&
             rule_of<To>::contiguous && rule_of<From>::contiguous &&
             rule_of<To>::rank == rule_of<From>::rank;
    } else {
      return false;
    }
  }

  template <class To, class From>
  void plan_sequence(To& to, const From& from) {
    const auto shape = rule_of<To>::shape(to);
    const auto wanted = rule_of<From>::shape(from);
    if (shape != wanted) return replace(to, from, shapes_differ(shape, wanted));
    const index_t count = element_count(shape);
    if constexpr (flat_pair<To, From>()) {
      const std::size_t bytes =
          static_cast<std::size_t>(count) * sizeof(typename rule_of<To>::element);
      const void* const source = builder_.source().elements(from);
      if (saves_sources_) return changes_.set_later(target_.elements(to), source, bytes);
      changes_.copy_later(target_.elements(to), source, bytes);
    } else if constexpr (replaceable<To>) {
      replace(to, from, "");
    } else {
      descend(
          [this, count, target = target_.elements(to), source = builder_.source().elements(from)] {
            for (index_t i = 0; i < count; ++i) {
              const typename rule_of<From>::element& element = source[i];
              plan_at({{}, i}, target[i], element);
            }
          });
    }
  }

  template <class To, class From>
  void plan_pointer(To& to, const From& from) {
    auto* target = target_.target(to);
    const auto* source = builder_.source().target(from);
    if ((target == nullptr) != (source == nullptr))
      return replace(to, from, "is null on one side only");
    if (target == nullptr) return;
    if constexpr (rule_of<To>::shared) {
      const auto [partner, first] = partners_.claim(
          target, sizeof(*target), [&] { return static_cast<const void*>(source); });
      if (*partner != source) throw mismatch{"is shared, but its sources are different objects"};
      if (!first) return;
    }
    descend([this, target, source] { plan(*target, *source); });
  }

  template <class To, class From>
  void plan_map(To& to, const From& from) {
    const auto target = target_.entries(to);
    const auto source = builder_.source().entries(from);
    bool same_keys = target.size() == source.size();
    for (index_t i = 0; same_keys && i < target.size(); ++i) {
      same_keys = same_key(target.key(i), source.key(i));
    }
    if (!same_keys) return replace(to, from, "has other keys than the source");
    descend([this, target, source] {
      for (index_t i = 0; i < target.size(); ++i)
        plan_at({{}, i}, target.value(i), source.value(i));
    });
  }

  template <class A, class B>
  bool same_key(const A& a, const B& b) {
    if constexpr (is_plain<A>) {
      return !(a < b) && !(b < a);
    } else {
      const auto* first = target_.elements(a);
      return std::ssize(a) == std::ssize(b) &&
             std::equal(first, first + a.size(), builder_.source().elements(b));
    }
  }

  // Flat data goes straight into a host container that has its shape already.
  template <class To, class From>
  void plan_from_handle(To& to, const From& from) {
    if constexpr (flat_pair<To, typename rule_of<From>::root>() && is_flat_on_host<To>()) {
      if (rule_of<To>::shape(to) == shape_of(from) && !saves_sources_) {
        synchronize(from.backend());
        void* const target = rule_of<To>::begin(to);
        return changes_.transfer_later({target, from.data(), bytes_of(from)}, [target, from] {
          download(from.backend(), target, from.data(), bytes_of(from));
        });
      }
    }
    if constexpr (replaceable<To>) {
      replace(to, from, "");
    } else {
      plan(to, builder_.source().open(from));
    }
  }

  template <class To, class From>
  void plan_handle(To& to, const From& from) {
    if constexpr (is_flat_array<To> && is_flat_array<From>) {
      if constexpr (flat_pair<typename rule<To>::root, typename rule<From>::root>()) {
        if (shape_of(to) != shape_of(from))
          throw mismatch{shapes_differ(shape_of(to), shape_of(from))};
        if constexpr (std::is_same_v<decltype(to.backend()), decltype(from.backend())>) {
          if (address_of(to) == address_of(from) && to.backend() == from.backend()) return;
        }
        const From source = saves_sources_ ? clone(from) : from;
        return changes_.transfer_later({address_of(to), source.data(), bytes_of(to)},
                                       [to, source] { copy_flat_array(to, source); });
      }
    } else if constexpr (is_flat_array<To> && is_flat_on_host<From>()) {
      if constexpr (flat_pair<typename rule<To>::root, From>()) {
        const auto shape = rule_of<From>::shape(from);
        if (shape_of(to) != shape) throw mismatch{shapes_differ(shape_of(to), shape)};
        const void* source = rule_of<From>::begin(from);
        if (!saves_sources_) {
          return changes_.transfer_later({address_of(to), source, bytes_of(to)}, [to, source] {
            upload(to.backend(), address_of(to), source, bytes_of(to));
          });
        }
      }
    }
    auto&& root = target_.open(to);
    plan(root, from);
  }

  bool saves_sources_;
  unpack_context context_;
  unpacker builder_{context_, 0};
  // A back end's nested data is changed in a host image, which then goes back whole.
  block_images targets_;
  reader target_{targets_};
  change_list changes_;
  sharing_table<const void*> partners_;
  growable<std::function<void()>> pending_;
  int depth_ = 0;
};

template <class Reference>
constexpr bool is_destination() {
  using value = std::remove_reference_t<Reference>;
  if constexpr (is_read_only<value>()) {
    return false;
  } else {
    return std::is_reference_v<Reference> || refers_elsewhere<value> ||
           ((is_indirect<value> || kind_of<value> == kind::foreign) &&
            !has_any<value, fact::owning>);
  }
}

}  // namespace detail

/// Copies `from` into `to`, which may be any two forms of one type. Host containers in `to` are
/// resized. Spans and adapted containers must have the right shape already, else it throws
/// `shape_mismatch`. Whatever it throws, `to` is as it was. It leaves alone const fields, read-only
/// spans and classes with `ferry_adapt`.
template <class To, class From>
void copy(To&& to, const From& from) {
  using unwritable =
      detail::offence_if<!detail::is_destination<To>(), detail::unwritable_destination, To>;
  if constexpr (detail::allowed<unwritable>()) detail::copy_planner::run(to, from);
}

}  // namespace ferry
