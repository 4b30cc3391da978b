// The file that the GPU's compiler builds.
#include "mixed.hpp"

ferry::index_t step_in_kernels_file(DeviceState& state) {
  step(state);
  return total(state);
}
