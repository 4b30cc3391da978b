// The list of changes that a copy will make. All are prepared first, so a copy that fails changes
// nothing. Each writes only its own bytes, so threads may copy into different parts of one block.
#pragma once

#include <cstddef>
#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/memory/to_host/builder.hpp>
#include <ferry/memory/transfer/scatter.hpp>
#include <string>

namespace ferry::detail {

// Thrown if the two sides differ in a way that the destination cannot take on.
class copy_mismatch : public shape_mismatch {
 public:
  using shape_mismatch::shape_mismatch;
};

// A host value that a copy can replace with a newly built one.
template <class T>
concept can_be_replaced = !has_any<T, fact::unbuildable | fact::has_handle | fact::viewing> &&
                          std::is_move_assignable_v<T>;

// An action that moves `kept` elements of `to` into `fresh`, and then replaces `to` with `fresh`.
template <class T>
struct replacement {
  T& to;
  T fresh;
  index_t kept = 0;
  void (*move)(const void* to, const void* from) = nullptr;
  const void** targets = nullptr;
  const void** sources = nullptr;
  bool is_needed = true;

  void operator()() {
    if (!is_needed) return;
    for (index_t i = 0; i < kept; ++i) move(targets[i], sources[i]);
    if constexpr (requires { to.flip(); }) {  // a vector<bool>, which is never written in place
      if (to.size() == fresh.size()) return void(to = fresh);
    }
    detail::destroy_iteratively(to);
    to = std::move(fresh);
  }
  ~replacement() { detail::destroy_iteratively(fresh); }
};

struct copy_settings {
  bool keeps_objects;
  bool may_alias;              // two parts of the destination may share memory
  any_value with_spans{};      // the destination, if it has spans
  bool saves_sources = false;  // sources are copied when a write is planned
  // These are null unless there are raw pointers, so that other copies do not compile that code.
  void (*start_relocations)(build_context&) = nullptr;
  void (relocation_table::*finish_relocations)(any_value, host_copies&, const char*) = nullptr;
  any_value source{};
  const void* in_conflict = nullptr;  // a byte for which two values are planned
};

class copy_plan : public build_context {
 public:
  // Calls prepare(plan), perhaps for several plans, and carries out the last.
  template <class F>
  static void run(const copy_settings& settings, const F& prepare) {
    run(
        settings, [](copy_plan& plan, const void* f) { (*static_cast<const F*>(f))(plan); },
        &prepare);
  }

  // Plans a write of host bytes to `to`, which lies in `target`, or on the host if that is null.
  // They are copied now if `saved`, else read at the commit. Returns where they lie until then.
  void* write(void* to, const block* target, const void* from, std::size_t bytes, bool saved,
              const path_node* path);
  void expect_writes(index_t count) {
    changes_.reserve(changes_.size() + static_cast<std::size_t>(count));
  }
  const block* block_around(const void* address, std::size_t bytes);

  // Plans f(), which copies those bytes to or from a back end. If `from` is null, f() writes some
  // of the bytes from memory of its own.
  template <class F>
  void transfer(void* to, const void* from, std::size_t bytes, F f) {
    if (bytes > 0)
      changes_.push_back(
          {static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes, true, nullptr});
    transfers_.push_back(action_for(work.make<F>(std::move(f))));
  }

  // Plans f(), which writes bytes that the plan does not list, after all sources have been read.
  template <class F>
  void transfer_last(F f) {
    last_transfers_.push_back(action_for(work.make<F>(std::move(f))));
  }

  // Plans a call of a new Action, which must not throw. Actions run after all writes, the newest
  // first, so that elements change before their container does.
  template <class Action, class... Argument>
  Action& add_action(Argument&&... argument) {
    Action& added = work.make<Action>(std::forward<Argument>(argument)...);
    actions_.push_back(action_for(added));
    return added;
  }

  // Throws if a span of the destination points into `replaced`'s elements, or with `deep` below
  // them.
  void expect_no_span_in(any_value replaced, bool deep, const path_node* path);
  // Notes an object that is shared differently from its source. The next plan will not reuse it.
  void note_other_sharing(const void* object) { found_reshared_.add(object, 1); }
  bool has_other_sharing(const void* object) const { return reshared_.meets(object, 1); }
  [[noreturn]] static void fail(const path_node* path, text_pieces why);

  const copy_settings settings;
  host_copies targets;
  worklist steps{work, worklist::one_thread};
  growable<scatter_function> scatters;

 private:
  struct change {
    std::byte* to;
    const std::byte* from;
    std::size_t bytes : 63;
    std::size_t is_transfer : 1;
    const block* target;
  };
  struct action {
    void (*call)(void*);
    void* state;
  };
  struct blocking_span {};  // thrown to plan again, with `keeps_objects`

  copy_plan(const copy_settings& given, address_set& reshared)
      : settings(given), reshared_(reshared) {}

  template <class F>
  static action action_for(F& f) {
    return {[](void* state) { (*static_cast<F*>(state))(); }, &f};
  }

  static void run(copy_settings settings, void (*prepare)(copy_plan&, const void*),
                  const void* state);
  const void* find_conflict();
  bool overwrites_a_source() const;
  void write_to_devices() const;
  void commit();

  growable<change> changes_;
  growable<action> transfers_;
  growable<action> last_transfers_;
  growable<action> actions_;
  const block* last_target_ = nullptr;
  address_set spans_;
  address_set& reshared_;
  address_set found_reshared_;
  std::string first_writer_;
  const std::byte* first_value_ = nullptr;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/copy/copy_plan_impl.hpp>
#endif
