// What only the stand-in's own headers leave to be defined: names of errors, and NVTX.
#include <nvtx3/nvToolsExt.h>

#include "state.hpp"

namespace stand_in {
namespace {

thread_local std::vector<std::string> ranges;

}  // namespace

std::vector<std::string> open_ranges() { return ranges; }

}  // namespace stand_in

const char* cudaGetErrorName(cudaError_t error) {
#define STAND_IN_NAME(name) #name,
  static const char* const names[] = {STAND_IN_ERRORS(STAND_IN_NAME)};
  return names[error];
}

const char* cudaGetErrorString(cudaError_t /*error*/) { return "the stand-in refused"; }

int nvtxRangePushA(const char* message) {
  stand_in::ranges.emplace_back(message);
  return static_cast<int>(stand_in::ranges.size()) - 1;
}

int nvtxRangePop() {
  if (stand_in::ranges.empty()) stand_in::violation("nvtxRangePop with no open range");
  stand_in::ranges.pop_back();
  return static_cast<int>(stand_in::ranges.size());
}
