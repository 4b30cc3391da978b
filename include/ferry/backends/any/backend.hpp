// any_backend: a back end that is chosen at run time.
#pragma once

#include <ferry/backends/any/kinds.hpp>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace ferry {

/// Stands for any back end of the program, wherever a back end is taken. Its arrays have one type,
/// so a file that the host compiler builds can hold and move them. A launch or an algorithm on a
/// GPU must be in a file that its compiler builds, and elsewhere throws `backend_unavailable`.
// The constructors are templates so that only the files that call them compile the back ends.
class any_backend {
 public:
  /// The CPU.
  template <class Cpu = cpu_backend>
  any_backend() : chosen_(detail::erased<Cpu>::of({})) {}

  /// Chooses by a name that `with_backend` takes, or "auto". Throws `backend_unavailable`.
  template <class Entries = detail::backend_entries>
  explicit any_backend(std::string_view name) : chosen_(detail::backend_named(Entries{}, name)) {}

  /// Stands for the given device and queue.
  template <class Backend>
    requires(detail::kind_of<Backend> != detail::no_kind)
  any_backend(const Backend& backend) : chosen_(detail::erased<Backend>::of(backend)) {}

  // There is no move constructor, so a value that was moved from still stands for a back end.
  any_backend(const any_backend&) = default;
  any_backend& operator=(const any_backend&) = default;
  ~any_backend() = default;

  /// The CPU, and each device of a back end that any file of the program was compiled for.
  template <class Entries = detail::backend_entries, class Cpu = cpu_backend>
  static auto available() {
    std::vector<std::conditional_t<detail::never<Cpu>, void, any_backend>> found{Cpu{}};
    detail::for_each_device(Entries{}, [&](detail::erased_backend::pointer device) {
      found.push_back(any_backend(std::move(device)));
    });
    return found;
  }

  /// The name of the back end that this one stands for.
  std::string name() const { return chosen_->name(); }

  friend bool operator==(const any_backend& a, const any_backend& b) {
    return a.chosen_ == b.chosen_ ||
           (a.chosen_->kind == b.chosen_->kind && a.chosen_->equals(*b.chosen_));
  }

 private:
  friend struct detail::driver<any_backend>;

  explicit any_backend(detail::erased_backend::pointer chosen) : chosen_(std::move(chosen)) {}

  detail::erased_backend::pointer chosen_;
};

namespace detail {

// The access policy of an any_backend's views. A launch turns them into the views of the back end
// that runs it.
struct erased_access : gpu_access {};

template <class Access>
struct backend_with;
template <>
struct backend_with<erased_access> : tag<any_backend> {};

template <class F>
void dispatch(const any_backend& backend, std::string_view kernel, const F& f);

template <class Job>
constexpr std::string_view name_of_job() {
  if constexpr (requires { Job::name(); }) return Job::name();
  return "(unnamed)";
}

template <>
struct driver<any_backend> {
  using access = erased_access;
  static constexpr bool std_complex_works = FERRY_DETAIL_HAS_CUDA + FERRY_DETAIL_HAS_HIP == 0;

  any_backend backend;

  static const erased_backend& inside(const any_backend& x) { return *x.chosen_; }
  static any_backend around(erased_backend::pointer x) { return any_backend(std::move(x)); }
  const erased_backend& erased() const { return inside(backend); }

  template <class Entries = backend_entries>
  static auto available() {
    return any_backend::available<Entries>();
  }

  void* allocate(std::size_t bytes, std::size_t alignment) const {
    return erased().allocate(bytes, alignment);
  }
  void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept {
    erased().release(data, bytes, alignment);
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    erased().upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    erased().download(to, from, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) const { erased().copy(to, from, bytes); }
  void wait() const { erased().wait(); }

  bool shares_memory_with(const any_backend& other) const {
    return erased().kind == inside(other).kind && erased().shares_memory_with(inside(other));
  }
  counters& totals() const { return erased().totals(); }
  group_limits limits() const { return erased().limits(); }

  // Runs the algorithms' own jobs. A user's launch finds the typed back end before it makes its
  // job.
  template <class Job>
  void run(index_t count, const Job& job, run_settings settings) const {
    dispatch(backend, name_of_job<Job>(), [count, &job, settings]<class On>(const On& on) {
      driver<On>{on}.run(count, job, settings);
    });
  }

  template <int N, class Job>
  void run_range(const range<N>& whole, const Job& job, run_settings settings) const {
    dispatch(backend, name_of_job<Job>(), [&whole, &job, settings]<class On>(const On& on) {
      driver<On>{on}.run_range(whole, job, settings);
    });
  }
};

template <>
struct services<any_backend> {
  struct mark {
    any_backend queue;
    erased_backend::mark place;
  };

  any_backend backend;

  const erased_backend& erased() const { return driver<any_backend>::inside(backend); }

  any_backend make_queue(priority level) const {
    return driver<any_backend>::around(erased().make_queue(level));
  }
  mark record() const { return {backend, erased().record()}; }
  bool reached(const mark& own) const { return erased().reached(own.place); }
  void wait(const mark& own) const { erased().wait(own.place); }
  double seconds(const mark& start, const mark& end) const {
    return erased().seconds(start.place, end.place);
  }
  void order_after(const mark& earlier) const {
    const erased_backend& other = driver<any_backend>::inside(earlier.queue);
    other.kind == erased().kind ? erased().order_after(earlier.place) : other.wait(earlier.place);
  }
  void lock_pages(void* data, std::size_t bytes) const { erased().lock_pages(data, bytes); }
  void unlock_pages(void* data) const noexcept { erased().unlock_pages(data); }
  void release_cached_memory() const { erased().release_cached_memory(); }
  void set_stack_size(std::size_t bytes) const { erased().set_stack_size(bytes); }
  void begin_range(const char* name) const { erased().begin_range(name); }
  void end_range() const noexcept { erased().end_range(); }
  device_info info() const { return erased().info(); }
};

}  // namespace detail
}  // namespace ferry

#include <ferry/backends/any/dispatch.hpp>
