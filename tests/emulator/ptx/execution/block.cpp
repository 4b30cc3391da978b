#include "block.hpp"

#include <algorithm>
#include <numeric>

#include "../fault.hpp"

namespace ptx {

block::block(grid& whole)
    : whole(whole),
      shared(*whole.shape.kernel, whole.shape.shared_bytes,
             static_cast<u32>(volume(whole.shape.threads))),
      threads_(volume(whole.shape.threads)) {}

void block::start(u64 rank) {
  position = position_in(whole.shape.blocks, rank);
  shared.reset();
  alive_ = threads_.size();
  returned_ = 0;
  warps_.assign((alive_ + warp_lanes - 1) / warp_lanes, {});
  if (alive_ % warp_lanes != 0) warps_.back().ended = ~0U << alive_ % warp_lanes;
  ready_.resize(alive_);
  std::iota(ready_.begin(), ready_.end(), 0);
}

void block::arrange(std::vector<u32>& ranks) {
  switch (whole.random() % 3) {
    case 0:
      return std::reverse(ranks.begin(), ranks.end());
    case 1:
      return std::shuffle(ranks.begin(), ranks.end(), whole.random);
    default:
      return;
  }
}

bool block::run() {
  for (gave_way_ = false; alive_ > 0 && !gave_way_;) {
    if (ready_.empty()) report_deadlock();
    running_.swap(ready_);
    ready_.clear();
    arrange(running_);
    for (const u32 rank : running_) resume(rank);
  }
  return alive_ == 0;
}

// A thread gets its registers only when it starts, so without barriers all share one set.
void block::resume(u32 rank) {
  if (!threads_[rank]) {
    if (whole.spare_threads.empty()) whole.spare_threads.push_back(std::make_unique<thread>());
    threads_[rank] = std::move(whole.spare_threads.back());
    whole.spare_threads.pop_back();
    thread& fresh = *threads_[rank];
    fresh.home = this;
    fresh.rank = rank;
    fresh.frames.clear();
    fresh.push_frame(whole.shape.kernel->entry, nullptr);
    fresh.next = whole.shape.kernel->entry.code.data();
  }
  thread& current = *threads_[rank];
  const instruction* at = current.next;
  try {
    do {
      at = current.get<bool>(at->guard) ? at->run(*at, current) : at + 1;
    } while (at != nullptr);
  } catch (const fault& cause) {
    fail(cause.what(), "\n  in thread ", rank, " of block (", position[0], ", ", position[1], ", ",
         position[2], "), at ", at->text);
  }
}

const instruction* block::give_way(thread& current, const instruction* next) {
  current.next = next;
  ready_.push_back(current.rank);
  gave_way_ = true;
  return nullptr;
}

const instruction* block::end(thread& current, bool by_exit) {
  const u32 first = current.rank - current.lane();
  warp& own = warps_[current.rank / warp_lanes];
  own.ended |= 1U << current.lane();
  --alive_;
  returned_ += by_exit ? 0 : 1;
  whole.spare_threads.push_back(std::move(threads_[current.rank]));
  for (u32 rest = own.waiting; rest != 0; rest &= (rest - 1) & own.waiting) {
    release_warp(*threads_[first + static_cast<u32>(std::countr_zero(rest))]);
  }
  release_block();
  return nullptr;
}

const instruction* block::wait_for_block(thread& current, const instruction& barrier,
                                         bool aligned) {
  if (aligned && !at_barrier_.empty() && threads_[at_barrier_[0]]->next != &barrier) {
    fail("a divergent barrier: thread ", at_barrier_[0], " waits at another one");
  }
  current.next = &barrier;
  at_barrier_.push_back(current.rank);
  release_block();
  return nullptr;
}

// A GPU does not wait for threads that have ended. Ferry relies on that after a fault, where it
// says `exit`. A thread that just returns has skipped a barrier, which CUDA C++ forbids.
void block::release_block() {
  if (at_barrier_.empty() || at_barrier_.size() < alive_) return;
  if (returned_ > 0) {
    fail("a divergent barrier: ", at_barrier_.size(), " threads wait, and ", returned_,
         " have returned");
  }
  warp_values counts;
  counts.values[1] = at_barrier_.size();
  for (const u32 rank : at_barrier_) {
    const thread& each = *threads_[rank];
    counts.values[0] += each.get<bool>(each.next->operands[value_operand]) ? 1 : 0;
  }
  for (const u32 rank : at_barrier_) {
    thread& each = *threads_[rank];
    if (each.next->complete != nullptr) each.next->complete(*each.next, each, counts);
    ++each.next;
    ready_.push_back(rank);
  }
  at_barrier_.clear();
  shared.pass_block_barrier();
}

const instruction* block::wait_for_warp(thread& current, const instruction& collective) {
  const u32 own = 1U << current.lane();
  if ((current.get<u32>(collective.operands[lanes_operand]) & own) == 0) {
    fail("a divergent warp: the thread is not in its own mask");
  }
  current.next = &collective;
  warps_[current.rank / warp_lanes].waiting |= own;
  release_warp(current);
  return nullptr;
}

// Lanes meet at instructions of one kind with one mask, wherever those are.
void block::release_warp(const thread& member) {
  const auto mask_of = [](const thread& each) {
    return each.get<u32>(each.next->operands[lanes_operand]);
  };
  warp& own = warps_[member.rank / warp_lanes];
  const u32 mask = mask_of(member);
  if ((mask & ~own.ended & ~own.waiting) != 0) return;

  const auto* const lanes = &threads_[member.rank - member.lane()];
  const auto complete = member.next->complete;
  warp_values brought{mask & ~own.ended};
  for (u32 lane = 0; lane < warp_lanes; ++lane) {
    if (!brought.has(lane)) continue;
    const thread& each = *lanes[lane];
    if (mask_of(each) != mask || each.next->complete != complete) return;
    brought.values[lane] = each.get<u64>(each.next->operands[value_operand]);
  }
  own.waiting &= ~brought.lanes;
  if (complete == nullptr) shared.pass_warp_barrier(member.rank / warp_lanes, brought.lanes);
  for (u32 lane = 0; lane < warp_lanes; ++lane) {
    if (!brought.has(lane)) continue;
    thread& each = *lanes[lane];
    if (complete != nullptr) complete(*each.next, each, brought);
    ++each.next;
    ready_.push_back(each.rank);
  }
}

void block::report_deadlock() const {
  std::vector<const instruction*> seen;
  std::ostringstream places;
  for (const auto& each : threads_) {
    if (!each || std::ranges::count(seen, each->next) > 0) continue;
    seen.push_back(each->next);
    places << "\n  thread " << each->rank << " waits at " << each->next->text;
  }
  fail("a divergent barrier: no thread can go on", places.str());
}

}  // namespace ptx
