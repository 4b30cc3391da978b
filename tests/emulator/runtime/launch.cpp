// Launches of nvcc's kernels, in every way that CUDA has of starting one.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "../../cuda_stand_in/limits.hpp"
#include "../../cuda_stand_in/state.hpp"
#include "../ptx/execution/grid.hpp"
#include "../ptx/fault.hpp"
#include "../traffic.hpp"
#include "registry.hpp"

using namespace stand_in;

namespace {

std::minstd_rand& thread_order() {
  static std::minstd_rand random([] {
    const char* const seed = std::getenv("FERRY_EMULATOR_SEED");
    return seed != nullptr ? std::strtoul(seed, nullptr, 10) : 1;
  }());
  return random;
}

std::vector<emulator::launch_traffic>* recorded = nullptr;

void run(const emulator::kernel& kernel, ptx::launch shape) {
  ptx::sector_counts sectors;
  if (recorded != nullptr) shape.sectors = &sectors;
  cudaError_t& crash = state().devices[0].crash;
  try {
    if (crash == cudaSuccess) ptx::run_grid(shape, thread_order());
  } catch (const ptx::fault& cause) {
    kernel.report(cause.what());
  } catch (const ptx::trap& cause) {
    crash = cause.assertion ? cudaErrorAssert : cudaErrorLaunchFailure;
  }
  if (recorded == nullptr) return;
  recorded->push_back({std::string(kernel.name()), {}});
  for (const auto& [start, count] : sectors)
    recorded->back().allocations[start] = {count.touched, count.fewest};
}

// As the driver does, it takes each parameter's size and offset from the device code.
std::vector<std::byte> gather(const ptx::function& entry, void* const* values) {
  std::vector<std::byte> all;
  for (const ptx::extent place : entry.parameters) {
    all.resize(place.offset + place.bytes);
    std::memcpy(&all[place.offset], *values++, place.bytes);
  }
  return all;
}

std::size_t shared_limit(emulator::kernel& kernel) {
  return kernel.allowed_shared_bytes.value_or(limits::shared_bytes -
                                              kernel.program().static_shared_bytes());
}

struct configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

// `<<<>>>` pushes one, and the arguments that follow may hold launches of their own.
thread_local std::vector<configuration> configurations;

}  // namespace

std::size_t emulator::waits() {
  const call frame(__func__);
  return state().waits;
}

void emulator::record_traffic(std::vector<launch_traffic>* launches) {
  const call frame(__func__);
  recorded = launches;
}

ptx::device::allocation ptx::device::find(u64 address) {
  const auto* const pointer = std::bit_cast<const void*>(address);
  std::string why_not;
  std::span<std::byte> found = live_block_around(pointer, why_not);
  if (found.empty()) found = locked_range_around(pointer);
  if (!found.empty()) return {found.data(), found.size()};
  if (!why_not.empty()) fail("out of range: ", why_not);
  fail(address < 4096 ? "a null pointer: " : "a host address, or a wild one: ", pointer);
}

std::byte* ptx::device::allocate(std::size_t bytes) { return allocate_for_kernel(bytes); }
void ptx::device::release(void* data) { free_for_kernel(data); }

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** parameters,
                             std::size_t shared_bytes, cudaStream_t stream) {
  const call frame(__func__);
  emulator::kernel* const kernel = emulator::find_kernel(stub);
  if (frame.refused() || kernel == nullptr) return frame.result(cudaErrorInvalidDeviceFunction);
  if (!limits::allow(grid, block)) return frame.result(cudaErrorInvalidConfiguration);
  ptx::program& program = kernel->program();
  ptx::launch shape{&program,
                    {grid.x, grid.y, grid.z},
                    {block.x, block.y, block.z},
                    shared_bytes,
                    gather(program.entry, parameters)};
  if (ptx::volume(shape.threads) > program.kernel.most_threads ||
      shared_bytes > shared_limit(*kernel)) {
    return frame.result(cudaErrorInvalidValue);
  }
  // With any registers, 256 threads fit.
  if (ptx::volume(shape.threads) > 256 &&
      ptx::volume(shape.threads) > kernel->resources().most_threads()) {
    return frame.result(cudaErrorLaunchOutOfResources);
  }
  if (program.may_recurse) {
    shape.machine = &kernel->resources();
    // The driver grows the stack to what is known, and no further.
    std::size_t& stack = state().devices[0].stack_bytes;
    shape.stack_bytes = stack = std::max(stack, shape.machine->frame_of(program.kernel));
  }
  enqueue(stream_of(stream), [kernel, shape = std::move(shape)] { run(*kernel, shape); });
  return frame.result();
}

// Its one attribute here only lets a kernel start before the last has finished.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* shape, const void* stub,
                                void** parameters) {
  for (const cudaLaunchAttribute& attribute : std::span(shape->attrs, shape->numAttrs)) {
    if (attribute.id != cudaLaunchAttributeProgrammaticStreamSerialization) {
      violation("unknown attribute of a launch");
    }
  }
  return cudaLaunchKernel(stub, shape->gridDim, shape->blockDim, parameters,
                          shape->dynamicSmemBytes, shape->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  const call frame(__func__);
  emulator::kernel* const kernel = emulator::find_kernel(stub);
  if (frame.refused() || kernel == nullptr) return frame.result(cudaErrorInvalidDeviceFunction);
  const ptx::program& program = kernel->program();
  *attributes = {};
  attributes->sharedSizeBytes = program.static_shared_bytes();
  const ptx::resources& machine = kernel->resources();
  attributes->localSizeBytes = machine.frame_of(program.kernel);
  attributes->numRegs = static_cast<int>(machine.registers);
  attributes->maxThreadsPerBlock =
      static_cast<int>(std::min<ptx::u64>(program.kernel.most_threads, machine.most_threads()));
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(shared_limit(*kernel));
  attributes->ptxVersion = attributes->binaryVersion = program.source.architecture();
  return frame.result();
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  const call frame(__func__);
  emulator::kernel* const kernel = emulator::find_kernel(stub);
  if (frame.refused() || kernel == nullptr) return frame.result(cudaErrorInvalidDeviceFunction);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
    violation("unknown attribute of a kernel");
  const auto bytes = static_cast<std::size_t>(value);
  if (value < 0 || bytes + kernel->program().static_shared_bytes() > limits::most_shared_bytes) {
    return frame.result(cudaErrorInvalidValue);
  }
  kernel->allowed_shared_bytes = bytes;
  return frame.result();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* /*stub*/,
                                                                   int /*threads*/,
                                                                   std::size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  *blocks = 2;
  return call(__func__).result();
}

// What nvcc turns `<<<>>>` into.
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = configurations.back().grid;
  *block = configurations.back().block;
  *shared_bytes = configurations.back().shared_bytes;
  *stream = configurations.back().stream;
  configurations.pop_back();
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** parameters,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, parameters, shared_bytes, stream);
}

}  // extern "C"
