#include "module.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "../fault.hpp"

namespace ptx {
namespace {

std::vector<variable> read_parameters(tokens& input) {
  std::vector<variable> list;
  if (!input.take("(")) return list;
  while (!input.take(")")) {
    input.expect(".param");
    list.push_back(read_variable(input, space::parameter));
    input.take(",");
  }
  return list;
}

}  // namespace

variable read_variable(tokens& input, space home) {
  variable result;
  result.home = home;
  bool of_pointee = false;
  while (input.peek().starts_with('.')) {
    const std::string_view word = input.next().substr(1);
    if (word == "align") {
      const u64 alignment = input.number();
      if (!of_pointee) result.alignment = alignment;
    } else if (const auto element = type_named(word)) {
      result.element = *element;
    } else if (word == "ptr") {
      of_pointee = true;
    } else if (!of_pointee) {
      fail("unknown attribute .", word, " of a variable");
    }
  }
  result.name = input.next();
  result.alignment = std::max(result.alignment, result.element.bytes);
  result.bytes = result.element.bytes;
  while (input.take("[")) {
    result.bytes *= input.peek() == "]" ? 0 : input.number();
    input.expect("]");
  }
  return result;
}

module::module(std::string_view text) :text_(text) {
  std::string_view word;
  for (tokens input(text); !input.peek().empty();) {
    if (input.peek() == ".file" || input.peek() == ".version") {
      input.skip_line();
      continue;
    }
    const std::string_view before = std::exchange(word, input.next());
    if (word == ".target") {
      architecture_ = std::stoi(std::string(input.peek().substr(3)));
      input.skip_line();
    } else if (word == ".address_size") {
      input.expect("64");
    } else if (word == ".entry" || word == ".func") {
      read_routine(input, word == ".entry",
                   (before == ".visible" || before == ".weak" ? before : word).data());
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      variable found = read_variable(input, word == ".shared" ? space::shared : space::global);
      const char* const start = input.peek().data();
      if (input.take("=")) {
        while (input.peek() != ";" && !input.peek().empty()) input.next();
        found.initialiser = {start + 1, input.peek().data()};
      }
      input.expect(";");
      variables_[found.name] = found;
    } else if (word == ".section") {  // for debuggers
      input.next();
      input.skip_braces();
    } else if (word == ".pragma") {
      input.skip_past(";");
    } else if (word != ".visible" && word != ".weak" && word != ".extern") {
      fail("unknown directive ", word);
    }
  }
}

void module::read_routine(tokens& input, bool is_kernel, const char* start) {
  routine found;
  found.is_kernel = is_kernel;
  found.results = read_parameters(input);
  found.name = input.next();
  found.parameters = read_parameters(input);
  while (input.peek() != "{" && !input.take(";")) {
    const std::string_view word = input.next();
    if (word != ".maxntid" && word != ".minnctapersm" && word != ".maxnreg" &&
        word != ".noreturn") {
      fail("unknown directive ", word, " of ", found.name);
    }
    u64 product = 1;
    for (; input.at_number(); input.take(",")) product *= input.number();
    if (word == ".maxntid") found.most_threads = product;
  }
  if (input.peek() == "{") {
    found.body = input.skip_braces();
    found.text = {start, found.body.end()};
  }
  routine& known = routines_[found.name];
  if (known.body.empty()) known = std::move(found);
}

std::string module::text_with_only(const routine& kernel) const {
  std::map<const char*, const char*> others;
  for (const auto& [name, each] : routines_) {
    if (each.is_kernel && &each != &kernel) others[each.text.begin()] = each.text.end();
  }
  std::string kept;
  const char* from = text_.begin();
  for (const auto& [start, end] : others) kept.append(std::exchange(from, end), start);
  return kept.append(from, text_.end());
}

const routine* module::find_routine(std::string_view name) const {
  const auto found = routines_.find(name);
  return found == routines_.end() ? nullptr : &found->second;
}

variable* module::find_variable(std::string_view name) {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : &found->second;
}

const routine& module::routine_at(u64 address) const {
  for (const auto& [name, each] : routines_) {
    if (reinterpret_cast<u64>(&each) == address) return each;
  }
  fail("a call through a pointer that is no device function, such as a host address");
}

// A number, an address with an offset, or either under a mask that picks one byte: 0xFF00(x).
u64 module::read_initial_value(tokens& input, type element) {
  if (input.at_number()) {
    const u64 number = input.number(element.bytes);
    if (!input.take("(")) return number;
    const u64 masked = read_initial_value(input, element) & number;
    input.expect(")");
    return masked >> std::countr_zero(number);
  }
  const bool generic = input.take("generic");
  if (generic) input.expect("(");
  const std::string_view name = input.next();
  if (generic) input.expect(")");
  variable* const data = find_variable(name);
  const void* const address =
      data ? static_cast<void*>(address_of(*data)) : static_cast<const void*>(find_routine(name));
  if (address == nullptr) fail("unknown name ", name, " in an initialiser");
  return reinterpret_cast<u64>(address) + (input.take("+") ? input.number() : 0);
}

std::byte* module::address_of(variable& global) {
  if (global.address != nullptr) return global.address;
  if (global.home != space::global || global.bytes == 0 || global.alignment > 256) {
    fail("unknown kind of variable: ", global.name);
  }
  global.address = device::allocate(global.bytes);
  std::memset(global.address, 0, global.bytes);
  std::size_t filled = 0;
  for (tokens input(global.initialiser); !input.peek().empty();) {
    if (input.take("{") || input.take("}") || input.take(",")) continue;
    const u64 value = read_initial_value(input, global.element);
    if (filled == global.bytes) fail("too many values for ", global.name);
    std::memcpy(global.address + filled, &value, global.element.bytes);
    filled += global.element.bytes;
  }
  return global.address;
}

}  // namespace ptx
