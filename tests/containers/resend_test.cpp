// resend, and resize of a field: what changes, what stays, what moves, and what is refused.
#include <optional>
#include <span>

#include "support/backends.hpp"

namespace resend_test {
using namespace ferry_test;
using ferry::any_backend;
using ferry::index_t;
using ferry::shape_mismatch;
using ints = std::vector<int>;

// The CPU makes a real object of this class, and the other back ends an image.
struct Store {
  struct Shelf {
    ferry::matrix<int> grid{{1, 2}, {3, 4}};
    std::string label = "short";
  };
  ints bulk = ints(200'000, 7), items{1, 2};
  Shelf shelf;
  std::vector<ints> rows{{1}, {2, 3}};
  int count = 0;
  std::unique_ptr<int[]> owned;
};
using Shelf = Store::Shelf;
FERRY_STRUCT(Shelf, grid, label);
FERRY_CLASS(Store, bulk, items, shelf, rows, count, sized(owned, count));

index_t bytes_moved(const any_backend& backend) {
  return ferry::stats(backend).bytes_to_device + ferry::stats(backend).bytes_to_host;
}

TEST(Resend, ChangesOnlyTheNamedFieldsAndDoesNotGrow) {
  on_each_choice([](any_backend backend) {
    Store host;
    auto sent = ferry::adapt(backend, host);
    ferry::resize<"items">(sent, 3);
    const auto old_items = ferry::select<"items">(sent).items;
    host.bulk[0] = 0;
    host.items = {5, 6, 7, 8};
    host.rows.push_back({4});
    host.shelf.label = "other";
    index_t live = 0;
    for (int round = 0; round < 3; ++round) {
      live = ferry::stats(backend).live_bytes;
      const index_t before = bytes_moved(backend);
      ferry::resend<"items", "rows", "shelf.label">(sent, host);
      ferry::resize<"shelf.grid">(sent, 3, 2 + round % 2);
      ferry::resize<"owned">(sent, 4 - round % 2);
      ferry::resize<"owned">(sent, 4);
      EXPECT_LT(bytes_moved(backend) - before, 500'000);  // with the checked back end's redzones
    }
    EXPECT_LE(ferry::stats(backend).live_bytes, live);
    ferry::resize<"rows">(sent, 4);
    EXPECT_THROW((ferry::resize<"items", "owned">(sent, index_t{1} << 62)), ferry::out_of_memory);

    const Store back = ferry::to_host(sent);
    EXPECT_TRUE(back.bulk[0] == 7 && back.items == host.items && back.shelf.label == "other");
    EXPECT_EQ(back.rows, (std::vector<ints>{{1}, {2, 3}, {4}, {}}));
    EXPECT_EQ(back.shelf.grid, (ferry::matrix<int>{{1, 2}, {3, 4}, {0, 0}}));
    EXPECT_TRUE(back.count == 4 && back.owned[3] == 0);
    EXPECT_EQ(ferry::to_host(old_items), (ints{1, 2, 0}));
  });
}

struct Sparse {
  static const int width = 2;  // not defined anywhere
  int rows = 0;
  int *offsets = nullptr, *values = nullptr, *end = nullptr;
  int** pairs = nullptr;
  FERRY_MEMBERS(Sparse, rows, sized(offsets, rows + 1), sized(values, offsets[rows]), end,
                jagged(pairs, rows, width));
};

TEST(Resend, KeepsPointersAndCountsRightOrThrows) {
  on_each_choice([](any_backend backend) {
    ints offsets{0, 2, 3}, values{1, 2, 3}, pair{8, 9};
    Sparse host{1, offsets.data(), values.data(), values.data() + 2};
    auto sent = ferry::adapt(backend, host);
    EXPECT_TRUE(mentions(message_of<shape_mismatch>([&] { ferry::resize<"values">(sent, 0); }),
                         "resize: end points into values"));
    EXPECT_TRUE(mentions(message_of<shape_mismatch>([&] { ferry::resize<"values">(sent, 3); }),
                         "values would not agree with its count, offsets[rows]"));
    host.rows = 2;
    host.end = values.data() + 3;
    EXPECT_THROW(ferry::resend<"rows">(sent, host), shape_mismatch);
    ferry::resend<"rows", "offsets", "values", "end">(sent, host);
    ferry::resize<"pairs">(sent, 2);

    ints other(2, -1);
    int* pairs[] = {pair.data(), other.data()};
    host.pairs = pairs;
    values.assign(3, 0);
    host.end = nullptr;
    ferry::copy(host, sent);
    EXPECT_TRUE(values == (ints{1, 2, 3}) && pair == ints(2) && host.end == values.data() + 3);

    sent = ferry::adapt(backend, Sparse{});  // the count would index a null pointer
    EXPECT_THROW(ferry::resize<"values">(sent, 3), shape_mismatch);
  });
}

struct Node {
  virtual ~Node() = default;
};
struct Link final : Node {
  std::unique_ptr<Node> next;
  int* value = nullptr;
};
FERRY_CLASS(Link, next, value);
FERRY_DERIVED(Node, Link);

struct Chain {
  ints values{1, 2};
  std::unique_ptr<Node> first;
  std::string text = "short";
  char* letter = nullptr;
};
FERRY_CLASS(Chain, values, first, text, letter);

TEST(Resend, SeesPointersInAHierarchyAndIntoAShortString) {
  on_each_choice([](any_backend backend) {
    Chain host;
    auto link = std::make_unique<Link>();
    link->value = host.values.data();
    host.first = std::move(link);
    auto sent = ferry::adapt(backend, host);
    EXPECT_THROW(ferry::resize<"values">(sent, 9), shape_mismatch);
    host.letter = &host.text[1];
    ferry::resend<"text", "letter">(sent, host);
    EXPECT_TRUE(ferry::call([](const Chain& x) { return x.letter == &x.text[1]; }, sent));
  });
}

TEST(Resend, MakesAnEmptyOwnerNull) {
  on_each_choice([](any_backend backend) {
    Store host;
    host.owned = std::make_unique<int[]>(0);
    auto sent = ferry::adapt(backend, host);
    host.owned = nullptr;
    host.count = 5;
    ferry::resend<"count", "owned">(sent, host);
    EXPECT_TRUE(ferry::to_host(sent).owned == nullptr);
  });
}

TEST(Resend, FreesStorageThatAKernelGaveAway) {
  on_each_choice([](any_backend backend) {
    auto from = ferry::adapt(backend, Chain{});
    auto to = ferry::adapt(backend, Chain{});
    const index_t before = ferry::stats(backend).live_bytes;
    for (int round = 0; round < 12; ++round) {
      ferry::resize<"values">(from, 100'000);
      ferry::call([](Chain& a, Chain& b) { a.values.swap(b.values); }, from, to);
      ferry::resize<"values">(to, 0);
    }
    EXPECT_LT(ferry::stats(backend).live_bytes - before, 5 * 400'000);
  });
}

struct Extra {
  std::optional<ints> maybe;
  int pair[2];
};
FERRY_STRUCT(Extra, maybe, pair);

struct Parts {
  ints all;
  std::span<int> some;
  int count;
  int* counted;
  Extra extra;
};
FERRY_STRUCT(Parts, all, some, count, sized(counted, count), extra);

TEST(Resend, ReplacesTheArraysOfAStruct) {
  on_each_choice([](any_backend backend) {
    Parts host{{1, 2, 3}, {}, 0, nullptr, {}};
    host.some = std::span(host.all).subspan(1);
    auto sent = ferry::adapt(backend, host);
    EXPECT_TRUE(mentions(message_of<shape_mismatch>([&] { ferry::resize<"all">(sent, 5); }),
                         "some points into all"));
    host.all = {4, 5, 6, 7};
    host.some = std::span(host.all).subspan(2);
    ferry::resend<"all", "some">(sent, host);
    EXPECT_TRUE(sent.all.size() == 4 && sent.some.data() == sent.all.data() + 2);

    ferry::resize<"counted">(sent, 2);
    EXPECT_TRUE(sent.count == 2 && ferry::to_host(sent.counted) == ints(2));
    host.count = 1;
    host.counted = host.all.data();
    EXPECT_TRUE(mentions(message_of<shape_mismatch>([&] { ferry::resend<"counted">(sent, host); }),
                         "counted shares memory with all"));
    EXPECT_EQ(sent.count, 2);

    host.extra = {ints{8}, {1, 2}};
    ferry::resend<"extra.maybe", "extra.pair">(sent, host);
    EXPECT_TRUE(sent.extra.maybe->backend() == backend && sent.extra.pair[1] == 2);
  });
}

struct Pattern {
  int rows : 8;
  int *offsets, *columns;
};
FERRY_STRUCT(Pattern, rows, sized(offsets, rows + 1), sized(columns, offsets[rows]));

struct Matrix {
  Pattern pattern;
  int* diagonal;
  ints lengths;
  int count;
  int** ragged;
  int* sums;
};
FERRY_STRUCT(Matrix, pattern, sized(diagonal, 2 * pattern.rows), lengths, count,
             jagged(ragged, count, lengths), sized(sums, count));

TEST(Resend, KeepsEachCountOfAStructRightOrThrows) {
  on_each_choice([](any_backend backend) {
    ints offsets{0, 2, 3}, columns(3);
    Matrix host{{1, offsets.data(), columns.data()}, nullptr, {2, 1}, 0, nullptr, nullptr};
    auto sent = ferry::adapt(backend, host);
    EXPECT_TRUE(
        mentions(message_of<shape_mismatch>([&] { ferry::resize<"pattern.columns">(sent, 3); }),
                 "pattern.columns would not agree with its count, offsets[rows]"));
    EXPECT_THROW(ferry::resize<"diagonal">(sent, 3), shape_mismatch);
    ferry::resize<"diagonal">(sent, 2);

    const auto resend_pattern = [&] {
      ferry::resend<"pattern.rows", "pattern.offsets", "pattern.columns">(sent, host);
    };
    host.pattern.rows = 2;
    EXPECT_TRUE(mentions(message_of<shape_mismatch>(resend_pattern), "diagonal would not agree"));
    ferry::resize<"diagonal">(sent, 0);
    resend_pattern();
    EXPECT_TRUE(sent.pattern.rows == 2 && sent.pattern.columns.size() == 3);
    ferry::resize<"pattern.columns">(sent, 0);
    ferry::resize<"pattern.columns">(sent, 3);

    ferry::resize<"ragged", "sums">(sent, 2);
    std::vector<ints> rows(2);
    ferry::copy(rows, sent.ragged);
    EXPECT_TRUE(sent.count == 2 && rows == (std::vector<ints>{{0, 0}, {0}}));
    EXPECT_THROW(ferry::resize<"sums">(sent, 1), shape_mismatch);
    EXPECT_THROW(ferry::resize<"ragged">(sent, 2, 5), shape_mismatch);
    EXPECT_EQ(sent.count + sent.sums.size(), 4);
  });
}

struct Sometimes {
  std::optional<ints> values;
};
FERRY_STRUCT(Sometimes, values);

TEST(Resend, RefusesAStructThatHasNoArrayToTellItsBackEnd) {
  on_each_choice([](any_backend backend) {
    auto sent = ferry::adapt(backend, Sometimes{});
    ferry::resend<"values">(sent, Sometimes{});
    EXPECT_THROW(ferry::resend<"values">(sent, Sometimes{ints{1}}), ferry::error);
  });
}

}  // namespace resend_test
