// What the two files of a program share, of which the GPU's compiler builds only one.
#pragma once

#include <ferry/ferry.hpp>
#include <vector>

struct State {
  ferry::matrix<int> grid;
  std::vector<std::vector<int>> rows;
};
FERRY_STRUCT(State, grid, rows);

using DeviceState = ferry::adapted_t<State, ferry::any_backend>;

FERRY_KERNEL(add_rows, ferry::index_t i, auto& state) {
  for (const int value : state.rows[i]) state.grid(i, 0) += value;
}

// Both files compile these, and the linker keeps either's.
inline void step(DeviceState& state) { ferry::launch(add_rows, state.rows.size(), state); }
inline ferry::index_t total(const DeviceState& state) { return ferry::sum(state.grid); }

ferry::index_t step_in_kernels_file(DeviceState& state);
