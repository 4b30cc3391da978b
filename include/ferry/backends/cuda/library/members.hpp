// The member functions that the library's constexpr functions call, and that are not constexpr.
#pragma once

#include <algorithm>
#include <ferry/core/compiler/macros.hpp>
#include <memory>
#include <new>

// NOLINTBEGIN: the names are the compiler's and the library's.
// These classes come and go even within one major version of libstdc++, so they are declared here.
namespace std {
template <bool, bool, class>
struct __copy_move;
template <bool>
struct _Destroy_aux;
template <bool>
struct _Destroy_n_aux;
}  // namespace std

// Naming a member template as a FERRY_FN friend has nvcc compile it for the device.
namespace ferry::detail::device_library {

template <class Class>
struct befriend {};

template <class Class>
  requires requires(int* p) { Class::__assign_one(p, p); }
struct befriend<Class> {
  template <class T, class U>
  friend FERRY_FN void Class::__assign_one(T*, U*);
};

template <class Class>
  requires requires(int* p) { Class::__destroy(p, p); }
struct befriend<Class> {
  template <class Iterator>
  friend FERRY_FN void Class::__destroy(Iterator, Iterator);
};

template <class Class>
  requires requires(int* p) { Class::__destroy_n(p, 1); }
struct befriend<Class> {
  template <class Iterator, class Size>
  friend FERRY_FN Iterator Class::__destroy_n(Iterator, Size);
};

template struct befriend<std::__copy_move<false, false, std::random_access_iterator_tag>>;
template struct befriend<std::__copy_move<true, false, std::random_access_iterator_tag>>;
template struct befriend<std::_Destroy_aux<true>>;
template struct befriend<std::_Destroy_n_aux<true>>;

// A shared_ptr on the device has no count of owners, so copying one copies its address alone. These
// take the place of the count's assignment, copy constructors and destructors, by linker symbol.
#define FERRY_DETAIL_COUNT(member) _ZNSt14__shared_countILN9__gnu_cxx12_Lock_policyE2EE##member
using owner_count = std::__shared_count<>;
extern "C" {
__device__ inline owner_count* FERRY_DETAIL_COUNT(aSERKS2_)(owner_count* to, const owner_count*) {
  return to;
}
__device__ inline void FERRY_DETAIL_COUNT(C1ERKS2_)(owner_count* to, const owner_count*) {
  ::new (to) owner_count;
}
__device__ inline void FERRY_DETAIL_COUNT(D1Ev)(owner_count*) {}
}
template struct keep<FERRY_DETAIL_COUNT(aSERKS2_), FERRY_DETAIL_COUNT(C1ERKS2_),
                     FERRY_DETAIL_COUNT(D1Ev)>;
#undef FERRY_DETAIL_COUNT

}  // namespace ferry::detail::device_library
// NOLINTEND
