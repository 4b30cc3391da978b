// The emulator stops on each thing that a GPU would get wrong, and accepts its correct twin.
#include "support.hpp"

namespace {

// Runs launch(data, false), which must pass, and launch(data, true), which must be reported.
template <class Launch>
void expect_finding(const char* words, const Launch& launch) {
  const auto run = [&](bool faulty) {
    const device_array<int> data(64);
    launch(data.data(), faulty);
    return cudaDeviceSynchronize();
  };
  EXPECT_EQ(run(false), cudaSuccess);
  EXPECT_DEATH(run(true), words);
}

__global__ void store(int* to) { *to = 1; }

TEST(Findings, AnAccessOutOfRange) {
  expect_finding("out of range",
                 [](int* data, bool faulty) { store<<<1, 1>>>(data + 63 + faulty); });
}

TEST(Findings, AMisalignedAccess) {
  expect_finding("misaligned", [](int* data, bool faulty) {
    store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(data) + 4 + 2 * faulty));
  });
}

TEST(Findings, AHostAddress) {
  int on_host = 0;
  expect_finding("host address",
                 [&](int* data, bool faulty) { store<<<1, 1>>>(faulty ? &on_host : data); });
}

__global__ void load_read_only(int* to, const int* from) { *to = __ldg(from) + 1; }

TEST(Findings, AReadOnlyLoadOfWrittenMemory) {
  expect_finding("read-only load",
                 [](int* data, bool faulty) { load_read_only<<<1, 1>>>(data + !faulty, data); });
}

__global__ void wait_below(unsigned limit, int* to) {
  if (threadIdx.x < limit) __syncthreads();
  to[threadIdx.x] = 1;
}

TEST(Findings, ADivergentBarrier) {
  expect_finding("divergent barrier",
                 [](int* data, bool faulty) { wait_below<<<1, 64>>>(faulty ? 40 : 64, data); });
}

__global__ void reverse(bool wait, unsigned from, int* to) {
  __shared__ int board[64];
  board[threadIdx.x] = static_cast<int>(threadIdx.x);
  if (wait) __syncthreads();
  to[threadIdx.x] = board[from - threadIdx.x];
}

TEST(Findings, ARaceOnSharedMemory) {
  expect_finding("race on shared memory",
                 [](int* data, bool faulty) { reverse<<<1, 64>>>(!faulty, 63, data); });
}

TEST(Findings, SharedMemoryOutOfRange) {
  expect_finding("out of range",
                 [](int* data, bool faulty) { reverse<<<1, 64>>>(true, 63 + faulty, data); });
}

__global__ void with_unknown_instruction(int* to) {
  asm volatile("pmevent 1;");
  *to = 1;
}

TEST(Findings, AnUnknownInstruction) {
  expect_finding("unknown instruction: pmevent", [](int* data, bool faulty) {
    (faulty ? with_unknown_instruction : store)<<<1, 1>>>(data);
  });
}

}  // namespace
