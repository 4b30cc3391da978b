// The errors must mention: one_argument_for_each_pair
#include <ferry/ferry.hpp>
#include <vector>

int main() {
#ifdef CORRECTED
  ferry::print("{} {}\n", 1, 2);
#else
  ferry::print("{} {}\n", 1);
#endif
}
