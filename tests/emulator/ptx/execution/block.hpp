// The threads of one block: whose turn it is, and where they wait for each other.
#pragma once

#include <memory>
#include <vector>

#include "grid.hpp"
#include "shared_memory.hpp"

namespace ptx {

// Where an instruction that waits has its operands.
enum : std::size_t { result_operand, predicate_result_operand, value_operand, lanes_operand = 5 };

class block {
 public:
  explicit block(grid& whole);

  void start(u64 rank);
  // True when all threads have ended, false when it gives way to other blocks.
  bool run();

  // For handlers, which return what these return.
  const instruction* give_way(thread& current, const instruction* next);
  const instruction* end(thread& current, bool by_exit);
  // The instruction's `complete` gets, as its first two values, how many threads came with their
  // predicate set, and how many came.
  const instruction* wait_for_block(thread& current, const instruction& barrier, bool aligned);
  const instruction* wait_for_warp(thread& current, const instruction& collective);

  grid& whole;
  xyz position{};
  shared_memory shared;
  warp_requests requests;

 private:
  struct warp {
    u32 waiting = 0;
    u32 ended = 0;  // and those that a last, partial warp lacks
  };

  void arrange(std::vector<u32>& ranks);
  void resume(u32 rank);
  void release_block();
  void release_warp(const thread& member);
  [[noreturn]] void report_deadlock() const;

  std::vector<std::unique_ptr<thread>> threads_;  // null before the start and after the end
  std::vector<warp> warps_;
  std::vector<u32> ready_;
  std::vector<u32> running_;
  std::vector<u32> at_barrier_;
  std::size_t alive_ = 0;
  std::size_t returned_ = 0;
  bool gave_way_ = false;
};

}  // namespace ptx
