// The host's side of the walks and the compaction: their memory, and the order of their launches.
#pragma once

#include <ferry/memory/adapt/device_survey.hpp>
#include <ferry/memory/blocks/block_impl.hpp>

namespace ferry::detail {

// Memory that becomes a segment, together with all that overlaps it.
struct device_survey::candidate {
  std::uint64_t first;
  std::uint64_t end;
  bool is_whole;
  bool is_own;
};

struct device_survey::destination {
  std::size_t bytes = 0;
  bool is_whole = false;
  std::shared_ptr<block> memory{};
  std::shared_ptr<block> stage{};  // if the target is another queue or device
};

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::add(const std::shared_ptr<block>& owner,
                                                                const void* root, std::size_t bytes,
                                                                std::uint32_t type, bool is_flat) {
  std::memcpy(handles.push_back({owner, {}, type, is_flat}).root.extend(bytes), root, bytes);
}

// Calls f(the place of its address, its elements). A map has two.
template <class F>
void device_survey::for_each_range(const handle& x, const F& f) const {
  const std::uint64_t root = to_uintptr(x.root.begin());
  for (std::uint32_t s = table_.types[x.type].first_step; s < table_.types[x.type].last_step; ++s) {
    const address_step& step = table_.steps[s];
    f(x.root.begin() + step.offset,
      walk_task{address_step::word(root + step.offset), 0, step.count_in(root, 1), step.element,
                step.read_only});
  }
}

// With all that it keeps.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::add_block(std::shared_ptr<block> first,
                                                                      bool is_own) {
  address_map<bool> seen;
  std::size_t next = blocks_.size();
  blocks_.push_back({std::move(first), is_own});
  const std::lock_guard lock(block_directory::instance().mutex);
  for (; next < blocks_.size(); ++next) {
    const block::dependency_set* const dependencies = blocks_[next].memory->dependencies;
    if (dependencies == nullptr) continue;
    dependencies->for_each([&](const std::shared_ptr<block>& other) {
      if (seen.find(to_uintptr(other.get())) != nullptr) return;
      seen.add(to_uintptr(other.get()));
      blocks_.push_back({other, false});
    });
  }
}

// Each handle's memory has a destination of its own, and other blocks join the first nested one.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::list_segments() {
  growable<candidate> all;
  for (const known_block& each : blocks_) {
    const std::uint64_t first = to_uintptr(each.memory->data());
    if (each.memory->bytes() > 0)
      all.push_back({first, first + each.memory->bytes(), false, each.is_own});
  }
  for (const handle& x : handles) {
    for_each_range(x, [&](std::byte* /*place*/, const walk_task& range) {
      const std::uint64_t bytes = range.count * table_.types[range.element].size;
      if (x.is_flat && bytes > 0) all.push_back({range.first, range.first + bytes, true, true});
    });
  }
  if (all.empty()) return;
  sort_by_address<&candidate::first>(all);

  segments.clear();
  destination_count_ = 1;
  bool has_nested = false;
  std::uint64_t chunks = 0;
  for (const candidate* next = all.begin(); next != all.end();) {
    candidate whole = *next;
    const candidate* const first = next;
    while (++next != all.end() && next->first < whole.end) {
      whole = {whole.first, next->end > whole.end ? next->end : whole.end,
               whole.is_whole && next->is_whole, whole.is_own || next->is_own};
    }
    const bool joins = !whole.is_whole && (!whole.is_own || !std::exchange(has_nested, true));
    // Arrays that overlap may differ in their alignment.
    const std::uint64_t lead = next - first > 1 ? whole.first % reach_map::cell_bytes : 0;
    segments.push_back({whole.first, whole.end - whole.first, chunks, lead, 0,
                        joins ? 0 : destination_count_++, whole.is_whole});
    if (!whole.is_whole)
      chunks = reach_map::cell_number(segments.back(), whole.end) / reach_map::chunk_cells + 1;
  }
  chunks_.clear();
  chunks_.extend(chunks);
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::prepare_scratch(std::uint64_t room) {
  growable<std::byte> tables;
  const auto append = [&](const auto& table) {
    const std::size_t bytes = table.size() * sizeof(*table.begin());
    std::memcpy(tables.extend(bytes), table.begin(), bytes);
  };
  append(table_.steps), append(table_.types), append(segments);
  const std::size_t for_a_chunk = reach_map::chunk_cells * sizeof(reach_map::cell) +
                                  sizeof(std::uint64_t) + sizeof(compaction::kept_chunk);
  scratch_ = nullptr;
  scratch_ = device_.allocate(tables.size() + sizeof(found_) + 8 * roots_.size() +
                              chunks_.size() * for_a_chunk + 2 * room * sizeof(walk_task));
  device_.upload(scratch_->data(), tables.begin(), tables.size());

  std::byte* next = scratch_->data();
  const auto take = [&]<class T>(T*& part, std::size_t count) {
    part = reinterpret_cast<T*>(std::exchange(next, next + count * sizeof(T)));
  };
  take(job_.steps, table_.steps.size());
  take(job_.types, table_.types.size());
  take(job_.map.segments, segments.size());
  take(job_.map.found, 1);
  take(roots_there_, roots_.size());
  take(job_.map.chunks, chunks_.size());
  take(kept_there_, chunks_.size());
  take(job_.map.cells, chunks_.size() * reach_map::chunk_cells);
  take(lists_, 2 * room);
  job_.room = room;
  job_.map.segment_count = static_cast<std::uint32_t>(segments.size());
  job_.map.has_images = table_.has_images;
  device_.run(compaction{compaction::clear, job_.map,
                         static_cast<index_t>(chunks_.size() * reach_map::chunk_cells)});
}

// Each level ends with a wait, to learn whether another follows. The host is better at long chains.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED bool device_survey::walk(address_walk::pass_type pass) {
  constexpr int deepest = 64;
  address_walk job = job_;
  job.pass = pass;
  job.next = lists_;
  found_ = {};
  device_.upload(job.map.found, &found_, sizeof(found_));
  for (const walk_task& root : roots_) {
    const stepped_type& element = table_.types[root.element];
    job.whole = root;
    job.length = element.is_plain() || has_few_threads() ? element.task_length() : 1;
    job.items = static_cast<index_t>((root.count - 1) / job.length + 1);
    device_.run(job);
  }
  for (int level = 0; level < deepest; ++level) {
    device_.download(&found_, job.map.found, sizeof(found_));
    if (found_.has_failed != 0 || found_.tasks > job.room) return false;
    if (found_.tasks == 0) return true;
    job.items = static_cast<index_t>(std::exchange(found_.tasks, 0));
    job.tasks = std::exchange(job.next, job.next == lists_ ? lists_ + job.room : lists_);
    device_.upload(job.map.found, &found_, sizeof(found_));
    device_.run(job);
  }
  return false;
}

// It starts again with more room, or with a block into which a kernel has pointed a row.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED bool device_survey::mark() {
  if (!table_.is_complete) return false;
  for (const handle& x : handles) {
    // Only cells can tell whether a raw pointer's target is reached.
    if (x.owner != nullptr && (!x.is_flat || table_.has_raw_pointers)) add_block(x.owner, true);
  }
  for (std::uint64_t attempt = 0, room = 1024; attempt < 16; ++attempt) {
    list_segments();
    const reach_map here{segments.begin(), static_cast<std::uint32_t>(segments.size())};
    roots_.clear();
    found_ = {};
    for (const handle& x : handles) {
      for_each_range(x, [&](std::byte* /*place*/, const walk_task& range) {
        if (range.count == 0) return;
        const reach_map::segment* const in =
            here.around(range.first, range.count * table_.types[range.element].size);
        if (in == nullptr) found_.stray = range.first;
        if (in != nullptr && !in->is_whole) roots_.push_back(range);
      });
    }
    if (found_.stray == 0) {
      if (roots_.empty()) return true;
      prepare_scratch(room + 16 * chunks_.size());
      if (walk(address_walk::mark)) return true;
    }
    if (found_.stray != 0) {
      std::shared_ptr<block> holder = block::around(reach_map::at(found_.stray), 1, {});
      const reach_map::segment* const known = here.around(found_.stray, 1);
      if (holder == nullptr || !device_.owns(*holder) || (known != nullptr && !known->is_whole))
        return false;
      add_block(std::move(holder), false);
    } else if (found_.tasks <= job_.room) {
      return false;
    }
    if (found_.tasks > room) room = 2 * found_.tasks;
  }
  return false;
}

// Finds how many bytes each destination needs.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::rank(growable<destination>& all) {
  all.extend(destination_count_);
  if (!roots_.empty()) {
    device_.run(compaction{compaction::rank, job_.map, static_cast<index_t>(chunks_.size())});
    device_.download(chunks_.begin(), job_.map.chunks, 8 * chunks_.size());
  }
  for (std::size_t s = 0; s < segments.size(); ++s) {
    const reach_map::segment& next = segments[s];
    destination& to = all[next.destination];
    to.is_whole = next.is_whole;
    if (next.is_whole) {
      to.bytes = next.whole_to + next.bytes;
      continue;
    }
    std::uint64_t first = next.first - next.first % reach_map::cell_bytes;
    for (std::uint64_t c = next.first_chunk; first <= next.first + next.bytes; ++c) {
      const std::uint64_t cells = std::exchange(chunks_[c], to.bytes);
      if (cells > 0) kept_.push_back({first, s});
      to.bytes += cells * reach_map::cell_bytes;
      first += compaction::chunk_bytes;
    }
  }
}

// Tells the device where everything goes.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::place(growable<destination>& all) {
  for (reach_map::segment& next : segments) {
    const destination& to = all[next.destination];
    const std::uint64_t start = to.memory != nullptr ? to_uintptr(to.memory->data()) : 0;
    next.whole_to += start;
    if (to.stage != nullptr) next.to_stage = to_uintptr(to.stage->data()) - start;
    if (next.is_whole) continue;
    const std::uint64_t last = reach_map::cell_number(next, next.first + next.bytes);
    for (std::uint64_t c = next.first_chunk; c <= last / reach_map::chunk_cells; ++c)
      chunks_[c] += start;
  }
  if (roots_.empty()) return;
  device_.upload(const_cast<reach_map::segment*>(job_.map.segments), segments.begin(),
                 segments.size() * sizeof(reach_map::segment));
  device_.upload(job_.map.chunks, chunks_.begin(), 8 * chunks_.size());
  device_.upload(kept_there_, kept_.begin(), kept_.size() * sizeof(compaction::kept_chunk));
}

// Leaves in each of the roots its new address.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED bool device_survey::write_copies() {
  if (roots_.empty()) return true;
  constexpr std::size_t head = sizeof(found_) / 8;
  growable<std::uint64_t> words;
  words.extend(head);
  for (const walk_task& root : roots_) words.push_back(root.first);
  device_.upload(job_.map.found, words.begin(), 8 * words.size());
  const std::uint64_t item_bytes = has_few_threads() ? compaction::chunk_bytes : 8;
  const auto run = [&](compaction::pass_type pass, std::size_t items) {
    device_.run(compaction{pass, job_.map, static_cast<index_t>(items), kept_there_, roots_there_,
                           item_bytes});
  };
  run(compaction::copy, kept_.size() * compaction::chunk_bytes / item_bytes);
  run(compaction::turn, kept_.size() * reach_map::chunk_cells);
  run(compaction::turn_roots, roots_.size());
  device_.download(words.begin(), job_.map.found, 8 * words.size());
  std::memcpy(&found_, words.begin(), sizeof(found_));
  for (std::size_t i = 0; i < roots_.size(); ++i) roots_[i].twin = words[head + i];
  return found_.has_failed == 0;
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::give_handles(
    const growable<destination>& all) {
  const reach_map here{segments.begin(), static_cast<std::uint32_t>(segments.size())};
  const walk_task* next_root = roots_.begin();
  growable<std::size_t> users;
  users.extend(all.size());
  growable<std::uint32_t> homes;
  for (handle& x : handles) {
    x.owner = nullptr;
    std::uint32_t& home = homes.push_back(0);
    for_each_range(x, [&](std::byte* place, const walk_task& range) {
      std::uint64_t address = 0;
      if (range.count > 0) {
        const reach_map::segment& in = *here.around(range.first, 1);
        address = in.is_whole ? here.moved(in, range.first) : next_root++->twin;
        if (x.owner == nullptr) ++users[home = in.destination], x.owner = all[home].memory;
        if (home != in.destination) found_.crosses = 1;
      }
      std::memcpy(place, &address, sizeof(address));
    });
  }
  for (std::size_t i = 0; i < handles.size(); ++i) {
    handle& x = handles[i];
    x.is_alone = x.owner != nullptr && users[homes[i]] == 1 && found_.crosses == 0;
  }
  // To keep a handle, and not just the memory, would make a cycle.
  for (const destination& holder : all) {
    for (const destination& other : all) {
      if (found_.crosses == 0 || holder.is_whole || holder.memory == nullptr) break;
      if (other.memory != nullptr) holder.memory->keep_alive(other.memory->shared_from_this());
    }
  }
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED bool device_survey::clone_to(const device_calls& target) {
  growable<destination> all;
  try {
    if (!target.has_kind_of(device_) || !mark()) return false;
    rank(all);
    for (destination& next : all) {
      next.memory = target.allocate(next.bytes);
      if (next.is_whole || next.bytes == 0) continue;
      next.memory = block::as_nested(std::move(next.memory));
      if (!target.equals(device_)) next.stage = device_.allocate(next.bytes);
    }
  } catch (const out_of_memory&) {
    return false;  // the host needs less of the device's
  }
  place(all);
  if (!write_copies()) return false;
  for (const destination& next : all) {
    if (next.stage != nullptr &&
        !target.copy_from(device_, next.memory->data(), next.stage->data(), next.bytes))
      return false;
  }
  for (const reach_map::segment& next : segments) {
    if (next.is_whole && !target.copy_from(device_, reach_map::at(next.whole_to),
                                           reach_map::at(next.first), next.bytes))
      return false;
  }
  give_handles(all);
  scratch_ = nullptr;
  return true;
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED bool device_survey::can_take(const device_survey& source) {
  try {
    if (table_.has_raw_pointers || !mark()) return false;
    walk_task* next = roots_.begin();
    for_each_range(source.handles[0], [&](std::byte* /*place*/, const walk_task& range) {
      if (range.count > 0) next++->twin = range.first;
    });
    job_.is_shared = found_.is_shared != 0;
    if (roots_.empty() || !walk(address_walk::compare)) return false;
    if (!job_.is_shared) return true;

    growable<destination> trial;
    rank(trial);
    // One handle has one destination.
    trial[0].memory = device_.allocate(2 * trial[0].bytes);
    job_.to_twins = trial[0].bytes;
    place(trial);
    return walk(address_walk::try_out) && walk(address_walk::verify);
  } catch (const out_of_memory&) {
    return false;
  }
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void device_survey::take_values() {
  if (!walk(address_walk::write)) throw error("copy: the destination has changed during the copy");
}

}  // namespace ferry::detail
