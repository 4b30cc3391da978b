// A FERRY_CLASS that is adapted to the CPU is a real object, whose containers own heap memory
// outside its block. This frees that memory, and tracks the arrays that ferry::select made of it.
#pragma once

#include <atomic>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/util/address_map.hpp>
#include <ferry/memory/inspect/addresses.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <memory>
#include <mutex>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

// A visitor for for_each_address that frees an object's containers without calling the object's
// destructor. It puts off the elements of recursive types, which bounds the stack.
class storage_releaser {
 public:
  struct piece {
    void* data;
    std::size_t count;
    std::size_t capacity;  // 0 if the memory at `data` is not to be freed
    void (*release)(storage_releaser&, const piece&);
  };

  template <class T>
  static piece piece_of(const T* object, std::size_t capacity) {
    return {const_cast<T*>(object), 1, capacity, release<std::allocator<T>>};
  }

  // If the object has row sources, a kernel may have swapped a container with one in an image. That
  // container's elements then lie in a block, and must not be freed here.
  explicit storage_releaser(bool has_row_sources) : has_row_sources_(has_row_sources) {}

  void run(const piece& first) {
    first.release(*this, first);
    while (!pending_.empty()) {
      const piece next = pending_.back();
      pending_.pop_back();
      next.release(*this, next);
    }
  }

  int in_sum = 0;

  template <class T, class Header>
  void range(const T& /*x*/, const Header& header) {
    using element = std::remove_const_t<element_of<Header>>;
    if (is_in_block(rule_of<Header>::begin(header))) return;
    if constexpr (is_instance<Header, std::vector>) {
      add<element>({const_cast<element*>(header.data()), header.size(), header.capacity(),
                    release<typename Header::allocator_type>});
    } else if constexpr (!is_instance<Header, std::unique_ptr>) {
      header.~Header();
    } else if constexpr (is_base_class<element>) {
      if (header == nullptr || !rule_of<element>::is_listed(*header)) return;
      with_part<element>(index_of(*header), [&](auto i) {
        add<element>(
            piece_of(__builtin_addressof(rule_of<element>::template get<i.value>(*header)), 1));
      });
    } else {
      if (header != nullptr) add<element>(piece_of(header.get(), 1));
    }
  }

  template <class Field>
  void counted(const auto& x) {
    const auto* const elements = declared_t<Field>::get(x).get();
    if (!is_in_block(elements)) delete[] elements;
  }

  void raw_pointer(const auto& /*pointer*/) {}
  template <class Field>
  void skipped(const auto& /*x*/) {}
  void first_word_of(const auto& /*x*/) {}

 private:
  bool is_in_block(const void* data) const {
    return has_row_sources_ && block::around(data, 0, {}) != nullptr;
  }

  template <class Element>
  void add(const piece& elements) {
    if constexpr (has_any<Element, fact::recursive>) {
      pending_.push_back(elements);
    } else {
      elements.release(*this, elements);
    }
  }

  template <class Allocator>
  static void release(storage_releaser& self, const piece& all) {
    auto* const first = static_cast<typename Allocator::value_type*>(all.data);
    if constexpr (!is_plain<typename Allocator::value_type>) {
      for (std::size_t i = 0; i < all.count; ++i) for_each_address(self, first[i]);
    }
    if (all.capacity > 0) Allocator().deallocate(first, all.capacity);
  }

  bool has_row_sources_;
  growable<piece> pending_;
};

class real_storage {
 public:
  // Returns the owner for handles to `memory`, the block that holds the object and this storage.
  std::shared_ptr<block> adopt(std::shared_ptr<block> memory, any_value object,
                               storage_releaser::piece contents);
  void release(const block& memory) noexcept;

  // Takes over a shared_ptr's object, which is freed with the rest, or at once if this throws.
  void add_shared(const storage_releaser::piece& object);

  // Returns the owner for an array over the elements of `field`, which the block `elements`
  // borrows. `whole` owns the object. The array throws once the object no longer has that storage.
  std::shared_ptr<block> select(std::shared_ptr<block> whole, std::shared_ptr<block> elements,
                                std::span<const std::byte> field, std::string_view name);

  any_value object() const { return object_; }

  // Throws `kernel_fault` if the last launch has taken away the storage of a selected array.
  void expect_selections();

  // The selected arrays whose storage the object has given up keep `old`, which now owns it.
  void leave_to_selections(const std::shared_ptr<void>& old);
  // Says that containers will be swapped in from another object, whose elements may lie in blocks.
  void expect_swapped_storage() { has_swapped_storage_ = true; }

 private:
  struct selection;

  any_value object_{};
  storage_releaser::piece contents_{};
  address_map<std::shared_ptr<block>> row_sources_;  // kept here once the last handle is gone
  std::mutex mutex_;
  growable<storage_releaser::piece> shared_;
  bool has_swapped_storage_ = false;
  std::atomic<bool> was_selected_{false};
  growable<std::weak_ptr<selection>> selections_;
};

template <class Backend>
class real_block final : public owned_block<Backend> {
 public:
  real_block(const Backend& backend, std::size_t bytes, std::size_t alignment)
      : owned_block<Backend>(backend, bytes, alignment) {
    this->real = &storage_;
  }
  ~real_block() override { storage_.release(*this); }

 private:
  real_storage storage_;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/keep_alive/real_storage_impl.hpp>
#endif
