// The part of a copy's plan that decides whether a smart pointer keeps its object.
//
// Each shared source has one copy, which the builder's table names, and each shared target has one
// source. A pointer that would break either rule gets the source's copy in place of its object.
#pragma once

#include <ferry/memory/copy/copy_plan.hpp>
#include <memory>
#include <type_traits>

namespace ferry::detail {

// A host value that can give way to a new one.
template <class T>
concept can_be_replaced = !has_any<T, fact::unbuildable | fact::has_handle | fact::viewing> &&
                          std::is_move_assignable_v<T>;

// A new one would lack something.
template <class T>
concept has_own_state = has_any<T, fact::private_state | fact::custom>;

// The test of whether a const object has its source's value already.
struct comparison {
  worklist writes;  // through its pointers to writable objects, if it stays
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
    if (const char* const difference = other_kind(to, from))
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

  template <class To>
  bool wants_new_object([[maybe_unused]] const To& to) const {
    if constexpr (can_be_replaced<To> && !has_own_state<To>) {
      return !pass_.in_image_ && !pass_.is_frozen(&to) &&
             (!plan_.settings.keeps_objects || plan_.has_other_sharing(to.get()));
    } else {
      return false;
    }
  }

  // Null if both are null, or point to objects of one class.
  template <class To, class From>
  const char* other_kind(const To& to, const From& from) {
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

  // True if this pointer is the one through which the target is written.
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

  // Calls f(pointer_update, to, from) from a task that `start` is given.
  template <class To, class From, class Start, class F>
  void put_off(To& to, const From& from, const Start& start, F /*f*/) {
    struct pending {
      Updater outer;
      To& to;
      std::conditional_t<is_view<From>, From, const From&> from;
    };
    pending& later = pass_.steps_->template make<pending>(pass_, to, from);
    later.outer.path_ = &far_inside;
    start(
        [](const void* state, chunk) {
          auto& [outer, target, source] = *static_cast<pending*>(const_cast<void*>(state));
          F::run(outer, target, source);
        },
        &later);
  }

  struct keep_or_replace {
    template <class To, class From>
    static void run(Updater& pass, To& to, const From& from) {
      if (!pointer_update(pass).can_stay(to, from)) pass.replace(to, from, {});
    }
  };

  struct write_through {
    template <class To, class From>
    static void run(Updater& pass, To& to, const From& from) {
      pass.steps_ = &std::exchange(pass.compared_, nullptr)->writes;
      pass.update_now(to, from, true);
    }
  };

  // A const object is never written. It stays if it has its value already, or gets it through a
  // writable pointer, so those go first.
  template <class To, class From>
  void keep_if_equal(To& to, const From& from) {
    const auto start = [this](worklist::task_function call, const void* state) {
      pass_.steps_->finally(call, state);
    };
    put_off(to, from, start, keep_or_replace{});
  }

  template <class To, class From>
  bool can_stay(To& to, const From& from) {
    using object = std::remove_const_t<element_of<To>>;
    if (other_kind(to, from) != nullptr) return false;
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

  // For a pointer in a const object. A kernel can write through one in a FERRY_CLASS.
  template <class To, class From>
  void compare_within(To& to, const From& from) {
    if (const char* const difference = other_kind(to, from))
      copy_plan::fail(pass_.path_, {difference});
    if (count_of(to) == 0) return;
    if constexpr (std::is_same_v<To, From> && !std::is_const_v<element_of<To>>) {
      const auto start = [this](worklist::task_function call, const void* state) {
        pass_.compared_->writes.delay(call, state, {});
      };
      if (pass_.reads_adapted_) return put_off(to, from, start, write_through{});
    }
    if (!is_equal(to, from, !has_any<To, fact::recursive>))
      copy_plan::fail(pass_.path_, {"differs from the source"});
  }

  // The answer for a pair of objects is remembered. Unless it is asked for `now`, the pair joins
  // the comparison in progress, which bounds the stack and ends a cycle.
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
    struct own_comparison : comparison {
      explicit own_comparison(worklist& outer) : comparison{{outer, worklist::one_thread}} {}
    };
    Updater inner = pass_;
    inner.compared_ = &steps.make<own_comparison>(steps);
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
