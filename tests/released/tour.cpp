// The smaller calls, as the manual shows them.
#include <ferry/ferry.hpp>
#include <functional>
#include <utility>
#include <vector>

template <class Array>
class Polynomial {
 public:
  explicit Polynomial(Array coefficients) : coefficients_(std::move(coefficients)) {}

  FERRY_FN float operator()(float x) const {
    float sum = 0;
    for (float coefficient : coefficients_) sum = sum * x + coefficient;
    return sum;
  }

  template <class To>
  friend auto ferry_adapt(const To& to, const Polynomial& self) {
    auto coefficients = ferry::adapt(to, self.coefficients_);
    return Polynomial<decltype(coefficients)>(std::move(coefficients));
  }

 private:
  Array coefficients_;
};

struct Bag {
  std::vector<int> items;
  int total;
};
FERRY_STRUCT(Bag, items, total);

FERRY_KERNEL(add_up, ferry::index_t i, auto& bags) {
  auto& bag = bags[i];
  for (int item : bag.items) bag.total += item;
}

struct Signal {
  std::vector<double> samples;
  double gain;
  std::function<void()> on_change;
};
FERRY_STRUCT(Signal, samples, gain, on_change);

FERRY_KERNEL(evaluate, ferry::index_t i, auto& f, auto& x) { x[i] = f(x[i]); }
FERRY_KERNEL(amplify, ferry::index_t i, auto& signal) { signal.samples[i] *= signal.gain; }

FERRY_KERNEL(count_hot, ferry::index_t i, auto& temperature, int& hot) {
  if (temperature[i] > 100) ferry::atomic_add(hot, 1);
}

bool nested_data(auto backend) {
  auto bags = ferry::adapt(backend, std::vector<Bag>{{{1, 2}, 0}, {{3, 4, 5}, 0}});
  ferry::launch(add_up, bags.size(), bags);
  const std::vector<Bag> back = ferry::to_host(bags);
  ferry::describe(bags);
  return back[1].total == 12;
}

bool writes_to_scalars(auto backend) {
  auto temperature = ferry::adapt(backend, std::vector<float>{9, 11, 12});
  const auto square = ferry::adapt(backend, Polynomial(std::vector<float>{1, 0, 0}));
  ferry::launch(evaluate, temperature.size(), square, temperature);
  int hot = 0;
  ferry::launch(count_hot, temperature.size(), temperature, ferry::inout(hot));
  return hot == 2;
}

bool selections(auto backend) {
  Signal signal{{1, 2}, 3, {}};
  auto chosen = ferry::select<"samples", "gain">(signal);
  auto single = ferry::adapt(backend, ferry::adapt(ferry::precision<float>, chosen));
  ferry::launch(amplify, single.samples.size(), single);
  ferry::copy(signal, single);  // these two fields, as double again
  const Signal inverted = ferry::adapt([](double value) { return -value; }, signal);
  const Signal louder = ferry::modify<"gain">(signal, [](double gain) { return 2 * gain; });
  return inverted.samples[1] == -6 && louder.gain == 6;
}

int main() {
  return ferry::with_backend("auto", [](auto backend) {
    return nested_data(backend) && writes_to_scalars(backend) && selections(backend) ? 0 : 1;
  });
}
