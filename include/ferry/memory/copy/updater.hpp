// The zip pass (rules/traversals/zip.hpp) behind `copy`. It changes nothing itself, but lists in a
// copy_plan what will give an existing value of any form the contents of another.
#pragma once

#include <cstring>
#include <ferry/memory/copy/custom_update.hpp>
#include <ferry/memory/copy/pointer_update.hpp>
#include <ferry/memory/copy/row_update.hpp>
#include <ferry/memory/copy/stand_in_update.hpp>
#include <type_traits>

namespace ferry::detail {

template <class T>
constexpr bool is_read_only() {
  if constexpr (std::is_const_v<T>) {
    return true;
  } else if constexpr (is_handle<T>) {
    return is_read_only<typename rule_of<T>::root>();
  } else if constexpr (has_stand_in<T>) {
    return is_read_only<typename rule_of<T>::storage_type>();
  } else if constexpr (is_foreign<T>) {
    return !rule_of<T>::builds && is_read_only<typename rule_of<T>::storage>();
  } else if constexpr (is_range<T>) {
    return !is_owner<T> && std::is_const_v<element_of<T>>;
  } else {
    return std::is_empty_v<T> && is_plain<T>;
  }
}

template <class To, class From>
concept are_flat_forms =
    (is_flat_array<To> || is_flat_on_host<To>) && (is_flat_array<From> || is_flat_on_host<From>) &&
    is_flat_pair<range_t<To>, range_t<From>>;

template <class To, class From>
concept are_flat_rows =
    is_flat_on_host<To> && is_flat_on_host<From> && is_flat_pair<To, From> && (!is_read_only<To>());

// Each task has its own copy of the updater. `Spans` says whether the whole destination has spans.
template <bool Spans>
class updater {
 public:
  explicit updater(copy_plan& plan)
      : plan_(&plan), steps_(&plan.steps), builder_{&plan}, target_{{&plan.targets}} {}

  static constexpr bool has_spans = Spans;
  static constexpr bool reads_memory = true;
  template <class To>
  static constexpr bool skips = is_read_only<To>();
  template <class To, class From>
  static constexpr bool is_value = same_bytes<To, From> || (is_plain<To> && !std::is_array_v<To> &&
                                                            !has_any<From, fact::has_handle>);

  template <class To, class From>
  void part(step next, To& to, const From& from) {
    const path_node here{path_, next};
    path_ = &here;
    zip(*this, to, from);
    path_ = here.outer;
  }

  template <class To, class From>
  void value(To& to, const From& from) {
    if constexpr (same_bytes<To, From>) {
      write_object(&to, &from, sizeof(To));
    } else {
      uninitialized_storage<To> changed;
      builder_.part({}, *::new (changed.data()) To(to), from);
      write_object(&to, changed.data(), sizeof(To));
    }
  }

  template <class Field, class Object, class From>
  void bit_field(tag<Field>, Object& object, const From& from) {
    struct assignment {
      Object& object;
      typename Field::type value{};
      void operator()() const { Field::put(object, value); }
    };
    if (compared_ == nullptr && image_ == nullptr)
      return builder_.part({}, plan_->add_action<assignment>(object).value, from);
    typename Field::type wanted{};
    builder_.part({}, wanted, from);
    if (wanted == Field::get(object)) return;
    if (compared_ != nullptr) copy_plan::fail(path_, {});
    // A bit-field has no address, so it is set in the host copy, and the changed bytes are sent.
    // They are read at the commit, when the neighbouring bit-fields are set too.
    uninitialized_storage<Object> before;
    auto* const bytes = reinterpret_cast<std::byte*>(__builtin_addressof(object));
    std::memcpy(before.data(), bytes, sizeof(Object));
    Field::put(object, wanted);
    for (std::size_t i = 0; i < sizeof(Object); ++i) {
      if (bytes[i] != static_cast<const std::byte*>(before.data())[i])
        plan_->write(image_->on_backend(bytes + i), image_->source, bytes + i, 1, false, path_);
    }
  }

  template <class To, class From>
  void raw_pointer(To& to, const From& from) {
    const stored_raw_pointer value = stored_pointer_from(from);
    if (compared_ != nullptr && (to == nullptr) == (value.referent == nullptr)) return;
    const void* const null = nullptr;
    if (is_frozen(&to)) copy_plan::fail(path_, {"differs from the source"});
    void* const place = write_object(&to, &null, sizeof(null));
    if (value.referent != nullptr) plan_->relocations->add_pointer(place, value, pointee_of<To>);
  }

  template <class To, class From>
  void object(To& to, const From& from) {
    if (plan_->relocations == nullptr) return;
    const void* const target = __builtin_addressof(to);
    plan_->relocations->add_referent(builder_.source.original(__builtin_addressof(from)),
                                     sizeof(To),
                                     image_ != nullptr ? image_->on_backend(target) : target, false,
                                     std::is_same_v<To, From>, &elements_of<To, true>);
  }

  // Returns a field to update. An owning counted field's wrapper must last until the actions run.
  template <class Field, class To>
  decltype(auto) target(To& to) const {
    if constexpr (is_counted<Field> && is_owner<typename Field::type>) {
      return plan_->work.make<typename Field::type>(field_of<Field>(to, &target_));
    } else {
      return field_of<Field>(to, &target_);
    }
  }

  const host_copy_cursor* source_cursor() const { return &builder_.source; }

  template <class To, class From>
  void other_part(To& to, const From& from) {
    replace(to, from,
            {rule_of<To>::may_be_empty ? "is empty on one side only"
                                       : "holds another alternative than the source"});
  }

  template <class To, class From>
  void range(To& to, const From& from) {
    const bool was_in_image = std::exchange(in_image_, in_image_ || is_view<To>);
    if constexpr (is_sequence<To>) {
      if (plan_->relocations != nullptr && shape_of(to) == shape_of(from))
        note_range_referent(plan_->relocations, to, from);
    }
    if constexpr (is_map<To>) {
      update_map(to, from);
    } else if constexpr (is_pointer_like<To>) {
      pointer_update<updater>(*this).run(to, from);
    } else if (shape_of(to) != shape_of(from)) {
      resize(to, from);
    } else if constexpr (is_flat_pair<To, From>) {
      write_elements(to, builder_.source.begin(from), saves_sources_);
    } else if constexpr (!std::is_reference_v<decltype(*rule_of<To>::begin(to))>) {
      replace(to, from, {});
    } else if constexpr (rule_of<To>::contiguous &&
                         converts_as_number<element_of<To>, element_of<From>>) {
      auto* const converted = plan_->work.allocate<element_of<To>>(count_of(to));
      auto next = builder_.source.begin(from);
      for (index_t i = 0; i < count_of(to); ++i, ++next) {
        ::new (converted + i)
            element_of<To>(convert_number<element_of<To>, element_of<From>>(*next));
      }
      write_elements(to, converted, false);
    } else {
      const auto sources = builder_.source.elements(from, *steps_);
      bool is_new = true;  // a span or a kernel may have made a cycle
      if constexpr (!is_owner<To> && has_any<To, fact::recursive> && requires { to.empty(); })
        is_new = !to.empty() && steps_->is_first_visit({address_of(to), bytes_of(to), &sources[0]});
      if (is_new) update_each(target_.elements(to, *steps_), sources, count_of(to));
    }
    in_image_ = was_in_image;
  }

  template <class To, class From>
  void proxy(To& to, const From& from) {
    if constexpr (is_foreign<From>) {
      part({}, to, rule_of<From>::borrow(from));
    } else if constexpr (is_foreign<To>) {
      custom_update<updater>(*this).update_foreign(to, from);
    } else if constexpr (is_remote<To> || is_remote<From>) {
      if (!transfers_directly(to, from)) updater(*this).enter(to, from);
    } else {
      custom_update<updater>(*this).update_custom(to, from);
    }
  }

  template <class To, class From>
  void stand_in(To& to, const From& from) {
    stand_in_update<updater>(*this).run(to, from);
  }

 private:
  friend class custom_update<updater>;
  friend class pointer_update<updater>;
  friend class stand_in_update<updater>;

  bool is_frozen(const void* object) const {
    return compared_ != nullptr || to_uintptr(object) - to_uintptr(frozen_.data()) < frozen_.size();
  }

  // Plans a write, and returns the saved bytes. A frozen target is only compared with the source.
  void* write_object(void* to, const void* from, std::size_t bytes) {
    if (is_frozen(to)) {
      if (std::memcmp(to, from, bytes) != 0) copy_plan::fail(path_, {"differs from the source"});
      return nullptr;
    }
    if (image_ == nullptr) return plan_->write(to, nullptr, from, bytes, true, path_);
    return plan_->write(image_->on_backend(to), image_->source, from, bytes, true, path_);
  }

  template <class To>
  void write_elements(const To& to, const void* from, bool saved) {
    if (compared_ != nullptr) {
      if (count_of(to) > 0) write_object(address_of(to), from, bytes_of(to));
      return;
    }
    const block* const target =
        target_.on_device ? plan_->block_around(address_of(to), bytes_of(to)) : nullptr;
    plan_->write(address_of(to), target, from, bytes_of(to), saved, path_);
  }

  // `to` must be what `target_` resolved last, since that tells in which host copy it lies.
  template <class Targets, class Sources>
  void update_each(Targets to, Sources from, index_t count, bool numbered = true) {
    using target = std::remove_pointer_t<Targets>;
    using source = std::remove_cv_t<std::remove_pointer_t<Sources>>;
    if constexpr (std::is_pointer_v<Targets> && std::is_pointer_v<Sources>) {
      if constexpr (are_flat_rows<target, source>) {
        if (count >= 256 && compared_ == nullptr && plan_->relocations == nullptr &&
            !plan_->settings.saves_sources && frozen_.empty()) {
          return row_update<target, source>(to, target_, from, builder_.source)
              .run(*plan_, count, path_,
                   [&](index_t first, index_t last) { update_some(to, from, first, last, true); });
        }
      }
    }
    update_some(to, from, 0, count, numbered);
  }

  template <class Targets, class Sources>
  void update_some(Targets to, Sources from, index_t first, index_t last, bool numbered) {
    if (last - first > 4096) plan_->expect_writes(last - first);
    steps_->each(last - first, depth_, [outer = *this, to, from, first, numbered](chunk some) {
      updater inner = outer;
      inner.depth_ = some.depth;
      inner.image_ = outer.target_.on_device ? outer.target_.last : nullptr;
      if (some.resumed) inner.path_ = &elided_path, inner.frozen_ = {};
      for (index_t i = first + some.first; i < first + some.last; ++i)
        inner.part({{}, numbered ? i : -1}, to[i], from[i]);
    });
  }

  // Plans one transfer straight to or from a back end if the data is flat. Otherwise returns false.
  template <class To, class From>
  bool transfers_directly([[maybe_unused]] To& to, [[maybe_unused]] const From& from) {
    if constexpr (are_flat_forms<To, From>) {
      if (plan_->settings.saves_sources || saves_sources_ || compared_ != nullptr ||
          shape_of(to) != shape_of(from))
        return false;
      if ((!is_handle<To> && target_.on_device) || (!is_handle<From> && builder_.source.on_device))
        return false;
      note_range_referent(plan_->relocations, as_range(to), as_range(from));
      void* const target = address_of(to);
      const void* const source = address_of(from);
      if constexpr (!is_handle<To>) {
        synchronize(from.backend());
        plan_->transfer(target, source, bytes_of(to), [target, from] {
          download(from.backend(), target, address_of(from), bytes_of(from));
        });
      } else if constexpr (!is_handle<From>) {
        plan_->transfer(target, source, bytes_of(to), [to, source] {
          upload(to.backend(), address_of(to), source, bytes_of(to));
        });
      } else {
        plan_->transfer(target, source, bytes_of(to), [to, from] { copy_flat_array(to, from); });
      }
      return true;
    } else if constexpr (is_image_handle<To> || is_image_handle<From>) {
      return transfers_object(to, from);
    } else {
      return false;
    }
  }

  // The same for a plain field that was selected from a class, whose whole block may be large.
  template <class To, class From>
  bool transfers_object([[maybe_unused]] To& to, [[maybe_unused]] const From& from) {
    if (plan_->relocations != nullptr || compared_ != nullptr || target_.on_device ||
        builder_.source.on_device)
      return false;
    if constexpr (is_plain_object<From, To>) {
      note_writable(to);
      const void* const saved = plan_->work.save(__builtin_addressof(from), sizeof(From), 1);
      plan_->transfer(address_of(to), saved, sizeof(From),
                      [to, saved] { upload(to.backend(), address_of(to), saved, sizeof(From)); });
      return true;
    } else if constexpr (is_plain_object<To, From>) {
      void* const read = plan_->work.allocate(sizeof(To), 1);
      download(from.backend(), read, address_of(from), sizeof(To));
      write_object(__builtin_addressof(to), read, sizeof(To));
      return true;
    } else {
      return false;
    }
  }

  template <class To, class From>
  void enter(To& to, const From& from) {
    if constexpr (is_remote<To>) {
      if constexpr (is_handle<To> && !is_flat_array<To>) {
        using backend = typename rule_of<To>::backend;
        if constexpr (is_gpu<backend> && !access_of<backend>::checks)
          plan_->scatters.push_back(scatter_on<backend>);
      }
      note_writable(to);
      in_image_ = true;
      auto&& inside = target_.open(to);
      image_ = target_.on_device ? target_.last : nullptr;
      zip(*this, inside, from);
    } else {
      if constexpr (reads_directly<To, From>) {
        if (shape_of(to) != shape_of(from) && is_owner<To>) return resize(to, from);
      }
      if constexpr (is_handle<From>) count_read(from);
      reads_adapted_ = true;
      zip(*this, to, builder_.source.open(from));
    }
  }

  // Moving a T may copy its containers, which would leave raw pointers into them dangling.
  template <class T>
  bool would_dangle_pointers() const {
    return !std::is_nothrow_move_assignable_v<T> && plan_->relocations != nullptr;
  }

  // Plans to replace `to`, or throws with `why`. Returns null if a span has led to `to` before.
  template <class To, class... Fresh>
  replacement<To>* start_replacing(To& to, [[maybe_unused]] bool deep, text_pieces why,
                                   Fresh&&... fresh) {
    if (in_image_ || is_frozen(&to) || (!is_range<To> && would_dangle_pointers<To>()))
      copy_plan::fail(path_, why);
    if constexpr (Spans) {
      if (!steps_->is_first_visit({&to, 1, &type_key<To>})) return nullptr;
      plan_->expect_no_span_in(contents(to), deep, path_);
    }
    auto& action = plan_->add_action<replacement<To>>(to, std::move(fresh)...);
    if (plan_->relocations != nullptr) plan_->relocations->forbid(&action.fresh, sizeof(To));
    return &action;
  }

  template <class To, class From>
  void replace(To& to, [[maybe_unused]] const From& from, text_pieces why) {
    if constexpr (!can_be_replaced<To>) {
      copy_plan::fail(path_, why);
    } else if (auto* const action = start_replacing(to, true, why, empty_like<To>(to))) {
      builder_.part({}, action->fresh, from);
    }
  }

  template <class Element>
  static void move_element(const void* to, const void* from) {
    Element& target = *static_cast<Element*>(const_cast<void*>(to));
    detail::destroy_iteratively(target);
    target = std::move(*static_cast<Element*>(const_cast<void*>(from)));
  }

  // The elements that remain keep their storage and any state that does not travel.
  template <class To, class From>
  [[gnu::noinline]] void resize(To& to, const From& from) {
    using element = element_of<To>;
    if (!can_be_replaced<To> || in_image_) {
      copy_plan::fail(path_, {"has the shape ", shape_text(shape_of(to)), ", but the source has ",
                              shape_text(shape_of(from))});
    }
    const char* const why = "has another shape than the source";
    if constexpr (!can_be_replaced<To> || is_plain<element> ||
                  !std::is_move_assignable_v<element> || rule_of<To>::rank > 1) {
      replace(to, from, {why});
    } else if (would_dangle_pointers<element>()) {
      if constexpr (!std::is_nothrow_move_assignable_v<element>) replace(to, from, {why});
    } else if (auto* const action = start_replacing(to, false, {why}, empty_like<To>(to))) {
      const index_t kept = count_of(to) < count_of(from) ? count_of(to) : count_of(from);
      builder_.range(action->fresh, from, kept);
      action->kept = kept;
      action->move = move_element<element>;
      list_elements(to, action->sources = plan_->work.allocate<const void*>(count_of(to)));
      list_elements(
          action->fresh,
          action->targets = plan_->work.allocate<const void*>(kept > 0 ? count_of(from) : 0), kept);
      for (index_t i = 0; plan_->relocations != nullptr && i < kept; ++i)
        plan_->relocations->forbid(action->sources[i], sizeof(element));
      if constexpr (Spans) {
        for (index_t i = kept; i < count_of(to); ++i)
          plan_->expect_no_span_in({action->sources[i], &contents_of<element>()}, true, path_);
      }
      update_each(target_.elements(to, *steps_), builder_.source.elements(from, *steps_), kept);
    }
  }

  template <class To, class From>
  void update_map(To& to, const From& from) {
    using rule = rule_of<To>;
    const auto targets = target_.entries(to, *steps_);
    const auto sources = builder_.source.entries(from, *steps_);
    if (!align_entries(sources, builder_.source, targets, target_)) return rekey(to, from);
    if constexpr (!rule::is_set) {
      if constexpr (is_view<To>) target_.begin(rule::values(to));
      update_each(targets.values, sources.values, targets.count);
    }
  }

  // The values of the keys that remain keep their storage and any state that does not travel.
  template <class To, class From>
  void rekey(To& to, const From& from) {
    using element = element_of<To>;
    const char* const why = "has other keys than the source";
    if constexpr (!can_be_replaced<To> || is_plain<element> || !rule_of<To>::unique ||
                  !std::is_move_assignable_v<element>) {
      replace(to, from, {why});
    } else if (would_dangle_pointers<element>()) {
      if constexpr (!std::is_nothrow_move_assignable_v<element>) replace(to, from, {why});
    } else if (auto* const action = start_replacing(to, true, {why}, empty_like<To>(to))) {
      const auto sources = builder_.fill_keys(action->fresh, from);
      action->move = move_element<element>;
      action->targets = plan_->work.allocate<const void*>(count_of(to));
      action->sources = plan_->work.allocate<const void*>(count_of(to));
      const auto fresh = target_.entries(action->fresh, *steps_);
      if (!align_entries(fresh, target_, sources, builder_.source))
        throw shape_mismatch("a map has changed a key");
      for (index_t i = 0; i < fresh.count; ++i) {
        const auto old = to.find(fresh.keys[i]);
        if (old == to.end()) {
          builder_.complete_each(&fresh.values[i], &sources.values[i], 0, 1);
          continue;
        }
        action->targets[action->kept] = &fresh.values[i];
        action->sources[action->kept] = &old->second;
        if (plan_->relocations != nullptr)
          plan_->relocations->forbid(&old->second, sizeof(element));
        sources.values.table[action->kept++] = sources.values.table[i];
      }
      update_each(listed<element>{action->sources}, sources.values, action->kept);
    }
  }

  // Plans everything before it returns, so either side may be a temporary.
  template <class To, class From>
  void update_now(To& to, const From& from, bool is_temporary) const {
    worklist now(*steps_, worklist::one_thread);
    updater inner = *this;
    inner.steps_ = inner.builder_.work = &now;
    if (is_temporary) inner.frozen_ = {reinterpret_cast<const std::byte*>(&to), sizeof(To)};
    zip(inner, to, from);
    now.finish();
  }

  copy_plan* plan_;
  worklist* steps_;
  builder builder_;
  reader target_;
  const host_copy* image_ = nullptr;   // the host copy in which the present target lies
  std::span<const std::byte> frozen_;  // a temporary, whose own bytes cannot change
  comparison* compared_ = nullptr;     // set if the target is const, and so is only compared
  const path_node* path_ = nullptr;
  int depth_ = 0;
  bool saves_sources_ = false;
  bool reads_adapted_ = false;
  bool in_image_ = false;  // the target lies in an image or behind a view, so it cannot be resized
};

}  // namespace ferry::detail
