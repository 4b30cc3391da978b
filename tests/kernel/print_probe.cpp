// One print, whose device code tests/backends/{cuda,hip}/print-format read.
#include <ferry/kernel/print.hpp>

__global__ void probe(bool flag, const char* text, int number) {
  ferry::print("a {} b {} c {}\n", flag, text, number);
}
