// Connects an algorithm's views to primitives.hpp, which knows only pointers and sources. A "row"
// is one element of an array, or one row of a soa.
#pragma once

#include <ferry/algorithms/call_context.hpp>
#include <ferry/memory/keep_alive/for_algorithms.hpp>
#include <ferry/memory/keep_alive/movable_rows.hpp>
#include <string>

namespace ferry::detail {

// A view with extents whose elements are real objects, unlike a soa's proxies.
template <class View>
inline constexpr bool is_shaped_view = is_view<View> || is_strided<View>;

// Row i in the type in which it is stored. A soa's proxy is converted to a value.
template <class View>
FERRY_FN decltype(auto) row_at(const View& rows, index_t i) {
  if constexpr (is_shaped_view<View>) {
    return static_cast<const row_t<View>&>(rows[i]);
  } else {
    const row_t<View> row = rows[i];
    return row_t<View>(row);
  }
}

template <class View, class Value>
FERRY_FN void set_row(const View& rows, index_t i, const Value& value) {
  if constexpr (is_shaped_view<View>) {
    put(rows[i], static_cast<row_t<View>>(value));
  } else {
    rows[i] = static_cast<row_t<View>>(value);
  }
}

template <class T, class View>
struct rows_as {
  View rows;

  FERRY_FN T operator[](index_t i) const { return static_cast<T>(row_at(rows, i)); }
};

// The rows as a source of T. It is a pointer where possible, as back ends are fastest on those.
template <class T, class View>
auto source_of(const View& rows) {
  if constexpr (is_view<View> && std::is_same_v<T, row_t<View>>) {
    return static_cast<const T*>(rows.data());
  } else {
    return rows_as<T, View>{rows};
  }
}

template <class Out, class In>
struct copy_rows {
  Out out;
  In in;

  FERRY_FN void operator()(index_t i) const { set_row(out, i, row_at(in, i)); }
};

template <class T, class Backend>
using view_on = view<T, 1, access_of<Backend>>;

// Rows as contiguous elements that a primitive may overwrite: the rows themselves, or scratch
// memory that `store` copies back.
template <class View, class Backend>
class contiguous_copy {
  using row = row_t<View>;
  static constexpr bool in_place = is_view<View>;

 public:
  contiguous_copy(const Backend& backend, const View& rows)
      : backend_(backend), rows_(rows), copy_(backend, in_place ? 0 : rows.size()) {}

  row* data() const {
    if constexpr (in_place) {
      return rows_.data();
    } else {
      return copy_.data();
    }
  }

  void load() const {
    if constexpr (!in_place)
      run_each(backend_, rows_.size(), copy_rows<flat, View>{{data(), rows_.size()}, rows_});
  }
  void store() const {
    if constexpr (!in_place)
      run_each(backend_, rows_.size(), copy_rows<View, flat>{rows_, {data(), rows_.size()}});
  }

 private:
  using flat = view_on<row, Backend>;

  Backend backend_;
  View rows_;
  scratch<row, Backend> copy_;
};

struct byte_range {
  std::uintptr_t first;
  std::uintptr_t last;
  bool operator==(const byte_range&) const = default;
};

template <class View>
byte_range bytes_under(const View& x) {
  const auto first = reinterpret_cast<std::uintptr_t>(rule_of<View>::begin(x));
  return {first, first + static_cast<std::uintptr_t>(x.size()) * sizeof(row_t<View>)};
}

template <class View, int N>
byte_range bytes_under(const strided<View, N>& x) {
  return bytes_under(x.storage);
}

// Whether two views over the same bytes have each position at the same address.
template <class A, class B>
bool have_same_steps([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
  if constexpr (!is_strided<A> && !is_strided<B>) {
    return true;
  } else if constexpr (std::is_same_v<A, B>) {
    return a.bookkeeping.strides == b.bookkeeping.strides &&
           a.bookkeeping.shape == b.bookkeeping.shape;
  } else {
    return false;
  }
}

template <class Backend>
[[gnu::cold, gnu::noinline]] std::shared_ptr<block> copy_of_bytes(const Backend& backend,
                                                                  const void* from,
                                                                  std::size_t bytes,
                                                                  std::size_t alignment) {
  std::shared_ptr<block> copy = new_block(backend, bytes, alignment);
  driver<Backend>{backend}.copy(copy->data(), from, bytes);
  return copy;
}

// Whether an item reads only the input at the position that it writes, or all is read beforehand.
enum class reading { own_position, anywhere, beforehand };

// An input that writing the output cannot change: it is copied if the two overlap harmfully.
template <class View, class Backend>
class stable_input {
 public:
  template <class Out>
  stable_input(const Backend& backend, const View& in, const Out& out, reading how) : rows(in) {
    visit_columns(unwrapped(rows), [&]<class Column>(Column& column) {
      const byte_range own = bytes_under(column);
      bool clash = false;
      visit_columns(unwrapped(out), [&](const auto& written) {
        const byte_range other = bytes_under(written);
        const bool harmless =
            how == reading::beforehand ||
            (how == reading::own_position && own == other && have_same_steps(column, written));
        clash = clash || (own.first < other.last && other.first < own.last && !harmless);
      });
      if (!clash || column.empty()) return;
      using element = typename Column::element_type;
      const auto shape = rule_of<Column>::shape(column);
      if constexpr (is_strided<Column>) {
        const auto dense = decltype(column.bookkeeping)::dense(shape);
        const auto& copy = copies_.emplace_back(
            new_block(backend, checked_bytes(shape, sizeof(element)), alignof(element)));
        move_elements(backend, shape, sizeof(element), copy->data(), dense.strides,
                      address_of(column.storage), column.bookkeeping.strides);
        column = {{reinterpret_cast<element*>(copy->data()), column.size()}, dense};
      } else {
        const auto& copy = copies_.emplace_back(copy_of_bytes(
            backend, rule_of<Column>::begin(column), own.last - own.first, alignof(element)));
        column = Column(reinterpret_cast<element*>(copy->data()), shape);
      }
    });
  }

  View rows;

 private:
  std::vector<std::shared_ptr<block>> copies_;
};

[[noreturn, gnu::cold]] inline void throw_sizes_differ(const char* algorithm, const char* first,
                                                       const std::string& first_size,
                                                       const char* second,
                                                       const std::string& second_size) {
  throw shape_mismatch(std::string(algorithm) + ": " + first + " has " + first_size +
                       " elements, but " + second + " has " + second_size);
}

// Arrays of different ranks need only have as many elements.
template <class A, class B>
void check_same_shape(const char* algorithm, const char* first, const A& a, const char* second,
                      const B& b) {
  if constexpr (is_shaped_view<A> && is_shaped_view<B>) {
    const auto left = rule_of<A>::shape(a);
    const auto right = rule_of<B>::shape(b);
    if constexpr (rule_of<A>::rank == rule_of<B>::rank) {
      if (left != right)
        throw_sizes_differ(algorithm, first, shape_text(left), second, shape_text(right));
    }
  }
  if (a.size() != b.size())
    throw_sizes_differ(algorithm, first, std::to_string(a.size()), second,
                       std::to_string(b.size()));
}

// The element type of a new array for rows of `In`. Nested rows that were read-only stay so.
template <class In>
struct element_for : tag<typename In::value_type> {};
template <class T, class Backend, int N>
  requires(!is_plain<T>)
struct element_for<array<T, Backend, N>> : tag<T> {};

template <class Storage, int N>
struct element_for<strided<Storage, N>> : element_for<Storage> {};

// A new array of some rows of `in`, or a soa if that is one. A primitive writes them as `Row`.
template <class Row, class In, class Backend>
class new_rows {
  using array_type = array<typename element_for<In>::type, Backend>;

 public:
  new_rows(const char* algorithm, const Backend& backend, const In& in)
      : backend_(backend), in_(in) {
    expect_movable(algorithm, in);
  }

  Row* make(index_t size) {
    rows_ = new_array<array_type>(backend_, extents<1>{size});
    return static_cast<Row*>(address_of(rows_));
  }

  // The rows may also point into the arrays of `also`.
  template <class... Owner>
  auto finish(const Owner&... also) {
    if constexpr (is_instance<In, soa>) {
      using columns = adapted_t<soa<host_t<typename In::value_type>>, Backend>;
      const auto split = allocate_soa<columns>(backend_, rows_.size());
      const call_context<Backend> call{backend_};
      using copy = copy_rows<decltype(call.input(split)), decltype(call.input(rows_))>;
      run_each(backend_, rows_.size(), copy{call.input(split), call.input(rows_)});
      (void)keep_rows_alive<Row>(split, in_, also...);
      return split;  // NOLINT(performance-no-automatic-move): a copy of handles
    } else {
      (void)keep_rows_alive<Row>(rows_, in_, also...);
      return rows_;
    }
  }

 private:
  const Backend& backend_;
  const In& in_;
  array_type rows_;
};

}  // namespace ferry::detail
