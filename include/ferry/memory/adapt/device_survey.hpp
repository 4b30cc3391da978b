// Finds, on a device, all the memory that some handles reach. device_clone.hpp then copies it, and
// device_copy.hpp copies into it. A function that gives false leaves the work to the host.
#pragma once

#include <bit>
#include <ferry/memory/adapt/address_table.hpp>
#include <ferry/memory/adapt/device_calls.hpp>
#include <ferry/memory/inspect/reader.hpp>

namespace ferry::detail {

// An array or a box of plain elements.
template <class T>
concept holds_flat_range = !is_map<range_t<T>> && is_plain<element_of<range_t<T>>>;

class device_survey {
 public:
  struct handle {
    std::shared_ptr<block> owner;
    growable<std::byte> root;  // the view that it owns
    std::uint32_t type;
    bool is_flat;
    bool is_alone = false;  // after `clone_to`: nothing else leads into its block
  };

  // The device must outlast it.
  explicit device_survey(const device_calls& device) : device_(device), table_(device.tables()) {}

  template <class T>
  void add(const T& x) {
    using root = host_view_t<range_t<T>>;
    const auto view = std::bit_cast<root>(as_range(x));
    add(rule_of<T>::owner_of(x), &view, sizeof(view), table_.add<root>(), holds_flat_range<T>);
  }

  // Gives each handle a copy of what it reaches. They share what they shared before.
  bool clone_to(const device_calls& target);

  // For one handle, and another survey that has been cloned to this device. True if `take_values`
  // can give the first the values of the second, which must last until then.
  bool can_take(const device_survey& source);
  void take_values();

  growable<handle> handles;
  growable<reach_map::segment> segments;

 private:
  struct known_block {
    std::shared_ptr<block> memory;
    bool is_own;  // a handle has it
  };
  struct candidate;
  struct destination;

  void add(const std::shared_ptr<block>& owner, const void* root, std::size_t bytes,
           std::uint32_t type, bool is_flat);
  template <class F>
  void for_each_range(const handle& x, const F& f) const;
  // The host's threads want long runs, where a GPU's neighbours want neighbouring words.
  bool has_few_threads() const { return device_.tables() != virtual_table::tagged; }
  void add_block(std::shared_ptr<block> first, bool is_own);
  void list_segments();
  bool mark();
  void prepare_scratch(std::uint64_t room);
  bool walk(address_walk::pass_type pass);
  void rank(growable<destination>& all);
  void place(growable<destination>& all);
  bool write_copies();
  void give_handles(const growable<destination>& all);

  const device_calls& device_;
  address_table table_;
  growable<known_block> blocks_;  // that may be reached
  growable<walk_task> roots_;
  std::uint32_t destination_count_ = 0;
  growable<std::uint64_t> chunks_;
  growable<compaction::kept_chunk> kept_;

  std::shared_ptr<block> scratch_;
  address_walk job_{};
  walk_task* lists_ = nullptr;
  compaction::kept_chunk* kept_there_ = nullptr;
  std::uint64_t* roots_there_ = nullptr;
  reach_map::findings found_{};
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/adapt/device_survey_impl.hpp>
#endif
