// The first step of saving: sorts any form of a value into columns, before a file is touched.
#pragma once

#include <cstring>
#include <deque>
#include <ferry/interop/hdf5/pointers.hpp>
#include <ferry/interop/message/writer_base.hpp>
#include <span>
#include <vector>

namespace ferry::detail::checkpoint {

// The bytes of a dataset. One long array is borrowed and not copied, unless more is appended.
class byte_buffer {
 public:
  void append(const std::byte* first, std::size_t bytes) {
    if (size_ == 0 && bytes >= std::size_t{1} << 16) {
      borrowed_ = first;
      size_ = bytes;
    } else {
      copy_few_bytes(extend(bytes), first, bytes);
    }
  }

  template <class T>
  void append(const T& value) {
    std::memcpy(extend(sizeof(T)), &value, sizeof(T));
  }

  std::byte* extend(std::size_t bytes) {
    if (size_ + bytes > capacity_) reserve(size_ + bytes);
    return own_.data() + std::exchange(size_, size_ + bytes);
  }

  [[gnu::noinline]] void reserve(std::size_t bytes) {
    const std::size_t capacity = std::max(bytes, 2 * capacity_);
    host_buffer larger(capacity);
    if (size_ > 0) std::memcpy(larger.data(), data(), size_);
    capacity_ = capacity;
    own_ = std::move(larger);
    borrowed_ = nullptr;
  }

  const std::byte* data() const { return borrowed_ != nullptr ? borrowed_ : own_.data(); }
  std::size_t size() const { return size_; }

 private:
  const std::byte* borrowed_ = nullptr;
  host_buffer own_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

struct column_data {
  index_t count = 0;
  index_t reserved = 0;    // in a table: `count`, plus the elements that are still waiting
  index_t elements = 0;    // the total length of the column's ranges
  byte_buffer values;      // numbers, flags, alternatives, raw pointers or offsets
  byte_buffer shapes;      // of the ranges, if they have more than one dimension
  byte_buffer places;      // where each range starts in its table
  index_t value_size = 0;  // one value's size on the host, if a raw pointer leads here
};

// Walks a value in its constructor, and holds the data of each column.
class gatherer {
 public:
  gatherer(const column_tree& tree, any_value x)
      : columns(tree.size()),
        has_raw_pointers_((x.type->facts & fact::has_raw_pointer) != 0),
        places_(x, copies_) {
    visitor(*this).add(tree.root(), x.object, *x.type);
    for (; !waiting_.empty(); waiting_.pop_front()) {
      auto [from, table, all, count] = waiting_.front();
      from.add_all(*table, all, count);
    }
    for (const pointer& each : pointers_) {
      const stored_pointer stored = locate(each, places_.find(each.address, each.pointee));
      std::memcpy(const_cast<std::byte*>(columns[each.column].values.data()) + each.position,
                  &stored, sizeof(stored));
    }
  }

  std::vector<column_data> columns;  // by column number

 private:
  class visitor final : public message::writer_base {
   public:
    explicit visitor(gatherer& all) : writer_base(all.work_, {&all.copies_}), all_(&all) {}

    void add(const column& to, const void* object, const type_descriptor& type) const {
      column_data& own = all_->columns[to.number];
      const type_schema& schema = *type.schema;
      visitor inner = *this;
      inner.column_ = &to;
      inner.next_part_ = 0;
      inner.is_box_ = false;
      inner.type_ = &type;
      inner.is_wrapper_ =
          schema.is_wrapper || (schema.kind == type_schema::fields && to.kind == column::variant);
      if (!inner.is_wrapper_) {
        if (schema.is_class && all_->has_raw_pointers_) {
          inner.in_class_ = true;
          all_->places_.add_object(source_.original(object), type);
          all_->referents_.push_back({&to, own.count, type.size});
        }
        ++own.count;
        if (to.kind == column::numbers)
          return own.values.append(static_cast<const std::byte*>(object), type.size);
      }
      if (type.open != nullptr) type.open(object, inner);
    }

    void add_all(const column& to, const untyped_elements& all, index_t count) const {
      if (all.table == nullptr) return add_run(to, *all.type, all.first, count, all.type->size);
      for (index_t i = 0; i < count; ++i) add(to, all[i], *all.type);
    }

    void part(step /*taken*/, const void* object, const type_descriptor& type) override {
      if (is_wrapper_) return add(*column_, object, type);
      add(*column_->parts[column_->kind == column::fields ? next_part_++ : next_part_], object,
          type);
    }

    void choice(std::size_t index) override {
      byte_buffer& values = all_->columns[column_->number].values;
      if (column_->kind == column::optional) return values.append(index != no_part);
      values.append(static_cast<index_t>(next_part_ = checked_alternative(index)));
    }

    void raw_pointer(const void* pointer) override {
      byte_buffer& values = all_->columns[column_->number].values;
      if (const std::uintptr_t address = first_word(pointer))
        all_->pointers_.push_back(
            {column_->number, values.size(), address, type_->schema->pointee});
      values.append(stored_pointer{});
    }

    void elements(const void* holder, const element_range& range) override {
      const untyped_elements all(holder, range, source_, *work_);
      if (is_box_) {
        if (range.count == 0) throw error("an adapted class holds no object");
        return add(*column_, all[0], *all.type);
      }
      column_data& own = all_->columns[column_->number];
      const column& to = *column_->parts[range.are_values ? 1 : 0];
      column_data& target = all_->columns[to.number];
      if (column_->kind == column::optional) {
        own.values.append(range.count > 0);
      } else if (range.rank > 0 && !range.are_values) {
        if (own.values.size() == 0) own.values.append(index_t{0});
        own.values.append(own.elements += range.count);
        for (int d = 0; d < range.rank && range.rank > 1; ++d) own.shapes.append(range.shape[d]);
      }

      const bool goes_to_table = column_->uses_table && &to == column_->parts.back();
      index_t first = goes_to_table ? target.reserved : target.count;
      if (goes_to_table) {
        if (range.shared && range.count > 0) first = shared_number(range.data, &to, first);
        own.places.append(range.count > 0 ? first : index_t{-1});
        if (first != target.reserved) return;
        target.reserved += range.count;
      }
      if (range.count == 0) return;
      if (all_->has_raw_pointers_ && can_be_referent(range)) {
        all_->places_.add_range(range.data, range);
        all_->referents_.push_back({&to, first, all.type->size});
      }
      if (goes_to_table) return all_->waiting_.push_back({*this, &to, all, range.count});
      add_all(to, all, range.count);
    }

   private:
    // Adds evenly spaced values. Many are taken a field at a time, which is faster, unless a table
    // or a raw pointer depends on their order.
    void add_run(const column& to, const type_descriptor& type, const std::byte* first,
                 index_t count, std::size_t stride) const {
      column_data& own = all_->columns[to.number];
      const auto size = static_cast<std::size_t>(count);
      if (to.kind == column::numbers && !type.refers) {
        own.count += count;
        return add_bytes(own.values, first, size, type.size, stride);
      }
      const type_schema& schema = *type.schema;
      const bool in_bulk = count >= 16 && !(type.refers && all_->has_raw_pointers_);
      if (in_bulk && schema.row_bytes != nullptr && to.parts[0]->kind == column::numbers)
        return add_rows(to, schema, first, count, stride);
      constexpr unsigned ordered = fact::recursive | fact::sharing | fact::has_object_image;
      const bool comes_apart =
          !type.refers || (schema.kind == type_schema::fields && to.kind == column::fields &&
                           (type.facts & ordered) == 0);
      if (in_bulk && comes_apart && (to.kind == column::fields || to.kind == column::array)) {
        const std::vector<part_place> parts = places_of_parts(first, type);
        const bool is_array = to.kind == column::array;
        if (!is_array &&
            std::none_of(parts.begin(), parts.end(), [](auto x) { return x.is_bit_field; })) {
          own.count += count;
          for (std::size_t i = 0; i < parts.size(); ++i)
            add_run(*to.parts[i], *parts[i].type, first + parts[i].offset, count, stride);
          return;
        }
        if (is_array && to.parts[0]->kind == column::numbers && !parts.empty()) {
          own.count += count;
          column_data& inner = all_->columns[to.parts[0]->number];
          inner.count += count * std::ssize(parts);
          return add_bytes(inner.values, first, size, type.size, stride);
        }
      }
      for (std::size_t i = 0; i < size; ++i) add(to, first + i * stride, type);
    }

    // Adds rows of numbers: computes their offsets, and then copies the numbers on all threads.
    void add_rows(const column& to, const type_schema& schema, const std::byte* first,
                  index_t count, std::size_t stride) const {
      column_data& own = all_->columns[to.number];
      column_data& numbers = all_->columns[to.parts[0]->number];
      const std::size_t size = to.parts[0]->type->size;
      const auto row = [=, &schema](host_copy_cursor& source, index_t i) {
        const auto bytes =
            schema.row_bytes(first + static_cast<std::size_t>(i) * stride, source.on_device);
        return std::span(static_cast<const std::byte*>(source.resolve(bytes.data(), bytes.size())),
                         bytes.size());
      };
      if (own.values.size() == 0) own.values.append(index_t{0});
      auto* const ends = reinterpret_cast<index_t*>(
          own.values.extend(static_cast<std::size_t>(count) * sizeof(index_t)));
      host_copy_cursor source = source_;
      index_t end = own.elements;
      for (index_t i = 0; i < count; ++i)
        ends[i] = end += static_cast<index_t>(row(source, i).size() / size);

      const index_t start = std::exchange(own.elements, end);
      own.count += count;
      numbers.count += end - start;
      std::byte* const place = numbers.values.extend(static_cast<std::size_t>(end - start) * size);
      const auto copy_some = [&](index_t from, index_t last) {
        host_copy_cursor own_source = source;
        std::byte* next = place + static_cast<std::size_t>(ends[from - 1] - start) * size;
        for (index_t i = from; i < last; ++i) {
          const auto bytes = row(own_source, i);
          copy_few_bytes(next, bytes.data(), bytes.size());
          next += bytes.size();
        }
      };
      end - start < 1 << 15 ? copy_some(0, count)
                            : parallel_for_static(count, as_span_work(copy_some, false));
    }

    static void add_bytes(byte_buffer& to, const std::byte* first, std::size_t count,
                          std::size_t size, std::size_t stride) {
      if (stride == size) return to.append(first, count * size);
      std::byte* const place = to.extend(count * size);
      const auto copy_some = [=](index_t from, index_t last) {
        for (auto i = static_cast<std::size_t>(from); i < static_cast<std::size_t>(last); ++i)
          copy_few_bytes(place + i * size, first + i * stride, size);
      };
      const auto items = static_cast<index_t>(count);
      items < 1 << 15 ? copy_some(0, items)
                      : parallel_for_static(items, as_span_work(copy_some, false));
    }

    gatherer* all_;
    // These three describe the object that is open.
    const column* column_ = nullptr;
    std::size_t next_part_ = 0;
    bool is_wrapper_ = false;  // its one part is the column's value
  };

  struct waiting_range {
    visitor from;
    const column* table;
    untyped_elements all;
    index_t count;
  };
  struct pointer {
    std::size_t column;
    std::size_t position;
    std::uintptr_t address;
    const void* pointee;
  };
  struct referent {
    const column* in;
    index_t first;
    std::size_t value_size;
  };

  stored_pointer locate(const pointer& what, message::pointer_places::place found) {
    const auto [in, first, value_size] = referents_[found.referent];
    const auto size = static_cast<index_t>(value_size);
    const auto offset = static_cast<index_t>(found.offset);
    columns[in->number].value_size = size;
    stored_pointer stored{static_cast<index_t>(in->number), first,
                          static_cast<index_t>(found.bytes) / size, offset / size, offset % size};
    const bool is_end = stored.index == stored.count;
    if (stored.byte == 0 && ((what.pointee != nullptr && what.pointee == in->schema().original) ||
                             (in->schema().is_polymorphic && !is_end))) {
      stored.byte = stored_pointer::whole_value;
    } else if (is_end) {
      --stored.index;
      stored.byte = size;
    }
    return stored;
  }

  bool has_raw_pointers_;
  host_copies copies_;
  worklist work_{worklist::one_thread};
  std::deque<waiting_range> waiting_;  // a table is filled in the order of its places
  message::pointer_places places_;
  std::vector<referent> referents_;
  std::vector<pointer> pointers_;
};

}  // namespace ferry::detail::checkpoint
