// Reads a function's body: its declarations, labels and operands.
#include "program.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "fusion.hpp"
#include "statement.hpp"

namespace ptx {
namespace {

struct symbol {
  operand value;
  std::size_t bytes = 0;  // of a variable
  u32 numbered = 0;       // the N of "%r<N>"
};

struct scope {
  const scope* outer = nullptr;
  std::unordered_map<std::string_view, symbol> names;
  std::unordered_map<std::string_view, symbol> numbered_names;
  std::unordered_map<std::string_view, std::size_t> labels;
};

struct label_use {
  const scope* in;
  std::string_view label;
  std::size_t user;                        // the position of a `bra`,
  std::vector<const instruction*>* table;  // unless this is the table to append to
};

class body_reader {
 public:
  body_reader(program& owner, const routine& source, function& result)
      : owner_(owner), source_(source), result_(result), input_(source.body) {
    open_.push_back(&scopes_.emplace_back());
    for (const variable& each : source.results) result.results.push_back(add_to_frame(each));
    for (const variable& each : source.parameters) {
      result.parameters.push_back(source.is_kernel ? add_to_launch(each) : add_to_frame(each));
    }
    while (!input_.peek().empty()) read_item();
    tokens end("ret;");
    std::swap(input_, end);
    read_item();
    for (const label_use& use : label_uses_) resolve(use);
  }

 private:
  extent add_to_frame(const variable& added) {
    const std::size_t offset = round_up(result_.frame_bytes, added.alignment);
    result_.frame_bytes = offset + added.bytes;
    result_.frame_alignment = std::max(result_.frame_alignment, added.alignment);
    open_.back()->names[added.name] = {{frame_slot, offset}, added.bytes};
    return {offset, added.bytes};
  }

  extent add_to_launch(const variable& added) {
    const extent last = result_.parameters.empty() ? extent{} : result_.parameters.back();
    const std::size_t offset = round_up(last.offset + last.bytes, added.alignment);
    open_.back()->names[added.name] = {{zero_slot, offset}, added.bytes};
    return {offset, added.bytes};
  }

  void read_item() {
    const std::string_view word = input_.peek();
    if (input_.take("{")) {
      open_.push_back(&scopes_.emplace_back(scope{open_.back(), {}, {}, {}}));
    } else if (input_.take("}")) {
      open_.pop_back();
    } else if (input_.take(";")) {
      return;
    } else if (word == ".loc") {
      input_.skip_line();
    } else if (input_.take(".pragma")) {
      input_.skip_past(";");
    } else if (word.starts_with(".reg")) {
      read_registers();
    } else if (input_.take(".local") || input_.take(".param")) {
      add_to_frame(read_variable(input_, space::local));
    } else if (input_.take(".shared")) {
      const variable added = read_variable(input_, space::shared);
      open_.back()->names[added.name] = {{zero_slot, owner_.place_in_shared_memory(added)}};
    } else {
      read_statement();
    }
  }

  void read_registers() {
    while (input_.peek().starts_with('.')) input_.next();
    do {
      const std::string_view name = input_.next();
      const operand first{result_.registers};
      if (input_.take("<")) {
        const auto count = static_cast<u32>(input_.number());
        input_.expect(">");
        open_.back()->numbered_names[name] = {first, 0, count};
        result_.registers += count;
      } else {
        open_.back()->names[name] = {first};
        ++result_.registers;
      }
    } while (input_.take(","));
  }

  symbol look_up(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    u32 number = UINT32_MAX;
    std::from_chars(name.begin() + stem.size(), name.end(), number);
    for (const scope* in = open_.back(); in != nullptr; in = in->outer) {
      if (const auto found = in->names.find(name); found != in->names.end()) return found->second;
      const auto found = in->numbered_names.find(stem);
      if (found != in->numbered_names.end() && number < found->second.numbered) {
        return {{found->second.value.slot + number}};
      }
    }
    if (name == "_") return {{sink_slot}};
    if (name == "WARP_SZ") return {{zero_slot, warp_lanes}};
    if (variable* const data = owner_.source.find_variable(name)) {
      return {{zero_slot, data->home == space::shared
                              ? owner_.place_in_shared_memory(*data)
                              : reinterpret_cast<u64>(owner_.source.address_of(*data))}};
    }
    if (const routine* const code = owner_.source.find_routine(name)) {
      return {{zero_slot, reinterpret_cast<u64>(code)}};
    }
    fail("unknown name ", name);
  }

  operand read_operand(std::size_t float_bytes = 8) {
    if (input_.at_number()) return {zero_slot, input_.number(float_bytes)};
    const bool negated = input_.take("!");
    const std::string_view name = input_.next();
    if (const auto special = special_register(name)) return copy_of_special(*special, name);
    operand value = look_up(name).value;
    value.constant += negated ? 1 : 0;
    while (input_.take("+") || input_.peek() == "-") value.constant += input_.number();
    return value;
  }

  // Any instruction may name one, so it is first read into a register of its own.
  operand copy_of_special(u64 which, std::string_view name) {
    instruction& made = result_.code.emplace_back();
    made.run = read_special_register();
    made.operands[0] = {result_.registers++};
    made.operands[1] = {zero_slot, which};
    made.text = name;
    return made.operands[0];
  }

  void read_label(std::string_view label) {
    if (input_.take(".callprototype")) return input_.skip_past(";");
    if (!input_.take(".branchtargets")) {
      open_.back()->labels[label] = result_.code.size();
      products_.forget_all();
      return;
    }
    auto& table = result_.jump_tables.emplace_back();
    open_.back()->names[label] = {{zero_slot, reinterpret_cast<u64>(&table)}};
    do {
      label_uses_.push_back({open_.back(), input_.next(), 0, &table});
    } while (input_.take(","));
  }

  void read_statement() {
    instruction made;
    const char* const start = input_.peek().data();
    if (input_.take("@")) made.guard = read_operand();
    std::string_view word = input_.next();
    if (input_.take(":")) return read_label(word);
    tokens ahead = input_;
    while (ahead.peek() != ";" && !ahead.peek().empty()) ahead.next();
    made.text = {start, ahead.peek().data()};

    statement it{word.substr(0, word.find('.')), {}, {}, 0, !source_.is_kernel, made, owner_};
    for (word.remove_prefix(it.opcode.size()); !word.empty();) {
      it.modifiers.push_back(word.substr(1, word.find('.', 1) - 1));
      word.remove_prefix(it.modifiers.back().size() + 1);
    }
    if (it.opcode == "call") {
      read_call(it);
    } else if (it.opcode == "bra") {
      label_uses_.push_back({open_.back(), input_.next(), result_.code.size(), nullptr});
    } else {
      read_operands(it);
    }
    input_.expect(";");

    if (made.run == nullptr) made.run = products_.fuse(it, result_.registers);
    for (const auto decode : {decode_memory, decode_control, decode_conversion, decode_comparison,
                              decode_collective, decode_float, decode_integer, decode_bits}) {
      if (made.run == nullptr) made.run = decode(it);
    }
    if (made.run == nullptr || !it.modifiers.empty() || it.operands.size() > made.operands.size()) {
      it.unknown();
    }
    std::ranges::copy(it.operands, made.operands.begin());
    result_.code.push_back(made);
  }

  void read_operands(statement& it) {
    const std::size_t float_bytes = !it.modifiers.empty() && it.modifiers.back() == "f32" ? 4 : 8;
    for (; input_.peek() != ";"; input_.take(",")) {
      if (input_.take("[")) {
        it.operands.push_back(read_operand());
        it.parameters_are_local |= it.operands.back().slot == frame_slot;
        input_.expect("]");
      } else if (input_.take("{")) {
        for (; !input_.take("}"); input_.take(","))
          it.operands.push_back(read_operand(float_bytes));
      } else {
        do {
          it.operands.push_back(read_operand(float_bytes));
        } while (input_.take("|"));
      }
      if (it.first_width == 0) it.first_width = it.operands.size();
    }
  }

  std::vector<extent> read_call_list(const statement& it) {
    std::vector<extent> list;
    if (!input_.take("(")) return list;
    for (; !input_.take(")"); input_.take(",")) {
      const symbol found = look_up(input_.next());
      if (found.value.slot != frame_slot) it.unknown();
      list.push_back({found.value.constant, found.bytes});
    }
    input_.take(",");
    return list;
  }

  void read_call(statement& it) {
    call_site& site = result_.calls.emplace_back();
    site.results = read_call_list(it);
    site.target = owner_.source.find_routine(input_.peek());
    it.append(reinterpret_cast<u64>(&site));
    it.operands.push_back(read_operand());
    input_.take(",");
    site.arguments = read_call_list(it);
    if (site.target == nullptr) {
      input_.next();  // the prototype
      owner_.has_read_only_loads = owner_.may_recurse = true;
    } else if (!site.target->body.empty() || !find_library_function(site.target->name)) {
      owner_.decoded(*site.target);
    }
    it.take("uni");
    it.made.run = call_handler();
  }

  void resolve(const label_use& use) {
    for (const scope* in = use.in; in != nullptr; in = in->outer) {
      const auto found = in->labels.find(use.label);
      if (found == in->labels.end()) continue;
      const instruction* const target = &result_.code[found->second];
      if (use.table != nullptr) return use.table->push_back(target);
      result_.code[use.user].operands[0].constant = reinterpret_cast<u64>(target);
      return;
    }
    fail("unknown label ", use.label);
  }

  program& owner_;
  const routine& source_;
  function& result_;
  tokens input_;
  std::deque<scope> scopes_;
  std::vector<scope*> open_;
  std::vector<label_use> label_uses_;
  product_fuser products_;
};

}  // namespace

const function& program::decoded(const routine& wanted) {
  const auto [place, is_new] = functions_.try_emplace(&wanted);
  if (wanted.body.empty()) fail("unknown function ", wanted.name);
  if (is_new) {
    const body_reader reader(*this, wanted, place->second);
    place->second.is_whole = true;
  }
  if (!place->second.is_whole) may_recurse = true;
  return place->second;
}

// A gap after each variable shows an index that runs past it.
std::size_t program::place_in_shared_memory(const variable& shared) {
  if (shared.bytes == 0) return launch_shared_offset;
  const auto [place, is_new] = shared_variables.try_emplace(shared.name.data());
  if (is_new) {
    place->second = {round_up(shared_end_, shared.alignment), shared.bytes};
    shared_end_ = place->second.offset + shared.bytes + 1024;
  }
  return place->second.offset;
}

std::size_t program::static_shared_bytes() const {
  std::size_t total = 0;
  for (const auto& [name, place] : shared_variables) total += place.bytes;
  return round_up(total, 16);
}

}  // namespace ptx
