// The frame around a message: its format, length, type and checksum.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/threads.hpp>
#include <ferry/core/types/errors.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// A received message is damaged, or holds another type than the receiver expects.
class FERRY_DETAIL_EXPORTED bad_message : public error {
 public:
  using error::error;
};

namespace detail::message {

using bytes = std::span<const std::byte>;

struct packet {
  host_buffer memory;
  std::size_t size = 0;

  packet() = default;
  explicit packet(std::size_t size) : memory(std::max<std::size_t>(size, 1)), size(size) {}
  bytes contents() const { return {memory.data(), size}; }
};

// A message is this header, then the type's description, and then the value.
struct header {
  std::uint64_t format;
  std::uint64_t checksum;  // covers all the message's later bytes
  std::uint64_t size;
  std::uint64_t description_size;
};

// "FERRY", and the version of the format. A machine of the other byte order does not recognise it.
inline constexpr std::uint64_t this_format = 0x02'00'00'59'52'52'45'46;

// The mix is one to one in each argument, so a change to any one word changes the checksum.
constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15;
  return state ^ (state >> 29);
}

inline std::uint64_t checksum_of_block(bytes block) {
  // Independent lanes keep the multiplier busy.
  std::uint64_t lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  std::uint64_t words[8];
  const auto absorb = [&] {
    for (int i = 0; i < 8; ++i) lanes[i] = mix(lanes[i], words[i]);
  };
  for (; block.size() >= sizeof(words); block = block.subspan(sizeof(words))) {
    std::memcpy(words, block.data(), sizeof(words));
    absorb();
  }
  std::memset(words, 0, sizeof(words));
  std::memcpy(words, block.data(), block.size());
  absorb();
  std::uint64_t sum = 0;
  for (const std::uint64_t lane : lanes) sum = mix(sum, lane);
  return sum;
}

// The checksum detects accidents, not forgery, so the reader still checks the contents.
inline std::uint64_t checksum_of(bytes whole) {
  constexpr std::size_t block = std::size_t{1} << 20;
  const bytes covered = whole.subspan(offsetof(header, size));
  std::vector<std::uint64_t> sums((covered.size() + block - 1) / block);
  parallel_tasks(std::ssize(sums), [&](index_t i) {
    const bytes rest = covered.subspan(static_cast<std::size_t>(i) * block);
    sums[static_cast<std::size_t>(i)] = checksum_of_block(rest.first(std::min(block, rest.size())));
  });
  std::uint64_t sum = covered.size();
  for (const std::uint64_t next : sums) sum = mix(sum, next);
  return sum;
}

// Fills in the frame of a message whose value is in place.
inline void seal(std::span<std::byte> whole, std::string_view description) {
  header front{this_format, 0, whole.size(), description.size()};
  std::memcpy(whole.data(), &front, sizeof(front));
  std::memcpy(whole.data() + sizeof(front), description.data(), description.size());
  front.checksum = checksum_of(whole);
  std::memcpy(whole.data(), &front, sizeof(front));
}

[[noreturn]] inline void throw_damaged(const std::string& subject, text_pieces why) {
  throw bad_message(join({subject, " is damaged: ", join(why)}));
}

// Removes "ferry: " from an exception's text, so that another error can quote it.
inline std::string_view without_prefix(std::string_view text) {
  return text.substr(text.starts_with("ferry: ") ? std::string_view("ferry: ").size() : 0);
}

// Shortens text from a message, and replaces the characters that cannot be printed.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 2000;
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  std::string result(text.substr(0, longest));
  std::replace_if(result.begin(), result.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest ? result + "..." : result;
}

// Checks the frame and returns the value's bytes. `subject` names the message in errors.
inline bytes unseal(bytes whole, std::string_view expected, const std::string& subject) {
  header front{};
  if (whole.size() >= sizeof(front)) std::memcpy(&front, whole.data(), sizeof(front));
  if (front.format != this_format)
    throw bad_message(subject + " does not come from this version of Ferry, or is damaged");
  if (front.size != whole.size())
    throw_damaged(subject, {"it has ", whole.size(), " bytes, and should have ", front.size});
  if (front.checksum != checksum_of(whole)) throw_damaged(subject, {"its checksum is wrong"});
  const bytes rest = whole.subspan(sizeof(front));
  if (front.description_size > rest.size()) throw_damaged(subject, {"it ends within its type"});
  const std::string_view found(reinterpret_cast<const char*>(rest.data()), front.description_size);
  if (found != expected) {
    throw bad_message(subject + " holds " + excerpt(found) + ", but the receiver expects " +
                      excerpt(expected));
  }
  return rest.subspan(found.size());
}

}  // namespace detail::message
}  // namespace ferry
