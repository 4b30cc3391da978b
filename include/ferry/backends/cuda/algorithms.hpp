// The algorithms on CUDA, through CUB wherever CUB keeps Ferry's promises. The generic versions
// take the rest:
// - CUB's reduction reorders its operands, and takes some thirty calls to the runtime.
// - The bits of its floating-point scan differ from run to run.
// - In its scan, blocks wait for each other, so a fault in a user's operator would hang the device.
// - Its merge sort would follow the unset positions that a thread leaves when it faults.
// - It needs elements that have a default constructor and fit its shared memory.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>
#include <cstdint>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <ferry/backends/cuda/cub_arguments.hpp>
#include <ferry/backends/gpu/driver.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <type_traits>

namespace ferry::detail {
namespace gpu {

// Calls call(temporary, bytes) twice, as CUB wants: to learn the size, and to queue the work.
template <class Call>
void run_cub(const active_queue& on, name_function name, const Call& call) {
  std::size_t bytes = 0;
  status(call(nullptr, bytes), name().data()).check();
  const scratch temporary(on, bytes > 0 ? bytes : 1, natural_alignment);
  on.owner.before_launch(on.target, name);
  on.owner.stack.reserve_for(static_cast<void (*)()>(nullptr));
  status(call(temporary.data(), bytes), name().data()).check();
}

#define FERRY_DETAIL_CUB(on, function, ...)                                      \
  gpu::run_cub(                                                                  \
      on, [] { return std::string_view("cub::" #function); },                    \
      [&](void* temporary, std::size_t& bytes) {                                 \
        return ::cub::function(temporary, bytes, __VA_ARGS__, on.target.stream); \
      })

template <class T>
class scratch_array : scratch {
 public:
  scratch_array(const active_queue& on, index_t count)
      : scratch(on, checked_bytes(extents<1>{count}, sizeof(T)), alignof(T)) {}

  T* data() const { return static_cast<T*>(scratch::data()); }

  T read_first(const active_queue& on) const {
    T value{};
    gpu::download(on, &value, data(), sizeof(T));
    return value;
  }
};

template <class T, class Source>
struct keep_last {
  Source source;
  index_t count;
  T* last;
  __device__ void operator()(index_t /*item*/) const { *last = source[count - 1]; }
};

template <class T, class Op>
struct add_to_last {
  const T* before;
  Op op;
  T* last;
  __device__ void operator()(index_t /*item*/) const { *last = static_cast<T>(op(*before, *last)); }
};

// Stores the predicate's answers while counting, so it runs once and never in CUB's selection.
template <class Keep>
struct note_and_count {
  Keep keep;
  bool* flags;
  FERRY_FN index_t operator[](index_t i) const {
    const bool kept = keep[i];
    flags[i] = kept;
    return kept ? 1 : 0;
  }
};

// This kernel is never launched. order_may_fault only inspects its shared memory.
template <class Key, class Less>
__global__ void comparison_kernel(const Key* keys, const Less* less, bool* result) {
  *result = (*less)(keys[0], keys[1]);
}

}  // namespace gpu

template <>
struct native_algorithms<cuda_backend> {
  cuda_backend backend;

  // CUB's gain is its wide loads, so it takes only long arrays that it can read through a pointer.
  static constexpr index_t least_to_reduce = index_t{1} << 22;

  template <class T, gpu::commutative_on<T> Op>
  void reduce(index_t count, const T* source, T init, const Op& op, T* total) const {
    const gpu::active_queue on = activate();
    FERRY_DETAIL_CUB(on, DeviceReduce::Reduce, source, total, count, gpu::operator_for<T>(op),
                     init);
  }

  template <gpu::fits_a_parameter Source, std::integral T, gpu::commutative_on<T> Op>
  void exclusive_scan(index_t count, const Source& source, T* out, T init, const Op& op,
                      T* total) const {
    const gpu::active_queue on = activate();
    // A scan in place overwrites the last input, which the total needs.
    gpu::run_items(on, 1, gpu::keep_last<T, Source>{source, count, total}, {});
    FERRY_DETAIL_CUB(on, DeviceScan::ExclusiveScan, gpu::iterator_for<T>(on, source), out,
                     gpu::operator_for<T>(op), init, count);
    gpu::run_items(on, 1, gpu::add_to_last<T, Op>{out + count - 1, op, total}, {});
  }

  template <gpu::fits_a_parameter Source, std::integral T, gpu::commutative_on<T> Op>
  void inclusive_scan(index_t count, const Source& source, T* out, const Op& op) const {
    const gpu::active_queue on = activate();
    FERRY_DETAIL_CUB(on, DeviceScan::InclusiveScan, gpu::iterator_for<T>(on, source), out,
                     gpu::operator_for<T>(op), count);
  }

  template <gpu::fits_a_parameter Source, gpu::fits_a_parameter Keep, class MakeOutput,
            gpu::cub_element T = std::remove_pointer_t<std::invoke_result_t<MakeOutput, index_t>>>
  void select(index_t count, const Source& source, const Keep& keep,
              const MakeOutput& make_output) const {
    const gpu::active_queue on = activate();
    const gpu::scratch_array<bool> flags(on, count);
    const gpu::scratch_array<index_t> kept(on, 1);
    const gpu::note_and_count<Keep> counter{keep, flags.data()};
    FERRY_DETAIL_CUB(on, DeviceReduce::Sum, gpu::iterator_for<index_t>(on, counter), kept.data(),
                     count);
    const index_t size = kept.read_first(on);
    T* const out = make_output(size);
    if (size == 0) return;
    FERRY_DETAIL_CUB(on, DeviceSelect::Flagged, gpu::iterator_for<T>(on, source), flags.data(), out,
                     kept.data(), count);
  }

  // Only a kernel that can fault has shared memory of its own: see `block_has_faulted`.
  template <class Key, class Less>
    requires(radix_order<Less, Key> == key_order::none)
  bool order_may_fault() const {
    const gpu::active_queue on = activate();
    gpu::kernel_facts facts;
    gpu::get_facts(facts, gpu::comparison_kernel<Key, Less>).check();
    return facts.own_shared_bytes > 0;
  }

  template <gpu::cub_element Key, gpu::fits_a_parameter Less>
  void sort(index_t count, Key* keys, const Less& less) const {
    const gpu::active_queue on = activate();
    if constexpr (radix_order<Less, Key> == key_order::none) {
      FERRY_DETAIL_CUB(on, DeviceMergeSort::StableSortKeys, keys, count, guarded(on, less));
    } else {
      double_buffer<gpu::radix_key<Key>> sorted(on, count, keys);
      if constexpr (radix_order<Less, Key> == key_order::ascending) {
        FERRY_DETAIL_CUB(on, DeviceRadixSort::SortKeys, sorted.both, count, 0, bits<Key>);
      } else {
        FERRY_DETAIL_CUB(on, DeviceRadixSort::SortKeysDescending, sorted.both, count, 0, bits<Key>);
      }
      sorted.copy_back(on, count);
    }
  }

  template <gpu::cub_element Key, gpu::cub_element Value, gpu::fits_a_parameter Less>
  void sort_by_key(index_t count, Key* keys, Value* values, const Less& less) const {
    const gpu::active_queue on = activate();
    if constexpr (radix_order<Less, Key> == key_order::none) {
      FERRY_DETAIL_CUB(on, DeviceMergeSort::StableSortPairs, keys, values, count,
                       guarded(on, less));
    } else {
      double_buffer<gpu::radix_key<Key>> sorted(on, count, keys);
      double_buffer<Value> moved(on, count, values);
      if constexpr (radix_order<Less, Key> == key_order::ascending) {
        FERRY_DETAIL_CUB(on, DeviceRadixSort::SortPairs, sorted.both, moved.both, count, 0,
                         bits<Key>);
      } else {
        FERRY_DETAIL_CUB(on, DeviceRadixSort::SortPairsDescending, sorted.both, moved.both, count,
                         0, bits<Key>);
      }
      sorted.copy_back(on, count);
      moved.copy_back(on, count);
    }
  }

  gpu::active_queue activate() const { return driver<cuda_backend>{backend}.activate(); }

  template <class Less>
  static gpu::guarded_order<Less> guarded(const gpu::active_queue& on, const Less& less) {
    return {less, on.owner.flags()};
  }

  template <class Key>
  static constexpr int bits = 8 * static_cast<int>(sizeof(Key));

  // A radix sort goes back and forth between the caller's array and a spare, and may end in either.
  template <class T>
  struct double_buffer {
    double_buffer(const gpu::active_queue& on, index_t count, void* original)
        : spare(on, count), both(static_cast<T*>(original), spare.data()) {}

    void copy_back(const gpu::active_queue& on, index_t count) {
      if (both.Current() != spare.data()) return;
      const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
      gpu::copy_on_device(both.Alternate(), both.Current(), bytes, on.target.stream).check();
    }

    gpu::scratch_array<T> spare;
    ::cub::DoubleBuffer<T> both;
  };
};

#undef FERRY_DETAIL_CUB

}  // namespace ferry::detail

#endif
