// Plants each kind of fault, and reads its message.
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "support.hpp"

namespace {

using ferry::index_t;
using ferry_test::checked;
using ferry_test::fault_in;
using ferry_test::fault_of;
using ferry_test::has;

struct Bag {
  std::vector<int> items;
  int count;
};
FERRY_STRUCT(Bag, items, count);

struct Store {
  std::vector<Bag> bags;
  std::unique_ptr<int> link;
  std::optional<int> limit;
  std::map<int, int> prices;
};
FERRY_STRUCT(Store, bags, link, limit, prices);

auto make_store() {
  return ferry::adapt(checked, Store{{{{1, 2}, 0}, {{3}, 0}}, {}, {}, {{1, 5}}});
}
auto numbers() { return ferry::adapt(checked, std::vector{1, 2, 4, 8}); }

enum class slip { nested, copied, pointer, optional, key, field, element, clean };

FERRY_KERNEL(visit_store, index_t i, auto& store, slip which) {
  auto& bag = store.bags[i];
  const auto copy = bag.items;
  if (which == slip::nested) bag.count = bag.items[1];
  if (which == slip::copied) bag.count = copy[-1];
  if (which == slip::pointer) bag.count = *store.link;
  if (which == slip::optional) bag.count = *store.limit;
  if (which == slip::key) bag.count = store.prices.at(2);
  if (which == slip::field) store.bags[1].count += 1;
  if (which == slip::element) store.bags[0].items[1] += 1;
  if (which == slip::clean) bag.count = 7;
}

std::string fault_in_store(slip which) { return fault_in(visit_store, 2, make_store(), which); }

FERRY_KERNEL(shift, index_t i, auto& out, auto& in, int by) { out[i] = in[i + by]; }
FERRY_KERNEL(read_slice, index_t i, auto& out, auto& in) { out[i] = in.slice(1, 2)[i]; }
FERRY_KERNEL(transposed, ferry::coord<2> p, auto& table) { table(p[1], p[0]) = 1; }

TEST(CheckedRanges, AnIndexOutOfRangeNamesTheKernelTheItemTheArgumentAndTheIndex) {
  EXPECT_EQ(fault_in(shift, 4, numbers(), numbers(), 1),
            "kernel shift, item 3: argument 2[4] is out of range (size 4)");
}

TEST(CheckedRanges, ANestedViewAndACopyOfOneAreNamedByTheirPath) {
  EXPECT_EQ(fault_in_store(slip::nested),
            "kernel visit_store, item 1: argument 1, bags[1].items[1] is out of range (size 1)");
  EXPECT_EQ(fault_in_store(slip::copied),
            "kernel visit_store, item 0: argument 1, bags[0].items[-1] is out of range (size 2)");
}

TEST(CheckedRanges, ASliceHasItsOwnBounds) {
  EXPECT_EQ(
      fault_in(read_slice, 3, numbers(), numbers()),
      "kernel read_slice, item 2: a slice from argument 2[1]: index 2 is out of range (size 2)");
}

TEST(CheckedRanges, EachDimensionIsCheckedByItself) {
  EXPECT_EQ(fault_in(transposed, ferry::range{3, 2}, ferry::zeros<int>(checked, 3, 2)),
            "kernel transposed, item (2, 0): argument 1: index 2 is out of range in dimension 1 "
            "(extent 2)");
}

TEST(CheckedRanges, ANullPointerAnEmptyOptionalAndAMissingKeyNameTheirField) {
  EXPECT_EQ(fault_in_store(slip::pointer),
            "kernel visit_store, item 0: argument 1, link: a null pointer is dereferenced");
  EXPECT_EQ(fault_in_store(slip::optional),
            "kernel visit_store, item 0: argument 1, limit: an empty optional is dereferenced");
  EXPECT_EQ(fault_in_store(slip::key),
            "kernel visit_store, item 0: argument 1, prices: at() is given a key that is not in "
            "the map");
}

struct Link {
  int value;
  std::unique_ptr<Link> next;
};
FERRY_STRUCT(Link, value, next);

FERRY_KERNEL(walk_too_far, index_t, auto& list) { list.next->next->next->value = 1; }

TEST(CheckedRanges, APathGoesThroughARecursiveType) {
  Link list{0, std::make_unique<Link>(Link{1, std::make_unique<Link>()})};
  EXPECT_TRUE(has(fault_in(walk_too_far, 1, ferry::adapt(checked, list)),
                  "argument 1, next.next.next: a null pointer"));
}

struct Particle {
  float x;
  int hits;
};
FERRY_STRUCT(Particle, x, hits);

FERRY_KERNEL(hit_first, index_t, auto& particles) { particles[0].hits += 1; }

TEST(CheckedRaces, AFieldIsNamedInBothLayouts) {
  const std::vector<Particle> rows(2);
  EXPECT_TRUE(has(fault_in(hit_first, 2, ferry::adapt(checked, rows)), "argument 1[0].hits is"));
  EXPECT_TRUE(has(fault_in(hit_first, 2, ferry::adapt(checked, ferry::soa<Particle>(rows))),
                  "argument 1, hits[0] is"));
}

FERRY_KERNEL(count_in_scalar, index_t, auto& bag) { bag.count += 1; }
FERRY_KERNEL(raise_flag, index_t, auto& flags) { flags[2] = 77; }
FERRY_KERNEL(count_by_pointer, index_t, ferry::view<int> counts) { counts.data()[1] += 1; }
FERRY_KERNEL(reset_while_counting, index_t i, auto& counts) {
  if (i == 0) counts[0] = 0;
  if (i != 0) ferry::atomic_add(counts[0], 1);
}

TEST(CheckedRaces, TwoWritersOfOneLocationAreBothNamed) {
  EXPECT_EQ(fault_in_store(slip::element),
            "kernel visit_store, item 1: argument 1, bags[0].items[1] is also written by item 0, "
            "which is a race. Use atomics");
  EXPECT_TRUE(has(fault_in_store(slip::field), "argument 1, bags[1].count is also written by"));
}

TEST(CheckedRaces, AnInoutScalarIsWatchedAndLeftUnchanged) {
  auto bag = ferry::adapt(checked, Bag{{1}, 5});
  EXPECT_TRUE(has(fault_in(count_in_scalar, 3, ferry::inout(bag)),
                  "item 1: argument 1, count is also written by item 0"));
  EXPECT_EQ(bag.count, 5);
}

TEST(CheckedRaces, WritersOfTheSameValueRaceToo) {
  EXPECT_TRUE(has(fault_in(raise_flag, 4, numbers()), "argument 1[2] is also written by item 0"));
}

TEST(CheckedRaces, WritesThroughARawPointerFromAViewAreWatched) {
  EXPECT_TRUE(has(fault_in(count_by_pointer, 2, numbers()), "argument 1[1] is also written by"));
}

TEST(CheckedRaces, APlainWriteRacesWithAnAtomicOne) {
  EXPECT_TRUE(has(fault_in(reset_while_counting, 3, numbers()),
                  "item 1: argument 1[0] is also written by item 0"));
}

FERRY_KERNEL(smooth_in_place, index_t i, auto& x) { x[i + 1] = x[i] + x[i + 2]; }
FERRY_KERNEL(trust_order, index_t i, auto& x) {
  FERRY_ASSERT(i == 0 || x[i - 1] == 0);
  x[i] = 0;
}

TEST(CheckedOrder, AStencilInPlaceNamesTheReaderAndTheWriter) {
  EXPECT_EQ(fault_in(smooth_in_place, 2, numbers()),
            "kernel smooth_in_place, item 0: argument 1[1] depends on the order of the items: "
            "item 1 reads argument 1[1], which item 0 writes");
}

TEST(CheckedOrder, AFaultThatOnlyAnotherOrderShowsIsReported) {
  const std::string fault = fault_in(trust_order, 4, numbers());
  EXPECT_TRUE(has(fault, "item 3: FERRY_ASSERT"));
  EXPECT_TRUE(has(fault, "depends on the order of the items"));
}

FERRY_KERNEL(accumulate, index_t i, auto& sums) { sums[i] += 1; }
FERRY_KERNEL(count_atomically, index_t, auto& sums) { ferry::atomic_add(sums[1], 1); }
FERRY_KERNEL(test_flag, index_t i, auto& out, auto& flags) { out[i] = flags[i] != 0 ? 3 : 4; }

TEST(CheckedUnset, AResultNamesTheUnsetElementThatItCameFrom) {
  auto partly = ferry::allocate<int>(checked, 4);
  ferry::launch(shift, 3, partly, numbers(), 0);
  EXPECT_EQ(fault_in(shift, 2, numbers(), partly, 2),
            "kernel shift, item 1: argument 1[1] depends on argument 2[3], which was never set");
}

TEST(CheckedUnset, ASumIntoUnsetMemoryIsFoundForFloatsAndAtomicsToo) {
  EXPECT_TRUE(has(fault_in(accumulate, 2, ferry::allocate<float>(checked, 2)),
                  "argument 1[0] depends on argument 1[0], which was never set"));
  EXPECT_TRUE(has(fault_in(count_atomically, 2, ferry::allocate<int>(checked, 2)),
                  "argument 1[1], which was never set"));
}

TEST(CheckedUnset, ACopyFromOneUnsetArrayToAnotherIsFound) {
  EXPECT_TRUE(
      has(fault_in(shift, 2, ferry::allocate<int>(checked, 2), ferry::allocate<int>(checked, 4), 1),
          "argument 1[0] depends on argument 2[1], which was never set"));
}

TEST(CheckedUnset, ABranchOnAnUnsetValueIsFound) {
  EXPECT_TRUE(has(fault_in(test_flag, 2, numbers(), ferry::allocate<int>(checked, 2)),
                  "depends on argument 2[0], which was never set"));
}

TEST(CheckedUnset, ACloneOfUnsetMemoryIsUnset) {
  EXPECT_TRUE(
      has(fault_in(accumulate, 2, ferry::clone(ferry::allocate<int>(checked, 2))), "never set"));
}

TEST(CheckedUnset, AnAlgorithmOnAnArrayThatWasNeverSetIsFound) {
  EXPECT_TRUE(
      has(fault_of([] { (void)ferry::sum(ferry::allocate<int>(checked, 9)); }), "never set"));
}

FERRY_KERNEL(element_of, index_t i, auto& x) { return x[i]; }

TEST(CheckedUnset, TheValuesOfALaunchReduceAreResults) {
  const auto reduce = [] {
    (void)ferry::launch_reduce(element_of, 2, 0, std::plus<>{}, ferry::allocate<int>(checked, 2));
  };
  EXPECT_TRUE(has(fault_of(reduce), "depends on argument 1[0], which was never set"));
}

TEST(CheckedMemory, WrappedHostMemoryIsRefusedBeforeItIsTouched) {
  std::vector<int> host{1, 2};
  EXPECT_EQ(fault_in(accumulate, 2, ferry::wrap(checked, host.data(), 2)),
            "kernel accumulate: argument 1 is host memory, which a GPU cannot reach. Move it with "
            "ferry::adapt");
  EXPECT_EQ(host, (std::vector{1, 2}));
}

TEST(CheckedMemory, AWrapThatIsLongerThanItsArrayIsRefused) {
  auto x = numbers();
  EXPECT_TRUE(has(fault_in(accumulate, 1, ferry::wrap(checked, x.data(), 5)),
                  "argument 1 runs past the end of its allocation"));
}

TEST(CheckedMemory, ALambdaMayNotCaptureAViewOrAReferenceToHostMemory) {
  std::vector<int> host{1, 2};
  int total = 0;
  const auto by_view = [view = ferry::view_of(host), step = static_cast<char>(host[0])](index_t i) {
    view[i] += step;
  };
  EXPECT_TRUE(has(fault_in(by_view, 2), "captures a view, pointer or reference to host memory"));
  EXPECT_TRUE(has(fault_in([&total](index_t) { ++total; }, 2), "host memory"));
  EXPECT_EQ(host, (std::vector{1, 2}));
  EXPECT_EQ(total, 0);
}

TEST(CheckedMemory, AViewThatOutlivesItsArrayFindsFreedMemory) {
  auto view = ferry::view_of(numbers());
  EXPECT_TRUE(has(fault_in(accumulate, 1, view), "argument 1 is memory that was freed"));
  EXPECT_TRUE(has(fault_in([view](index_t i) { view[i] = 0; }, 1), "is memory that was freed"));
}

FERRY_KERNEL(grow_bags, index_t i, auto& out, auto& in) {
  out.bags[i].items[0] += in.bags[i].items[0];
}

TEST(CheckedConst, MemoryThatAnotherArgumentHoldsAsConstMayNotBeWritten) {
  auto store = make_store();
  EXPECT_EQ(fault_in(grow_bags, 2, store, std::as_const(store)),
            "kernel grow_bags, item 0: argument 1, bags[0].items[0] is written while argument 2, "
            "bags[0].items[0] holds it as const");
}

FERRY_KERNEL(insist, index_t i, auto& x) {
  // NOLINTNEXTLINE(bugprone-exception-escape)
  const auto inner = [&]() noexcept { FERRY_ASSERT(x[i] < 4); };
  inner();
  x[i] = 0;
}

TEST(CheckedFaults, AFailedAssertionLeavesNoexceptCodeAndKeepsEarlierWrites) {
  auto x = numbers();
  EXPECT_TRUE(
      has(fault_in(insist, 4, x), "kernel insist, item 2: FERRY_ASSERT(x[i] < 4) failed at"));
  EXPECT_EQ(ferry::to_host(x), (std::vector{0, 0, 4, 8}));
}

TEST(CheckedFaults, AnExceptionBecomesAFault) {
  EXPECT_TRUE(has(fault_in([](index_t) { throw std::runtime_error("oops"); }, 1),
                  "item 0: it throws, which a GPU cannot: oops"));
}

TEST(CheckedFaults, TheFirstFaultGoesToTheNextWaitAndTheBackEndStaysUsable) {
  auto x = numbers();
  auto store = make_store();
  ferry::launch(insist, 4, x);
  ferry::launch(visit_store, 2, store, slip::pointer);
  ferry::launch(visit_store, 2, store, slip::clean);
  EXPECT_TRUE(has(fault_of([] {}), "kernel insist"));
  EXPECT_NE(ferry::to_host(store).bags[1].count, 7);
  ferry::launch(visit_store, 2, store, slip::clean);
  EXPECT_EQ(ferry::to_host(store).bags[1].count, 7);
}

TEST(CheckedFaults, AFaultThatNothingWaitsForIsPrintedAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    ferry::launch(insist, 4, numbers());
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0),
              "nothing waited for this fault: kernel insist");
}

enum class sin {
  none,
  one_slot,
  no_barrier,
  unset_tile,
  past_tile,
  captured_sum,
  outside_write,
  outside_atomic,
  shared_result,
  nested_loop,
  inner_collective,
  foreign_value
};

FERRY_KERNEL(in_groups, auto& group, auto& out, auto& tile, sin which) {
  using ferry::for_each_item;
  auto own = ferry::per_item(group, 1);
  int sum = 0;
  if (which == sin::outside_write) out[group.index()] = 9;
  if (which == sin::outside_atomic) ferry::atomic_add(out[0], 1);
  for_each_item(group, [&](auto item) {
    if (which == sin::unset_tile && item.local == 2) return;
    const index_t slot = which == sin::one_slot ? 0 : item.local + (which == sin::past_tile);
    tile[slot] = static_cast<int>(item.global);
    if (which == sin::captured_sum) sum += own[item];
    if (which == sin::nested_loop) for_each_item(group, [](auto) {});
    if (which == sin::inner_collective) own[item] = ferry::group_reduce(group, own);
    if (which == sin::foreign_value) own[decltype(item){}] = 2;
  });
  for_each_item(group, [&](auto item) {
    own[item] = tile[3 - item.local];
    if (which == sin::no_barrier) tile[item.local] = -5;
  });
  for_each_item(group, [&](auto item) {
    out[which == sin::shared_result ? item.local : item.global] = own[item] + sum;
  });
}

std::string fault_in_groups(sin which) {
  return fault_in(in_groups, ferry::groups(8, 4), ferry::zeros<int>(checked, 8),
                  ferry::local<int>(4), which);
}

TEST(CheckedGroups, TheKernelWithoutAPlantedFaultIsClean) {
  EXPECT_EQ(fault_in_groups(sin::none), "");
}

TEST(CheckedGroups, LocalMemoryIsWatchedLikeAnArray) {
  EXPECT_TRUE(has(fault_in_groups(sin::one_slot),
                  "group 0, item 1: argument 2[0] is also written by group 0, item 0"));
  EXPECT_TRUE(has(fault_in_groups(sin::past_tile),
                  "group 0, item 3: argument 2[4] is out of range (size 4)"));
  EXPECT_TRUE(has(fault_in_groups(sin::unset_tile),
                  "argument 1[1] depends on argument 2[2], which was never set"));
}

TEST(CheckedGroups, AMissingBarrierNamesTheReadAndTheWrite) {
  EXPECT_TRUE(has(fault_in_groups(sin::no_barrier),
                  "depends on the order of the items: group 1, item 1 reads argument 2[2], which "
                  "group 1, item 2 writes"));
}

TEST(CheckedGroups, NoBarrierOrdersTwoGroups) {
  EXPECT_TRUE(has(fault_in_groups(sin::shared_result),
                  "group 1, item 0: argument 1[0] is also written by group 0, item 0"));
}

TEST(CheckedGroups, ASumIntoACapturedVariableIsFound) {
  EXPECT_TRUE(has(fault_in_groups(sin::captured_sum), "writes a variable that it captured"));
}

TEST(CheckedGroups, CodeOutsideTheItemsMayWriteNoArray) {
  EXPECT_TRUE(has(fault_in_groups(sin::outside_write),
                  "group 0: argument 1[0] is written outside for_each_item"));
  EXPECT_TRUE(has(fault_in_groups(sin::outside_atomic), "is written outside for_each_item"));
}

TEST(CheckedGroups, AnItemMayNotReachABarrierOrAnotherItemsValue) {
  EXPECT_TRUE(has(fault_in_groups(sin::nested_loop), "is inside for_each_item"));
  EXPECT_TRUE(has(fault_in_groups(sin::inner_collective), "is inside for_each_item"));
  EXPECT_TRUE(has(fault_in_groups(sin::foreign_value),
                  "group 0, item 1: a per_item value is used by another than its own item"));
}

}  // namespace
