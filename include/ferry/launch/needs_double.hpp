// Refuses a launch whose arguments hold a double, on a device that has none.
#pragma once

#include <complex>
#include <ferry/core/types/complex.hpp>
#include <ferry/launch/range.hpp>
#include <ferry/memory/inspect/schema.hpp>
#include <ferry/rules/base/search.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

template <class T>
inline constexpr bool is_double = std::is_same_v<T, double> || std::is_same_v<T, complex<double>> ||
                                  std::is_same_v<T, std::complex<double>>;

struct double_check {
  template <class T>
  static constexpr bool enters = true;

  template <class T, class... Path>
  static constexpr auto violations() {
    return violation_if<is_double<T>, double_check, T, Path...>{};
  }
};

// Finds the path to the first double in a type. A recursive type is entered once.
FERRY_DETAIL_RARE inline bool find_double(const type_descriptor& type, const path_node* path,
                                          worklist& seen, std::string& found) {
  if (type.schema->kind == type_schema::real_number && type.size == sizeof(double))
    return found = text_of(path), true;
  if (!seen.is_first_visit({&type, 0})) return false;
  for (const auto& part : type.schema->parts) {
    const path_node here{path, {part.name}};
    if (find_double(part.type(), &here, seen, found)) return true;
  }
  return false;
}

// `number` is 0 for the kernel itself.
template <class Value>
void refuse_double_in(std::string_view kernel, const std::string& device, int number) {
  if constexpr (violations_in<double_check, Value>::size > 0) {
    worklist seen(worklist::one_thread);
    std::string path;
    find_double(schema_of<Value>(), nullptr, seen, path);
    refuse_launch(kernel, {argument_text(number), path.empty() ? "" : join({", field ", path, ","}),
                           " holds a double, and ", device,
                           " has none. Convert it with ferry::adapt(ferry::precision<float>, x)."});
  }
}

// Only a driver whose devices may lack double has `has_double()`.
template <class... Value, class Backend>
void check_double([[maybe_unused]] const std::optional<Backend>& found,
                  [[maybe_unused]] std::string_view kernel) {
  if constexpr (requires(driver<Backend> device) { device.has_double(); }) {
    const Backend backend = found.value_or(Backend{});
    if (driver<Backend>{backend}.has_double()) return;
    int number = 0;
    using form = view_form<access_of<Backend>>;
    (refuse_double_in<form_t<form, Value>>(kernel, backend.name(), number++), ...);
  }
}

}  // namespace ferry::detail
