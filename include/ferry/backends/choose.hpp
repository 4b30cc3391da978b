// Finds the back ends that this file was compiled for.
#pragma once

#include <cstdlib>
#include <ferry/backends/cpu/backend.hpp>
#include <ferry/backends/list.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/errors.hpp>
#include <ferry/core/types/text.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace ferry {
namespace detail {

// Returns the N of "kind:N", 0 for "kind" alone, and -1 for anything else.
inline int ordinal_in(std::string_view name, std::string_view kind) {
  if (name == kind) return 0;
  if (!name.starts_with(kind) || name[kind.size()] != ':') return -1;
  const std::string_view digits = name.substr(kind.size() + 1);
  if (digits.empty() || digits.size() > 9) return -1;
  int ordinal = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return -1;
    ordinal = ordinal * 10 + (digit - '0');
  }
  return ordinal;
}

template <class Entry>
int ordinal_for(std::string_view name) {
  return Entry::numbered ? ordinal_in(name, Entry::name) : name == Entry::name ? 0 : -1;
}

template <class Entry>
concept is_compiled_in = requires { typename Entry::backend; };

template <std::size_t... N>
auto list_entries(std::index_sequence<N...>) -> decltype((
    type_list<>{} + ... +
    std::conditional_t<std::is_void_v<decltype(entry_at(index_constant<N>{}))>, type_list<>,
                       type_list<decltype(entry_at(index_constant<N>{}))>>{}));

using backend_entries = decltype(list_entries(std::make_index_sequence<most_entries>{}));

template <class... Entry>
[[noreturn]] FERRY_DETAIL_RARE void throw_no_backend(type_list<Entry...>, std::string_view name,
                                                     bool from_environment) {
  const char* const source = from_environment ? " (from FERRY_BACKEND)" : "";
  const char* remedy = nullptr;
  if (((ordinal_for<Entry>(name) >= 0 && (remedy = Entry::remedy) != nullptr) || ...)) {
    throw backend_unavailable(join(
        {"the back end \"", name, "\"", source, " is not compiled into this program. ", remedy}));
  }
  std::string names = "auto, cpu";
  std::size_t left = sizeof...(Entry);
  ((names = join({names, --left > 0 ? ", " : " and ", Entry::name, Entry::numbered ? "[:N]" : ""})),
   ...);
  throw backend_unavailable(
      join({"no back end is called \"", name, "\"", source, ". The names are ", names}));
}

template <class Entry, class F>
void visit_devices([[maybe_unused]] F& f) {
  if constexpr (is_compiled_in<Entry>) {
    for ([[maybe_unused]] const auto& backend : driver<typename Entry::backend>::available()) {
      if constexpr (Entry::numbered) {
        f(backend);
      } else {
        f(typename Entry::backend{});
      }
    }
  }
}

template <class F, class All>
decltype(auto) call_with_backend(type_list<>, All all, std::string_view name, bool from_environment,
                                 F& f) {
  if (name != "cpu" && name != "auto") throw_no_backend(all, name, from_environment);
  return f(cpu_backend{});
}

template <class Entry, class... Rest, class F, class All>
decltype(auto) call_with_backend(type_list<Entry, Rest...>, All all, std::string_view name,
                                 bool from_environment, F& f) {
  if constexpr (is_compiled_in<Entry>) {
    const int ordinal = name == "auto" && Entry::has_gpu() ? 0 : ordinal_for<Entry>(name);
    if constexpr (Entry::numbered) {
      if (ordinal >= 0) {
        synchronize(typename Entry::backend{ordinal});  // throws if there is no such device
        return f(typename Entry::backend{ordinal});
      }
    } else if (ordinal >= 0) {
      return f(typename Entry::backend{});
    }
  }
  return call_with_backend(type_list<Rest...>{}, all, name, from_environment, f);
}

}  // namespace detail

inline namespace FERRY_DETAIL_BACKEND_SET {
inline namespace FERRY_DETAIL_CHECKED_OR_NOT {

/// Calls `f(backend)` for each back end that is compiled in and has a device.
template <class F>
void for_each_backend(F&& f) {
  f(cpu_backend{});
  [&]<class... Entry>(detail::type_list<Entry...>) {
    (detail::visit_devices<Entry>(f), ...);
  }(detail::backend_entries{});
}

/// Returns `f(backend)` for the one named. "auto" is $FERRY_BACKEND, else the first GPU, else the
/// CPU. Throws `backend_unavailable`, with the reason.
template <class F>
decltype(auto) with_backend(std::string_view name, F&& f) {
  const char* chosen = std::getenv("FERRY_BACKEND");
  if (name == "auto" && chosen != nullptr && *chosen != '\0') name = chosen;
  return detail::call_with_backend(detail::backend_entries{}, detail::backend_entries{}, name,
                                   name.data() == chosen, f);
}

}  // namespace FERRY_DETAIL_CHECKED_OR_NOT
}  // namespace FERRY_DETAIL_BACKEND_SET
}  // namespace ferry
