// Calls a function with the back end that an any_backend stands for, in its own type.
//
// An inline function may be compiled both by the host compiler and by a GPU's, and the linker keeps
// either. So each file registers its versions of the call in `versions_of`, where the other finds
// them. A lambda that is dispatched must list its captures, as compilers order implicit ones
// differently.
#pragma once

#include <ferry/backends/any/backend.hpp>
#include <optional>
#include <type_traits>

namespace ferry {
namespace detail {

template <class F>
inline void (*versions_of[most_entries])(const erased_backend&, const F&) = {};

template <class F, class Backend>
void call_version(const erased_backend& backend, const F& f) {
  f(erased<Backend>::in(backend));
}

template <class F, class Backend>
inline const bool offers_version =
    (versions_of<F>[kind_of<Backend>] = call_version<F, Backend>, true);

template <class Entry, class F>
bool call_if_entry([[maybe_unused]] const erased_backend& backend, [[maybe_unused]] const F& f) {
  if constexpr (is_compiled_in<Entry>) {
    using typed = typename Entry::backend;
    (void)&offers_version<F, typed>;
    if (backend.kind == kind_of<typed>) return call_version<F, typed>(backend, f), true;
  }
  return false;
}

[[noreturn]] FERRY_DETAIL_RARE inline void refuse_file(const erased_backend& backend,
                                                       std::string_view kernel,
                                                       const char* remedy) {
  const bool is_own = kernel.starts_with("ferry::");
  throw backend_unavailable(
      join({is_own ? "an algorithm" : "kernel ", is_own ? "" : kernel, " cannot run on ",
            backend.name(), ", as the file that calls it lacks that back end. ", remedy}));
}

template <class... Entry, class F>
void dispatch_among(type_list<Entry...>, const erased_backend& backend, std::string_view kernel,
                    const F& f) {
  if (backend.kind == cpu_kind) return f(cpu_backend{});
  if ((call_if_entry<Entry>(backend, f) || ...)) return;
  if (const auto elsewhere = versions_of<F>[backend.kind]) return elsewhere(backend, f);
  const char* const remedies[] = {Entry::remedy...};
  refuse_file(backend, kernel, remedies[backend.kind]);
}

template <class F>
void dispatch(const any_backend& backend, std::string_view kernel, const F& f) {
  dispatch_among(backend_entries{}, driver<any_backend>::inside(backend), kernel, f);
}

}  // namespace detail

/// Returns `f(b)`, where `b` is the back end that `chosen` stands for, in its own type. Throws
/// `backend_unavailable` if this file is not compiled for that one.
template <class F>
auto with_backend(const any_backend& chosen, F&& f) {
  using result = std::remove_cvref_t<decltype(f(cpu_backend{}))>;
  constexpr std::string_view name = "of with_backend";
  if constexpr (std::is_void_v<result>) {
    detail::dispatch(chosen, name, [&f](const auto& backend) { f(backend); });
  } else {
    std::optional<result> made;
    detail::dispatch(chosen, name, [&made, &f](const auto& backend) { made.emplace(f(backend)); });
    return *std::move(made);
  }
}

}  // namespace ferry
