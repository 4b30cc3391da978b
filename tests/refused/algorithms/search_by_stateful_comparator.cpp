// The errors must mention: comparator iterate state
#include <ferry/ferry.hpp>
#include <map>

struct Order {
#ifdef CORRECTED
  static constexpr bool descending = true;
#else
  bool descending = true;
#endif
  bool operator()(int a, int b) const { return descending ? b < a : a < b; }
};

bool has_one(const ferry::view_t<std::map<int, int, Order>, ferry::cpu_backend>& table) {
  return table.contains(1);
}

int main() {}
