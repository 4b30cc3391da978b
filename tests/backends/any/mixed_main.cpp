// mixed_main BACKEND: a file that the host compiler builds chooses a GPU, and moves its data.
#include <string_view>

#include "mixed.hpp"
#include "scenarios/expect.hpp"

FERRY_KERNEL(only_here, ferry::index_t i, auto& grid) { grid[i] = 0; }

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int count, char** arguments) {
  EXPECT(count == 2);
  const ferry::any_backend backend(arguments[1]);
  EXPECT(ferry::any_backend::available().back().name().starts_with(arguments[1]));

  DeviceState state = ferry::adapt(backend, State{{{1, 0}, {2, 0}}, {{10, 20}, {30}}});
  EXPECT(step_in_kernels_file(state) == 63);
  step(state);

  DeviceState twin = ferry::clone(state);
  ferry::copy(twin.grid.column(1), state.grid.column(0));
  ferry::resize(twin.grid, 3, 2);
  ferry::copy(twin.grid.row(2), ferry::full(backend, 7, 2));
  EXPECT(ferry::to_host(twin).grid == ferry::matrix<int>{{61, 61}, {62, 62}, {7, 7}});
  EXPECT(ferry::to_host(twin).rows == std::vector<std::vector<int>>{{10, 20}, {30}});
  EXPECT(ferry::make_hash_map<int, int>(backend, 5).capacity() == 5);

  try {
    ferry::launch(only_here, 1, twin.grid);
    EXPECT(false);
  } catch (const ferry::backend_unavailable& refusal) {
    const std::string_view text = refusal.what();
    EXPECT(text.find("kernel only_here cannot run on " + backend.name()) != text.npos);
    EXPECT(text.find("ferry_add_kernels") != text.npos);
  }
}
