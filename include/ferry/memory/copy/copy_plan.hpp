// The changes that a copy will make. All are prepared first, so a copy that fails changes nothing,
// and each names just its own bytes, so threads may copy into different parts of one block.
#pragma once

#include <cstddef>
#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/memory/to_host/builder.hpp>
#include <ferry/memory/transfer/scatter.hpp>
#include <string>

namespace ferry::detail {

// The two sides differ where the destination cannot change.
class copy_mismatch : public shape_mismatch {
 public:
  using shape_mismatch::shape_mismatch;
};

struct copy_settings {
  bool keeps_objects;
  bool may_alias;          // two parts of the destination may share memory
  any_value with_spans{};  // the destination, if it has spans
  bool saves_sources = false;
  // Null unless there are raw pointers.
  void (*start_relocations)(build_context&) = nullptr;
  void (relocation_table::*finish_relocations)(any_value, host_copies&, const char*) = nullptr;
  any_value source{};
  const void* in_conflict = nullptr;  // a byte for which two values are planned
};

class copy_plan : public build_context {
 public:
  // Calls prepare(plan, state), perhaps for several plans, and carries out the last.
  static void run(copy_settings settings, void (*prepare)(copy_plan&, const void*),
                  const void* state);

  // Host bytes for `to`, which is in `target` or else the host's. They are read at the commit
  // unless they are to be `saved`.
  // It gives where they are until then.
  void* write(void* to, const block* target, const void* from, std::size_t bytes, bool saved,
              const path_node* path);
  void expect_writes(index_t count) {
    changes_.reserve(changes_.size() + static_cast<std::size_t>(count));
  }
  const block* block_around(const void* address, std::size_t bytes);

  // f() copies those bytes in or from a back end's memory. With a null `from` it writes some of
  // them, from memory of its own.
  template <class F>
  void transfer(void* to, const void* from, std::size_t bytes, F f) {
    if (bytes > 0)
      changes_.push_back(
          {static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes, true, nullptr});
    transfers_.push_back(action_for(work.make<F>(std::move(f))));
  }

  // f() writes bytes that are not listed, so it follows all that reads a source.
  template <class F>
  void transfer_last(F f) {
    last_transfers_.push_back(action_for(work.make<F>(std::move(f))));
  }

  // Its call follows all writes, and precedes those of the actions that were added earlier. So
  // elements change before their container does. It must not throw.
  template <class Action, class... Argument>
  Action& add_action(Argument&&... argument) {
    Action& added = work.make<Action>(std::forward<Argument>(argument)...);
    actions_.push_back(action_for(added));
    return added;
  }

  // Throws if a span points into what `doomed` owns: into its own elements, unless it goes `deep`.
  void expect_no_span_in(any_value doomed, bool deep, const path_node* path);
  // The pointers to such an object are not those to one source, so the next plan leaves it alone.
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
  struct blocking_span {};

  copy_plan(const copy_settings& given, address_set& reshared)
      : settings(given), reshared_(reshared) {}

  template <class F>
  static action action_for(F& f) {
    return {[](void* state) { (*static_cast<F*>(state))(); }, &f};
  }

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
  std::string first_claimant_;
  const std::byte* first_claim_ = nullptr;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/copy/copy_plan_impl.hpp>
#endif
