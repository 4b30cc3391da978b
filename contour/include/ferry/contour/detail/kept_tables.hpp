// Keeps the case tables on each device, so that they are uploaded once.
#pragma once

#include <ferry/contour/detail/case_tables.hpp>
#include <map>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>

namespace ferry::contour::detail {

template <class Backend>
using tables_on = case_tables<array<cell_case, Backend>, array<vector3<float>, Backend>>;

template <class Backend, class Tables>
tables_on<Backend> borrowed(const Backend& backend, Tables& tables) {
  return {wrap(backend, tables.cases.data(), std::ssize(tables.cases)),
          wrap(backend, tables.corner_offsets.data(), std::ssize(tables.corner_offsets))};
}

/// The tables belong to the device's `main` queue, as they would keep any other queue alive. They
/// are never freed, because a GPU's runtime may shut down before static objects are destroyed.
template <class Backend>
tables_on<Backend> kept_on(const Backend& main, const Backend& queue) {
  static std::mutex mutex;
  static auto& kept = *new std::map<std::string, tables_on<Backend>>;
  const std::lock_guard lock(mutex);
  auto found = kept.find(main.name());
  if (found == kept.end()) {
    const tables_on<Backend> sent = adapt(main, std::as_const(host_case_tables()));
    synchronize(main);
    found = kept.emplace(main.name(), sent).first;
  }
  return queue == main ? found->second : borrowed(queue, found->second);
}

template <class Backend>
tables_on<Backend> tables_for(const Backend& backend) {
  if constexpr (std::is_same_v<Backend, cpu_backend>) {
    return borrowed(backend, host_case_tables());
  } else if constexpr (requires { Backend(backend.ordinal()); }) {
    return kept_on(Backend(backend.ordinal()), backend);
  } else if constexpr (std::is_constructible_v<Backend, std::string_view>) {  // any_backend
    return kept_on(Backend(std::string_view(backend.name())), backend);
  } else {
    return adapt(backend, std::as_const(host_case_tables()));
  }
}

}  // namespace ferry::contour::detail
