// The errors must mention: shared_ptr ferry::copy material
#include <ferry/ferry.hpp>
#include <memory>

struct Body {
#ifdef CORRECTED
  std::unique_ptr<double> material;
#else
  std::shared_ptr<double> material;
#endif
};
FERRY_CLASS(Body, material);

int main() {
  const Body body;
  auto sent = ferry::adapt(ferry::cpu_backend{}, body);
  ferry::resend<"material">(sent, body);
}
