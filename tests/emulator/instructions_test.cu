// Functions that nvcc compiles for both sides give the same bits on the emulator as on the host.
// Where the device has an intrinsic, the host's side says what it means.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>

#include "support.hpp"

namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using results = std::array<u64, 24>;

#if defined(__CUDA_ARCH__)
#define SIDES(device, host) (device)
#else
#define SIDES(device, host) (host)
#endif

// The payload of a NaN is not specified.
template <class T>
__host__ __device__ u64 bits(T x) {
  u64 result = 0;
  memcpy(&result, &x, sizeof(x));
  return x != x ? 1 : result;
}

template <class... T>
__host__ __device__ results all(T... x) {
  return {bits(x)...};
}

template <class T>
__host__ __device__ T from(u64 x) {
  T result;
  memcpy(&result, &x, sizeof(T));
  return result;
}

template <class T>
struct integers {
  __host__ __device__ results operator()(u64 x, u64 y, u64 z) const {
    using U = std::make_unsigned_t<T>;
    const T a = from<T>(x), b = from<T>(y), divisor = b == 0 || b == T(-1) ? T(7) : b;
    const int by = z % (8 * sizeof(T));
    return all(U(x + y), U(x - y), U(x * y), U(x * y + z), T(a / divisor), T(a % divisor),
               T(a / 10), T(a % 7), T(a >> by), U(x << by), T(a & b), T(a | ~b), T(a ^ b),
               a < b ? a : b, a > b ? a : b, a <= b, a == b, i64(a), u64(i64(a)) * u64(i64(b)),
               float(a), double(a), (signed char)(a), std::rotl(U(a), by),
               a > 0 ? U(a) : U(U(0) - U(a)));
  }
};

[[maybe_unused]] u32 permuted(u32 a, u32 b, u32 selector) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= u32((u64{b} << 32 | a) >> (selector >> 4 * i & 7) * 8 & 255) << 8 * i;
  }
  return result;
}

[[maybe_unused]] u64 reversed(u64 x) {
  u64 result = 0;
  for (int i = 0; i < 64; ++i) result |= (x >> i & 1) << (63 - i);
  return result;
}

struct intrinsics {
  __host__ __device__ results operator()(u64 x, u64 y, u64 z) const {
    const u32 a = x, b = y, c = z, first = c % 16, length = c / 16 % 16 + 1;
    const u32 mask = ((1U << length) - 1) << first;
    u32 inserted = (a << first & mask) | (b & ~mask), extracted = (a & mask) >> first;
#if defined(__CUDA_ARCH__)
    asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(inserted) : "r"(a), "r"(b), "r"(first), "r"(length));
    asm("bfe.u32 %0, %1, %2, %3;" : "=r"(extracted) : "r"(a), "r"(first), "r"(length));
#endif
    return all(inserted, extracted, SIDES(__byte_perm(a, b, c & 0x7777), permuted(a, b, c)),
               SIDES(__brev(a), u32(reversed(a) >> 32)), SIDES(__brevll(x), reversed(x)),
               SIDES(__clz(a), std::countl_zero(a)), SIDES(__clzll(x), std::countl_zero(x)),
               SIDES(__popcll(x), std::popcount(x)), SIDES(__ffs(a), __builtin_ffs(a)),
               SIDES(__umulhi(a, b), u32(u64{a} * b >> 32)),
               SIDES(__mulhi(a, b), int(i64{int(a)} * int(b) >> 32)),
               SIDES(__umul64hi(x, y), u64(__uint128_t{x} * y >> 64)),
               SIDES(__mul64hi(x, y), i64(__int128_t{i64(x)} * i64(y) >> 64)),
               SIDES(__funnelshift_l(a, b, c), u32((u64{b} << 32 | a) << (c & 31) >> 32)),
               SIDES(__funnelshift_r(a, b, c), u32((u64{b} << 32 | a) >> (c & 31))),
               u64((__uint128_t{x} * y + z) >> 61));
  }
};

template <class T>
struct reals {
  __host__ __device__ results operator()(u64 x, u64 y, u64 z) const {
    // Half are any bits, and half are ordinary numbers, some of them half-way between integers.
    const auto number = [&](u64 n) { return z % 2 == 0 ? from<T>(n) : T(std::int16_t(n)) / 8; };
    const T a = number(x), b = number(y), c = number(z), small = fabs(a) < 1e9 ? a : T(0);
    return all(a + b, a - b, a * b, a / b, 1 / a, fma(a, b, c), sqrt(a), -a, fabs(a),
               copysign(a, b), a < b, a >= b, !(a <= b), a != b, floor(a), ceil(a), trunc(a),
               rint(a), float(a), double(a), int(small), i64(small), u64(fabs(small)),
               fmin(fabs(small), b == b ? fabs(b) : T(NAN)));  // the host minds a signalling NaN
  }
};

template <int Depth>
__host__ __device__ __attribute__((noinline)) u64 descend(u64* trail, u64 x) {
  u64 own[3] = {x, x >> 3, trail[x % 3]};
  if constexpr (Depth > 0) trail[0] += descend<Depth - 1>(own, x * 31);
  return own[0] + own[x / 3 % 3];
}

struct control {
  __host__ __device__ results operator()(u64 x, u64 y, u64 z) const {
    u64 trail[3] = {x, y, z}, sum = 0;
    for (u64 i = 0; i < y % 20; ++i) {
      switch ((x >> i) % 6) {
        case 0:
          sum += z;
          break;
        case 1:
          sum *= 3;
          break;
        case 2:
          continue;
        case 3:
          sum ^= trail[i % 3];
          break;
        default:
          trail[sum % 3] = i;
      }
    }
    const u64 deep = descend<3>(trail, x);
    return all(sum, deep, trail[0]);
  }
};

template <class F>
__global__ void apply(const u64* in, results* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = F{}(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
}

template <class F>
class Instructions : public testing::Test {};
using families = testing::Types<integers<short>, integers<int>, integers<u32>, integers<i64>,
                                integers<u64>, intrinsics, reals<float>, reals<double>, control>;
TYPED_TEST_SUITE(Instructions, families);

TYPED_TEST(Instructions, GiveTheBitsOfTheHost) {
  constexpr std::size_t count = 4096;
  const u64 edges[] = {0, 1, ~0ULL, 1ULL << 63, 1ULL << 31, 0x7fffffff, 0x7f800000, 0x7ffULL << 52};
  std::mt19937_64 random(1);
  std::vector<u64> in(3 * count);
  for (u64& x : in) x = random() % 4 == 0 ? edges[random() % 8] : random() >> random() % 2 * 40;

  const device_array<u64> given(in);
  const device_array<results> out(count);
  apply<TypeParam><<<count / 64, 64>>>(given.data(), out.data());
  const auto got = out.read();
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_EQ(got[i], TypeParam{}(in[3 * i], in[3 * i + 1], in[3 * i + 2])) << "input " << i;
  }
}

__global__ void exchange(std::array<u32, 7>* out) {
  const u32 me = threadIdx.x, everyone = ~0U;
  __shared__ u32 board[64];
  board[me] = me * me;
  __syncthreads();
  out[me] = {__shfl_sync(everyone, me, 3),
             __shfl_up_sync(everyone, me, 2, 8),
             __shfl_down_sync(everyone, me, 5),
             __shfl_xor_sync(everyone, me, 9),
             __ballot_sync(everyone, me % 32 < 3),
             u32(__syncthreads_count(me % 4 == 0)),
             board[63 - me]};
}

TEST(Collectives, ExchangeBetweenTheRightThreads) {
  const device_array<std::array<u32, 7>> out(64);
  exchange<<<1, 64>>>(out.data());
  const auto got = out.read();
  for (u32 me = 0; me < 64; ++me) {
    const std::array<u32, 7> expected{
        me / 32 * 32 + 3,     me % 8 < 2 ? me : me - 2, me % 32 < 27 ? me + 5 : me, me ^ 9, 7, 16,
        (63 - me) * (63 - me)};
    EXPECT_EQ(got[me], expected) << "thread " << me;
  }
}

__global__ void queue_up(int* counter, int* places) {
  places[blockIdx.x * blockDim.x + threadIdx.x] = atomicAdd(counter, 1);
}

TEST(Threads, RunOnceEachInAnOrderThatVaries) {
  const auto order = [] {
    const device_array<int> counter(1), places(256);
    queue_up<<<4, 64>>>(counter.data(), places.data());
    return places.read();
  };
  auto first = order();
  EXPECT_NE(first, order());
  std::vector<int> each(256);
  std::iota(each.begin(), each.end(), 0);
  std::sort(first.begin(), first.end());
  EXPECT_EQ(first, each);
}

}  // namespace
