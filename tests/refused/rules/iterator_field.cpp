// The errors must mention: next iterator index
#include <ferry/ferry.hpp>
#include <vector>

struct Cursor {
  std::vector<int> values;
#ifdef CORRECTED
  ferry::index_t next;
#else
  std::vector<int>::iterator next;
#endif
};
FERRY_CLASS(Cursor, values, next);

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Cursor{}); }
