// What every deep traversal needs: work that is put off, a table of the objects that it has met,
// and memory that lasts as long as it does.
//
// A traversal does the elements of a range at once, unless they lie deep, or are many and it has
// threads. It then leaves them to the next wave of tasks, which bounds the stack.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/types/index.hpp>
#include <new>
#include <type_traits>
#include <utility>

namespace ferry::detail {

// Some elements of one range.
struct chunk {
  index_t first;
  index_t last;
  int depth;     // in ranges, since the stack was empty
  bool resumed;  // it was put off
};

// An address, and whatever tells the object there from its own first member.
struct identity {
  const void* address;
  std::size_t kind;
  const void* partner = nullptr;
};

class worklist {
 public:
  enum threads_type { one_thread, all_threads };
  using task_function = void (*)(const void* state, chunk part);

  explicit worklist(threads_type threads);
  // It has tasks of its own, and the memory and the table of `outer`.
  worklist(worklist& outer, threads_type threads) : store_(outer.store_), threads_(threads) {}
  worklist(const worklist&) = delete;
  worklist& operator=(const worklist&) = delete;
  ~worklist();

  // Calls f(stretch) for all of `count` elements, now or later. Their range lies at `depth`.
  template <class F>
  void each(index_t count, int depth, const F& f) {
    static_assert(std::is_trivially_destructible_v<F>);
    const auto call = [](const void* self, chunk part) { (*static_cast<const F*>(self))(part); };
    schedule(call, should_delay(count, depth) ? ::new (allocate<F>(1)) F(f) : &f, count, depth);
  }

  bool should_delay(index_t count, int depth) const {
    if (threads_ == one_thread) return depth >= 64;
    return depth >= 12 || count >= (depth == 0 ? 256 : 4096);
  }
  static index_t task_length(index_t count) {
    return count < 2048 ? 32 : count > 1 << 20 ? 16384 : count / 64;
  }
  // `state` must last.
  void delay(task_function call, const void* state, chunk part);
  // Runs after all other tasks, and before those that were given here earlier.
  void finally(task_function call, const void* state);
  // Runs what was put off, and what that puts off.
  void finish();

  void* allocate(std::size_t bytes, std::size_t alignment);
  void* save(const void* from, std::size_t bytes, std::size_t alignment);

  template <class T>
  T* allocate(index_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    return static_cast<T*>(allocate(static_cast<std::size_t>(count) * sizeof(T), alignof(T)));
  }

  // It is destroyed with the outermost worklist.
  template <class T, class... Argument>
  T& make(Argument&&... argument) {
    destruction* const entry = allocate<destruction>(1);
    T* const made = ::new (allocate<T>(1)) T{std::forward<Argument>(argument)...};
    adopt(::new (entry) destruction{[](void* x) { static_cast<T*>(x)->~T(); }, made, nullptr});
    return *made;
  }

  // The first value that was given for the key. If there is none, `value` becomes that, unless
  // null.
  void* claim(const identity& key, const void* value);
  bool is_first_visit(const identity& key) {
    return claim(key, nullptr) == nullptr && claim(key, key.address) != nullptr;
  }

 private:
  struct store;
  struct task {
    task_function call;
    const void* state;
    chunk part;
  };
  struct destruction {
    void (*destroy)(void*);
    void* object;
    destruction* next;
  };

  void schedule(task_function call, const void* state, index_t count, int depth);
  void adopt(destruction* entry) noexcept;

  store* store_;
  threads_type threads_;
  bool owns_store_ = false;
  growable<task> later_;
  growable<task> last_;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/util/worklist_impl.hpp>
#endif
