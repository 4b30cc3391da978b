// Prepares and launches the kernel that turns the addresses in a bytewise copy of nested data.
#pragma once

#include <ferry/backends/bytes/relocation.hpp>
#include <ferry/memory/array.hpp>
#include <ferry/memory/reader.hpp>
#include <vector>

namespace ferry::detail {

// Lists where the addresses lie in a type, and in all that it reaches, by opening a blank object.
template <class = void>
class address_finder final : part_visitor {
 public:
  std::vector<relocation::step> steps;
  std::vector<relocation::type> types;
  std::size_t alignment = 128;  // that the packer gives to long arrays
  bool is_complete = true;
  bool meets_read_only = false;  // elements, or keys

  std::uint32_t add(const type_descriptor& root) {
    const std::uint32_t number = number_for(root);
    while (types.size() < known_.size()) {
      const type_descriptor& type = *known_[types.size()];
      const auto first = static_cast<std::uint32_t>(steps.size());
      if (type.alignment > alignment) alignment = type.alignment;
      if (type.refers) {
        const host_buffer blank(type.size, type.alignment);
        blank_ = number_of(std::memset(blank.data(), 0, type.size));
        part({}, blank.data(), type);
      }
      types.push_back({first, static_cast<std::uint32_t>(steps.size()), type.size});
    }
    return number;
  }

 private:
  std::uint32_t number_for(const type_descriptor& type) {
    std::uint32_t number = 0;
    while (number < known_.size() && known_[number] != &type) ++number;
    if (number == known_.size()) known_.push_back(&type);
    return number;
  }

  std::uint32_t offset_of(const void* address) const {
    return static_cast<std::uint32_t>(number_of(address) - blank_);
  }

  void part(step /*way*/, const void* object, const type_descriptor& type) override {
    if (!type.refers) return;
    const std::size_t first = steps.size();
    const bool outer = std::exchange(is_optional_, false);
    type.open(object, *this);
    if (std::exchange(is_optional_, outer))
      steps[first].guarded = static_cast<std::uint32_t>(steps.size() - first - 1);
  }

  // An optional's flag. Once that is set, the value is opened too.
  void value_byte(const void* flag) override {
    *static_cast<unsigned char*>(const_cast<void*>(flag)) = 1;
    steps.push_back({offset_of(flag), 0, 0, 0});
    is_optional_ = true;
  }

  void choice(std::size_t /*index*/) override { is_complete = false; }

  // A view has its outer strides, its address and its extents, in that order.
  void elements(const void* holder, const element_range& range) override {
    meets_read_only |= range.read_only;
    const auto rank = static_cast<std::uint32_t>(range.rank);
    steps.push_back(
        {offset_of(holder) + 8 * (rank > 2 ? rank - 2 : 0), 0, rank, number_for(*range.element)});
  }

  std::vector<const type_descriptor*> known_;
  std::uintptr_t blank_ = 0;
  bool is_optional_ = false;
};

template <class Backend>
class relocator {
 public:
  address_finder<std::conditional_t<never<Backend>, int, void>> finder;
  std::vector<relocation::segment> segments;
  relocation::findings found{};

  // Each level ends with a wait, to learn whether another follows.
  bool turn_elements(const Backend& target, const std::vector<relocation::task>& outermost,
                     std::uintptr_t to_twin = 0) {
    constexpr int deepest = 64;
    if (outermost.empty()) return true;
    bool goes_deeper = false;
    for (const relocation::task& each : outermost) {
      const relocation::type& its = finder.types[each.element];
      for (std::uint32_t s = its.first_step; s < its.last_step; ++s) {
        const relocation::type& inner = finder.types[finder.steps[s].element];
        goes_deeper |= finder.steps[s].guarded == 0 && inner.first_step < inner.last_step;
      }
    }
    std::size_t room = 0;
    for (const relocation::segment& each : segments) room += goes_deeper ? each.bytes / 32 + 64 : 0;

    std::vector<std::byte> tables(sizeof(found));
    const auto append = [&](const auto& table) {
      const auto* const first = reinterpret_cast<const std::byte*>(table.data());
      tables.insert(tables.end(), first, first + size_of(table));
      return tables.size() - size_of(table);
    };
    const std::size_t places[] = {append(finder.steps), append(finder.types), append(segments)};
    const std::size_t piece_room = to_twin != 0 ? segments[0].bytes / 16 + 1 : 0;
    scratch_ =
        new_block(target, tables.size() + 2 * room * sizeof(relocation::task) + 8 * piece_room, 16);
    std::byte* const base = scratch_->data();
    const driver<Backend> device{target};
    device.upload(base, tables.data(), tables.size());

    auto* const lists = reinterpret_cast<relocation::task*>(base + tables.size());
    relocation& job = job_ = {reinterpret_cast<relocation::step*>(base + places[0]),
                              reinterpret_cast<relocation::type*>(base + places[1]),
                              reinterpret_cast<relocation::segment*>(base + places[2]),
                              static_cast<std::uint32_t>(segments.size()),
                              32,
                              lists,
                              room,
                              reinterpret_cast<relocation::findings*>(base)};
    if (to_twin != 0) job.pieces = reinterpret_cast<std::uint64_t*>(lists + 2 * room);
    job.piece_room = piece_room;
    job.to_twin = to_twin;
    for (const relocation::task& each : outermost) {
      job.whole = each;
      job.items = each.count;
      move_bytes(target, job);
    }
    for (int level = 1; level <= deepest; ++level) {
      device.download(&found, base, sizeof(found));
      if (found.lost != 0 || found.tasks == 0) return found.lost == 0;
      job.items = static_cast<index_t>(std::exchange(found.tasks, 0));
      job.tasks = std::exchange(job.next, job.next == lists ? lists + room : lists);
      device.upload(base, &found, sizeof(found));
      move_bytes(target, job);
    }
    return false;
  }

  // After `turn_elements` has succeeded: all but the outermost elements.
  void write_to_twin(const Backend& target) const {
    relocation job = job_;
    job.writes_pieces = true;
    job.items = static_cast<index_t>(found.pieces);
    if (job.items > 0) move_bytes(target, job);
  }

 private:
  template <class T>
  static std::size_t size_of(const std::vector<T>& table) {
    return table.size() * sizeof(T);
  }

  std::shared_ptr<block> scratch_;
  relocation job_{};
};

}  // namespace ferry::detail
