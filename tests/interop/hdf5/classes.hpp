// What format_1_gcc.h5, format_1_clang.h5 and format_2.h5 hold: hierarchies, raw pointers and
// opaque fields. Those files pin their formats, so nothing here may change.
#pragma once

#include <bitset>
#include <chrono>
#include <ferry/interop/hdf5.hpp>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace ferry_test::stored {

struct Layer {
  virtual ~Layer() = default;
  float scale = 1;
};
struct Relu final : Layer {};
FERRY_CLASS(Relu, scale);
template <class Number>
struct Dense final : Layer {
  std::string label;
  std::vector<Number> weights;
};
FERRY_CLASS(Dense, scale, label, weights);
FERRY_DERIVED(Layer, Relu, Dense<float>, Dense<long>);

template <class Number, int Power>
class Quantity {
 public:
  explicit Quantity(Number value = 0) : value_(value) {}
  bool operator==(const Quantity&) const = default;

 private:
  Number value_;
};

enum class Mode : unsigned char { slow, fast };

struct Point {
  float x, y;
};

class Network {
 public:
  std::vector<std::unique_ptr<Layer>> layers;
  std::shared_ptr<Layer> shared;
  std::vector<Point> points;
  std::chrono::seconds elapsed{};
  std::chrono::milliseconds limit{};
  std::chrono::time_point<std::chrono::system_clock, std::chrono::seconds> started{};
  Quantity<unsigned short, 2> area;
  std::bitset<10> flags;
  Mode mode = Mode::slow;
  Layer* first = nullptr;
  Layer* last = nullptr;
  float* scale = nullptr;
  float* height = nullptr;
  Point* end = nullptr;
  int* nothing = nullptr;
  FERRY_MEMBERS(Network, layers, shared, points, elapsed, limit, started, area, flags, mode, first,
                last, scale, height, end, nothing);
};

struct Mass {
  float value;
  int kind;
};
FERRY_STRUCT(Mass, value, kind);

struct Run {
  std::vector<Network> networks;
  ferry::soa<Mass> masses;
  std::variant<int, Point> place;
};
FERRY_STRUCT(Run, networks, masses, place);

inline Run run() {
  Run made{std::vector<Network>(1), {{0.5F, 1}, {1.5F, 2}}, Point{5, 6}};
  Network& net = made.networks[0];
  auto dense = std::make_unique<Dense<long>>();
  dense->label = "output";
  dense->weights = {7, 8};
  dense->scale = 3;
  net.scale = &dense->scale;
  net.first = net.layers.emplace_back(std::make_unique<Relu>()).get();
  net.last = net.layers.emplace_back(std::move(dense)).get();
  net.shared = std::make_shared<Dense<float>>();
  net.points.reserve(3);  // so that no allocator starts another array at its end
  net.points = {{1, 2}, {3, 4}};
  net.height = &net.points[1].y;
  net.end = net.points.data() + 2;
  net.elapsed = std::chrono::seconds(5);
  net.limit = std::chrono::milliseconds(250);
  net.started += std::chrono::seconds(1'000'000);
  net.area = Quantity<unsigned short, 2>(12);
  net.flags = 0x201;
  net.mode = Mode::fast;
  return made;
}

inline bool is_run(const Run& x) {
  if (x.networks.size() != 1 || x.networks[0].layers.size() != 2) return false;
  const Network& net = x.networks[0];
  const auto* const dense = dynamic_cast<const Dense<long>*>(net.layers[1].get());
  return dynamic_cast<const Relu*>(net.layers[0].get()) != nullptr && dense != nullptr &&
         dense->label == "output" && dense->weights == std::vector<long>{7, 8} &&
         dynamic_cast<const Dense<float>*>(net.shared.get()) != nullptr &&
         net.first == net.layers[0].get() && net.last == dense && net.scale == &dense->scale &&
         *net.scale == 3 && net.points.size() == 2 && net.height == &net.points[1].y &&
         *net.height == 4 && net.end == net.points.data() + 2 && net.nothing == nullptr &&
         net.elapsed.count() == 5 && net.limit.count() == 250 &&
         net.started.time_since_epoch().count() == 1'000'000 &&
         net.area == Quantity<unsigned short, 2>(12) && net.flags == 0x201 &&
         net.mode == Mode::fast && x.masses.size() == 2 && x.masses[1].kind == 2 &&
         std::get<Point>(x.place).y == 6;
}

}  // namespace ferry_test::stored
