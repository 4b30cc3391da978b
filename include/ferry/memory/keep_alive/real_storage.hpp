// What a real object on the CPU owns outside its block: how that is freed, field by field, and
// which arrays select has made of it.
#pragma once

#include <atomic>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/util/address_map.hpp>
#include <ferry/memory/inspect/addresses.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <memory>
#include <mutex>
#include <new>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

// For for_each_address. It puts off the elements of recursive types, which bounds the stack.
class storage_releaser {
 public:
  struct piece {
    void* data;
    std::size_t count;
    std::size_t capacity;  // 0 if the elements' own memory stays
    void (*release)(storage_releaser&, const piece&);
  };

  template <class T>
  static piece piece_of(const T* object, std::size_t capacity) {
    return {const_cast<T*>(object), 1, capacity, release<std::allocator<T>>};
  }

  // A kernel can swap a container with an image's, if the object has borrowed from other blocks.
  explicit storage_releaser(bool has_borrowed) : has_borrowed_(has_borrowed) {}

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
    return has_borrowed_ && block::around(data, 0, {}) != nullptr;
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

  bool has_borrowed_;
  growable<piece> pending_;
};

class real_storage {
 public:
  // The owner for handles to `memory`, which holds the object and whose `real` this is.
  std::shared_ptr<block> adopt(std::shared_ptr<block> memory, any_value object,
                               storage_releaser::piece contents);
  void release(const block& memory) noexcept;

  // The object of a shared_ptr. It is freed with the rest, or at once if this throws.
  void add_shared(const storage_releaser::piece& object);

  // The owner for an array over the elements of `field`, which `elements` borrows. The array throws
  // once the object, whose owner is `whole`, no longer has that storage.
  std::shared_ptr<block> select(std::shared_ptr<block> whole, std::shared_ptr<block> elements,
                                std::span<const std::byte> field, std::string_view name);

  any_value object() const { return object_; }

  // After a launch. Throws `kernel_fault` if it has taken the storage of such an array.
  void expect_selections();

 private:
  struct selection;

  any_value object_{};
  storage_releaser::piece contents_{};
  address_map<std::shared_ptr<block>> lenders_;  // once it has no handle
  std::mutex mutex_;
  growable<storage_releaser::piece> shared_;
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
