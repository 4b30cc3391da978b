// Clones flat and ragged arrays where they are: one copy of each block, and one pass that moves the
// addresses of its rows. All other nested data is packed again by way of the host.
#pragma once

#include <ferry/backends/bytes/relocate.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/memory/transfer/flat_copies.hpp>

namespace ferry::detail {

// Adds the offsets of the rows' addresses in `part` to the job. Returns false unless every
// container in `part` is a row of plain elements that starts with its address.
template <class T>
bool list_row_addresses(relocation_job& job, const T& part, const void* element) {
  if constexpr (is_plain<T>) {
    return true;
  } else if constexpr (is_view<T> && !is_map<T>) {
    if (!is_plain<element_of<T>> || rule_of<T>::rank > 2 || alignof(element_of<T>) > 128 ||
        job.address_count == relocation_job::most_addresses)
      return false;
    job.offsets[job.address_count++] =
        static_cast<std::uint32_t>(to_uintptr(&part) - to_uintptr(element));
    return true;
  } else if constexpr (is_fixed_array<T>) {
    for (const auto& each : part) {
      if (!list_row_addresses(job, each, element)) return false;
    }
    return true;
  } else if constexpr (is_product<T> && !has_any<T, fact::has_object_image | fact::custom>) {
    return [&]<class... Field>(type_list<Field...>) {
      return (list_row_addresses(job, Field::get(part), element) && ...);
    }(typename rule_of<T>::fields{});
  } else {
    return false;
  }
}

// The mapper that clones each array of a value. Its result counts only if it has `succeeded`.
template <class Backend>
class device_cloner {
 public:
  using form = adapted_form<Backend>;

  device_cloner(const Backend& target, bool shares_arrays)
      : target_(target), shares_arrays_(shares_arrays) {}

  template <class T>
  T replace(const T& x) {
    if constexpr (is_sequence<range_t<T>>) {
      if (!has_failed_ && x.empty()) return new_array<T>(target_, shape_of(x));
      if (!has_failed_ && can_clone_alone(x)) return clone_of(x);
    }
    return has_failed_ = true, x;
  }

  // Waits if there were rows, to learn whether a kernel had pointed one into another block.
  bool succeeded() const {
    unsigned outside = 0;
    if (!has_failed_ && found_outside_ != nullptr)
      driver<Backend>{target_}.download(&outside, found_outside_->data(), sizeof(outside));
    return !has_failed_ && outside == 0;
  }

 private:
  // Arrays that may share memory, with each other or with the result, need the packer.
  template <class T>
  bool can_clone_alone(const T& x) {
    const block* const owner = rule_of<T>::owner_of(x).get();
    for (const block* earlier : sources_) {
      if (earlier == owner) return false;
    }
    sources_.push_back(owner);
    return !owner->is_borrowed() && owner->holds(address_of(x), bytes_of(x)) &&
           !(shares_arrays_ && x.backend() == target_);
  }

  template <class T>
    requires is_flat_array<T>
  T clone_of(const T& x) {
    T made = new_array<T>(target_, shape_of(x));
    copy_flat_array(made, x);
    return made;
  }

  template <class T>
  T clone_of(const T& x) {
    using element = host_view_t<typename T::value_type>;
    const block& source = *rule_of<T>::owner_of(x);
    relocation_job job{nullptr,        sizeof(element), x.size(), source.data(),
                       source.bytes(), nullptr,         nullptr};
    uninitialized_storage<element> sample{};
    // A slice would take the other rows' memory with it.
    has_failed_ = source.outermost.size() != bytes_of(x) || alignof(element) > 128 ||
                  !list_row_addresses(job, *sample, sample.data());
    if (has_failed_) return x;

    std::shared_ptr<block> made = block::as_nested(new_block(target_, source.bytes(), 128));
    has_failed_ =
        !copy_on_devices(target_, made->data(), x.backend(), source.data(), source.bytes());
    if (has_failed_) return x;
    if (found_outside_ == nullptr) {
      constexpr unsigned none = 0;
      found_outside_ = new_block(target_, sizeof(none), alignof(unsigned));
      driver<Backend>{target_}.upload(found_outside_->data(), &none, sizeof(none));
    }
    job.new_block = made->data();
    job.elements = made->data() + (to_uintptr(address_of(x)) - to_uintptr(job.old_block));
    job.found_outside = reinterpret_cast<unsigned*>(found_outside_->data());
    move_bytes(target_, job);
    made->outermost = {job.elements, bytes_of(x)};
    using root = typename rule_of<T>::root;
    return rule_of<T>::make(target_, std::move(made),
                            rule<root>::make(job.elements, nullptr, shape_of(x)));
  }

  const Backend& target_;
  bool shares_arrays_;
  bool has_failed_ = false;
  growable<const block*> sources_;
  std::shared_ptr<block> found_outside_;
};

// T holds nothing but plain values and handles on that kind of back end.
template <class T, class Backend>
concept may_clone_on_device = has_any<T, fact::has_handle> &&
                              !has_any<T, fact::owning | fact::borrowing | fact::viewing |
                                              fact::custom | fact::class_inside> &&
                              std::is_same_v<adapted_t<T, Backend>, T>;

}  // namespace ferry::detail
