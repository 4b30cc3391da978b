// The errors must mention: shape order FERRY_DERIVED
#include <ferry/ferry.hpp>
#include <memory>

struct Shape {
  virtual ~Shape() = default;
  virtual float area() const = 0;
};
struct Disc final : Shape {
  float radius = 1;
  float area() const override { return 3 * radius * radius; }
};
FERRY_CLASS(Disc, radius);
#ifdef CORRECTED
FERRY_DERIVED(Shape, Disc);
#endif

struct Scene {
  std::unique_ptr<Shape> shape;
};
FERRY_CLASS(Scene, shape);

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Scene()); }

#ifndef CORRECTED
FERRY_DERIVED(Shape, Disc);
#endif
