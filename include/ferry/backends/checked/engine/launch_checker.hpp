// Runs a launch several times from the same state, and draws conclusions from the differences.
//
// The first run goes forward, and its result is the one that stays. The second has other values in
// the unset bytes and, unless the kernel uses atomics, goes backward. More runs follow only if the
// kernel seems to read unset bytes or unordered writes, or to find out why two results differ, and
// one each if it uses an array through a pointer and if it is written on lanes.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/backends/checked/engine/margins.hpp>
#include <ferry/core/util/address_set.hpp>
#include <string>

namespace ferry::detail::checked {

class launch_checker {
 public:
  FERRY_DETAIL_RARE launch_checker(const launch& work, heap& memory)
      : work_(work), memory_(memory), runs_(work, memory) {
    work.list_arguments(arguments_, runs_.local_memory());
  }

  // Runs the launch. Returns the message of its fault, or an empty string.
  FERRY_DETAIL_RARE std::string check() {
    const crash_trap trap(work_.name, runner::on_crash);
    const region_map direct(arguments_, memory_, false);
    if (!arguments_are_reachable(direct)) return diagnostic_;
    for (const argument& each : arguments_) {
      if (each.watch != nullptr && runs_.watch == nullptr)
        runs_.watch = each.watch(runs_, arguments_, memory_);
    }
    has_raw_pointers_ = runs_.watch != nullptr;
    follow_raw_pointers(direct);
    for (footprint& place : runs_.footprints) place.has_other_pointers = true;
    plan first;
    first.finds_races = true;
    if (!runs_.run(first)) {
      report_run("");
      for (footprint& place : runs_.footprints) place.adopt_unset();
      return diagnostic_;
    }
    for (footprint& place : runs_.footprints) place.keep_result();
    try {
      const bool reads_unordered = runs_.stale.met > 0;
      if (respects_const(direct)) compare_with_other_runs();
      if (reads_unordered && diagnostic_.empty()) look_for_stale_reads();
      if (diagnostic_.empty()) check_margins(direct);
      if (work_.is_on_lanes && diagnostic_.empty()) compare_with_packs();
    } catch (...) {
      for (footprint& place : runs_.footprints) place.commit();
      throw;
    }
    for (footprint& place : runs_.footprints) place.commit();
    if (diagnostic_.empty() && runs_.overflow != nullptr) report("", {runs_.overflow});
    return diagnostic_;
  }

 private:
  struct location {
    const footprint* place = nullptr;
    std::size_t offset = 0;

    explicit operator bool() const { return place != nullptr; }
    const byte* address() const { return place->block.data + offset; }
  };

  // Bisects between 0, which does no harm, and `harmful`.
  template <class F>
  static std::size_t last_harmless(std::size_t harmful, const F& harms) {
    std::size_t harmless = 0;
    while (harmful - harmless > 1) {
      const std::size_t middle = harmless + (harmful - harmless) / 2;
      (harms(middle) ? harmful : harmless) = middle;
    }
    return harmless;
  }

  region_map whole_map() const { return {arguments_, memory_, true}; }

  FERRY_DETAIL_RARE void report(std::string_view who, text_pieces what) {
    diagnostic_ = join({"kernel ", work_.name, who.empty() ? "" : ", ", who, ": ", join(what)});
  }

  FERRY_DETAIL_RARE void report_run(const char* circumstance) {
    const bool in_item = runs_.unit >= 0 && runs_.unit < work_.units;
    report(in_item ? work_.describe(runs_.unit, runs_.rank) : std::string(),
           {describe(work_, whole_map(), runs_.log.found), circumstance});
  }

  FERRY_DETAIL_RARE void report_at(location where, text_pieces what) {
    const std::uint32_t writer = where.place->mark_of(where.offset).writer;
    report(writer != 0 ? describe_writer(work_, writer) : std::string(), what);
  }

  FERRY_DETAIL_RARE bool arguments_are_reachable(const region_map& direct) {
    if (work_.captures_host_memory) {
      report("", {captures_host_memory});
    } else if (work_.hides_host_memory != nullptr) {
      report("", {name_memory(direct, work_.hides_host_memory), " ", hides_host_memory});
    }
    for (const region_map::region& r : direct.regions()) {
      if (r.holder == nullptr || r.count == 0 || !diagnostic_.empty()) continue;
      if (const char* objection = memory_.objection(r.data, r.bytes())) {
        report("", {direct.name(r), " ", objection});
      }
    }
    return diagnostic_.empty();
  }

  // Writes through a pointer in the job pass no view, and yet must be undone between runs.
  FERRY_DETAIL_RARE void follow_raw_pointers(const region_map& direct) {
    const auto* const job = static_cast<const byte*>(work_.job);
    // A view reports its own use, which saves copying the arrays that are only read.
    address_set views;
    for (const region_map::region& r : direct.regions()) views.add(r.holder, 1);
    std::uintptr_t word = 0;
    for (std::size_t at = 0; at + sizeof(word) <= work_.job_bytes; at += sizeof(word)) {
      if (views.meets(job + at, 1)) continue;
      std::memcpy(&word, job + at, sizeof(word));
      allocation* const block = memory_.around(word);
      if (block == nullptr || block->freed) continue;
      runs_.footprint_of(*block).make_writable();
      has_raw_pointers_ = true;
    }
  }

  location first_change_in(const region_map::region& r) const {
    const footprint* const place = runs_.footprint_at(r.data, r.bytes());
    if (place == nullptr || !place->changed()) return {};
    const std::size_t end = place->block.offset_of(r.data) + r.bytes();
    const std::size_t at = next_difference(place->before(), place->result(), end - r.bytes(), end);
    return at < end ? location{place, at} : location{};
  }

  // Nested data is walked only if some block was both changed and held as const.
  FERRY_DETAIL_RARE bool respects_const(const region_map& direct) {
    bool possible = false;
    for (const footprint& place : runs_.footprints) possible |= place.changed() && place.read_only;
    for (const region_map::region& r : direct.regions())
      possible |= r.read_only && first_change_in(r);
    return !possible || const_data_is_intact();
  }

  FERRY_DETAIL_RARE bool const_data_is_intact() {
    const region_map map = whole_map();
    for (const region_map::region& r : map.regions()) {
      const location written =
          r.read_only && r.held == holding::viewed ? first_change_in(r) : location{};
      if (!written) continue;
      report_at(written, {name_memory(map, written.address()), " is written while ",
                          map.name(r, written.address()), " holds it as const"});
      return false;
    }
    return true;
  }

  FERRY_DETAIL_RARE bool run_again(const plan& how) {
    for (footprint& place : runs_.footprints) place.rewind();
    return runs_.run(how);
  }

  // Finds a byte that differs from the first run. `untyped` searches only the blocks that raw
  // pointers alone reach, where the byte may be padding.
  [[gnu::noinline]] location first_disagreement(bool untyped = false) const {
    for (const footprint& place : runs_.footprints) {
      if (place.typed == untyped) continue;
      for (std::size_t at = 0; (at = place.next_disagreement(at)) < place.block.bytes; ++at) {
        if (untyped || place.is_value(at)) return {&place, at};
      }
    }
    return {};
  }

  FERRY_DETAIL_RARE void compare_with_other_runs() {
    plan other;
    other.reverse = !runs_.used_atomics && work_.units * work_.group_size > 1;
    other.poison = plan::varied;
    // The marks of later items, which the first run has left, would seem to precede the fences.
    other.finds_races = !runs_.used_fences;
    bool any_unset = false;
    for (const footprint& place : runs_.footprints) any_unset |= !place.block.unset.empty();
    if (!other.reverse && !any_unset) return;

    if (!run_again(other)) return report_other_run();
    for (footprint& place : runs_.footprints) place.find_unset();
    if (const location result = first_disagreement()) {
      return runs_.resets_stack ? explain(result, other) : start_again_with_a_reset_stack();
    }
    const bool saw_unset = runs_.log.saw_unset;
    look_for_unset_input();
    // A comparison may give the same answer for two poisons, so zero and a large one are tried too.
    for (const int poison : {0x00, 0x7f}) {
      if (!saw_unset || !diagnostic_.empty()) return;
      plan again;
      again.poison = poison;
      if (!run_again(again)) return report_other_run();
      if (const location result = first_disagreement()) return blame_unset(result, again);
    }
  }

  // An item that stores a partly filled struct copies what the item before left on the stack. That
  // is no fault, but computing with such a value is, so these runs control what the stack holds.
  FERRY_DETAIL_RARE void start_again_with_a_reset_stack() {
    runs_.resets_stack = true;
    if (!run_again({})) return report_other_run();
    for (footprint& place : runs_.footprints) place.keep_result();
    compare_with_other_runs();
    if (!diagnostic_.empty()) return;
    plan filled;
    filled.on_stack = 0x41;  // read as any type of number, this is large enough to show in a sum
    if (!run_again(filled)) return report_run(". This depends on a variable that was never set");
    for (const footprint& place : runs_.footprints) {
      for (std::size_t at = 0; (at = place.next_disagreement(at)) < place.block.bytes; ++at) {
        if (!place.typed || !place.is_value(at) || place.block.data[at] == filled.on_stack)
          continue;
        return blame_variable({&place, at});
      }
    }
  }

  // Runs with the pattern in the first `count` bytes of the margins. Returns the position of the
  // first that has lost it, and says in `differs` whether the result is another.
  FERRY_DETAIL_RARE std::size_t run_with(margins& around, std::size_t count, bool& differs,
                                         const plan& how = {}) {
    for (footprint& place : runs_.footprints) place.rewind();
    around.fill(count);
    const bool has_ended = runs_.run(how);
    const std::size_t written = around.first_written();
    around.restore();
    differs = !has_ended || first_disagreement();
    return written;
  }

  FERRY_DETAIL_RARE void check_margins(const region_map& direct) {
    bool any = false;
    for (const region_map::region& r : direct.regions()) any |= margins::is_lent(r, runs_);
    if (!any) return;
    margins around(direct, whole_map(), runs_);
    bool differs = false;
    if (around.bytes() == 0) return;
    if (const std::size_t at = run_with(around, SIZE_MAX, differs); at < around.bytes()) {
      plan again;
      again.watched = around.address_of(at);
      run_with(around, SIZE_MAX, differs, again);
      return report(work_.describe(runs_.unit, -1), {"it writes ", around.name(direct, at)});
    }
    if (!differs) return;
    // The difference may come from the stack, in a struct that is only partly filled.
    if (!std::exchange(runs_.resets_stack, true)) {
      if (!run_again({})) return report_other_run();
      for (footprint& place : runs_.footprints) place.keep_result();
    }
    const std::size_t harmless = last_harmless(around.bytes() + 1, [&](std::size_t count) {
      return run_with(around, count, differs), differs;
    });
    if (harmless < around.bytes())
      report("", {"its result depends on ", around.name(direct, harmless)});
  }

  FERRY_DETAIL_RARE void compare_with_packs() {
    work_.runs_in_packs = true;
    if (!run_again({})) {
      return report_run(
          ". This happens when the next items run with it on lanes. An item goes on while "
          "ferry::any holds for another, so give its loads and stores a mask");
    }
    if (const location result = first_disagreement()) {
      report("", {name_memory(whole_map(), result.address()),
                  " depends on which items run together on lanes. An item goes on while ferry::any "
                  "holds for another, so keep its finished values with ferry::where. Code on plain "
                  "values runs once for them all"});
    }
  }

  // Bisects for the first read whose old value changes the result.
  FERRY_DETAIL_RARE void look_for_stale_reads() {
    const auto matters = [&](std::size_t limit) {
      plan how;
      how.stale_limit = limit;
      return !run_again(how) || first_disagreement();
    };
    if (!matters(SIZE_MAX)) return;
    const std::size_t all = runs_.stale.met;
    if (all == 0 || matters(0)) return;
    matters(last_harmless(all, matters) + 1);
    const write_log::read_hazard read = runs_.stale.last_hidden;
    const char* const remedy =
        "Atomics order no other access. Call atomic_fence between the write and its atomic, and "
        "between the reader's atomic and the read";
    report(describe_writer(work_, read.reader),
           {name_memory(whole_map(), read.address), " is read after ",
            describe_writer(work_, read.writer),
            " writes it, but a GPU may still give the old value. ", remedy,
            work_.has_groups() ? ", or within a group start another for_each_item" : ""});
  }

  FERRY_DETAIL_RARE void blame_variable(location result) {
    report_at(result, {name_memory(whole_map(), result.address()),
                       " depends on a variable that was never set, a global one, or what another "
                       "item writes beside the elements that this one indexes"});
  }

  FERRY_DETAIL_RARE void report_other_run() {
    report_run(runs_.log.found.what == fault::kind::race
                   ? ""
                   : ". This depends on the order of the items, or on memory that was never set");
  }

  // The algorithms' jobs have raw pointers, so a difference may be in padding. It is real if a
  // plain rerun shows none, and another poison in the arrays that were never written makes one.
  FERRY_DETAIL_RARE void look_for_unset_input() {
    bool any = false;
    bool untyped = false;
    for (const footprint& place : runs_.footprints) {
      any |= place.never_written() && !place.local;
      untyped |= place.changed() && !place.typed;
    }
    if (!any || !untyped || !run_again({}) || first_disagreement(true)) return;
    for (const int poison : {plan::varied, 0x00}) {
      plan probe;
      probe.poison = poison;
      probe.only_never_written = true;
      if (run_again(probe) && first_disagreement(true)) {
        return report("", {"its result depends on an array that was never set"});
      }
    }
  }

  bool disagrees(location result, const plan& how) {
    return !run_again(how) || result.place->next_disagreement(result.offset) == result.offset;
  }

  FERRY_DETAIL_RARE void explain(location result, plan how) {
    plan backward;
    backward.reverse = backward.finds_hazards = true;
    if (!how.reverse || !disagrees(result, backward)) return blame_unset(result, how);
    if (!runs_.log.items_may_overlap && !has_raw_pointers_) return blame_variable(result);
    const region_map map = whole_map();
    const write_log::read_hazard& hazard = runs_.log.first_hazard;
    const std::string cause = hazard.address == nullptr
                                  ? std::string()
                                  : join({": ", describe_writer(work_, hazard.reader), " reads ",
                                          name_memory(map, hazard.address), ", which ",
                                          describe_writer(work_, hazard.writer), " writes"});
    report_at(result,
              {name_memory(map, result.address()), " depends on the order of the items", cause});
  }

  // Bisects for the first byte whose poison changes the result.
  FERRY_DETAIL_RARE void blame_unset(location result, plan how) {
    how.finds_races = false;
    std::size_t all = 0;
    for (const footprint& place : runs_.footprints) all += place.block.bytes;
    std::size_t harmless = last_harmless(all, [&](std::size_t limit) {
      how.poison_limit = limit;
      return disagrees(result, how);
    });
    run_again({});
    const region_map map = whole_map();
    std::string source;
    for (const footprint& place : runs_.footprints) {
      if (harmless < place.block.bytes) {
        if (!place.block.unset.empty() && place.block.unset[harmless] != 0) {
          if (runs_.watch != nullptr)
            source = runs_.watch->name_redzone(*runs_.watch, place.block.data + harmless);
          if (!source.empty())
            return report_at(result, {name_memory(map, result.address()), " depends on ", source});
          source = map.name_at(place.block.data + harmless);
        }
        break;
      }
      harmless -= place.block.bytes;
    }
    report_at(result, {name_memory(map, result.address()), " depends on ", source,
                       source.empty() ? "memory that" : ", which", " was never set"});
  }

  const launch& work_;
  heap& memory_;
  runner runs_;
  growable<argument> arguments_;
  std::string diagnostic_;
  bool has_raw_pointers_ = false;
};

}  // namespace ferry::detail::checked
