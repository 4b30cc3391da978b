// An algorithm that assigns nested elements makes the output's rows point into the inputs' blocks.
// The output's block keeps those, and lets go of the ones that no row uses any more.
#pragma once

#include <ferry/memory/members.hpp>
#include <ferry/memory/regions.hpp>
#include <initializer_list>

namespace ferry::detail {

// Lasts until the algorithm's work is queued.
class row_loan {
 public:
  // Either side may be any value with arrays or views in it.
  row_loan(any_value out, std::initializer_list<any_value> inputs);
  row_loan(const row_loan&) = delete;
  row_loan& operator=(const row_loan&) = delete;
  ~row_loan();

 private:
  growable<std::shared_ptr<block>> borrowers_;
};

template <class T>
any_value contents_if_lending([[maybe_unused]] const T& x) {
  if constexpr (std::is_class_v<T>) {
    if constexpr (has_any<T, fact::resident | fact::viewing>) return contents(x);
  }
  return {};
}

struct no_loan {};

template <class Row, class Out, class... In>
[[nodiscard]] auto lend_rows([[maybe_unused]] const Out& out, [[maybe_unused]] const In&... in) {
  if constexpr (is_plain<Row>) {
    return no_loan{};
  } else {
    return row_loan(contents(out), {contents_if_lending(in)...});
  }
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/lenders_impl.hpp>
#endif
