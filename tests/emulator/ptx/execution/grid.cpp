#include "grid.hpp"

#include <deque>
#include <numeric>

#include "block.hpp"

namespace ptx {
namespace {

// Hands out each block once, in a scattered order or the lowest that is left.
class block_order {
 public:
  block_order(u64 count, std::minstd_rand& random)
      : taken_(count), left_(count), scattered_(random() % count), step_(random() % count + 1) {
    while (std::gcd(step_, count) != 1) ++step_;
  }

  bool empty() const { return left_ == 0; }

  u64 take(bool lowest) {
    u64& place = lowest ? lowest_ : scattered_;
    while (taken_[place]) place = (place + (lowest ? 1 : step_)) % taken_.size();
    taken_[place] = true;
    --left_;
    return place;
  }

 private:
  std::vector<bool> taken_;
  u64 left_;
  u64 scattered_;
  u64 step_;
  u64 lowest_ = 0;
};

}  // namespace

// A block gives way to others when one of its threads may be waiting for them. CUB's blocks wait
// for lower ones, so the last free place is kept for the lowest block that has not started.
void run_grid(const launch& shape, std::minstd_rand& random) {
  constexpr std::size_t most_resident = 4;
  grid whole{shape, random};
  block_order order(volume(shape.blocks), random);
  std::deque<std::unique_ptr<block>> resident;
  std::vector<std::unique_ptr<block>> spare;
  while (!order.empty() || !resident.empty()) {
    if (!order.empty() && resident.size() < most_resident) {
      if (spare.empty()) spare.push_back(std::make_unique<block>(whole));
      spare.back()->start(order.take(resident.size() + 1 == most_resident));
      resident.push_front(std::move(spare.back()));
      spare.pop_back();
    }
    std::unique_ptr<block> current = std::move(resident.front());
    resident.pop_front();
    if (current->run()) {
      if (shape.sectors != nullptr) current->requests.move_to(*shape.sectors);
      spare.push_back(std::move(current));
    } else {
      resident.push_back(std::move(current));
    }
  }
}

}  // namespace ptx
