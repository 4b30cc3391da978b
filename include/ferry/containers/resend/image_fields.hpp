// Plans `resend` and `resize` for the fields of a class: which of them change, and to what.
#pragma once

#include <ferry/containers/resend/counts.hpp>
#include <ferry/containers/resend/image_storage.hpp>
#include <ferry/memory/to_host/to_host.hpp>
#include <tuple>

namespace ferry::detail {

template <class Field, class Declared = typename declared_t<Field>::type>
using part_for = std::conditional_t<
    !is_counted<Field>, Declared,
    std::conditional_t<is_jagged<Field>, jagged_part<Declared>, sized_part<Declared>>>;

// The field is a vector, a tensor or a `sized` pointer of plain elements.
template <class Field, class Type = typename Field::type>
concept is_flat_field =
    is_flat_on_host<Type> && !is_text<Type> && (is_owner<Type> || is_counted<Field>);

// The fields of the T that lies at `object` in an image or a real object.
template <class T, class Backend>
struct image_fields : image_target<Backend> {
  const void* object;

  template <class... Field>
  void resend(const T& host, type_list<Field...>) const {
    // Pointers among the fields can be translated only if all travel together.
    if constexpr (((is_plain<typename Field::type> || is_flat_field<Field>) && ...)) {
      (resend_alone<Field>(host), ...);
    } else {
      ((is_plain<typename Field::type> ? resend_alone<Field>(host) : void()), ...);
      resend_together(
          host,
          (type_list<>{} + ... +
           std::conditional_t<is_plain<typename Field::type>, type_list<>, type_list<Field>>{}));
    }
  }

  template <class Field, std::size_t N>
  void resize(const std::array<index_t, N>& shape) const {
    if constexpr (is_flat_field<Field>) {
      using element = std::remove_const_t<element_of<typename Field::type>>;
      const flat_elements<N> old = old_elements<Field>();
      if (old.shape == shape && (shape[0] > 0 || !is_counted<Field> || old.data == nullptr)) return;
      this->template keep_elements<element, N>({reallocate<Field>(old, shape), shape}, old);
      add_field<Field>(nullptr, this->change.new_group(), counts_from(shape));
    } else if constexpr (is_jagged<Field>) {
      resize_rows<Field>(shape);
    } else {
      auto& all = this->change.template make<typename Field::type>();
      all =
          ferry::to_host(field_on_backend<Field>(handle_at<T>(this->backend, this->owner, object)));
      all.resize(checked_bytes(shape, sizeof(all[0])) / sizeof(all[0]));
      replace<Field>({__builtin_addressof(all)}, {count_list()}, false);
    }
  }

 private:
  // Lists a field as changed, and with it the fields that are its counts.
  template <class Field>
  void add_field(const void* value, int group, count_list counts, bool is_source = true) const {
    if constexpr (is_counted<Field>) {
      for_each_count_field<Field, T>(counts, [&]<class Count>(tag<Count>, auto number) {
        void* const place = place_in<Count, T>(object);
        const auto& kept = this->change.template make<typename Count::type>(number);
        this->change.fields.push_back({place, sizeof(number), &kept});
        if (*this->change.images.template elements<decltype(number)>(place) != number)
          this->upload_later(place, &kept, sizeof(number));
      });
    }
    this->change.fields.push_back({place_in<Field, T>(object),
                                   declared_bytes<Field>,
                                   value,
                                   {static_cast<const std::byte*>(value),
                                    is_source && value != nullptr ? declared_bytes<Field> : 0},
                                   group,
                                   std::move(counts)});
  }

  template <class Field>
  auto old_elements() const {
    using type = typename Field::type;
    using result = flat_elements<rule_of<type>::rank>;
    image_reader& images = this->change.images;
    if constexpr (is_counted<Field>) {
      const T& nearby = *images.elements<T>(object);
      void* const data = const_cast<void*>(pointer_in<Field>(nearby));
      if (data == nullptr) return result{nullptr, {0}};
      // A kernel may have raised the count, so the memory limits it where that is known.
      const auto room = static_cast<index_t>(room_at(data) / sizeof(element_of<type>));
      return result{data, {std::min(room, images.counts<Field>(nearby)[0])}};
    } else {
      const type& header = *images.elements<type>(place_in<Field, T>(object));
      return result{address_of(header), shape_of(header)};
    }
  }

  template <class Field, int N>
  void* reallocate(const flat_elements<N>& old, const extents<N>& shape) const {
    return image_target<Backend>::template reallocate<
        typename declared_t<Field>::type, std::remove_const_t<element_of<typename Field::type>>, N>(
        place_in<Field, T>(object), old.data, shape);
  }

  // A container whose shape is unchanged keeps its storage, as in `copy`. A raw pointer does not,
  // since its elements may be another field's.
  template <class Field>
  void resend_alone([[maybe_unused]] const T& host) const {
    [[maybe_unused]] const void* const value = __builtin_addressof(declared_t<Field>::get(host));
    if constexpr (is_plain<typename Field::type>) {
      this->upload_later(place_in<Field, T>(object), value, declared_bytes<Field>);
      add_field<Field>(value, 0, {});
    } else if constexpr (is_flat_field<Field>) {
      const auto& all = Field::get(host);
      const auto old = old_elements<Field>();
      count_list counts = counts_on_host<Field>(host);
      const bool becomes_null = is_counted<Field> && counts.empty();
      const bool stays =
          is_owner<typename Field::type> && !becomes_null && old.shape == shape_of(all);
      this->upload_later(stays ? old.data : reallocate<Field>(old, shape_of(all)), address_of(all),
                         bytes_of(all));
      add_field<Field>(value, stays ? 0 : this->change.new_group(), std::move(counts));
    }
  }

  template <class... Field>
  void resend_together(const T& host, type_list<Field...>) const {
    replace<Field...>({__builtin_addressof(declared_t<Field>::get(host))...},
                      {counts_on_host<Field>(host)...}, true);
  }

  // Copies only the fields' own bytes into the small class, which so borrows their elements.
  template <class... Field>
  void replace(const std::array<const void*, sizeof...(Field)>& values,
               std::array<count_list, sizeof...(Field)> counts, bool are_sources) const {
    uninitialized_storage<itself<std::tuple<part_for<Field>...>>> parts;
    const int group = this->change.new_group();
    for_each_index<sizeof...(Field)>([&](auto i) {
      using field = type_at<i.value, type_list<Field...>>;
      auto& part = std::get<i.value>((*parts).value);
      count_list& own = counts[i.value];
      std::memcpy(static_cast<void*>(__builtin_addressof(part)), values[i.value],
                  declared_bytes<field>);
      if constexpr (is_counted<field>) part.count = own.empty() ? 0 : own[0];
      if constexpr (is_jagged<field>) part.lengths = own.size() > 1 ? &own[1] : nullptr;
      add_field<field>(values[i.value], group, std::move(own), are_sources);
    });
    image_target<Backend>::replace({place_in<Field, T>(object)...}, {declared_bytes<Field>...},
                                   *parts);
  }

  // The rows pass through the host. Without a second extent their lengths come from the count.
  template <class Field, std::size_t N>
  void resize_rows(const std::array<index_t, N>& shape) const {
    using element = std::remove_const_t<element_of<element_of<typename Field::type>>>;
    image_reader& images = this->change.images;
    const T& nearby = *images.elements<T>(object);
    checked_bytes(shape, sizeof(element));
    const count_list before =
        pointer_in<Field>(nearby) != nullptr ? images.counts<Field>(nearby) : count_list();
    count_list counts =
        N == 1 && shape[0] > 0 ? images.counts<Field>(nearby, shape[0]) : counts_of_rows(shape);
    const auto* const old =
        images.elements<const void*>(pointer_in<Field>(nearby), before.empty() ? 0 : before[0]);
    auto& rows = this->change.template make<growable<std::unique_ptr<element[]>>>();
    for (std::size_t i = 1; i < counts.size(); ++i) {
      element* const row =
          rows.push_back(std::make_unique<element[]>(static_cast<std::size_t>(counts[i]))).get();
      const index_t kept =
          i < before.size() && old[i - 1] != nullptr ? std::min(before[i], counts[i]) : 0;
      if (kept > 0)
        copy_bytes(row, images.elements<element>(old[i - 1], kept),
                   static_cast<std::size_t>(kept) * sizeof(element));
    }
    auto& table = this->change.template make<growable<element*>>();
    for (const auto& row : rows) table.push_back(row.get());
    replace<Field>({&this->change.template make<element**>(table.begin())}, {std::move(counts)},
                   false);
  }
};

}  // namespace ferry::detail
