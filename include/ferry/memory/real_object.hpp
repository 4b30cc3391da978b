// On the CPU a FERRY_CLASS that is adapted by itself is a real object, if Ferry can construct one.
#pragma once

#include <ferry/memory/builder.hpp>
#include <memory>
#include <utility>

namespace ferry::detail {

template <class T, class Backend>
constexpr bool becomes_real_object() {
  if constexpr (is_image_handle<T>) {
    return becomes_real_object<typename rule_of<T>::contents, Backend>();
  } else if constexpr (is_gpu<Backend> || !is_own_class<T> || is_base_class<T> || is_plain<T>) {
    return false;
  } else {
    return !has_any<T, fact::unbuildable>;
  }
}

template <class Handle, class Backend, class From>
Handle real_object(const Backend& backend, const From& from) {
  using object = typename rule<Handle>::contents;
  std::shared_ptr<block> memory = new_block(backend, sizeof(object), alignof(object));
  auto* const made = ::new (static_cast<void*>(memory->data())) object(blank<object>());
  std::shared_ptr<block> owner(memory.get(), [memory, made](block* /*same*/) mutable {
    detail::dismantle(*made);
    made->~object();
    memory.reset();
  });
  build_into(*made, from, false);
  counters& totals = driver<Backend>{backend}.totals();
  count(totals.transfers, 1);
  count(totals.bytes_to_device, sizeof(object));
  return rule<Handle>::make(backend, std::move(owner), typename rule<Handle>::root(made));
}

}  // namespace ferry::detail
