// The functions that the driver gives a kernel: printf, assert, malloc and free.
#include <cstdio>
#include <cstring>
#include <string>

#include "../parsing/statement.hpp"
#include "memory.hpp"

namespace ptx {
namespace {

std::string text_at(const instruction& call, thread& caller, u64 address) {
  std::string text;
  while (const auto letter =
             static_cast<char>(*reach(call, caller, space::generic, address++, 1, use::read))) {
    text += letter;
  }
  return text;
}

// The values lie one after another, each at its own alignment, and promoted as C does.
u64 print(const instruction& call, thread& caller, const u64* arguments) {
  const std::string format = text_at(call, caller, arguments[0]);
  u64 address = arguments[1];
  u64 count = 0;
  const auto next = [&]<class T>(T value) {
    address = round_up(address, sizeof(T));
    std::memcpy(&value, reach(call, caller, space::generic, address, sizeof(T), use::read),
                sizeof(T));
    address += sizeof(T);
    ++count;
    return value;
  };
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      std::putchar(format[at]);
      continue;
    }
    const std::size_t end = format.find_first_not_of("#0- +123456789.*hl", at + 1);
    if (end == format.npos) fail("a format ends in the middle of a conversion");
    std::string conversion = format.substr(at, end + 1 - at);
    for (std::size_t star = 0; (star = conversion.find('*')) != conversion.npos;) {
      conversion.replace(star, 1, std::to_string(next(0)));
    }
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(format[end]) != letters.npos;
    };
    if (format[end] == '%') {
      std::putchar('%');
    } else if (format[end] == 's') {
      std::printf(conversion.c_str(), text_at(call, caller, next(u64{})).c_str());
    } else if (is_one_of("aAeEfgG")) {
      std::printf(conversion.c_str(), next(0.0));
    } else if (!is_one_of("cdiouxXp")) {
      fail("CUDA's printf has no conversion ", conversion);
    } else if (format[end] == 'p' || conversion.find('l') != conversion.npos) {
      std::printf(conversion.c_str(), next(u64{}));
    } else {
      std::printf(conversion.c_str(), next(0));
    }
    at = end;
  }
  std::fflush(stdout);
  return count;
}

u64 fail_assertion(const instruction& call, thread& caller, const u64* arguments) {
  std::fprintf(stderr, "%s:%u: Assertion `%s` failed.\n",
               text_at(call, caller, arguments[1]).c_str(), static_cast<u32>(arguments[2]),
               text_at(call, caller, arguments[0]).c_str());
  throw trap{true};
}

u64 allocate(const instruction& /*call*/, thread& /*caller*/, const u64* arguments) {
  return reinterpret_cast<u64>(device::allocate(arguments[0]));
}

u64 release(const instruction& /*call*/, thread& caller, const u64* arguments) {
  if (arguments[0] == 0) return 0;
  caller.home->whole.memory.forget(std::bit_cast<void*>(arguments[0]));
  device::release(std::bit_cast<void*>(arguments[0]));
  return 0;
}

}  // namespace

library_function find_library_function(std::string_view name) {
  if (name == "vprintf") return print;
  if (name == "__assertfail") return fail_assertion;
  if (name == "malloc") return allocate;
  return name == "free" ? release : nullptr;
}

}  // namespace ptx
