// Sorts any form of a value into columns, before a file is touched.
#pragma once

#include <cstring>
#include <deque>
#include <ferry/interop/hdf5/pointers.hpp>
#include <ferry/interop/message/pointer_places.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <span>
#include <vector>

namespace ferry::detail::checkpoint {

// A column that is one long array is written from where it lies.
class gathered_bytes {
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
    if (size_ + bytes > room_) reserve(size_ + bytes);
    return own_.data() + std::exchange(size_, size_ + bytes);
  }

  [[gnu::noinline]] void reserve(std::size_t bytes) {
    if (bytes <= room_) return;
    host_buffer larger(std::max(bytes, 2 * room_));
    if (size_ > 0) std::memcpy(larger.data(), data(), size_);
    room_ = std::max(bytes, 2 * room_);
    own_ = std::move(larger);
    borrowed_ = nullptr;
  }

  const std::byte* data() const { return borrowed_ != nullptr ? borrowed_ : own_.data(); }
  std::size_t size() const { return size_; }

 private:
  const std::byte* borrowed_ = nullptr;
  host_buffer own_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
};

struct gathered {
  index_t count = 0;
  index_t promised = 0;   // in a table: its elements, with those that are still to come
  index_t elements = 0;   // of all its ranges
  gathered_bytes values;  // numbers, flags, alternatives, raw pointers or offsets
  gathered_bytes shapes;
  gathered_bytes places;   // in a table
  index_t value_size = 0;  // on the host, if a raw pointer leads here
};

class gathering {
 public:
  gathering(const column_tree& tree, any_value x)
      : columns(tree.size()),
        has_raw_pointers_((x.type->facts & fact::has_raw_pointer) != 0),
        places_(x, copies_) {
    visitor{*this, {&copies_}}.add(tree.root(), x.object, *x.type);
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

  std::vector<gathered> columns;  // by their numbers

 private:
  class visitor final : public part_visitor {
   public:
    visitor(gathering& all, host_copy_cursor source) : all_(&all), source_(source) {}

    void add(const column& to, const void* object, const type_descriptor& type) const {
      gathered& own = all_->columns[to.number];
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
      gathered_bytes& values = all_->columns[column_->number].values;
      if (column_->kind == column::optional) return values.append(index != no_part);
      if (index == no_part) throw error("a std::variant has lost its value to an exception");
      values.append(static_cast<index_t>(next_part_ = index));
    }

    void raw_pointer(const void* pointer) override {
      gathered_bytes& values = all_->columns[column_->number].values;
      if (const std::uintptr_t address = first_word(pointer))
        all_->pointers_.push_back(
            {column_->number, values.size(), address, type_->schema->pointee});
      values.append(stored_pointer{});
    }

    void unlisted_class(std::string_view base, const char* real) override {
      throw_unlisted_class("", base, real);
    }

    const host_copy_cursor* cursor() const override { return &source_; }

    void handle(const handle_info& info, const void* root, const type_descriptor& type) override {
      info.wait(info.backend);
      all_->copies_.add_root(*info.owner);
      is_box_ = info.holds_one_object;
      type.open(root, *this);
    }

    void elements(const void* holder, const element_range& range) override {
      const untyped_elements all(holder, range, source_, all_->work_);
      if (is_box_) {
        if (range.count == 0) throw error("an adapted class holds no object");
        return add(*column_, all[0], *all.type);
      }
      gathered& own = all_->columns[column_->number];
      const column& to = *column_->parts[range.are_values ? 1 : 0];
      gathered& target = all_->columns[to.number];
      if (column_->kind == column::optional) {
        own.values.append(range.count > 0);
      } else if (range.rank > 0 && !range.are_values) {
        if (own.values.size() == 0) own.values.append(index_t{0});
        own.values.append(own.elements += range.count);
        for (int d = 0; d < range.rank && range.rank > 1; ++d) own.shapes.append(range.shape[d]);
      }

      const bool goes_to_table = column_->uses_table && &to == column_->parts.back();
      index_t first = goes_to_table ? target.promised : target.count;
      if (goes_to_table) {
        if (range.shared && range.count > 0) first = all_->place_of(range.data, to, first);
        own.places.append(range.count > 0 ? first : index_t{-1});
        if (first != target.promised) return;
        target.promised += range.count;
      }
      if (range.count == 0) return;
      // Outside a class, the reader may lay out elements that are not plain in another way.
      if (all_->has_raw_pointers_ && (in_class_ || !all.type->refers)) {
        all_->places_.add_range(range.data, range);
        all_->referents_.push_back({&to, first, all.type->size});
      }
      if (goes_to_table) return all_->waiting_.push_back({*this, &to, all, range.count});
      add_all(to, all, range.count);
    }

   private:
    // Values are taken apart a field at a time, where no table or raw pointer needs their order.
    void add_run(const column& to, const type_descriptor& type, const std::byte* first,
                 index_t count, std::size_t stride) const {
      gathered& own = all_->columns[to.number];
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
        const part_places parts(first, type);
        const bool is_array = to.kind == column::array;
        if (!is_array && !parts.has_bit_field) {
          own.count += count;
          for (std::size_t i = 0; i < parts.all.size(); ++i)
            add_run(*to.parts[i], *parts.all[i].type, first + parts.all[i].offset, count, stride);
          return;
        }
        if (is_array && to.parts[0]->kind == column::numbers && !parts.all.empty()) {
          own.count += count;
          gathered& inner = all_->columns[to.parts[0]->number];
          inner.count += count * std::ssize(parts.all);
          return add_bytes(inner.values, first, size, type.size, stride);
        }
      }
      for (std::size_t i = 0; i < size; ++i) add(to, first + i * stride, type);
    }

    // Rows of numbers: first their offsets, and then the numbers on all threads.
    void add_rows(const column& to, const type_schema& schema, const std::byte* first,
                  index_t count, std::size_t stride) const {
      gathered& own = all_->columns[to.number];
      gathered& numbers = all_->columns[to.parts[0]->number];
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
                            : share_equally(count, as_span_work(copy_some, false));
    }

    static void add_bytes(gathered_bytes& to, const std::byte* first, std::size_t count,
                          std::size_t size, std::size_t stride) {
      if (stride == size) return to.append(first, count * size);
      std::byte* const place = to.extend(count * size);
      const auto copy_some = [=](index_t from, index_t last) {
        for (auto i = static_cast<std::size_t>(from); i < static_cast<std::size_t>(last); ++i)
          copy_few_bytes(place + i * size, first + i * stride, size);
      };
      const auto items = static_cast<index_t>(count);
      items < 1 << 15 ? copy_some(0, items) : share_equally(items, as_span_work(copy_some, false));
    }

    gathering* all_;
    host_copy_cursor source_;
    bool in_class_ = false;
    // Of the object that is open.
    const column* column_ = nullptr;
    std::size_t next_part_ = 0;
    const type_descriptor* type_ = nullptr;
    bool is_wrapper_ = false;  // its one part is the column's value
    bool is_box_ = false;
  };

  struct table_part {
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
  struct target {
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

  // Of a shared object in its table. If it has none yet, it gets `next`.
  index_t place_of(const void* address, const column& table, index_t next) {
    message::expect_one_type(work_, address, &table);
    const identity object{address, 0, &table};
    const void* known = work_.claim(object, nullptr);
    if (known == nullptr)
      known = work_.claim(object, work_.save(&next, sizeof(next), alignof(index_t)));
    return *static_cast<const index_t*>(known);
  }

  bool has_raw_pointers_;
  host_copies copies_;
  worklist work_{worklist::one_thread};
  std::deque<table_part> waiting_;  // a table is filled in the order of its places
  message::pointer_places places_;
  std::vector<target> referents_;
  std::vector<pointer> pointers_;
};

}  // namespace ferry::detail::checkpoint
