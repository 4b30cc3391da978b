// Checkpoints: any form of a value as an HDF5 file, with a group or a dataset for each field.
#pragma once

#include <ferry/ferry.hpp>
#include <ferry/interop/hdf5/missing.hpp>
#include <ferry/interop/hdf5/read.hpp>
#include <ferry/interop/hdf5/write.hpp>
#include <ferry/interop/message/update.hpp>
#include <filesystem>

namespace ferry {

/// A file is missing or damaged, or does not hold the type that is asked for.
class FERRY_DETAIL_EXPORTED bad_checkpoint : public error {
 public:
  using error::error;
};

namespace hdf5 {

/// The type of `keep_missing`.
struct keep_missing_t {};

/// Lets a file lack fields. Each keeps its value, or in a new object has the struct's default.
inline constexpr keep_missing_t keep_missing{};

}  // namespace hdf5

namespace detail::checkpoint {

FERRY_DETAIL_REASON(
    has_no_names,
    "a checkpoint goes by field names, which a class with ferry_adapt does not give. "
    "Use FERRY_MEMBERS, or leave the field out with skip or ferry::select.");

struct name_check {
  template <class T>
  static constexpr bool enters = has_any<T, fact::custom>;

  template <class T, class... Path>
  static constexpr auto violations() {
    return violation_if<is_custom<T>, has_no_names, T, Path...>{};
  }
};

template <class T>
constexpr bool can_store() {
  if constexpr (can_carry<T>()) {
    return allowed<violations_in<name_check, host_t<T>>>();
  } else {
    return false;
  }
}

// Returns use(the file's value, in T's wire form). `encode_target` supplies the values of missing
// fields, and is called only if `KeepsMissing` is set and some are missing.
template <class T, bool KeepsMissing, class Use, class Encode>
auto with_contents(const std::filesystem::path& path, const Use& use,
                   [[maybe_unused]] const Encode& encode_target) {
  using form = message::wire_form<T>;
  const auto about = [&](std::string_view cause) {
    return join({"cannot load ", path.string(), ": ", message::without_prefix(cause)});
  };
  try {
    const file_reader contents(path, schema_of<form>(), KeepsMissing);
    [[maybe_unused]] std::optional<missing_fields> kept;
    if constexpr (KeepsMissing) {
      if (contents.lacks_fields()) kept.emplace(contents, encode_target(), defaults_in<T>());
    }
    compiler_barrier();
    return use(*reinterpret_cast<const form*>(contents.value()));
  } catch (const failure& cause) {
    throw bad_checkpoint(about(cause.text));
  } catch (const copy_mismatch& cause) {
    throw shape_mismatch(about(cause.what()));
  } catch (const shape_mismatch& cause) {
    throw bad_checkpoint(about(cause.what()));
  }
}

}  // namespace detail::checkpoint

namespace hdf5 {

/// How `save` writes.
struct save_settings {
  /// Makes `save` wait until the disk has the file, which then also survives a loss of power.
  bool durable = false;
};

/// Waits for the back ends, and writes `x`, in any form. The new file replaces an old one only once
/// it is whole. A failure throws `error`, and leaves the old file.
template <class T>
void save(const std::filesystem::path& path, const T& x, save_settings settings = {}) {
  using namespace detail;
  if constexpr (!checkpoint::can_store<T>()) {
    return;
  } else if constexpr (is_foreign<T> && has_any<T, fact::has_stand_in_part>) {
    hdf5::save(path, rule_of<T>::borrow(x), settings);
  } else if constexpr (has_any<T, fact::has_stand_in_part>) {
    hdf5::save(path, detail::temporary_on_host(x).get(), settings);
  } else {
    expect_whole_objects_in(x);
    checkpoint::save(path, {__builtin_addressof(x), &schema_of<T>()},
                     schema_of<message::wire_form<T>>(), settings.durable);
  }
}

/// Returns what `to_host` would for a T. Fields and classes are found by name, and other fields in
/// the file are passed over. A missing field, a wrong type or a damaged file throws
/// `bad_checkpoint`, with the path. The one option is `keep_missing`.
template <class T, std::same_as<keep_missing_t>... Option>
[[nodiscard]] auto load(const std::filesystem::path& path, Option... /*option*/) {
  using namespace detail;
  using host = host_t<T>;
  if constexpr (!checkpoint::can_store<T>()) {
    return after_refusal<host>();
  } else if constexpr (!can_build<T>()) {
    return after_refusal<host>();
  } else {
    return checkpoint::with_contents<host, (sizeof...(Option) > 0)>(
        path, [](const message::wire_form<host>& stored) { return build_on_host<host>(stored); },
        [] { return message::packet(); });
  }
}

/// Loads into an existing object of any form, by the rules of `copy`. A const field with another
/// value than the file's throws `shape_mismatch`. After any exception, `x` is unchanged.
template <class T, std::same_as<keep_missing_t>... Option>
void load_into(T&& x, const std::filesystem::path& path, [[maybe_unused]] Option... option) {
  using namespace detail;
  using value = std::remove_cvref_t<T>;
  if constexpr (!checkpoint::can_store<value>()) {
    return;
  } else if constexpr (!can_write<T>()) {
    return;
  } else if constexpr (is_foreign<value> && has_any<value, fact::has_stand_in_part>) {
    hdf5::load_into(rule_of<value>::borrow(x), path, option...);
  } else {
    checkpoint::with_contents<value, (sizeof...(Option) > 0)>(
        path,
        [&](const message::wire_form<value>& stored) { message::update_from_stored(x, stored); },
        [&] {
          if constexpr (sizeof...(Option) > 0) return message::encode(x);
        });
  }
}

}  // namespace hdf5
}  // namespace ferry
