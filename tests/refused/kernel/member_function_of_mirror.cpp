// The errors must mention: first FERRY_CLASS
#include <ferry/ferry.hpp>
#include <vector>

struct Mesh {
  std::vector<int> values;
  int& first() { return values[0]; }
};
#ifdef CORRECTED
FERRY_CLASS(Mesh, values);
#else
FERRY_STRUCT(Mesh, values);
#endif

FERRY_KERNEL(clear, ferry::index_t, auto& mesh) { mesh.first() = 0; }

int main() {
  Mesh mesh{{1}};
  ferry::launch(clear, 1, mesh);
}
