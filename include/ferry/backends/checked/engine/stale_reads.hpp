// Shows an item the old value of what an earlier item wrote with nothing to order the two, as a GPU
// may. The item may only take the element's address, so the fault is a result that then changes.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/backends/checked/engine/write_log.hpp>

namespace ferry::detail::checked {

class stale_reads {
 public:
  std::size_t met = 0;  // how many such elements the run has reached
  write_log::read_hazard last_hidden;

  // The first `limit` of them get their old values.
  void start_run(std::size_t limit) {
    limit_ = limit;
    met = reaches_ = 0;
    hidden_.clear();
  }

  bool hides() const { return limit_ > 0; }

  [[gnu::noinline]] void reach(const write_log& log, const footprint& place, byte* element,
                               std::size_t bytes) {
    // An item that waits for the new value must get it in the end.
    if (!hidden_.empty() && ++reaches_ > patience) return reveal(), void(limit_ = met);
    const std::size_t offset = place.block.offset_of(element);
    const byte* const old = place.before() + offset;
    bool counted = false;
    for (std::size_t i = 0; (i = next_difference(element, old, i, bytes)) < bytes; ++i) {
      const mark last = place.mark_of(offset + i);
      if (!log.may_be_unseen(place, last)) continue;
      if (!counted && ++met <= limit_) last_hidden = {element + i, log.reader(), last.writer};
      if (met > limit_) return;
      counted = true;
      hidden_.push_back({element + i, element[i], old[i]});
      element[i] = old[i];
    }
  }

  void reveal() {
    if (hidden_.empty()) return;
    for (const hidden_byte& each : hidden_) {
      if (*each.address == each.old) *each.address = each.real;
    }
    hidden_.clear();
    reaches_ = 0;
  }

 private:
  struct hidden_byte {
    byte* address;
    byte real;
    byte old;
  };

  static constexpr std::size_t patience = std::size_t{1} << 20;

  std::size_t limit_ = 0;
  std::size_t reaches_ = 0;
  growable<hidden_byte> hidden_;
};

}  // namespace ferry::detail::checked
