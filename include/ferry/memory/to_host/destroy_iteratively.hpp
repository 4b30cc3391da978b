// Empties a host value of a recursive type piece by piece, where its own destructor would recurse
// once per node.
#pragma once

#include <ferry/core/host/growable.hpp>
#include <ferry/memory/to_host/blanks.hpp>
#include <ferry/rules/traversals/descriptor.hpp>

namespace ferry::detail {

class iterative_destroyer final : part_visitor {
 public:
  // If there is no memory for the list, the rest is left to the ordinary destructors.
  static void run(const void* object, const type_descriptor& type) noexcept try {
    iterative_destroyer self;
    self.part({}, object, type);
    while (!self.pending_.empty()) {
      const piece next = self.pending_.back();
      self.pending_.pop_back();
      next.type != nullptr ? self.part({}, next.object, *next.type) : next.empty(next.object);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }

 private:
  // An element to look into, or its container, which is emptied after that.
  struct piece {
    const void* object;
    const type_descriptor* type;
    void (*empty)(const void*);
  };

  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if ((type.facts & fact::recursive) != 0) type.open(object, *this);
  }
  bool member(const void* /*object*/, const type_descriptor& /*type*/) override { return false; }

  void elements(const void* holder, const element_range& range) override {
    if (range.empty == nullptr || range.count == 0) return;
    if (!range.alone) return range.empty(holder);
    const auto count = static_cast<std::size_t>(range.count);
    growable<const void*> apart;
    if (range.list != nullptr) range.list(holder, apart.extend(count));
    pending_.push_back({holder, nullptr, range.empty});
    for (std::size_t i = 0; i < count; ++i) {
      const void* const element =
          apart.empty() ? static_cast<const char*>(range.data) + i * range.element->size : apart[i];
      pending_.push_back({element, range.element, nullptr});
    }
  }

  growable<piece> pending_;
};

template <class T>
void destroy_iteratively([[maybe_unused]] T& x) noexcept {
  if constexpr (has_any<T, fact::recursive>) iterative_destroyer::run(&x, contents_of<T>());
}

// Holds a value, blank at first, whose destruction does not recurse.
template <class T>
struct destroyed_iteratively {
  T value = blank<T>();
  ~destroyed_iteratively() { detail::destroy_iteratively(value); }
};

}  // namespace ferry::detail
