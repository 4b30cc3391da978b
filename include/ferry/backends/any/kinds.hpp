// The back ends that any file of the program has, so that a file which lacks one can still name it.
#pragma once

#include <atomic>
#include <cstdlib>
#include <ferry/backends/any/erased.hpp>
#include <ferry/core/host/process.hpp>

namespace ferry::detail {

struct backend_kind {
  bool (*has_gpu)();
  int (*devices)();
  erased_backend::pointer (*make)(int ordinal);
};

template <class Entry, class Backend = typename Entry::backend>
inline constexpr backend_kind kind_for{
    Entry::has_gpu, [] { return static_cast<int>(driver<Backend>::available().size()); },
    []([[maybe_unused]] int ordinal) {
      if constexpr (Entry::numbered) {
        return erased<Backend>::of(Backend{ordinal});
      } else {
        return erased<Backend>::of(Backend{});
      }
    }};

struct device_kinds {
  static constexpr const char* process_name = "device kinds";
  std::atomic<const backend_kind*> known[most_entries] = {};
};

// Returns null if no file of the program was compiled for that back end.
template <class Entry>
const backend_kind* find_kind([[maybe_unused]] std::size_t kind) {
  if constexpr (is_compiled_in<Entry>) {
    return &kind_for<Entry>;
  } else {
    return process_wide<device_kinds>().known[kind];
  }
}

template <class Entry>
void offer_kind() {
  if constexpr (is_compiled_in<Entry> && Entry::numbered)
    process_wide<device_kinds>().known[kind_of<typename Entry::backend>] = &kind_for<Entry>;
}

template <class... Entry>
bool offer_kinds(type_list<Entry...>) {
  return (offer_kind<Entry>(), ...), true;
}

#if FERRY_DETAIL_HAS_CUDA || FERRY_DETAIL_HAS_HIP || FERRY_DETAIL_HAS_SYCL
[[maybe_unused]] static const bool offers_its_devices = offer_kinds(backend_entries{});
#endif

// Finds a back end by the names and rules of with_backend.
template <class... Entry>
FERRY_DETAIL_RARE erased_backend::pointer backend_named(type_list<Entry...> all,
                                                        std::string_view name) {
  const char* const chosen = std::getenv("FERRY_BACKEND");
  if (name == "auto" && chosen != nullptr && *chosen != '\0') name = chosen;
  const int ordinals[] = {ordinal_for<Entry>(name)...};
  const bool numbered[] = {Entry::numbered...};
  const backend_kind* (*const finders[])(std::size_t) = {find_kind<Entry>...};
  for (std::size_t k = 0; k < sizeof...(Entry); ++k) {
    const backend_kind* const kind = finders[k](k);
    if (kind == nullptr || (name == "auto" ? !kind->has_gpu() : ordinals[k] < 0)) continue;
    erased_backend::pointer found = kind->make(name == "auto" ? 0 : ordinals[k]);
    if (numbered[k]) found->wait();  // throws if there is no such device
    return found;
  }
  if (name != "cpu" && name != "auto") throw_no_backend(all, name, name.data() == chosen);
  return erased<std::conditional_t<never<Entry...>, void, cpu_backend>>::of({});
}

// Calls f(pointer) for each device besides the CPU.
template <class... Entry, class F>
void for_each_device(type_list<Entry...>, const F& f) {
  std::size_t k = 0;
  for (const backend_kind* kind : {find_kind<Entry>(k++)...}) {
    for (int ordinal = 0; kind != nullptr && ordinal < kind->devices(); ++ordinal)
      f(kind->make(ordinal));
  }
}

}  // namespace ferry::detail
