// Follows the addresses in nested data on a device, one level with each launch. A table says where
// a type's addresses are, so one kernel serves all types.
//
// It marks what the data reaches, or goes through the data beside a twin that is to be copied in.
#pragma once

#include <cstdint>
#include <ferry/backends/bytes/reach_map.hpp>
#include <ferry/core/backend/virtual_tables.hpp>
#include <string_view>

namespace ferry::detail {

// Offsets are from the start of the object.
struct address_step {
  enum kind_type : unsigned char {
    range,        // an address, with `value` elements for each that its `rank` counts multiply to
    vector,       // an address and two ends
    raw_pointer,  // a raw pointer
    guard,        // unless this byte is `value`, the next `element` steps are left out
    derived,      // if the object's first word is `value`, it is an `element`
  };

  kind_type sort;
  std::uint32_t offset = 0;
  std::uint32_t element = 0;  // in the types
  std::uint64_t value = 1;
  std::uint32_t rank = 0;
  std::uint32_t counts = 0;
  std::uint32_t container = 0;  // whose other words say its shape
  std::uint32_t container_end = 0;
  bool read_only = false;
  bool has_terminator = false;
  bool has_identity = false;  // as the object of a shared_ptr does

  FERRY_FN static std::uint64_t word(std::uint64_t place) {
    return first_word(reach_map::at(place));
  }

  FERRY_FN std::uint64_t count_in(std::uint64_t object, std::uint64_t element_size) const {
    const std::uint64_t address = word(object + offset);
    if (sort == vector) return (word(object + offset + 8) - address) / element_size;
    std::uint64_t count = value;
    for (std::uint64_t d = 0; d < rank; ++d) count *= word(object + counts + 8 * d);
    return address != 0 ? count + (has_terminator ? 1 : 0) : 0;
  }
};

struct stepped_type {
  std::uint32_t first_step;
  std::uint32_t last_step;
  std::uint64_t size;

  FERRY_FN bool is_plain() const { return first_step == last_step; }
  // The elements that one item takes.
  FERRY_FN std::uint64_t task_length() const { return is_plain() ? 1023 / size + 1 : 32; }
};

struct walk_task {
  std::uint64_t first;
  std::uint64_t twin;
  std::uint64_t count;
  std::uint32_t element;
  bool read_only;

  FERRY_FN walk_task part(std::uint64_t i, std::uint64_t length, std::uint64_t size) const {
    const std::uint64_t done = i * length;
    return {first + done * size, twin + done * size, count - done < length ? count - done : length,
            element, read_only};
  }
};

struct address_walk {
  enum pass_type {
    mark,
    compare,  // fails unless the twin differs only in values that may be written
    try_out,  // writes the twin's values to where the map moves the data
    verify,   // fails if shared bytes got two values there, or a shared object two twins
    write
  };

  pass_type pass;
  reach_map map;
  const address_step* steps;
  const stepped_type* types;
  walk_task* next;
  std::uint64_t room;  // in `next`
  bool is_shared = false;
  std::uint64_t to_twins = 0;  // from a tried object to the address of its twin

  // An item takes a task, or if there are none `length` elements of `whole`.
  const walk_task* tasks = nullptr;
  walk_task whole{};
  std::uint64_t length = 0;
  index_t items = 0;

  static std::string_view name() { return "copy"; }
  FERRY_FN void operator()(index_t i) const { run(i, item_copy{is_shared}); }
  void on_host(index_t i) const { (*this)(i); }

  template <class Copy>
  FERRY_FN void run(index_t i, const Copy& copy) const {
    walk_task own = tasks != nullptr ? tasks[i]
                                     : whole.part(static_cast<std::uint64_t>(i), length,
                                                  types[whole.element].size);
    if (!find_real_type(own)) return map.fail();
    const stepped_type schema = types[own.element];
    const reach_map::segment* const in = use_bytes(own, copy);
    for (std::uint64_t k = 0; in != nullptr && k < (schema.is_plain() ? 0 : own.count); ++k) {
      const walk_task one = own.part(k, 1, schema.size);
      const std::uint64_t shaped = pass == mark ? one.first : one.twin;
      for (std::uint32_t s = schema.first_step; s < schema.last_step; ++s) {
        const address_step& step = steps[s];
        if (step.sort == address_step::guard) {
          const unsigned char choice = choice_in(shaped, step);
          if (pass == compare && choice != choice_in(one.first, step)) return map.fail();
          if (choice != step.value) s += step.element;
        } else if (pass == mark ? note(*in, step, one.first)
                                : pass != compare || match(step, one)) {
          follow(step, one, step.count_in(shaped, types[step.element].size), copy);
        }
      }
    }
  }

 private:
  FERRY_FN static unsigned char choice_in(std::uint64_t object, const address_step& guard) {
    return *reach_map::at<unsigned char>(object + guard.offset);
  }

  FERRY_FN bool find_real_type(walk_task& own) const {
    const stepped_type base = types[own.element];
    if (base.is_plain() || steps[base.first_step].sort != address_step::derived) return true;
    const std::uint64_t word = address_step::word(pass == mark ? own.first : own.twin);
    if (pass == compare && word != address_step::word(own.first)) return false;
    for (std::uint32_t s = base.first_step; s < base.last_step; ++s) {
      if (steps[s].value == word) return own.element = steps[s].element, true;
    }
    return false;
  }

  // Null if they lie in no segment that could hold them.
  FERRY_FN const reach_map::segment* segment_of(const walk_task& range) const {
    const stepped_type element = types[range.element];
    const reach_map::segment* const in = map.around(range.first, range.count * element.size);
    if (in != nullptr && range.count <= in->bytes && (element.is_plain() || !in->is_whole))
      return in;
    relaxed_store(&map.found->stray, range.first);
    return map.fail(), nullptr;
  }

  template <class Copy>
  FERRY_FN void put(std::uint64_t to, std::uint64_t from, std::uint64_t bytes,
                    const Copy& copy) const {
    if (pass != compare && pass != verify) return bytes > 0 ? copy(to, from, bytes) : void();
    for (std::uint64_t k = 0; k < bytes; ++k) {
      if (*reach_map::at(to + k) != *reach_map::at(from + k)) map.fail();
    }
  }

  template <class Copy>
  FERRY_FN const reach_map::segment* use_bytes(const walk_task& own, const Copy& copy) const {
    const reach_map::segment* const in = segment_of(own);
    if (in == nullptr) return nullptr;
    const stepped_type schema = types[own.element];
    const std::uint64_t bytes = own.count * schema.size;
    if (pass == mark) map.mark(*in, own.first, bytes);
    if (pass == mark || own.read_only != (pass == compare)) return in;

    // All but the addresses.
    for (std::uint64_t start = 0, end = 0; start < bytes; start = end + 8) {
      end = schema.is_plain() ? bytes : start;
      while (end < bytes && map.sort_of(*in, own.first + end) == reach_map::value_word) end += 8;
      const std::uint64_t to =
          pass == try_out || pass == verify ? map.moved(*in, own.first + start) : own.first + start;
      put(to, own.twin + start, end - start, copy);
    }
    return in;
  }

  // False if there is nothing to follow, or another item does it. That also ends a cycle.
  FERRY_FN bool note(const reach_map::segment& in, const address_step& step,
                     std::uint64_t object) const {
    const std::uint64_t place = object + step.offset;
    if (step.sort == address_step::raw_pointer)
      return map.note(in, place, reach_map::link_word), false;
    for (std::uint64_t end = place + 8; step.sort == address_step::vector && end < place + 24;
         end += 8) {
      const bool is_empty = address_step::word(end) == address_step::word(place);
      map.note(in, end, is_empty ? reach_map::address_word : reach_map::end_word);
    }
    return map.note(in, place, reach_map::address_word);
  }

  FERRY_FN bool match(const address_step& step, const walk_task& one) const {
    const std::uint64_t size = types[step.element].size;
    const std::uint32_t address_bytes = step.sort == address_step::vector ? 24 : 8;
    bool same = step.count_in(one.first, size) == step.count_in(one.twin, size);
    for (std::uint32_t at = step.container; at < step.container_end; at += 8) {
      if (at - step.offset >= address_bytes)
        same &= address_step::word(one.first + at) == address_step::word(one.twin + at);
    }
    if (!same) map.fail();
    return same;
  }

  template <class Copy>
  FERRY_FN void follow(const address_step& step, const walk_task& holder, std::uint64_t count,
                       const Copy& copy) const {
    const walk_task range{address_step::word(holder.first + step.offset),
                          pass == mark ? 0 : address_step::word(holder.twin + step.offset), count,
                          step.element, holder.read_only || step.read_only};
    if (count == 0) {
      const reach_map::segment* const in = pass == mark ? map.beside(range.first) : nullptr;
      if (in != nullptr) map.keep(*in, range.first);
      return;
    }
    const stepped_type element = types[step.element];
    if (step.has_identity && !range.read_only && (pass == try_out || pass == verify)) {
      // The address's low bytes tell two twins apart, if there is room for enough of them.
      if (element.size < 4) return map.fail();
      put(map.moved(*map.around(range.first, 1), range.first) + to_twins, holder.twin + step.offset,
          element.size < 8 ? element.size : 8, copy);
    }
    const std::uint64_t each = element.task_length();
    if (element.is_plain() && count <= each) return void(use_bytes(range, copy));
    if (segment_of(range) == nullptr) return;
    const std::uint64_t added = (count - 1) / each + 1;
    const std::uint64_t at = atomic_update<atomic_op::add>(&map.found->tasks, added);
    for (std::uint64_t i = 0; i < added && at + added <= room; ++i)
      next[at + i] = range.part(i, each, element.size);
  }
};

template <class Backend>
void move_bytes(const Backend& backend, const address_walk& job) {
  run_table_job(backend, job);
}

}  // namespace ferry::detail
