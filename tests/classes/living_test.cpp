// A sent object is driven through its member functions and changes shape, on every back end. The
// manual's guide to porting quotes this program.
#include <functional>
#include <span>

#include "support/backends.hpp"

namespace living_test {
using namespace ferry_test;

class Clock {
 public:
  FERRY_FN double& advance(double dt) noexcept { return time_ += dt; }

 private:
  double time_ = 0;
  FERRY_MEMBERS(Clock, time_);
};

FERRY_NOINLINE FERRY_FN inline double slope(const double* values, int i) {
  return values[i + 1] - values[i];
}

class Rod : public Clock {
 public:
  FERRY_FN void find_flux(int face) { flux_[face] = slope(heat_.data(), face); }
  FERRY_FN void conduct(int cell, const double* weights, double dt) {
    const double in = cell + 1 < cells_ ? flux_[cell] : 0, out = cell > 0 ? flux_[cell - 1] : 0;
    heat_[cell] += dt * weights[cell] * (in - out + burners[cell]);
  }
  FERRY_FN double energy(int cell, std::span<const double> weights) const {
    return heat_[cell] / weights[cell];
  }

  std::vector<double> burners;

 private:
  int cells_ = 3;
  std::vector<double> heat_{8, 0, 0};
  double* flux_ = nullptr;  // allocated for each step
  FERRY_MEMBERS(Rod, burners, cells_, heat_, sized(flux_, cells_ - 1));
};

// A parameter by value must be noticed beside a converted argument, which nvcc ranks in its own
// way.
struct by_value {
  void operator()(int, auto, auto) const {}
};
struct by_reference {
  void operator()(int, auto&&, auto) const {}
};
template <class Kernel>
constexpr bool takes_reference = ferry::detail::takes_reference<Kernel, 1>(
    ferry::detail::type_list<ferry::index_t, Rod&, const float&>{}, std::make_index_sequence<3>{});
static_assert(!takes_reference<by_value> && takes_reference<by_reference>);

TEST(LivingObjects, RunTheirMethodsAndChangeShapeFieldByField) {
  on_each_choice([](auto backend) {  // in a template, nvcc's host pass meets `method` late
    constexpr int cells = 3;
    constexpr double dt = 0.25;
    const auto weights = ferry::ones<double>(backend, cells);
    Rod rod;
    auto sent = ferry::adapt(backend, rod);
    for (int step = 1; step <= 2; ++step) {
      rod.burners = {0, 0, 4.0 * step};
      ferry::resend<"burners">(sent, rod);

      ferry::resize<"flux_">(sent, cells - 1);
      ferry::launch(ferry::method<&Rod::find_flux>, cells - 1, sent);
      ferry::launch(ferry::method<&Rod::conduct>, cells, sent, weights, dt);
      ferry::resize<"flux_">(sent, 0);

      const double time = ferry::call(ferry::method<&Rod::advance>, sent, dt);
      EXPECT_EQ(time, step * dt);
    }
    const double energy =
        ferry::launch_reduce(ferry::method<&Rod::energy>, cells, 0.0, std::plus<>{}, sent, weights);
    ferry::copy(rod, sent);
    EXPECT_EQ(energy, 11);
    EXPECT_EQ(rod.energy(1, std::vector(3, 1.0)), 2.75);
  });
}

}  // namespace living_test
