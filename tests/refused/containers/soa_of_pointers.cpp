// The errors must mention: raw pointer next
#include <ferry/ferry.hpp>

struct Link {
#ifdef CORRECTED
  int next;
#else
  int* next;
#endif
};
FERRY_STRUCT(Link, next);

int main() {
  ferry::soa<Link> links;
  ferry::copy(links, ferry::adapt(ferry::cpu_backend{}, links));
}
