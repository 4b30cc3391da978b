// Copies one nested array into another on a device, where the two lie alike in their blocks.
#pragma once

#include <ferry/memory/copy_plan.hpp>
#include <ferry/memory/device_clone.hpp>

namespace ferry::detail {

template <class T>
inline constexpr bool may_copy_on_device = false;
template <class T, class Backend, int N>
inline constexpr bool may_copy_on_device<array<T, Backend, N>> =
    !is_plain<T> && may_clone_on_device<array<T, Backend, N>, Backend> &&
    !has_any<T, fact::private_state | fact::read_only | fact::custom | fact::imaged>;

// The source's block is copied to the target's device, and checked there against the target. False
// if they differ in more than their values; the host then has to do it, or to say what differs.
template <class T, class Backend, int N>
bool plan_copy_on_device(copy_plan& plan, const array<T, Backend, N>& to,
                         const array<T, Backend, N>& from) {
  using its = rule<array<T, Backend, N>>;
  const std::shared_ptr<block>& source = its::owner_of(from);
  const std::shared_ptr<block>& target = its::owner_of(to);
  if (source == nullptr || target == nullptr || source == target || to.empty() ||
      shape_of(to) != shape_of(from) || to.size() > UINT32_MAX ||
      2 * bytes_of(from) < source->outermost.size())
    return false;

  relocator<Backend> turner;
  turner.finder.add(layout_of<host_view_t<typename its::root>>());
  if (!turner.finder.is_complete || turner.finder.meets_read_only) return false;
  const std::size_t lead = number_of(source->data()) % turner.finder.alignment;
  std::shared_ptr<block> staged;
  std::byte* outermost = nullptr;
  try {
    // The plan takes it to be as long as the target.
    const std::size_t bytes = source->bytes() > target->bytes() ? source->bytes() : target->bytes();
    staged = new_block(to.backend(), lead + bytes, turner.finder.alignment);
    std::byte* const first = staged->data() + lead;
    outermost = first + (number_of(address_of(from)) - number_of(source->data()));
    turner.segments.push_back({number_of(source->data()), first, source->bytes()});
    const relocation::task all{outermost, static_cast<std::uint32_t>(to.size()),
                               turner.finder.steps[0].element};
    if (!copy_on_devices(to.backend(), first, from.backend(), source->data(), source->bytes()) ||
        !turner.turn_elements(to.backend(), {all},
                              number_of(address_of(to)) - number_of(outermost)))
      return false;
  } catch (const out_of_memory&) {
    return false;
  }
  plan.transfer(target->data(), staged->data(), target->bytes(),
                [to, staged, outermost, ready = std::move(turner)] {
                  ready.write_to_twin(to.backend());
                  driver<Backend>{to.backend()}.copy(address_of(to), outermost, bytes_of(to));
                });
  return true;
}

}  // namespace ferry::detail
