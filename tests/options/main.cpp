// Exits with 0 if the kernel of the static library ran.
#include <span>

void run(std::span<float> x);

int main() {
  float x[] = {2, 3};
  run(x);
  return x[0] == 5 && x[1] == 10 ? 0 : 1;
}
