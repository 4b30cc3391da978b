// A back end behind virtual functions, which offer every operation that involves no user's type.
#pragma once

#include <ferry/backends/bytes/moves.hpp>
#include <ferry/backends/bytes/peers.hpp>
#include <ferry/backends/bytes/relocate.hpp>
#include <ferry/backends/choose.hpp>
#include <ferry/core/backend/services.hpp>
#include <ferry/core/backend/virtual_tables.hpp>
#include <memory>
#include <string>

namespace ferry::detail {

// A back end's kind is its position in backends/list.hpp, which is the same in every file. The
// CPU's kind comes after those of the list.
inline constexpr std::size_t cpu_kind = most_entries;
inline constexpr std::size_t no_kind = most_entries + 1;

template <class Entry, class Backend>
concept is_entry_of = std::is_same_v<typename Entry::backend, Backend>;

template <class Backend, class... Entry>
constexpr std::size_t kind_among(type_list<Entry...>) {
  std::size_t kind = 0;
  if (((is_entry_of<Entry, Backend> || (++kind, false)) || ...)) return kind;
  return std::is_same_v<Backend, cpu_backend> ? cpu_kind : no_kind;
}

template <class Backend>
inline constexpr std::size_t kind_of = kind_among<Backend>(backend_entries{});

// Each function calls its namesake in the driver or the services. A back end or a mark that is
// passed to one must be of this back end's kind.
class erased_backend {
 public:
  using pointer = std::shared_ptr<const erased_backend>;
  using mark = std::shared_ptr<const void>;

  erased_backend(const erased_backend&) = delete;
  erased_backend& operator=(const erased_backend&) = delete;

  const std::size_t kind;
  const virtual_table tables;
  const redzone_function redzone;

  virtual std::string name() const = 0;
  virtual bool equals(const erased_backend& other) const = 0;
  virtual bool shares_memory_with(const erased_backend& other) const = 0;
  virtual counters& totals() const = 0;
  virtual group_limits limits() const = 0;
  virtual device_info info() const = 0;

  virtual void* allocate(std::size_t bytes, std::size_t alignment) const = 0;
  virtual void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept = 0;
  virtual void release_cached_memory() const = 0;
  virtual void set_stack_size(std::size_t bytes) const = 0;
  virtual void lock_pages(void* data, std::size_t bytes) const = 0;
  virtual void unlock_pages(void* data) const noexcept = 0;

  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  // Returns false if the source is of another kind, or cannot be reached without the host.
  virtual bool copy_from(const erased_backend& source, void* to, const void* from,
                         std::size_t bytes) const = 0;
  virtual void move_bytes(const strided_move& job) const = 0;
  virtual void move_bytes(const scatter_job& job) const = 0;
  virtual void move_bytes(const relocation_job& job) const = 0;

  virtual void wait() const = 0;
  virtual pointer make_queue(priority level) const = 0;
  virtual mark record() const = 0;
  virtual bool reached(const mark& place) const = 0;
  virtual void wait(const mark& place) const = 0;
  virtual double seconds(const mark& start, const mark& end) const = 0;
  virtual void order_after(const mark& place) const = 0;
  virtual void begin_range(const char* name) const = 0;
  virtual void end_range() const noexcept = 0;

 protected:
  constexpr erased_backend(std::size_t kind, virtual_table tables, redzone_function redzone)
      : kind(kind), tables(tables), redzone(redzone) {}
  ~erased_backend() = default;
};

template <class Backend>
class erased final : public erased_backend {
 public:
  constexpr explicit erased(const Backend& backend)
      : erased_backend(kind_of<Backend>, tables_on<Backend>(), redzone_on<Backend>()),
        backend(backend) {}

  // A back end with no state is one static object, so threads do not compete for a use count.
  static pointer of(const Backend& backend) {
    if constexpr (std::is_empty_v<Backend>) {
      static const erased only{Backend{}};
      return {pointer(), &only};
    } else {
      return std::make_shared<const erased>(backend);
    }
  }

  static const Backend& in(const erased_backend& same_kind) {
    return static_cast<const erased&>(same_kind).backend;
  }

  const Backend backend;

  std::string name() const override { return backend.name(); }
  bool equals(const erased_backend& other) const override { return backend == in(other); }
  bool shares_memory_with(const erased_backend& other) const override {
    return device().shares_memory_with(in(other));
  }
  counters& totals() const override { return device().totals(); }
  group_limits limits() const override { return device().limits(); }
  device_info info() const override { return extras().info(); }

  void* allocate(std::size_t bytes, std::size_t alignment) const override {
    return device().allocate(bytes, alignment);
  }
  void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept override {
    device().release(data, bytes, alignment);
  }
  void release_cached_memory() const override { extras().release_cached_memory(); }
  void set_stack_size(std::size_t bytes) const override { extras().set_stack_size(bytes); }
  void lock_pages(void* data, std::size_t bytes) const override {
    extras().lock_pages(data, bytes);
  }
  void unlock_pages(void* data) const noexcept override { extras().unlock_pages(data); }

  void upload(void* to, const void* from, std::size_t bytes) const override {
    device().upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    device().download(to, from, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) const override {
    device().copy(to, from, bytes);
  }
  bool copy_from(const erased_backend& source, void* to, const void* from,
                 std::size_t bytes) const override {
    return source.kind == kind && copy_on_devices(backend, to, in(source), from, bytes);
  }
  void move_bytes(const strided_move& job) const override { detail::move_bytes(backend, job); }
  void move_bytes(const scatter_job& job) const override { detail::move_bytes(backend, job); }
  void move_bytes(const relocation_job& job) const override { detail::move_bytes(backend, job); }

  void wait() const override { device().wait(); }
  pointer make_queue(priority level) const override { return of(extras().make_queue(level)); }
  mark record() const override { return std::make_shared<const own_mark>(extras().record()); }
  bool reached(const mark& place) const override { return extras().reached(own(place)); }
  void wait(const mark& place) const override { extras().wait(own(place)); }
  double seconds(const mark& start, const mark& end) const override {
    return extras().seconds(own(start), own(end));
  }
  void order_after(const mark& place) const override { extras().order_after(own(place)); }
  void begin_range(const char* name) const override { services<Backend>::begin_range(name); }
  void end_range() const noexcept override { services<Backend>::end_range(); }

 private:
  using own_mark = typename services<Backend>::mark;

  static const own_mark& own(const mark& place) {
    return *static_cast<const own_mark*>(place.get());
  }
  driver<Backend> device() const { return {backend}; }
  services<Backend> extras() const { return {backend}; }
};

}  // namespace ferry::detail
