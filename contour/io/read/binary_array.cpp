// Decodes base64 and compressed blocks on all threads, straight into the wanted type.
#include "io/read/binary_array.hpp"

#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>

#include <array>
#include <memory>
#include <new>
#include <vector>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

constexpr std::uint8_t not_a_digit = 0x80;

constexpr std::array<std::uint8_t, 256> base64_digits = [] {
  std::array<std::uint8_t, 256> digits{};
  digits.fill(not_a_digit);
  std::uint8_t value = 0;
  for (const std::string_view run : {"AZ", "az", "09", "++", "//"}) {
    for (char c = run[0]; c <= run[1]; ++c) digits[static_cast<unsigned char>(c)] = value++;
  }
  return digits;
}();

/// Decodes four characters to three bytes.
void decode_group(const char* text, char* out) {
  std::uint32_t bits = 0;
  unsigned seen = 0;
  for (int k = 0; k < 4; ++k) {
    const std::uint8_t digit = base64_digits[static_cast<unsigned char>(text[k])];
    bits = bits << 6 | digit;
    seen |= digit;
  }
  if ((seen & not_a_digit) != 0) fail(in_quotes({text, 4}), " is not base64 data");
  for (int k = 0; k < 3; ++k) out[k] = static_cast<char>(bits >> (16 - 8 * k));
}

/// Hands out an array's bytes in order. Writers pad base64 after the header or do not, so the
/// bytes left over from a group of four characters are kept for the next call.
class byte_source {
 public:
  byte_source(std::string_view& bytes, bool base64) : rest_(bytes), base64_(base64) {}

  count_t available() const {
    return base64_ ? (std::ssize(rest_) + 3) / 4 * 3 + std::ssize(spare_) : std::ssize(rest_);
  }

  /// Returns the next `size` bytes, which stay valid until the next call.
  const char* take(count_t size) {
    if (size > available()) cut_short(size);
    if (base64_) return decode(size);
    const char* bytes = rest_.data();
    rest_.remove_prefix(size);
    return bytes;
  }

 private:
  [[noreturn]] void cut_short(count_t size) const {
    fail("the data is cut short: it needs ", size, " bytes, and ", available(), " are left");
  }

  const char* decode(count_t size) {
    decoded_ = column(number_type::uint8, size + 2);
    const auto kept = static_cast<count_t>(spare_.copy(decoded_.address(), size));
    spare_.erase(0, kept);
    if (kept == size) return decoded_.address();
    char* out = decoded_.address(kept);
    const count_t whole = (size - kept - 1) / 3;  // all groups but the last, which may be padded
    for_each_chunk(whole, [&](count_t begin, count_t end) {
      for (count_t i = begin; i < end; ++i) decode_group(rest_.data() + 4 * i, out + 3 * i);
    });
    rest_.remove_prefix(4 * whole);
    std::string last(rest_.substr(0, 4));
    rest_.remove_prefix(last.size());
    while (last.ends_with('=')) last.pop_back();
    const count_t found = std::ssize(last) * 3 / 4;
    const count_t needed = size - kept - 3 * whole;
    if (found < needed) fail("the base64 data ends ", needed - found, " bytes early");
    last.resize(4, 'A');
    decode_group(last.data(), out + 3 * whole);
    spare_.assign(out + 3 * whole + needed, found - needed);
    return decoded_.address();
  }

  std::string_view& rest_;
  bool base64_;
  column decoded_;
  std::string spare_;
};

std::vector<count_t> take_sizes(byte_source& source, const binary_layout& layout, count_t count) {
  const column sizes = decode_binary(source.take(count * size_of(layout.header)), count,
                                     layout.header, layout.swap, number_type::float64);
  std::vector<count_t> result;
  for (const double size : sizes.as<double>()) {
    if (size > 0x1p52) fail("its header claims a size of ", size, " bytes");
    result.push_back(static_cast<count_t>(size));
  }
  return result;
}

/// The number of values in `bytes`, which must be `count` or more.
count_t checked_count(count_t bytes, count_t count, number_type stored) {
  if (bytes >= count * size_of(stored) && bytes % size_of(stored) == 0)
    return bytes / size_of(stored);
  fail("it holds ", bytes, " bytes, but ", count, " values of type ", name_of(stored), " take ",
       count * size_of(stored));
}

bool inflate(std::string_view in, char* out, count_t size) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
      state(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  return libdeflate_zlib_decompress(state.get(), in.data(), in.size(), out, size, nullptr) ==
         LIBDEFLATE_SUCCESS;
}

bool unpack_lz4(std::string_view in, char* out, count_t size) {
  if (std::max<count_t>(size, std::ssize(in)) > LZ4_MAX_INPUT_SIZE) return false;
  return LZ4_decompress_safe(in.data(), out, static_cast<int>(in.size()), static_cast<int>(size)) ==
         size;
}

bool unpack_lzma(std::string_view in, char* out, count_t size) {
  std::uint64_t memory_limit = 80 << 20;  // the strongest preset needs 65 MiB
  std::size_t read = 0;
  std::size_t written = 0;
  const lzma_ret result = lzma_stream_buffer_decode(
      &memory_limit, 0, nullptr, reinterpret_cast<const std::uint8_t*>(in.data()), &read, in.size(),
      reinterpret_cast<std::uint8_t*>(out), &written, size);
  return result == LZMA_OK && static_cast<count_t>(written) == size;
}

struct codec_facts {
  const char* name;
  count_t best_ratio;  // the highest compression that the format can reach
  bool (*unpack)(std::string_view, char*, count_t);
};

codec_facts facts_of(compression codec) {
  if (codec == compression::zlib) return {"zlib", 1032, inflate};
  if (codec == compression::lz4) return {"LZ4", 256, unpack_lz4};
  return {"LZMA", 7100, unpack_lzma};
}

column take_blocks(byte_source& source, const binary_layout& layout, count_t count,
                   number_type stored, number_type wanted, count_t& found) {
  const codec_facts codec = facts_of(layout.codec);
  const std::vector<count_t> header = take_sizes(source, layout, 3);
  const count_t blocks = header[0];
  const count_t full = header[1];
  const count_t last = header[2] == 0 ? full : header[2];
  const std::vector<count_t> packed = take_sizes(source, layout, blocks);
  const auto size_of_block = [&](count_t block) { return block + 1 == blocks ? last : full; };

  std::vector<count_t> starts{0};
  count_t total = 0;
  for (count_t block = 0; block < blocks; ++block) {
    starts.push_back(starts.back() + packed[block]);
    if (starts.back() > source.available()) {
      fail("the data is cut short in compressed block ", block, " of ", blocks);
    }
    if (size_of_block(block) > packed[block] * codec.best_ratio) {
      fail("compressed block ", block, " has ", packed[block], " bytes, which cannot unpack to ",
           size_of_block(block));
    }
    total += size_of_block(block);
  }
  found = checked_count(total, count, stored);
  const char* bytes = source.take(starts.back());
  const auto unpack = [&](count_t block, char* out) {
    const std::string_view in(bytes + starts[block], packed[block]);
    if (codec.unpack(in, out, size_of_block(block))) return;
    fail("compressed block ", block, " of ", blocks, " is not valid ", codec.name, " data");
  };

  const count_t width = size_of(stored);
  const bool as_stored = stored == wanted && !layout.swap;
  if (as_stored || full % width != 0 || found > count) {
    column plain(stored, found);
    for_each_task(blocks, [&](count_t block) { unpack(block, plain.address() + block * full); });
    plain.truncate(count);
    if (as_stored) return plain;
    return decode_binary(plain.address(), count, stored, layout.swap, wanted);
  }
  // Converting each block while it is in the cache keeps 64-bit ids out of memory altogether.
  column result(wanted, count);
  for_each_task(blocks, [&](count_t block) {
    column plain(stored, size_of_block(block) / width);
    unpack(block, plain.address());
    result.decode(block * full / width, plain.size(), plain.address(), stored, layout.swap);
  });
  return result;
}

}  // namespace

column take_binary_array(std::string_view& bytes, const binary_layout& layout, count_t count,
                         number_type stored, number_type wanted, count_t& found) {
  found = count;
  if (count == 0) return {wanted, 0};  // writers do not agree on the header of an empty array
  byte_source source(bytes, layout.base64);
  if (layout.codec != compression::none)
    return take_blocks(source, layout, count, stored, wanted, found);
  const count_t size = take_sizes(source, layout, 1)[0];
  found = checked_count(size, count, stored);
  return decode_binary(source.take(size), count, stored, layout.swap, wanted);
}

bool is_empty_array(std::string_view bytes, const binary_layout& layout) {
  byte_source source(bytes, layout.base64);
  return take_sizes(source, layout, 1)[0] == 0;
}

}  // namespace ferry::contour::detail
