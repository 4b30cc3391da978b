// The errors must mention: Plain FERRY_STRUCT
#include <ferry/ferry.hpp>

struct Plain {
  int x;
};
struct Described {
  int x;
};
FERRY_STRUCT(Described, x);

int main() {
#ifdef CORRECTED
  ferry::soa<Described> rows;
#else
  ferry::soa<Plain> rows;
#endif
}
