// Compiles the filter and the renderer for every back end, and picks one by name. A second file of
// kernels would compile the back ends again.
#include "tool/engine/engine.hpp"

#include "tool/engine/extraction.hpp"
#include "tool/picture/render_kernels.hpp"

namespace ferry::contour::detail {

std::string resolve_backend(const std::string& name) {
  return with_backend(name, [](auto backend) { return std::string(backend.name()); });
}

extraction run_extraction(const std::string& backend, const dataset& grid, const column& values,
                          std::span<const double> isovalues, int repeat,
                          const std::function<void(count_t)>& starting) {
  const request work{grid, values, isovalues, repeat, starting};
  return with_backend(backend, [&](auto chosen) { return extract_on(chosen, work); });
}

std::vector<std::uint8_t> render(const std::string& backend, const scene& view) {
  return with_backend(backend, [&](auto chosen) { return rendering::render_on(chosen, view); });
}

}  // namespace ferry::contour::detail
