// One `resend` or `resize`: all that it will write, listed so that nothing changes before nothing
// more can fail.
//
// The new elements of an image's field get a *field block*, which the image's own block keeps
// alive. A kernel may swap containers, so a field block is released by the addresses in it, not by
// name.
#pragma once

#include <ferry/containers/resend/image_reader.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>
#include <memory>
#include <span>
#include <utility>

namespace ferry::detail {

template <class Field>
// NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
inline constexpr std::size_t declared_bytes = sizeof(typename declared_t<Field>::type);

// A field that a change writes.
struct changed_field {
  const void* place;  // on the back end for a class's field, and otherwise in the sent struct
  std::size_t bytes;
  const void* value;  // what it will hold, with the host's addresses; null if that is not known
  std::span<const std::byte> source{};  // the host's field, for `resend`
  // Fields that get new storage in one transfer have one group, and may share memory. It is 0 for
  // a field that keeps its storage.
  int group = 0;
  count_list counts{};  // of a `sized` or `jagged` pointer; none if it will be null

  bool meets(const void* first, std::size_t size) const {
    return to_uintptr(first) < to_uintptr(place) + bytes &&
           to_uintptr(place) < to_uintptr(first) + size;
  }
};

class field_change {
 public:
  explicit field_change(const char* verb) : verb(verb) {}
  field_change(const field_change&) = delete;
  field_change& operator=(const field_change&) = delete;
  FERRY_DETAIL_RARE ~field_change() {
    for (const kept_block& each : is_committed_ ? unused_ : added_) {
      if (each.memory != nullptr) each.owner->let_go(*each.memory);
    }
  }

  int new_group() { return ++groups_; }
  bool moves_storage() const { return groups_ > 0; }

  // A changed field that has any of those bytes, or null. One whose value is not known comes first.
  const changed_field* field_at(const void* first, std::size_t bytes) const {
    const changed_field* found = nullptr;
    for (const changed_field& each : fields) {
      if (each.meets(first, bytes) && (found == nullptr || each.value == nullptr)) found = &each;
    }
    return found;
  }

  // Writes the new values into a copy of an object's bytes.
  FERRY_DETAIL_RARE void apply_values(const void* object, void* copy, std::size_t bytes) const {
    for (const changed_field& each : fields) {
      const std::size_t offset = to_uintptr(each.place) - to_uintptr(object);
      if (offset < bytes && each.value != nullptr)
        std::memcpy(static_cast<std::byte*>(copy) + offset, each.value, each.bytes);
    }
  }

  // Returns a new T that lasts as long as the change.
  template <class T, class... Argument>
  T& make(Argument&&... arguments) {
    const std::shared_ptr<void>& made =
        steps_
            .push_back({std::shared_ptr<void>(new T{std::forward<Argument>(arguments)...},
                                              static_cast<void (*)(void*)>(destroy<T>)),
                        nullptr})
            .state;
    return *static_cast<T*>(made.get());
  }

  // Has the commit call f, which must not throw unless the device fails.
  template <class F>
  void at_commit(F f) {
    make<F>(std::move(f));
    steps_.back().run = [](void* state) { (*static_cast<F*>(state))(); };
  }

  FERRY_DETAIL_RARE void add_field_block(const std::shared_ptr<block>& owner,
                                         const std::shared_ptr<block>& memory, block::role role) {
    memory->field_role = role;
    added_.push_back({owner, memory});
    owner->keep_alive(memory);
  }

  // Plans to release the field block at that address, if it holds nothing but one array.
  FERRY_DETAIL_RARE void release_array(const std::shared_ptr<block>& owner, const void* first) {
    std::shared_ptr<block> memory = block::around(first, 1, {});
    if (memory != nullptr && memory->field_role == block::role::one_array)
      unused_.push_back({owner, std::move(memory)});
  }

  // Plans to release all the owner's older field blocks, but for those that `note_use` then finds.
  FERRY_DETAIL_RARE void release_unless_used(const std::shared_ptr<block>& owner) {
    owner->used_field_bytes = 0;
    for (std::shared_ptr<block>& memory : owner->kept_blocks()) {
      bool stays = memory->field_role == block::role::none;
      for (const kept_block& each : added_) stays |= each.memory == memory;
      if (stays) continue;
      unused_.push_back({owner, std::move(memory)});
      seeks_uses = true;
    }
  }

  // A kernel may have given a field block to another of its arguments, which made it a row source.
  // A survey can cost downloads, so such blocks are sought only when their size has doubled.
  FERRY_DETAIL_RARE void release_given_away(const std::shared_ptr<block>& owner) {
    const decltype(block::dependents_owner) never_set;
    std::size_t bytes = 0;
    for (const std::shared_ptr<block>& memory : owner->kept_blocks()) {
      bool counts = memory->field_role != block::role::none &&
                    (never_set.owner_before(memory->dependents_owner) ||
                     memory->dependents_owner.owner_before(never_set));
      for (const kept_block& each : unused_) counts &= each.memory != memory;
      if (counts) bytes += memory->bytes();
    }
    if (bytes > 2 * owner->used_field_bytes) release_unless_used(owner);
  }

  // `old` will own storage that a real object gives up, which selected arrays may still need.
  FERRY_DETAIL_RARE void retire(real_storage& object, std::shared_ptr<void> old) {
    if (retired_ == nullptr) retired_ = std::make_shared<growable<std::shared_ptr<void>>>();
    retired_->push_back(std::move(old));
    real_objects_.push_back(&object);
  }

  void note_use(const void* address) {
    for (kept_block& each : unused_) {
      if (each.memory == nullptr || !each.memory->holds(address, 0)) continue;
      each.owner->used_field_bytes += each.memory->bytes();
      each.memory = nullptr;
    }
  }

  FERRY_DETAIL_RARE void commit() {
    is_committed_ = true;
    for (const commit_step& each : steps_) {
      if (each.run != nullptr) each.run(each.state.get());
    }
    for (real_storage* each : real_objects_) each->leave_to_selections(retired_);
  }

  const char* const verb;
  image_reader images;
  growable<changed_field> fields;
  bool seeks_uses = false;

 private:
  struct kept_block {
    std::shared_ptr<block> owner;
    std::shared_ptr<block> memory;
  };
  struct commit_step {
    std::shared_ptr<void> state;
    void (*run)(void*);
  };

  template <class T>
  static void destroy(void* object) {
    delete static_cast<T*>(object);
  }

  growable<commit_step> steps_;
  growable<kept_block> added_;
  growable<kept_block> unused_;
  std::shared_ptr<growable<std::shared_ptr<void>>> retired_;
  growable<real_storage*> real_objects_;
  int groups_ = 0;
  bool is_committed_ = false;
};

}  // namespace ferry::detail
