// The updater's case for smart pointers, which decides whether a pointer keeps its object.
//
// Each shared source has one copy, which the worklist's table records, and each shared target has
// one source. A pointer that would break either rule is pointed at the source's copy instead.
#pragma once

#include <ferry/memory/copy/copy_plan.hpp>
#include <memory>
#include <type_traits>

namespace ferry::detail {

// The state of one test of whether a const object already equals its source.
struct comparison {
  explicit comparison(worklist& outer) : writes(outer, worklist::one_thread) {}
  worklist writes;  // writes through its non-const pointers, which run if it is equal
  bool differs = false;
};

template <class Updater>
class pointer_update {
 public:
  explicit pointer_update(Updater& pass) : pass_(pass), plan_(*pass.plan_) {}

  template <class To, class From>
  void run(To& to, const From& from) {
    if (pass_.compared_ != nullptr) return compare_within(to, from);
    if constexpr (can_be_replaced<To> && std::is_const_v<element_of<To>>) {
      if (!pass_.in_image_ && !wants_new_object(to)) return keep_if_equal(to, from);
    }
    if (wants_new_object(to)) return pass_.replace(to, from, {});
    if (const char* const difference = kind_mismatch(to, from))
      return pass_.replace(to, from, {difference});
    auto* const target = pass_.target_.begin(to);
    const auto* const source = pass_.builder_.source.begin(from);
    if (target == nullptr) return;
    if constexpr (rule_of<To>::shared) {
      if (!pair_shared(to, from, target, source)) return;
    }
    note_range_referent(plan_.relocations, to, from);
    pass_.update_each(target, source, 1, false);
  }

 private:
  template <class Object>
  static identity as_target(const Object* target) {
    identity key = builder::identity_of<std::remove_const_t<Object>>(target);
    key.kind = ~std::size_t{0};
    return key;
  }

  // An object with state that does not travel is kept, since a new one would lack that state.
  template <class To>
  bool wants_new_object([[maybe_unused]] const To& to) const {
    if constexpr (can_be_replaced<To> && !has_any<To, fact::private_state | fact::custom>) {
      return !pass_.in_image_ && !pass_.is_frozen(&to) &&
             (!plan_.settings.keeps_objects || plan_.has_other_sharing(to.get()));
    } else {
      return false;
    }
  }

  // Returns the reason why the two cannot be paired, or null if both are null or of one class.
  template <class To, class From>
  const char* kind_mismatch(const To& to, const From& from) {
    const auto* const target = pass_.target_.begin(to);
    const auto* const source = pass_.builder_.source.begin(from);
    if ((target == nullptr) != (source == nullptr)) return "is null on one side only";
    if constexpr (is_base_class<element_of<To>>) {
      if (target != nullptr && index_of(*target) != index_of(*source)) {
        return "points to another class than the source, and only a class with a default "
               "constructor and no borrowed memory can be made anew";
      }
    }
    return nullptr;
  }

  // Pairs a shared target with its source. Returns true if this pointer is to write the target.
  template <class To, class From, class Target>
  bool pair_shared(To& to, const From& from, Target* target, const void* source) {
    if (const void* const partner = pass_.steps_->claim(as_target(target), nullptr)) {
      if (partner == source) return false;
      plan_.note_other_sharing(target);
      pass_.replace(to, from, {"is shared, but its sources are different objects"});
      return false;
    }
    if constexpr (is_owner<To> && !std::is_const_v<Target>) {
      const shared_object* const copy =
          pass_.in_image_ ? nullptr : &pass_.builder_.share(source, to, nullptr);
      if (copy != nullptr && copy->pointer.get() != target) {
        plan_.note_other_sharing(target);
        plan_.note_other_sharing(copy->pointer.get());
        pass_.start_replacing(to, true, {"is not shared, but its source is"},
                              std::static_pointer_cast<Target>(copy->pointer));
        return false;
      }
    }
    pass_.steps_->claim(as_target(target), source);
    return true;
  }

  // A copy of the pass for a task that runs later, when the nodes of the path are gone.
  Updater delayed_pass() const {
    Updater later = pass_;
    later.path_ = &elided_path;
    return later;
  }

  // A const object is never written. It is kept if it equals its source, or if a writable pointer
  // gives it that value, so the decision waits until all writable pointers are paired.
  template <class To, class From>
  void keep_if_equal(To& to, const From& from) {
    pass_.steps_->finally(
        [pass = delayed_pass(), &to, held = delayed_source<From>{from}]() mutable {
          if (!pointer_update(pass).can_stay(to, held.value)) pass.replace(to, held.value, {});
        });
  }

  template <class To, class From>
  bool can_stay(To& to, const From& from) {
    using object = std::remove_const_t<element_of<To>>;
    if (kind_mismatch(to, from) != nullptr) return false;
    if (to == nullptr) return true;
    const auto* const source = pass_.builder_.source.begin(from);
    if constexpr (rule_of<To>::shared) {
      if (const void* const copy = pass_.steps_->claim(builder::identity_of<object>(source), {}))
        return static_cast<const shared_object*>(copy)->pointer == to;
    }
    if (!is_equal(to, from, true)) return false;
    if constexpr (rule_of<To>::shared) {
      pass_.builder_.share(source, std::const_pointer_cast<object>(to), nullptr);
      pass_.steps_->claim(as_target(to.get()), source);
    }
    return true;
  }

  // Handles a pointer inside a const object. A kernel can write through one in a FERRY_CLASS, so
  // from an adapted source its object is written and not compared.
  template <class To, class From>
  void compare_within(To& to, const From& from) {
    if (const char* const difference = kind_mismatch(to, from))
      copy_plan::fail(pass_.path_, {difference});
    if (count_of(to) == 0) return;
    if constexpr (std::is_same_v<To, From> && !std::is_const_v<element_of<To>>) {
      auto write = [pass = delayed_pass(), &to, held = delayed_source<From>{from}]() mutable {
        pass.steps_ = &std::exchange(pass.compared_, nullptr)->writes;
        pass.update_now(to, held.value, true);
      };
      if (pass_.reads_adapted_) return pass_.compared_->writes.delay(write);
    }
    if (!is_equal(to, from, !has_any<To, fact::recursive>))
      copy_plan::fail(pass_.path_, {"differs from the source"});
  }

  // Compares two objects, and remembers the answer. Unless it is needed `now`, the pair joins the
  // comparison in progress and counts as equal so far, which bounds the stack and ends cycles.
  template <class To, class From>
  bool is_equal(To& to, const From& from, bool now) {
    struct decision {
      const comparison* reached_by;
      bool was_alone;
    };
    worklist& steps = *pass_.steps_;
    auto* const target = const_cast<std::remove_const_t<element_of<To>>*>(pass_.target_.begin(to));
    const auto* const source = pass_.builder_.source.begin(from);
    if (const void* const partner = steps.claim(as_target(target), nullptr))
      return partner == source;
    const identity pair{target, ~sizeof(*target), source};
    auto* known = static_cast<decision*>(steps.claim(pair, nullptr));
    if (known != nullptr && (known->was_alone || !known->reached_by->differs))
      return !known->reached_by->differs;
    if (known == nullptr) steps.claim(pair, known = steps.allocate<decision>(1));
    note_range_referent(plan_.relocations, to, from);
    if (!now) {
      ::new (known) decision{pass_.compared_, false};
      return pass_.update_each(target, source, 1, false), true;
    }
    Updater inner = pass_;
    inner.compared_ = &steps.make<comparison>(steps);
    ::new (known) decision{inner.compared_, true};
    try {
      inner.update_now(*target, *source, false);
    } catch (const copy_mismatch&) {
      inner.compared_->differs = true;
      return false;
    }
    inner.compared_->writes.finish();
    return true;
  }

  Updater& pass_;
  copy_plan& plan_;
};

}  // namespace ferry::detail
