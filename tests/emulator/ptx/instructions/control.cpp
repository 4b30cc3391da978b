// Branches, calls, the ends of a thread, and the special registers.
#include <chrono>
#include <cstring>

#include "../../traffic.hpp"
#include "../execution/block.hpp"
#include "../parsing/statement.hpp"

namespace ptx {
namespace {

void copy_values(thread& in, std::size_t to_frame, const std::vector<extent>& to,
                 std::size_t from_frame, const std::vector<extent>& from) {
  if (to.size() != from.size()) fail("a call does not match its function");
  for (std::size_t i = 0; i < to.size(); ++i) {
    std::memcpy(&in.local_memory[to_frame + to[i].offset],
                &in.local_memory[from_frame + from[i].offset],
                std::min(to[i].bytes, from[i].bytes));
  }
}

const instruction* call_library(const instruction& self, thread& in, const routine& target) {
  const call_site& site = *pointer_in<call_site>(self.operands[0]);
  const library_function run = find_library_function(target.name);
  std::array<u64, 8> arguments{};
  if (run == nullptr || site.arguments.size() > arguments.size())
    fail("unknown function ", target.name);
  const auto place = [&](extent value) {
    return &in.local_memory[in.frames.back().start + value.offset];
  };
  for (std::size_t i = 0; i < site.arguments.size(); ++i) {
    std::memcpy(&arguments[i], place(site.arguments[i]),
                std::min(site.arguments[i].bytes, sizeof(u64)));
  }
  const u64 result = run(self, in, arguments.data());
  for (const extent value : site.results)
    std::memcpy(place(value), &result, std::min(value.bytes, sizeof(u64)));
  return &self + 1;
}

void grow_machine_stack(thread& in, std::size_t before, const routine& callee) {
  const launch& shape = in.home->whole.shape;
  if (shape.machine == nullptr) return;
  const resources& machine = *shape.machine;
  in.frames.back().machine_stack = before + machine.frame_of(callee);
  if (machine.frame_of(shape.kernel->kernel) + in.frames.back().machine_stack > shape.stack_bytes) {
    fail("the stack of ", shape.stack_bytes, " bytes overflows, ", in.frames.size(), " calls deep");
  }
}

const instruction* call(const instruction& self, thread& in) {
  const call_site& site = *pointer_in<call_site>(self.operands[0]);
  program& kernel = *in.home->whole.shape.kernel;
  const routine& target = site.target != nullptr
                              ? *site.target
                              : kernel.source.routine_at(in.get<u64>(self.operands[1]));
  if (target.body.empty()) return call_library(self, in, target);
  const function& callee = kernel.decoded(target);
  const std::size_t caller = in.frames.back().start;
  const std::size_t stack = in.frames.back().machine_stack;
  in.push_frame(callee, &self);
  grow_machine_stack(in, stack, target);
  copy_values(in, in.frames.back().start, callee.parameters, caller, site.arguments);
  return callee.code.data();
}

const instruction* leave(const instruction& /*self*/, thread& in) {
  const thread::frame ending = in.frames.back();
  if (ending.call == nullptr) return in.home->end(in, false);
  in.pop_frame();
  const call_site& site = *pointer_in<call_site>(ending.call->operands[0]);
  copy_values(in, in.frames.back().start, site.results, ending.start, ending.code->results);
  return ending.call + 1;
}

const instruction* jump_by_table(const instruction& self, thread& in) {
  const auto& table = *pointer_in<std::vector<const instruction*>>(self.operands[1]);
  const u32 index = in.get<u32>(self.operands[0]);
  if (index >= table.size()) fail("out of range: entry ", index, " of a table of branches");
  return table[index];
}

const instruction* go_on(const instruction& self, thread& /*in*/) { return &self + 1; }

u64 nanoseconds(const thread& /*in*/) {
  return static_cast<u64>(std::chrono::steady_clock::now().time_since_epoch().count());
}

template <int Axis>
u64 thread_position(const thread& in) {
  const xyz& size = in.home->whole.shape.threads;
  return Axis == 0 && in.rank < size[0] ? in.rank : position_in(size, in.rank)[Axis];
}
template <int Axis>
u64 block_size(const thread& in) {
  return in.home->whole.shape.threads[Axis];
}
template <int Axis>
u64 block_position(const thread& in) {
  return in.home->position[Axis];
}
template <int Axis>
u64 grid_size(const thread& in) {
  return in.home->whole.shape.blocks[Axis];
}

using special_reader = u64 (*)(const thread&);

const std::pair<std::string_view, special_reader> special_registers[] = {
    {"%tid.x", thread_position<0>},
    {"%tid.y", thread_position<1>},
    {"%tid.z", thread_position<2>},
    {"%ntid.x", block_size<0>},
    {"%ntid.y", block_size<1>},
    {"%ntid.z", block_size<2>},
    {"%ctaid.x", block_position<0>},
    {"%ctaid.y", block_position<1>},
    {"%ctaid.z", block_position<2>},
    {"%nctaid.x", grid_size<0>},
    {"%nctaid.y", grid_size<1>},
    {"%nctaid.z", grid_size<2>},
    {"%laneid", [](const thread& in) -> u64 { return in.lane(); }},
    {"%warpid", [](const thread& in) -> u64 { return in.rank / warp_lanes; }},
    {"%lanemask_eq", [](const thread& in) -> u64 { return 1U << in.lane(); }},
    {"%lanemask_lt", [](const thread& in) -> u64 { return ~(~0U << in.lane()); }},
    {"%lanemask_le", [](const thread& in) -> u64 { return ~(~1U << in.lane()); }},
    {"%lanemask_ge", [](const thread& in) -> u64 { return ~0U << in.lane(); }},
    {"%lanemask_gt", [](const thread& in) -> u64 { return ~1U << in.lane(); }},
    {"%dynamic_smem_size",
     [](const thread& in) -> u64 { return in.home->whole.shape.shared_bytes; }},
    {"%clock", nanoseconds},
    {"%clock64", nanoseconds},
    {"%globaltimer", nanoseconds},
};

}  // namespace

std::optional<u64> special_register(std::string_view name) {
  for (u64 i = 0; i < std::size(special_registers); ++i) {
    if (special_registers[i].first == name) return i;
  }
  return {};
}

handler read_special_register() {
  return [](const instruction& self, thread& in) {
    in.set(self.operands[0], special_registers[self.operands[1].constant].second(in));
    return &self + 1;
  };
}

handler call_handler() { return call; }

handler decode_control(statement& it) {
  if (it.opcode == "bra") {
    it.take("uni");
    return
        [](const instruction& self, thread&) { return pointer_in<instruction>(self.operands[0]); };
  }
  if (it.opcode == "brx" && it.take("idx")) return it.take("uni"), jump_by_table;
  if (it.opcode == "ret") return it.take("uni"), leave;
  if (it.opcode == "exit")
    return [](const instruction&, thread& in) { return in.home->end(in, true); };
  if (it.opcode == "trap")
    return [](const instruction&, thread&) -> const instruction* { throw trap{}; };
  if (it.opcode == "nanosleep" && it.take("u32")) {
    return [](const instruction& self, thread& in) { return in.home->give_way(in, &self + 1); };
  }
  // One instruction and one launch run at a time, so there is nothing for these to order.
  if (it.opcode == "membar" || it.opcode == "fence") {
    it.take_one_of({"sc", "acq_rel", "acquire", "release"});
    it.take_one_of({"cta", "gl", "gpu", "sys"});
    return
        [](const instruction& self, thread&) { return ++emulator::executed().fences, &self + 1; };
  }
  if (it.opcode == "griddepcontrol") return it.take_one_of({"wait", "launch_dependents"}), go_on;
  if (it.opcode == "prefetch") return it.take("global"), it.take_one_of({"L1", "L2"}), go_on;
  return nullptr;
}

}  // namespace ptx

emulator::executions& emulator::executed() {
  static executions counts;
  return counts;
}
