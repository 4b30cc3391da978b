// Checks a copy's changes against each other, and makes them.
#pragma once

#include <cstring>
#include <ferry/core/host/threads.hpp>
#include <ferry/memory/copy/copy_plan.hpp>

namespace ferry::detail {

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void copy_plan::fail(const path_node* path,
                                                             text_pieces why) {
  const std::string name = text_of(path);
  throw copy_mismatch(join({"copy: ", name, name.empty() ? "the destination " : " ", join(why)}));
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void* copy_plan::write(void* to, const block* target,
                                                               const void* from, std::size_t bytes,
                                                               bool saved, const path_node* path) {
  if (bytes == 0) return nullptr;
  const auto* source = static_cast<const std::byte*>(
      saved || settings.saves_sources ? work.save(from, bytes, 1) : from);
  if (const std::size_t offset = to_uintptr(settings.in_conflict) - to_uintptr(to);
      offset < bytes) {
    if (first_value_ != nullptr && *first_value_ != source[offset]) {
      fail(path, {"shares memory with ", first_writer_,
                  ", and the source has different values for the two"});
    }
    if (first_value_ == nullptr) first_value_ = source + offset, first_writer_ = text_of(path);
  }
  change* const last = changes_.empty() ? nullptr : &changes_.back();
  if (last != nullptr && last->to + last->bytes == to && last->from + last->bytes == source &&
      last->target == target && !last->is_transfer) {
    last->bytes += bytes;
  } else {
    changes_.push_back({static_cast<std::byte*>(to), source, bytes, false, target});
  }
  return const_cast<std::byte*>(source);
}

FERRY_DETAIL_COMPILED const block* copy_plan::block_around(const void* address, std::size_t bytes) {
  if (bytes > 0 && (last_target_ == nullptr || !last_target_->holds(address, bytes))) {
    last_target_ = targets.around(address, bytes, false).source;
  }
  return last_target_;
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void copy_plan::expect_no_span_in(any_value replaced,
                                                                          bool deep,
                                                                          const path_node* path) {
  for_each_region(replaced, targets, [&](const region& owned) {
    if (owned.list != nullptr || !spans_.meets(owned.data, owned.bytes()))
      return deep || !owned.is_range;
    if (!settings.keeps_objects) throw blocking_span{};
    for_each_region(settings.with_spans, targets, [&](const region& r) {
      if (r.held == holding::borrowed &&
          to_uintptr(r.data) < to_uintptr(owned.data) + owned.bytes() &&
          to_uintptr(owned.data) < to_uintptr(r.data) + r.bytes()) {
        fail(path, {"would have to be made anew, and ", text_of(r.path), " points into it"});
      }
      return (r.element->facts & fact::borrowing) != 0;
    });
    return true;
  });
}

// Sorts the changes, and returns a byte to which two of them may give different values, or null.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED const void* copy_plan::find_conflict() {
  for (std::size_t i = 1; i < changes_.size(); ++i) {
    if (to_uintptr(changes_[i - 1].to) <= to_uintptr(changes_[i].to)) continue;
    sort_by_address<&change::to>(changes_);
    break;
  }
  const change* widest = nullptr;
  for (const change& next : changes_) {
    const std::size_t offset = widest != nullptr ? to_uintptr(next.to) - to_uintptr(widest->to) : 0;
    const std::size_t rest =
        widest != nullptr && offset < widest->bytes ? widest->bytes - offset : 0;
    if (rest > 0 && (widest->from == nullptr || widest->from + offset != next.from)) {
      if (widest->is_transfer || next.is_transfer) return next.to;
      for (std::size_t i = 0; i < rest && i < next.bytes; ++i) {
        if (widest->from[offset + i] != next.from[i]) return next.to + i;
      }
    }
    if (next.bytes > rest) widest = &next;
  }
  return nullptr;
}

FERRY_DETAIL_COMPILED bool copy_plan::overwrites_a_source() const {
  // The sources are usually packed into a few intervals. If not, the set is made of the targets.
  for (const bool of_sources : {true, false}) {
    address_set side;
    const change* next = changes_.begin();
    for (; next != changes_.end() && (!of_sources || side.size() < 64); ++next) {
      if (!of_sources || next->from != nullptr)
        side.add(of_sources ? next->from : next->to, next->bytes);
    }
    if (next != changes_.end()) continue;
    for (const change& each : changes_) {
      const std::byte* const other = of_sources ? each.to : each.from;
      if (other != nullptr && side.meets(other, each.bytes)) return true;
    }
    break;
  }
  return false;
}

// Uploads the changes to back ends. Short ones are staged, so that neighbours travel together.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void copy_plan::write_to_devices() const {
  constexpr std::size_t long_change = std::size_t{1} << 16;
  std::size_t total = 0;
  std::size_t most_runs = 0;
  for (const change& next : changes_) {
    if (next.target == nullptr || next.bytes >= long_change) continue;
    total += next.bytes;
    most_runs += next.bytes / byte_run::longest + 1;
  }
  const host_buffer staged = total > 0 ? host_buffer(total) : host_buffer();
  growable<byte_run> runs;
  runs.reserve(most_runs);
  for (const change* next = changes_.begin(); next != changes_.end();) {
    const block* const target = next->target;
    std::size_t used = 0;
    std::size_t gaps = 0;
    runs.clear();
    for (; next != changes_.end() && next->target == target; ++next) {
      if (target == nullptr) continue;
      if (next->bytes >= long_change) {
        target->write(next->to, next->from, next->bytes);
        continue;
      }
      std::memcpy(staged.data() + used, next->from, next->bytes);
      gaps += !runs.empty() && runs.back().to + runs.back().bytes != next->to ? 1 : 0;
      for (std::size_t done = 0; done < next->bytes; done += byte_run::longest) {
        const std::size_t rest = next->bytes - done;
        runs.push_back(
            {next->to + done, used + done, rest < byte_run::longest ? rest : byte_run::longest});
      }
      used += next->bytes;
    }
    bool sent = false;
    for (const scatter_function scatter : scatters) {
      sent = sent ||
             (gaps > 8 && scatter(*target, {runs.begin(), runs.size()}, {staged.data(), used}));
    }
    for (const byte_run* run = runs.begin(); run != runs.end() && !sent;) {
      byte_run whole = *run;
      while (++run != runs.end() && run->to == whole.to + whole.bytes) whole.bytes += run->bytes;
      target->write(whole.to, staged.data() + whole.offset, whole.bytes);
    }
  }
}

// Makes the changes. Those on a device go first, because they can still fail.
FERRY_DETAIL_COMPILED void copy_plan::commit() {
  if (settings.may_alias) write_to_devices();
  for (const action& next : transfers_) next.call(next.state);
  // Changes that overlap have the same bytes, but two threads must not both write them.
  const auto count = static_cast<index_t>(changes_.size());
  const index_t length = settings.may_alias || count < 4096 ? count + 1 : 4096;
  const auto write_some = [&](index_t first, index_t last) {
    for (const change* next = changes_.begin() + first; next != changes_.begin() + last; ++next) {
      if (next->target != nullptr || next->is_transfer) continue;
      next->bytes <= 32 ? copy_few_bytes(next->to, next->from, next->bytes)
                        : copy_bytes(next->to, next->from, next->bytes);
    }
  };
  parallel_for_dynamic(count, length, as_span_work(write_some, false));
  for (const action& next : last_transfers_) next.call(next.state);
  for (; !actions_.empty(); actions_.pop_back()) actions_.back().call(actions_.back().state);
  succeeded = true;
}

// Sources are read at the commit. If that would overwrite one, as when two fields swap their
// arrays, the copy is planned again with every source saved first.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void copy_plan::run(
    copy_settings settings, void (*prepare)(copy_plan&, const void*), const void* state) {
  address_set reshared;
  for (;;) {
    copy_plan plan(settings, reshared);
    plan.is_pairing = true;
    if (settings.with_spans.object != nullptr) {
      for_each_region(settings.with_spans, plan.targets, [&](const region& r) {
        if (r.held == holding::borrowed) plan.spans_.add(r.data, r.bytes());
        return (r.element->facts & fact::borrowing) != 0;
      });
    }
    if (settings.start_relocations != nullptr) settings.start_relocations(plan);
    try {
      prepare(plan, state);
      plan.steps.finish();
    } catch (const blocking_span&) {
      settings.keeps_objects = true;
      continue;
    }
    if (reshared.size() == 0 && plan.found_reshared_.size() > 0) {
      reshared = std::move(plan.found_reshared_);
      continue;
    }
    plan.is_pairing = false;
    plan.work.finish();
    if (plan.relocations != nullptr)
      (plan.relocations->*settings.finish_relocations)(settings.source, plan.sources,
                                                       relocation_table::stays_behind);
    const void* const in_conflict = settings.may_alias ? plan.find_conflict() : nullptr;
    if (in_conflict == nullptr && (settings.saves_sources || !plan.overwrites_a_source()))
      return plan.commit();
    if (settings.in_conflict != nullptr)
      fail(nullptr, {"or its source has changed during the copy"});
    if (std::exchange(settings.saves_sources, true)) settings.in_conflict = in_conflict;
  }
}

}  // namespace ferry::detail
