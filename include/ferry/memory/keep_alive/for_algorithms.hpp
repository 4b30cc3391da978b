// An algorithm that assigns nested elements makes the output's rows point into the inputs' blocks.
// The output's block keeps those, and lets go of the ones that no row uses any more.
#pragma once

#include <ferry/memory/inspect/members.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <initializer_list>

namespace ferry::detail {

// Lasts until the algorithm's work is queued.
class algorithm_keep_alive {
 public:
  // Either side may be any value with arrays or views in it.
  algorithm_keep_alive(any_value out, std::initializer_list<any_value> inputs);
  algorithm_keep_alive(const algorithm_keep_alive&) = delete;
  algorithm_keep_alive& operator=(const algorithm_keep_alive&) = delete;
  ~algorithm_keep_alive();

 private:
  growable<std::shared_ptr<block>> borrowers_;
};

template <class T>
any_value contents_if_lending([[maybe_unused]] const T& x) {
  if constexpr (std::is_class_v<T>) {
    if constexpr (has_any<T, fact::has_handle | fact::viewing>) return contents(x);
  }
  return {};
}

struct no_keep_alive {};

template <class Row, class Out, class... In>
[[nodiscard]] auto keep_rows_alive([[maybe_unused]] const Out& out,
                                   [[maybe_unused]] const In&... in) {
  if constexpr (is_plain<Row>) {
    return no_keep_alive{};
  } else {
    return algorithm_keep_alive(contents(out), {contents_if_lending(in)...});
  }
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/keep_alive/for_algorithms_impl.hpp>
#endif
