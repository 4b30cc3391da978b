// Fails each allocation and each user's constructor in turn. It replaces operator new, so it is a
// program of its own.
#include <atomic>
#include <cstdlib>
#include <functional>
#include <new>
#include <stdexcept>

#include "memory/samples.hpp"
#include "support/backends.hpp"

namespace {

std::atomic<long> live_allocations{0};
std::atomic<long> allocations{0};
std::atomic<long> failing_allocation{-1};

void* try_allocate(std::size_t bytes, std::size_t alignment) {
  void* data = nullptr;
  if (allocations++ == failing_allocation) return nullptr;
  if (posix_memalign(&data, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
  ++live_allocations;
  return data;
}

void* allocate(std::size_t bytes, std::size_t alignment) {
  if (void* data = try_allocate(bytes, alignment)) return data;
  throw std::bad_alloc();
}

[[gnu::noinline]] void release(void* data) {
  if (data != nullptr) --live_allocations;
  std::free(data);
}

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, 16); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return try_allocate(bytes, 16);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return try_allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* data) noexcept { release(data); }
void operator delete(void* data, std::size_t) noexcept { release(data); }
void operator delete(void* data, std::align_val_t) noexcept { release(data); }
void operator delete(void* data, std::size_t, std::align_val_t) noexcept { release(data); }

namespace failures_test {
using namespace samples;

// Runs f with each of its allocations failing in turn, and `intact` after each failure. The checked
// back end holds freed memory back, so only its arrays' bytes can be counted.
template <class Backend, class F, class Check>
void fail_each_allocation(
    const Backend& backend, const F& f, const Check& intact,
    const std::function<void()>& undo = [] {}) {
  const auto live_bytes = ferry::stats(backend).live_bytes;
  for (long position = 0;; ++position) {
    const long live = live_allocations;
    failing_allocation = allocations + position;
    bool failed = true;
    try {
      f();
      failed = false;
    } catch (const std::bad_alloc&) {
    } catch (const ferry::out_of_memory&) {
    }
    const bool injected = allocations > failing_allocation.exchange(-1);
    if (!injected) {
      EXPECT_GT(position, 0);
      return;
    }
    if (!failed) {  // the host heap tries again
      undo();
      continue;
    }
    if (!ferry::is_gpu<Backend>) {
      ASSERT_EQ(live_allocations, live) << "allocation " << position;
    }
    ASSERT_EQ(ferry::stats(backend).live_bytes, live_bytes) << "allocation " << position;
    ASSERT_TRUE(intact()) << "allocation " << position;
  }
}

template <class Backend>
void survives_failures(const Backend& backend) {
  const auto make = [](unsigned seed) { return filler(seed, 40).make<Everything>(); };
  const Everything value = make(3);
  const auto adapted = ferry::adapt(backend, value);
  const auto source_intact = [&] {
    return same(value, make(3)) && same(ferry::to_host(adapted), value);
  };
  fail_each_allocation(backend, [&] { (void)ferry::adapt(backend, value); }, source_intact);
  fail_each_allocation(backend, [&] { (void)ferry::clone(adapted); }, source_intact);
  fail_each_allocation(backend, [&] { (void)ferry::to_host(adapted); }, source_intact);

  Everything target = make(4);
  fail_each_allocation(
      backend, [&] { ferry::copy(target, adapted); }, [&] { return same(target, make(4)); },
      [&] { target = make(4); });
  EXPECT_TRUE(same(target, value));

  using rows = std::vector<std::vector<int>>;
  const rows twos(3, {2});
  auto on_backend = ferry::adapt(backend, rows(3, {1}));
  fail_each_allocation(
      backend, [&] { ferry::copy(on_backend, twos); },
      [&] { return ferry::to_host(on_backend) == rows(3, {1}); },
      [&] { ferry::copy(on_backend, rows(3, {1})); });
  EXPECT_EQ(ferry::to_host(on_backend), twos);
}

TEST(Failures, OfAnyAllocationOnTheCpuLeaveNothingBehind) {
  survives_failures(ferry::cpu_backend{});
}

TEST(Failures, OfAnyAllocationOnADeviceLeaveNothingBehind) {
  survives_failures(ferry::checked_backend{});
}

struct Fussy {
  static inline std::atomic<int> patience{-1};
  Fussy() {
    if (patience-- == 0) throw std::logic_error("no more");
  }
  std::vector<int> values;
};
FERRY_STRUCT(Fussy, values);

TEST(Failures, OfAUsersConstructorLeaveTheDestinationAsItWas) {
  using nested = std::vector<std::vector<Fussy>>;
  const auto adapted = ferry::adapt(ferry::cpu_backend{}, nested(300, std::vector<Fussy>(1)));
  nested target(1, std::vector<Fussy>(2));
  for (const int patience : {0, 1, 150, 299}) {
    const long live = live_allocations;
    Fussy::patience = patience;
    EXPECT_THROW(ferry::copy(target, adapted), std::logic_error);
    EXPECT_EQ(live_allocations, live);
    EXPECT_TRUE(target.size() == 1 && target[0].size() == 2);
  }
}

TEST(CachedMemory, IsGivenBackOnRequest) {
  const ferry::cpu_backend cpu;
  (void)ferry::allocate<int>(cpu, 1);
  ferry::release_cached_memory(cpu);
  const long before = live_allocations;
  (void)ferry::allocate<int>(cpu, 1 << 18);
  ferry::release_cached_memory(cpu);
  EXPECT_EQ(live_allocations, before);
}

FERRY_KERNEL(weigh, ferry::index_t i, auto& bag, auto& total) {
  ferry::atomic_add(total, int{bag.items[i]});
}

TEST(Launch, AllocatesNothing) {
  Bag host{std::vector<short>(100, 1), 0, "a long label, which is not stored inline"};
  const auto adapted = ferry::adapt(ferry::cpu_backend{}, host);
  int total = 0;
  ferry::launch(weigh, 100, host, ferry::inout(total));  // the first one starts the threads
  total = 0;
  const long before = allocations;
  ferry::launch(weigh, 100, host, ferry::inout(total));
  ferry::launch(weigh, 100, adapted, ferry::inout(total));
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(total, 200);
}

}  // namespace failures_test
