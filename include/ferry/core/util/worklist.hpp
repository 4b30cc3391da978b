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

// The elements [first, last) of one range.
struct chunk {
  index_t first;
  index_t last;
  int depth;     // how many ranges enclose it on the present stack
  bool resumed;  // the chunk was put off, and now runs as a task
};

// The key of an object in the table. `kind` and `partner` tell apart objects at one address, such
// as a struct and its first member.
struct identity {
  const void* address;
  std::size_t kind;
  const void* partner = nullptr;
  bool operator==(const identity&) const = default;
};

class worklist {
 public:
  enum threads_type { one_thread, all_threads };
  using task_function = void (*)(const void* state, chunk part);

  explicit worklist(threads_type threads);
  // An inner worklist has its own tasks, and shares the memory and the table of `outer`.
  worklist(worklist& outer, threads_type threads) : store_(outer.store_), threads_(threads) {}
  worklist(const worklist&) = delete;
  worklist& operator=(const worklist&) = delete;
  ~worklist();

  // Calls f(chunk) for all of `count` elements, now or later. Their range lies at `depth`.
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
  // Puts off call(state, part), for which `state` must stay alive; or f(), which is stored.
  void delay(task_function call, const void* state, chunk part);
  template <class F>
  void delay(F f) {
    delay(invoke<F>, &make<F>(std::move(f)), {});
  }
  // Runs f() after all other tasks. The last one that is given here runs first.
  template <class F>
  void finally(F f) {
    finally(invoke<F>, &make<F>(std::move(f)));
  }
  // Runs the tasks that were put off, and the tasks that those put off in turn.
  void finish();

  // Both return memory that lasts as long as the outermost worklist. `save` copies bytes into it.
  void* allocate(std::size_t bytes, std::size_t alignment);
  void* save(const void* from, std::size_t bytes, std::size_t alignment);

  template <class T>
  T* allocate(index_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    return static_cast<T*>(allocate(static_cast<std::size_t>(count) * sizeof(T), alignof(T)));
  }

  // Makes a T that is destroyed with the outermost worklist.
  template <class T, class... Argument>
  T& make(Argument&&... argument) {
    constexpr bool is_trivial = std::is_trivially_destructible_v<T>;
    [[maybe_unused]] destruction* const entry = is_trivial ? nullptr : allocate<destruction>(1);
    T* const made = ::new (allocate<T>(1)) T{std::forward<Argument>(argument)...};
    if constexpr (!is_trivial)
      adopt(::new (entry) destruction{[](void* x) { static_cast<T*>(x)->~T(); }, made, nullptr});
    return *made;
  }

  // Returns the value that the table has for `key`. If it has none, a non-null `value` is stored
  // and returned.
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

  template <class F>
  static void invoke(const void* f, chunk /*part*/) {
    (*static_cast<F*>(const_cast<void*>(f)))();
  }
  void finally(task_function call, const void* state);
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
