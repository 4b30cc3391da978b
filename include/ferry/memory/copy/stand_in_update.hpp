// The operations through which assign_stand_in plans a copy. See rules/kinds/stand_ins.hpp.
#pragma once

#include <ferry/memory/copy/copy_plan.hpp>
#include <ferry/memory/transfer/strided_copies.hpp>
#include <utility>

namespace ferry::detail {

template <class Updater>
class stand_in_update {
 public:
  explicit stand_in_update(const Updater& outer) : pass_(outer) {}

  template <class To, class From>
  void run(To& to, const From& from) {
    if constexpr (has_stand_in<From>) {
      owns_source = is_strided<From>;
      with_stand_in(from, pass_.builder_.source, [&]<class Contents>(Contents contents) {
        run(to, pass_.plan_->work.template make<Contents>(std::move(contents)));
      });
    } else if constexpr (has_stand_in<To>) {
      assign_stand_in(to, from, *this);
    } else {
      zip(pass_, to, from);
    }
  }

  [[noreturn]] void fail(text_pieces why) const { copy_plan::fail(pass_.path_, why); }

  // Whether the destination is the caller's own object, not a host copy, and is really written.
  bool is_direct() const { return !pass_.target_.on_device && pass_.compared_ == nullptr; }

  // Copies at once, outside the plan. `to` must be new, and nothing else may refer to it.
  template <class To, class From>
  void copy_now(To& to, const From& from) const {
    copy_plan::run({false, true}, [&](copy_plan& plan) {
      Updater inner(plan);
      inner.builder_.source = pass_.builder_.source;
      inner.path_ = pass_.path_;
      zip(inner, to, from);
    });
  }

  template <class Host, class From>
  Host read_as(const From& from) const {
    Host made;
    pass_.builder_.fill_now(made, from);
    return made;
  }

  // `part`, `from_host` and `elements` plan writes through `to`, which may be a temporary range.
  template <class Range, class From>
  void part(Range to, const From& from) const {
    Updater inner = pass_;
    zip(inner, to, from);
  }

  template <class Range, class Host>
  void from_host(Range to, Host from) const {
    Updater inner = pass_;
    inner.builder_.source.on_device = false;
    zip(inner, to, pass_.plan_->work.template make<Host>(std::move(from)));
  }

  // Here `to` must have been read through target().
  template <class Range, class From>
  void elements(Range to, const From& from) {
    pass_.in_image_ = true;
    zip(pass_, to, from);
  }

  reader& target() { return pass_.target_; }

  template <class F>
  void at_last(F f) const {
    pass_.plan_->transfer_last(std::move(f));
  }

  bool owns_source = false;  // the source is a private copy that nothing else will change

 private:
  Updater pass_;
};

}  // namespace ferry::detail
