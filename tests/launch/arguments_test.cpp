// What a kernel may be, and what it may do with each kind of argument.
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "support/backends.hpp"

namespace arguments_test {
using ferry::index_t;
using namespace ferry_test;
using ints = std::vector<int>;

template <class Array>
struct Doubler {
  Array values;
  FERRY_FN void operator()(index_t i) const { values[i] *= 2; }
};

template <class Backend>
void add_by_lambda(ferry::array<int, Backend>& values, int amount) {
  const auto view = ferry::view_of(values);
  const auto add = [=] FERRY_FN(index_t i) { view[i] += amount; };
  ferry::launch(values.backend(), add, values.size());
}

TEST(Launch, TakesCallableStructsAndLambdas) {
  on_each_backend([](auto backend) {
    auto doubler = ferry::adapt(backend, Doubler<ints>{{1, 2}});
    ferry::launch(doubler, 2);
    add_by_lambda(doubler.values, 10);
    EXPECT_EQ(ferry::to_host(doubler.values), (ints{12, 14}));
  });
}

void set_to_index(index_t i, ferry::view<int> values) { values[i] = static_cast<int>(i); }

TEST(Launch, RunsHostDataInPlaceAndPassesExceptionsOn) {
  ints values(3);
  const auto before = ferry::stats(ferry::cpu_backend{});
  ferry::launch(set_to_index, 3, values);
  EXPECT_EQ(values, (ints{0, 1, 2}));
  EXPECT_EQ(ferry::stats(ferry::cpu_backend{}).launches, before.launches + 1);
  const auto thrower = [](index_t i) {
    if (i == 77) throw std::range_error("from a kernel");
  };
  EXPECT_THROW(ferry::launch(ferry::cpu_backend{}, thrower, 100), std::range_error);
}

FERRY_KERNEL(mark, index_t i, auto& values) { values[i] = 1; }

TEST(Launch, DoesNothingForAnEmptyRangeAndRefusesABadOne) {
  on_each_backend([](auto backend) {
    auto values = ferry::zeros<int>(backend, 1);
    ferry::launch(mark, 0, values);
    EXPECT_THROW(ferry::launch(mark, -1, values), ferry::invalid_launch);
    EXPECT_THROW(ferry::launch(mark, SIZE_MAX, values), ferry::invalid_launch);
    EXPECT_EQ(ferry::to_host(values), ints{0});
  });
}

struct Part {
  ints values;
  int count;
};
FERRY_STRUCT(Part, values, count);

struct State {
  Part part;
  std::optional<Part> maybe;
  std::optional<int> note;
  std::variant<Part, float> either;
  std::vector<Part> parts;
};
FERRY_STRUCT(State, part, maybe, note, either, parts);

FERRY_KERNEL(write_everything, index_t, auto& state) {
  state.part.count += 1;
  state.part.values[0] += 1;
  state.maybe->count += 1;
  state.note = 7;
  state.either.template emplace<1>(2.5F);
  state.parts[0].count += 1;
}

State first_state() { return {{{0}, 0}, Part{{}, 0}, {}, Part{}, {{{}, 0}}}; }

void expect_written(const State& state) {
  EXPECT_TRUE(state.part.count == 1 && state.part.values[0] == 1 && state.maybe->count == 1);
  EXPECT_TRUE(state.note == 7 && std::get<1>(state.either) == 2.5F && state.parts[0].count == 1);
}

TEST(Inout, StoresEveryFieldThatAKernelWrites) {
  on_each_backend([](auto backend) {
    auto state = ferry::adapt(backend, first_state());
    ferry::launch(write_everything, 1, ferry::inout(state));
    EXPECT_EQ(state.part.count, 1);
    expect_written(ferry::to_host(state));
  });
}

FERRY_KERNEL(write_both_ways, index_t /*i*/, auto& values, auto& alias) {
  values[0].first = 7;
  alias.second = 8;
}

TEST(Inout, KeepsAWriteThatReachedItsTargetThroughAnArray) {
  std::vector<std::pair<int, int>> values{{1, 2}};
  ferry::launch(write_both_ways, 1, values, ferry::inout(values[0]));
  EXPECT_EQ(values[0], std::pair(7, 8));
}

struct Cornered {
  std::array<int, 2> corner;
  std::string name;
  ints cells;
};
FERRY_STRUCT(Cornered, corner, name, cells);

TEST(Inout, SeesAWriteThroughAnotherArgumentOrThrows) {
  ints values{0};
  const auto write_then_read = [](index_t, auto& all, int& first) { all[0] = 5, first += 1; };
  ferry::launch(write_then_read, 1, values, ferry::inout(values[0]));
  EXPECT_EQ(values[0], 6);

  Cornered x{{}, "short", {1}};
  const auto step = [](index_t, auto& state, auto& part) {
    state.corner[1] = static_cast<unsigned char>(part[0]);
  };
  EXPECT_THROW(ferry::launch(step, 1, ferry::inout(x), std::span<int>(x.corner)),
               ferry::invalid_launch);
  ferry::launch(step, 1, ferry::inout(x), std::span(x.name));
  EXPECT_EQ(x.corner[1], 's');
}

struct Hits {
  mutable int count = 0;
};
struct Counted {
  ints values{1};
  mutable int hits = 0;
};
FERRY_CLASS(Counted, values, hits);
struct CountedInside {
  ints values{1};
  Hits hits;
};
FERRY_CLASS(CountedInside, values, hits);

FERRY_KERNEL(hit, index_t, const Counted& a, const CountedInside& b) {
  a.hits = 4, b.hits.count = 5;
}

TEST(Launch, KeepsAWriteToAMutableFieldOfAConstClass) {
  on_each_backend([](auto backend) {
    const auto a = ferry::adapt(backend, Counted{});
    const auto b = ferry::adapt(backend, CountedInside{});
    ferry::launch(hit, 1, a, b);
    EXPECT_TRUE(ferry::to_host(a).hits == 4 && ferry::to_host(b).hits.count == 5);
  });
}

TEST(Box, KeepsEveryFieldOnItsBackEnd) {
  on_each_backend([](auto backend) {
    ferry::box state{backend, first_state()};
    const auto before = ferry::clone(state);
    ferry::launch(write_everything, 1, state);
    expect_written(ferry::to_host(state));

    State host{};
    ferry::copy(host, before);
    EXPECT_TRUE(host.part.count == 0 && host.parts.size() == 1 && !host.note);
  });
}

FERRY_KERNEL(count_and_check, index_t i, int& total, auto& pair) {
  ferry::atomic_add(total, 1);
  if (i == 0) pair[1] = pair[0];
  FERRY_ASSERT(i < 50);
}

TEST(Inout, TakesScalarsAndLeavesThemAloneAfterAFault) {
  on_each_backend([](auto backend) {
    int total = 5;
    int pair[2] = {3, 0};
    const auto run = [&](index_t count) {
      ferry::launch(backend, count_and_check, count, ferry::inout(total), ferry::inout(pair));
    };
    run(50);
    EXPECT_TRUE(total == 55 && pair[1] == 3);
    EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([&] { run(51); }), "i < 50"));
    EXPECT_EQ(total, 55);
    EXPECT_THROW(
        ferry::launch(backend, count_and_check, 1, ferry::inout(pair[1]), ferry::inout(pair)),
        ferry::invalid_launch);

    ferry::box counter{backend, 1};
    ferry::copy(counter, 10);
    ferry::launch(count_and_check, 5, counter, ferry::inout(pair));
    EXPECT_EQ(ferry::to_host(counter), 15);
  });
}

}  // namespace arguments_test
