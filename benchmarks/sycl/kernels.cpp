// Kernels on a struct, beside the same kernels written directly in SYCL on raw pointers. Both use
// the same queue and memory. The SYCL kernel runs over a plain range and over an nd_range, and the
// faster of the two counts.
//
// Each published ratio is the median of three runs of 15 rounds.
#include <ferry/ferry.hpp>
#include <kernels/race.hpp>
#include <random>
#include <sycl/sycl.hpp>
#include <vector>

namespace {

using ferry::index_t;
using std::size_t;

const ferry::sycl_backend backend;

// Each contender queues `launches` launches and waits. Its result must be that of the first, Ferry.
template <class Out, class Ferry, class Plain, class Grouped>
void race_launches(benchmark::State& state, int launches, Out& out, const Ferry& on_struct,
                   const Plain& plain, const Grouped& grouped) {
  sycl::queue queue = ferry::native_queue(backend);
  const auto clear = [&] {
    queue.memset(out.data(), 0, static_cast<size_t>(out.size()) * sizeof(float)).wait();
  };
  const auto batch = [&](const auto& launch, const auto& wait) {
    return [&launch, wait, launches] {
      for (int k = 0; k < launches; ++k) launch();
      wait();
    };
  };
  const auto wait = [&] { queue.wait(); };
  const auto ferry_batch = batch(on_struct, [] { ferry::synchronize(backend); });
  clear();
  ferry_batch();
  const auto expected = ferry::to_host(out);
  ferry_benchmark::race(
      state, {5, clear, [&] { return ferry::to_host(out) == expected; }},
      {{"ferry", ferry_batch}, {"range", batch(plain, wait)}, {"nd_range", batch(grouped, wait)}});
}

size_t group_size(const sycl::queue& queue, size_t items) {
  const sycl::device device = queue.get_device();
  static const size_t largest =
      device.is_gpu() ? 256 : device.get_info<sycl::info::device::max_work_group_size>();
  return std::min(largest, items);
}

struct Streams {
  std::vector<float> a, b, c;
  float scale;
};
FERRY_STRUCT(Streams, a, b, c, scale);

FERRY_KERNEL(triad, index_t i, auto& s) { s.a[i] = s.b[i] + s.scale * s.c[i]; }

void stream_update(benchmark::State& state) {
  const auto n = static_cast<size_t>(state.range(0));
  auto s = ferry::adapt(backend, Streams{std::vector<float>(n), std::vector<float>(n, 1),
                                         std::vector<float>(n, 2), 3});
  sycl::queue queue = ferry::native_queue(backend);
  const auto item = [a = s.a.data(), b = s.b.data(), c = s.c.data(), scale = s.scale](size_t i) {
    a[i] = b[i] + scale * c[i];
  };
  const sycl::nd_range<1> groups(n, group_size(queue, n));
  race_launches(
      state, static_cast<int>(state.range(1)), s.a, [&] { ferry::launch(triad, n, s); },
      [&] { queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) { item(i); }); },
      [&] { queue.parallel_for(groups, [=](sycl::nd_item<1> i) { item(i.get_global_id(0)); }); });
}
FERRY_RACE(15, stream_update)->Args({1 << 24, 1})->Args({1 << 18, 100})->Args({64, 500});

struct Heat {
  ferry::tensor<float, 3> next, now;
  float rate;
};
FERRY_STRUCT(Heat, next, now, rate);

FERRY_KERNEL(diffuse, ferry::coord<3> p, auto& h) {
  const index_t i = p[0] + 1, j = p[1] + 1, k = p[2] + 1;
  const auto& u = h.now;
  h.next(i, j, k) = u(i, j, k) + h.rate * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                           u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1));
}

void stencil(benchmark::State& state) {
  const auto n = static_cast<size_t>(state.range(0));
  const size_t side = n + 2;
  Heat host{ferry::tensor<float, 3>(side, side, side), ferry::tensor<float, 3>(side, side, side),
            2};
  for (index_t i = 0; i < host.now.size(); ++i) host.now.data()[i] = static_cast<float>(i % 101);
  auto h = ferry::adapt(backend, host);
  sycl::queue queue = ferry::native_queue(backend);
  const auto item = [next = h.next.data(), u = h.now.data(), rate = h.rate, side](sycl::id<3> p) {
    const size_t at = ((p[0] + 1) * side + p[1] + 1) * side + p[2] + 1;
    next[at] = u[at] + rate * (u[at - side * side] + u[at + side * side] + u[at - side] +
                               u[at + side] + u[at - 1] + u[at + 1]);
  };
  const sycl::nd_range<3> groups({n, n, n}, {1, group_size(queue, n * n) / n, n});
  race_launches(
      state, 1, h.next, [&] { ferry::launch(diffuse, ferry::range{n, n, n}, h); },
      [&] { queue.parallel_for(sycl::range<3>(n, n, n), item); },
      [&] { queue.parallel_for(groups, [=](sycl::nd_item<3> p) { item(p.get_global_id()); }); });
}
FERRY_RACE(15, stencil)->Arg(256);

struct Sparse {
  std::vector<int> offsets, columns;
  std::vector<float> values;
};
FERRY_STRUCT(Sparse, offsets, columns, values);

FERRY_KERNEL(multiply, index_t row, auto& y, const auto& m, const auto& x) {
  float sum = 0;
  for (int k = m.offsets[row]; k < m.offsets[row + 1]; ++k) sum += m.values[k] * x[m.columns[k]];
  y[row] = sum;
}

void sparse_product(benchmark::State& state) {
  const auto n = static_cast<size_t>(state.range(0));
  std::mt19937 random(1);
  Sparse host{{0}, {}, {}};
  for (size_t row = 0; row < n; ++row) {
    for (size_t count = 4 + random() % 9; count > 0; --count) {
      host.columns.push_back(static_cast<int>((row + random() % 1000) % n));
      host.values.push_back(static_cast<float>(random() % 8));
    }
    host.offsets.push_back(static_cast<int>(host.columns.size()));
  }
  const auto m = ferry::adapt(backend, host);
  const auto x = ferry::adapt(backend, std::vector<float>(n, 2));
  auto y = ferry::allocate<float>(backend, n);
  sycl::queue queue = ferry::native_queue(backend);
  const auto item = [y = y.data(), offsets = m.offsets.data(), columns = m.columns.data(),
                     values = m.values.data(), x = x.data()](size_t row) {
    float sum = 0;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  };
  const sycl::nd_range<1> groups(n, group_size(queue, n));
  race_launches(
      state, 1, y, [&] { ferry::launch(multiply, n, y, m, x); },
      [&] { queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) { item(i); }); },
      [&] { queue.parallel_for(groups, [=](sycl::nd_item<1> i) { item(i.get_global_id(0)); }); });
}
FERRY_RACE(15, sparse_product)->Arg(1 << 20);

}  // namespace
