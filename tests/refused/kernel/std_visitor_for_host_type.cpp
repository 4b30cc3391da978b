// The errors must mention: Polygon overload FERRY_CLASS
#include <ferry/ferry.hpp>
#include <variant>
#include <vector>

struct Polygon {
  std::vector<int> sides;
};
#ifdef CORRECTED
FERRY_CLASS(Polygon, sides);
#else
FERRY_STRUCT(Polygon, sides);
#endif

struct corners {
  int operator()(const Polygon& polygon) const { return static_cast<int>(polygon.sides.size()); }
  int operator()(const auto& /*round*/) const { return 0; }
};

int count(const ferry::view_t<std::variant<Polygon, float>, ferry::cpu_backend>& shape) {
  return std::visit(corners{}, shape);
}

int main() {}
