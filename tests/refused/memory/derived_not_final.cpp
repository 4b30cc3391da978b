// The errors must mention: Circle final
#include <ferry/ferry.hpp>

struct Shape {
  virtual ~Shape() = default;
};
#ifdef CORRECTED
struct Circle final : Shape {};
#else
struct Circle : Shape {};
#endif
FERRY_CLASS(Circle);
FERRY_DERIVED(Shape, Circle);

int main() {}
