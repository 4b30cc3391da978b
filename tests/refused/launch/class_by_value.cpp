// The errors must mention: FERRY_CLASS reference
#include <ferry/ferry.hpp>
#include <vector>

struct Mesh {
  std::vector<int> values;
};
FERRY_CLASS(Mesh, values);

#ifdef CORRECTED
FERRY_KERNEL(clear, ferry::index_t i, Mesh& mesh) { mesh.values[i] = 0; }
#else
FERRY_KERNEL(clear, ferry::index_t i, Mesh mesh) { mesh.values[i] = 0; }
#endif

int main() {
  Mesh mesh{{1}};
  ferry::launch(clear, 1, mesh);
}
