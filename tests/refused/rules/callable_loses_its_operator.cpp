// The errors must mention: Scale template ferry_adapt
#include <ferry/ferry.hpp>
#include <vector>

struct Scale {
  std::vector<float> values;
  void operator()(ferry::index_t) const {}
};

template <class Array>
struct AnyScale {
  Array values;
  FERRY_FN void operator()(ferry::index_t) const {}
};

int main() {
#ifdef CORRECTED
  ferry::launch(AnyScale<std::vector<float>>{}, 0);
#else
  ferry::launch(Scale{}, 0);
#endif
}
