// The errors must mention: make_soa column
#include <ferry/ferry.hpp>
#include <vector>

struct Point {
  float x;
  float y;
};
FERRY_STRUCT(Point, x, y);

int main() {
  std::vector<float> values;
#ifdef CORRECTED
  (void)ferry::make_soa<Point>(values, values);
#else
  (void)ferry::make_soa<Point>(values);
#endif
}
