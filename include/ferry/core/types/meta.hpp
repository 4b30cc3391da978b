// Small tools for working with types and compile-time indices.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/macros.hpp>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ferry::detail {

template <class T>
concept character =
    std::is_same_v<T, char> || std::is_same_v<T, wchar_t> || std::is_same_v<T, char8_t> ||
    std::is_same_v<T, char16_t> || std::is_same_v<T, char32_t>;

template <class T>
struct tag {
  using type = T;
};

template <std::size_t I>
using index_constant = std::integral_constant<std::size_t, I>;

template <class... T>
inline constexpr bool never = false;

// `To`, const if `From` is.
template <class From, class To>
using const_like = std::conditional_t<std::is_const_v<From>, const To, To>;

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

// For unevaluated code only: a prvalue, which needs no copy or move constructor.
template <class T>
T prvalue();

template <class... T>
struct type_list {
  static constexpr std::size_t size = sizeof...(T);
};

template <class... A, class... B>
constexpr type_list<A..., B...> operator+(type_list<A...>, type_list<B...>) {
  return {};
}

// Indexing by overload resolution on bases needs no recursion, however long the list.
template <std::size_t I, class T>
struct indexed {};
template <class Indices, class List>
struct index_map;
template <std::size_t... I, class... T>
struct index_map<std::index_sequence<I...>, type_list<T...>> : indexed<I, T>... {};
template <std::size_t I, class T>
tag<T> find_indexed(const indexed<I, T>*);

template <std::size_t I, class List>
using type_at = typename decltype(find_indexed<I>(
    static_cast<index_map<std::make_index_sequence<List::size>, List>*>(nullptr)))::type;

// Calls f(index_constant<0>{}) ... f(index_constant<N - 1>{}), on the host.
template <std::size_t N, class F>
constexpr void for_each_index(F&& f) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (f(index_constant<I>{}), ...);
  }(std::make_index_sequence<N>{});
}

template <class T>
constexpr std::string_view signature_of() {
  return __PRETTY_FUNCTION__;
}

// The compiler's spelling of T, cut from a signature by comparing it with that for `double`.
template <class T>
constexpr std::string_view type_name() {
  constexpr std::string_view known = signature_of<double>();
  constexpr std::size_t before = known.find("double");
  constexpr std::size_t after = known.size() - before - std::string_view("double").size();
  constexpr std::string_view text = signature_of<T>();
  return text.substr(before, text.size() - before - after);
}

// Adds one to a counter for as long as it lasts.
class counted_scope {
 public:
  explicit counted_scope(int& counter) : counter_(++counter) {}
  counted_scope(const counted_scope&) = delete;
  counted_scope& operator=(const counted_scope&) = delete;
  ~counted_scope() { --counter_; }

 private:
  int& counter_;
};

// An address that stands for T at run time, without RTTI.
template <class T>
inline char type_key = 0;

}  // namespace ferry::detail
