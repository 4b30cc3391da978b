// The errors must mention: key number
#include <ferry/ferry.hpp>
#include <string>

int main() {
#ifdef CORRECTED
  using key = int;
#else
  using key = std::string;
#endif
  return static_cast<int>(ferry::make_hash_map<key, int>(ferry::cpu_backend{}, 4).size());
}
