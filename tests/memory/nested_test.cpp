// Nested data there and back.
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "memory/samples.hpp"
#include "support/backends.hpp"

namespace nested_test {
using ferry::index_t;
using namespace ferry_test;
using namespace samples;
using ints = std::vector<int>;

TEST(Nested, RandomValuesComeBackEqualAndSharedAlike) {
  on_each_backend([](auto backend) {
    for (unsigned seed = 0; seed < 20; ++seed) {
      const auto value = filler(seed, 3000).make<Everything>();
      auto adapted = ferry::adapt(backend, value);
      ASSERT_TRUE(same(ferry::to_host(adapted), value)) << "seed " << seed;
      const auto independent = ferry::clone(adapted);
      adapted = {};
      auto other = filler(seed + 100, 300).make<Everything>();
      ASSERT_FALSE(same(other, value));
      ferry::copy(other, independent);
      ASSERT_TRUE(same(other, value)) << "seed " << seed;
    }
  });
}

TEST(Nested, TravelsInAFewBlocksHoweverManyRows) {
  std::vector<ints> rows(400'000);
  for (int i = 0; i < 400'000; ++i) rows[i].assign(i % 8, i);
  rows[7].assign(500'000, 7);
  on_each_backend([&](auto backend) {
    const auto before = ferry::stats(backend);
    const auto adapted = ferry::adapt(backend, rows);
    EXPECT_TRUE(ferry::to_host(adapted) == rows);
    EXPECT_EQ(ferry::stats(backend).allocations - before.allocations, 1);
    EXPECT_LE(ferry::stats(backend).transfers - before.transfers, 6);
  });
}

struct Link {
  int value = 0;
  std::unique_ptr<Link> next;
};
FERRY_STRUCT(Link, value, next);

// Unlinks from the front, as a long chain's own destructor would overflow the stack.
long sum_and_release(Link& head) {
  long sum = head.value;
  for (auto link = std::move(head.next); link; link = std::move(link->next)) sum += link->value;
  return sum;
}

TEST(Nested, AChainOfAMillionNodesDoesNotOverflowTheStack) {
  Link head;
  for (int i = 0; i < 1'000'000; ++i)
    head.next = std::make_unique<Link>(Link{1, std::move(head.next)});
  const auto adapted = ferry::clone(ferry::adapt(ferry::checked_backend{}, head));
  Link negated = ferry::adapt([](int value) { return -value; }, head);
  ferry::copy(head, adapted);
  EXPECT_EQ(sum_and_release(head), 1'000'000);
  EXPECT_EQ(sum_and_release(negated), -1'000'000);
}

struct Ring {
  int value = 0;
  std::shared_ptr<Ring> next;
};
FERRY_STRUCT(Ring, value, next);

FERRY_KERNEL(go_round, index_t, auto& ring) { ring->next->next->value += ring->next->value; }

TEST(Nested, ACycleOfSharedPointersStaysACycle) {
  const auto ring = std::make_shared<Ring>(Ring{1, std::make_shared<Ring>(Ring{2, nullptr})});
  ring->next->next = ring;
  on_each_backend([&](auto backend) {
    auto adapted = ferry::adapt(backend, ring);
    ferry::launch(go_round, 1, adapted);
    const auto back = ferry::to_host(adapted);
    EXPECT_TRUE(back->value == 3 && back->next->next == back);
    back->next = nullptr;
  });
  ring->next = nullptr;
}

struct Lookup {
  std::unordered_map<std::string, ints> by_name;
  std::set<int, std::greater<>> numbers;
  std::string key;
};
FERRY_STRUCT(Lookup, by_name, numbers, key);

FERRY_KERNEL(look_up, index_t, auto& x) {
  FERRY_ASSERT(x.by_name.size() == 4 && !x.by_name.contains("abc") && x.by_name.contains(""));
  FERRY_ASSERT(x.numbers.contains(1) && x.numbers.contains(9) && !x.numbers.contains(4));
  x.by_name.at("ab")[0] = x.by_name.at(x.key)[0];
}

TEST(Nested, KernelsLookUpKeysAndAMissingOneIsAFault) {
  on_each_backend([](auto backend) {
    auto x = ferry::adapt(
        backend,
        Lookup{{{"ab", {0}}, {"\xc3\xa9", {5}}, {"", {}}, {"b", {}}}, {1, 5, 9}, "\xc3\xa9"});
    ferry::launch(look_up, 1, x);
    EXPECT_EQ(ferry::to_host(x.by_name).at("ab"), ints{5});
    x.key = ferry::adapt(backend, std::string("absent"));
    const auto run = [&] { ferry::launch(look_up, 1, x), ferry::synchronize(backend); };
    EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>(run), "not in the map"));
  });
}

FERRY_KERNEL(rebind_first, index_t, auto& to, auto& from) { to[0] = from[1]; }

TEST(Nested, AssigningAnElementRebindsItsArrays) {
  on_each_backend([](auto backend) {
    auto to = ferry::adapt(backend, std::vector<ints>{{1}, {2}});
    auto from = ferry::adapt(backend, std::vector<ints>{{}, {3, 4}});
    ferry::launch(rebind_first, 1, to, from);
    ferry::copy(from, std::vector<ints>{{}, {5, 6}});
    EXPECT_EQ(ferry::to_host(to), (std::vector<ints>{{5, 6}, {2}}));
    EXPECT_TRUE(mentions(
        message_of<ferry::shape_mismatch>([&] { ferry::copy(from, std::vector<ints>{{}, {7}}); }),
        "[1] has the shape 2"));
  });
}

TEST(Nested, ArraysThatShareRowsKeepEachOtherAliveWithoutLeaking) {
  on_each_backend([](auto backend) {
    auto a = ferry::adapt(backend, std::vector<ints>{{1}, {2}});
    auto b = ferry::adapt(backend, std::vector<ints>{{3}, {4}});
    const auto swapped = ferry::adapt(backend, ints{1, 0});
    ferry::gather(b, a, swapped);
    ferry::gather(a, b, swapped);
    a = {};
    EXPECT_EQ(ferry::to_host(b), (std::vector<ints>{{2}, {1}}));
  });
}

FERRY_KERNEL(mark_rows, index_t i, auto& rows) { rows[i][0] = 9; }

TEST(Nested, ArraysInsideElementsAreSharedAndKeptAlive) {
  on_each_backend([](auto backend) {
    const auto kept = ferry::zeros<int>(backend, 1);
    auto rows = ferry::adapt(backend, std::vector{kept, ferry::ones<int>(backend, 2)});
    ferry::launch(mark_rows, 2, rows);
    EXPECT_EQ(ferry::to_host(kept), ints{9});
    EXPECT_EQ(ferry::to_host(rows), (std::vector<ints>{{9}, {9, 1}}));
  });
}

}  // namespace nested_test
