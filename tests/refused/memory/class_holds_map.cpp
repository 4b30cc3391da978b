// The errors must mention: names FERRY_CLASS std::vector skip
#include <ferry/ferry.hpp>
#include <map>
#include <vector>

struct Part {
  std::map<int, int> names;
};
#ifdef CORRECTED
FERRY_STRUCT(Part, skip(names));
#else
FERRY_STRUCT(Part, names);
#endif

struct Mesh {
  std::vector<Part> parts;
};
FERRY_CLASS(Mesh, parts);

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Mesh()); }
