// The errors must mention: reference count_into
#include <ferry/ferry.hpp>

struct Herd {
  int size = 3;
#ifdef CORRECTED
  void count_into(int& total) const { total += size; }
#else
  void count_into([[maybe_unused]] int total) const {}
#endif
};
FERRY_CLASS(Herd, size);

int main() {
  int total = 0;
  ferry::call(ferry::method<&Herd::count_into>, Herd(), ferry::inout(total));
}
