// What assign_stand_in may ask of the pass that plans a copy. See rules/kinds/stand_ins.hpp.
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

  // The destination is the caller's own, and no image of one on a back end.
  bool is_direct() const { return !pass_.target_.on_device && pass_.compared_ == nullptr; }

  // `to` is new, and nothing else refers to it.
  template <class To, class From>
  void copy_now(To& to, const From& from) const {
    const auto prepare = [&](copy_plan& plan) {
      Updater inner(plan);
      inner.builder_.source = pass_.builder_.source;
      inner.path_ = pass_.path_;
      zip(inner, to, from);
    };
    copy_plan::run(
        {false, true},
        [](copy_plan& plan, const void* f) { (*static_cast<decltype(&prepare)>(f))(plan); },
        &prepare);
  }

  template <class Host, class From>
  Host read_as(const From& from) const {
    Host made;
    pass_.builder_.fill_now(made, from);
    return made;
  }

  // These three plan writes to a range, which may be a temporary.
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

  // `to` has been found through target().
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

  bool owns_source = false;  // it is a copy that nothing else will change

 private:
  Updater pass_;
};

}  // namespace ferry::detail
