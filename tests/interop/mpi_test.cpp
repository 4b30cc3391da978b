// ferry::mpi between real ranks. Every rank runs every test; there must be at least two.
#include <ferry/interop/mpi.hpp>
#include <span>

#include "interop/samples.hpp"
#include "support/backends.hpp"

namespace ferry_test {
namespace {

namespace mpi = ferry::mpi;

int rank = 0;
int ranks = 0;
std::string before_init;

struct Mesh {
  std::vector<float> points;
  std::vector<std::vector<int>> cells;
  int owner = -1;
  bool operator==(const Mesh&) const = default;
};
FERRY_STRUCT(Mesh, points, cells, owner);

Mesh mesh_of(int owner) { return {std::vector<float>(owner + 1, 0.5F), {{1, 2}, {owner}}, owner}; }

TEST(Mpi, AStructArrivesWithItsSenderAndTag) {
  if (rank == 0) mpi::send(everything(4), 1, 7, MPI_COMM_WORLD);
  if (rank != 1) return;
  MPI_Status status;
  EXPECT_EQ(mpi::receive<Everything>(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status),
            everything(4));
  EXPECT_EQ(status.MPI_SOURCE, 0);
  EXPECT_EQ(status.MPI_TAG, 7);
}

TEST(Mpi, AnAdaptedStructGoesStraightIntoAnother) {
  auto mesh = ferry::adapt(ferry::checked_backend{}, Mesh{{0, 0}, {{0, 0}, {0}}, rank});
  if (rank == 1) mpi::send(ferry::adapt(ferry::checked_backend{}, mesh_of(1)), 0);
  if (rank != 0) return;
  mpi::receive_into(mesh, 1);
  EXPECT_EQ(ferry::to_host(mesh), mesh_of(1));
}

TEST(Mpi, ASelectionChangesOnlyItsFields) {
  Mesh mesh = mesh_of(rank);
  mpi::broadcast(ferry::select<"points">(mesh), 1);
  EXPECT_EQ(mesh.points, mesh_of(1).points);
  EXPECT_EQ(mesh.owner, rank);
}

TEST(Mpi, ASpanOfAnotherSizeIsLeftAlone) {
  if (rank == 0) mpi::send(std::vector<int>{1, 2, 3}, 1);
  if (rank != 1) return;
  std::vector<int> two{8, 9};
  EXPECT_THROW(mpi::receive_into(std::span(two), 0), ferry::shape_mismatch);
  EXPECT_EQ(two, (std::vector<int>{8, 9}));
}

TEST(Mpi, AColumnGoesIntoAnotherAndABlockArrivesAsATensor) {
  if (rank > 1) return;
  on_each_backend([](auto backend) {
    const int own = 10 * rank;
    const int other = 10 - own;
    auto grid = ferry::adapt(backend, ferry::matrix<int>{{own + 1, 0, 7}, {own + 2, 0, 8}});
    mpi::send_receive(grid.column(0), 1 - rank, grid.column(1), 1 - rank);
    EXPECT_EQ(ferry::to_host(grid),
              (ferry::matrix<int>{{own + 1, other + 1, 7}, {own + 2, other + 2, 8}}));
    if (rank == 0) return mpi::send(grid.block({0, 1}, {2, 2}), 1);
    EXPECT_EQ(mpi::receive<ferry::matrix<int>>(0), (ferry::matrix<int>{{11, 7}, {12, 8}}));
  });
}

TEST(Mpi, AListTravelsAsItsElements) {
  if (rank > 1) return;
  auto list = ferry::make_list<int>(ferry::checked_backend{}, 4);
  if (rank == 0) {
    mpi::send(std::vector<int>{1, 2, 3}, 1);
    EXPECT_EQ(mpi::receive<std::vector<int>>(1), (std::vector<int>{1, 2, 3}));
    return;
  }
  mpi::receive_into(list, 0);
  EXPECT_EQ(list.size(), 3);
  mpi::send(list, 0);
}

TEST(Mpi, BroadcastReplacesEveryRanksValue) {
  Mesh mesh = mesh_of(rank);
  mpi::broadcast(mesh, 1, MPI_COMM_WORLD);
  EXPECT_EQ(mesh, mesh_of(1));
}

TEST(Mpi, GatherGivesTheRootAllValuesInOrderAndLeavesOtherMessagesAlone) {
  if (rank == 0) mpi::send(5, 1);
  const std::vector<Mesh> all = mpi::gather(mesh_of(rank), 1, MPI_COMM_WORLD);
  std::vector<Mesh> expected;
  for (int from = 0; rank == 1 && from < ranks; ++from) expected.push_back(mesh_of(from));
  EXPECT_EQ(all, expected);
  if (rank == 1) {
    EXPECT_EQ(mpi::receive<int>(0), 5);
  }
}

TEST(Mpi, ARingOfLargeMessagesDoesNotDeadlock) {
  const int previous = (rank + ranks - 1) % ranks;
  std::vector<int> halo(1 << 20, rank);
  mpi::send_receive(halo, (rank + 1) % ranks, halo, previous);
  EXPECT_TRUE(halo == std::vector<int>(1 << 20, previous));
  mpi::send_receive(std::vector<int>{}, MPI_PROC_NULL, halo, MPI_PROC_NULL);
  EXPECT_EQ(halo.size(), 1U << 20);
}

TEST(Mpi, AWrongOrDamagedMessageThrowsAndTheNextOneArrives) {
  if (rank == 0) {
    mpi::send(1.5, 1);
    MPI_Send("hello", 5, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    const auto packet = ferry::detail::message::encode(mesh_of(0));
    packet.memory.data()[packet.size - 1] ^= std::byte{1};
    MPI_Send(packet.memory.data(), static_cast<int>(packet.size), MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    mpi::send(mesh_of(0), 1);
  }
  if (rank != 1) return;
  const auto complaint = [] {
    return message_of<ferry::bad_message>([] { (void)mpi::receive<Mesh>(0); });
  };
  EXPECT_TRUE(mentions(complaint(), "from rank 0 holds float64, but the receiver expects Mesh{"));
  EXPECT_TRUE(mentions(complaint(), "does not come from this version of Ferry"));
  EXPECT_TRUE(mentions(complaint(), "checksum"));
  EXPECT_EQ(mpi::receive<Mesh>(0), mesh_of(0));
}

struct Explosive {
  operator Mesh() const { throw std::runtime_error("on purpose"); }
};

TEST(Mpi, ARankThatCannotSendFailsTheCollectiveEverywhere) {
  std::variant<int, Mesh> value;
  if (rank == 1) {
    EXPECT_ANY_THROW(value.emplace<1>(Explosive{}));
  }
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { (void)mpi::gather(value, 0); }),
                       rank == 1 ? "ferry: a std::variant" : "rank 1 failed: a std::variant"));
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { mpi::broadcast(value, 1); }), "variant"));
}

TEST(Mpi, BadArgumentsThrowInsteadOfEndingTheProgram) {
  EXPECT_TRUE(mentions(before_init, "Call MPI_Init"));
  EXPECT_TRUE(mentions(message_of<ferry::error>([] { mpi::send(1, ranks); }), "there is no rank"));
  EXPECT_TRUE(mentions(message_of<ferry::error>([] { mpi::send(1, 0, -5); }), "tag -5"));
  EXPECT_THROW((void)mpi::receive<int>(MPI_PROC_NULL), ferry::error);
  EXPECT_THROW((void)mpi::gather(1, -1), ferry::error);
  EXPECT_THROW(mpi::send(1, 0, 0, MPI_COMM_NULL), ferry::error);
}

// It needs about 9 GB of memory in all.
TEST(MpiLarge, MessagesBeyondTwoGibibytesArrive) {
  constexpr std::size_t count = (std::size_t{1} << 28) + 1001;
  std::vector<std::uint64_t> numbers(rank == 0 ? count : 0);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = i;
  const auto check = [&](std::vector<std::uint64_t> received) {
    std::size_t right = 0;
    for (std::size_t i = 0; i < received.size(); ++i) right += received[i] == i ? 1 : 0;
    EXPECT_EQ(right, count);
  };
  if (rank == 0) mpi::send(numbers, 1);
  if (rank == 1) check(mpi::receive<std::vector<std::uint64_t>>(0));
  mpi::broadcast(numbers, 0);
  if (rank != 0) check(std::exchange(numbers, {}));
  auto all = mpi::gather(numbers, 1);
  if (rank == 1) check(std::move(all[0]));
}

}  // namespace
}  // namespace ferry_test

int main(int argc, char** argv) {
  ferry_test::before_init = ferry_test::message_of<ferry::error>([] { ferry::mpi::send(1, 0); });
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &ferry_test::rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ferry_test::ranks);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
