// An algorithm that assigns nested elements makes the output's rows point into the inputs' blocks.
// This makes the output keep those blocks alive. row_sources.hpp has the mechanism.
#pragma once

#include <ferry/memory/inspect/members.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <initializer_list>

namespace ferry::detail {

// An algorithm holds one of these until its work is queued. No source is dropped in that time.
class algorithm_keep_alive {
 public:
  // The output and the inputs may be any values with arrays or views in them.
  algorithm_keep_alive(any_value out, std::initializer_list<any_value> inputs);
  algorithm_keep_alive(const algorithm_keep_alive&) = delete;
  algorithm_keep_alive& operator=(const algorithm_keep_alive&) = delete;
  ~algorithm_keep_alive();

 private:
  growable<std::shared_ptr<block>> dependents_;
};

struct no_keep_alive {};

template <class Row, class Out, class... In>
[[nodiscard]] auto keep_rows_alive([[maybe_unused]] const Out& out,
                                   [[maybe_unused]] const In&... in) {
  if constexpr (is_plain<Row>) {
    return no_keep_alive{};
  } else {
    return algorithm_keep_alive(contents(out),
                                {contents_if<fact::has_handle | fact::viewing>(in)...});
  }
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/keep_alive/for_algorithms_impl.hpp>
#endif
