// Copies nested arrays within a device, or to another of its kind: first the blocks as they are,
// and then a kernel turns the addresses in them.
#pragma once

#include <ferry/backends/bytes/peers.hpp>
#include <ferry/memory/relocator.hpp>
#include <optional>
#include <vector>

namespace ferry::detail {

// Is the mapper for two passes over the value: one notes its handles, and one makes the new ones.
template <class Backend>
class device_cloner {
 public:
  using form = adapted_form<Backend>;

  explicit device_cloner(const Backend& target) : target_(target) {}

  template <class T>
  T replace(const T& x) {
    using its = rule_of<T>;
    using root = host_view_t<typename its::root>;
    const std::shared_ptr<block>& owner = its::owner_of(x);
    if (has_copied_) {
      const handle& moved = handles_[next_++];
      return its::make(
          target_, moved.owner,
          std::bit_cast<typename its::root>(*reinterpret_cast<const root*>(moved.root.data())));
    }
    handle& noted = handles_.emplace_back(handle{host_buffer(sizeof(root)), owner});
    ::new (static_cast<void*>(noted.root.data())) root(std::bit_cast<root>(its::root_of(x)));
    if constexpr (has_any<root, fact::custom>) {
      is_possible_ = false;
    } else {
      noted.type = turner_.finder.add(layout_of<root>());
    }
    if (owner == nullptr) return x;
    if (!source_) source_ = its::backend_of(x);
    is_possible_ = is_possible_ && *source_ == its::backend_of(x);
    if constexpr (is_flat_array<T>) {
      add_segment(address_of(x), bytes_of(x), false);
    } else {
      add_segment(owner->data(), owner->bytes(), true);
      if constexpr (is_sequence<root>) {
        noted.outermost = bytes_of(x) == owner->outermost.size() ? bytes_of(x) : 0;
        // A small part of a block is better packed anew.
        if (2 * bytes_of(x) < owner->outermost.size()) is_possible_ = false;
      }
    }
    return x;
  }

  // Between the passes. False if the host has to do it.
  bool copy(bool shares_arrays) {
    if (!is_possible_ || !turner_.finder.is_complete || pieces_.empty()) return false;
    if (shares_arrays && *source_ == target_) return false;
    if (!copy_segments()) return false;
    std::vector<relocation::task> outermost;
    if (!turn_roots(outermost) || !turner_.turn_elements(target_, outermost)) return false;
    for (std::size_t i = 0; i < pieces_.size() && turner_.found.links != 0; ++i) {
      for (const piece& other : pieces_) {
        if (pieces_[i].is_nested) pieces_[i].copy->keep_alive(other.copy->shared_from_this());
      }
    }
    return has_copied_ = true;
  }

 private:
  struct handle {
    host_buffer root;
    std::shared_ptr<block> owner;
    std::uint32_t type = 0;
    std::size_t outermost = 0;  // its bytes, if it has all of a block's outermost elements
  };
  struct piece {
    const std::byte* first;
    const std::byte* end;
    bool is_nested;
    bool is_shared = false;
    std::shared_ptr<block> copy = nullptr;
  };

  // Pieces that overlap become one.
  void add_segment(const void* data, std::size_t bytes, bool is_nested) {
    const auto* const first = static_cast<const std::byte*>(data);
    piece added{first, first + bytes, is_nested};
    for (std::size_t i = pieces_.size(); i-- > 0;) {
      const piece& other = pieces_[i];
      if (number_of(other.first) >= number_of(added.end) ||
          number_of(added.first) >= number_of(other.end))
        continue;
      if (number_of(other.first) < number_of(added.first)) added.first = other.first;
      if (number_of(other.end) > number_of(added.end)) added.end = other.end;
      added.is_nested |= other.is_nested;
      added.is_shared = true;
      pieces_.erase(pieces_.begin() + static_cast<index_t>(i));
    }
    if (bytes > 0) pieces_.push_back(added);
  }

  bool copy_segments() {
    for (piece& next : pieces_) {
      const auto bytes = static_cast<std::size_t>(next.end - next.first);
      const std::size_t lead =
          next.is_nested || next.is_shared ? number_of(next.first) % turner_.finder.alignment : 0;
      next.copy = new_block(target_, lead + bytes, turner_.finder.alignment);
      if (next.is_nested) next.copy = block::as_nested(std::move(next.copy));
      turner_.segments.push_back({number_of(next.first), next.copy->data() + lead, bytes});
      if (!copy_on_devices(target_, turner_.segments.back().to, *source_, next.first, bytes))
        return false;
    }
    return true;
  }

  // On the host, with the kernel's own code.
  bool turn_roots(std::vector<relocation::task>& outermost) {
    for (handle& next : handles_) {
      relocation::task tasks[2] = {};  // a map has keys and values
      relocation::findings found{};
      const relocation job{turner_.finder.steps.data(),
                           turner_.finder.types.data(),
                           turner_.segments.data(),
                           static_cast<std::uint32_t>(turner_.segments.size()),
                           UINT32_MAX,
                           tasks,
                           2,
                           &found};
      const relocation::type& root = turner_.finder.types[next.type];
      job.turn_all(next.root.data(), root);
      if (found.lost != 0) return false;
      outermost.insert(outermost.end(), tasks, tasks + found.tasks);

      next.owner = nullptr;
      for (std::uint32_t s = root.first_step; s < root.last_step; ++s) {
        const auto* const first = std::bit_cast<const std::byte*>(
            first_word(next.root.data() + turner_.finder.steps[s].offset));
        for (const piece& each : pieces_) {
          if (!each.copy->holds(first, 1)) continue;
          // A map's keys and values in two blocks would need both.
          if (next.owner != nullptr && next.owner != each.copy) return false;
          next.owner = each.copy;
          if (next.outermost > 0) next.owner->outermost = {first, next.outermost};
        }
      }
    }
    return true;
  }

  const Backend& target_;
  std::optional<Backend> source_;
  relocator<Backend> turner_;
  std::vector<handle> handles_;
  std::vector<piece> pieces_;
  bool is_possible_ = true;
  bool has_copied_ = false;
  std::size_t next_ = 0;
};

// It is nothing but handles on that kind of back end, and plain values.
template <class T, class Backend>
concept may_clone_on_device =
    is_gpu<Backend> && has_any<T, fact::resident> &&
    !has_any<T, fact::owning | fact::borrowing | fact::viewing | fact::custom | fact::imaged |
                    fact::linking | fact::class_handle | fact::class_inside> &&
    std::is_same_v<adapted_t<T, Backend>, T>;

}  // namespace ferry::detail
