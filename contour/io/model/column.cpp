// Allocation and conversion of columns.
#include "io/model/column.hpp"

#include <sys/mman.h>

#include <array>
#include <new>
#include <utility>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

char* allocate_bytes(count_t size) {
  constexpr count_t huge_page = 2 << 20;
  const bool large = size >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : 64, std::max<count_t>(size, 1)) != 0) {
    throw std::bad_alloc();
  }
#ifdef MADV_HUGEPAGE
  // With small pages, the faults of a first write take longer than decoding does.
  if (large) madvise(memory, size, MADV_HUGEPAGE);
#endif
  return static_cast<char*>(memory);
}

template <class T>
T load(const char* bytes, count_t i) {
  T value;
  std::memcpy(&value, bytes + i * count_t{sizeof(T)}, sizeof(T));
  return value;
}

template <class To, class From>
bool fits(From value) {
  if constexpr (std::is_floating_point_v<To>) {
    return true;
  } else if constexpr (std::is_floating_point_v<From>) {
    const auto real = static_cast<double>(value);
    return real >= static_cast<double>(std::numeric_limits<To>::min()) &&
           real < static_cast<double>(std::numeric_limits<To>::max()) + 1 &&
           static_cast<double>(static_cast<To>(real)) == real;
  } else {
    return std::in_range<To>(value);
  }
}

template <class To, class From>
void convert_values(To* out, const char* bytes, count_t count, count_t first) {
  for (count_t i = 0; i < count; ++i) {
    const auto value = load<From>(bytes, i);
    if (!fits<To>(value)) {
      fail("value ", first + i, " is ", value, ", which does not fit ", name_of(type_of<To>()));
    }
    out[i] = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): these are numbers
  }
}

template <int Width>
void reverse_each(char* out, const char* bytes, count_t count) {
  for (count_t i = 0; i < count; ++i) {
    for (int k = 0; k < Width; ++k) out[i * Width + k] = bytes[i * Width + Width - 1 - k];
  }
}

}  // namespace

std::string_view name_of(number_type type) {
  constexpr std::array names{"Int8",   "UInt8", "Int16",  "UInt16",  "Int32",
                             "UInt32", "Int64", "UInt64", "Float32", "Float64"};
  return names.at(static_cast<std::size_t>(type));
}

column::column(number_type type, count_t size)
    : type_(type), size_(size), memory_(allocate_bytes(size * size_of(type))) {}

void column::decode(count_t first, count_t count, const char* bytes, number_type stored,
                    bool swap) {
  if (count == 0) return;
  column swapped;
  if (swap) {
    swapped = column(stored, count);
    with_type(stored,
              [&](auto zero) { reverse_each<sizeof zero>(swapped.address(), bytes, count); });
    bytes = swapped.address();
  }
  if (stored == type_) {
    std::memcpy(address(first), bytes, count * size_of(stored));
    return;
  }
  // Conversions only ever target these four types, and leaving out the rest saves sixty
  // instantiations.
  const auto convert_to = [&]<class To>(To) {
    with_type(stored, [&]<class From>(From) {
      convert_values<To, From>(as<To>().data() + first, bytes, count, first);
    });
  };
  if (type_ == number_type::uint8) return convert_to(std::uint8_t{});
  if (type_ == number_type::int32) return convert_to(std::int32_t{});
  if (type_ == number_type::float32) return convert_to(float{});
  if (type_ == number_type::float64) return convert_to(double{});
  throw std::logic_error(join("no conversion to ", name_of(type_)));
}

void column::assign(count_t first, const column& source, count_t source_first, count_t count) {
  for_each_chunk(count, [&](count_t begin, count_t end) {
    decode(first + begin, end - begin, source.address(source_first + begin), source.type(), false);
  });
}

column column::converted(number_type type) const {
  return decode_binary(address(), size(), type_, false, type);
}

column decode_binary(const char* bytes, count_t count, number_type stored, bool swap,
                     number_type wanted) {
  column result(wanted, count);
  for_each_chunk(count, [&](count_t begin, count_t end) {
    result.decode(begin, end - begin, bytes + begin * size_of(stored), stored, swap);
  });
  return result;
}

column gather(const column& source, count_t width, std::span<const std::int32_t> rows) {
  column result(source.type(), std::ssize(rows) * width);
  const count_t row_bytes = width * size_of(source.type());
  char* out = result.address();
  const char* in = source.address();
  for_each_chunk(std::ssize(rows), [&](count_t begin, count_t end) {
    for (count_t i = begin; i < end; ++i) {
      std::memcpy(out + i * row_bytes, in + rows[i] * row_bytes, row_bytes);
    }
  });
  return result;
}

column concatenate(const std::vector<column*>& parts) {
  if (parts.size() == 1) return std::move(*parts[0]);
  number_type type = parts.at(0)->type();
  count_t size = 0;
  for (const column* part : parts) {
    if (part->empty()) continue;
    type = size == 0 ? part->type() : common_type(type, part->type());
    size += part->size();
  }
  column result(type, size);
  count_t first = 0;
  for (column* part : parts) {
    result.assign(first, *part, 0, part->size());
    first += part->size();
    *part = {};
  }
  return result;
}

}  // namespace ferry::contour::detail
