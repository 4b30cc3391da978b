// The errors must mention: to_columns to_rows
#include <ferry/ferry.hpp>
#include <vector>

struct Particle {
  float x;
  int id;
};
FERRY_STRUCT(Particle, x, id);

int main() {
  const ferry::soa<Particle> host(std::vector<Particle>(3));
  const auto rows =
      ferry::adapt(ferry::cpu_backend{}, std::vector<Particle>(host.begin(), host.end()));
  auto columns = ferry::adapt(ferry::cpu_backend{}, host);
#ifdef CORRECTED
  ferry::copy(columns, ferry::to_columns(rows));
#else
  ferry::copy(columns, rows);
#endif
}
