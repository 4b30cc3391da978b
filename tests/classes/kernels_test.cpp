// What kernels do with classes in their own type, on every back end.
#include <map>

#include "classes/samples.hpp"

namespace class_kernels_test {
using namespace class_samples;
using namespace ferry_test;

FERRY_KERNEL(mass_around, index_t i, const Mesh& mesh) {
  float total = 0;
  for (const int other : mesh.neighbours(i)) total += mesh.mass(other);
  return total;
}

TEST(Classes, KeepEveryWriteAndAreReadAndWrittenFieldByField) {
  on_each_backend([](auto backend) {
    Mesh host(4);
    host.on_step = [] {};
    auto mesh = ferry::adapt(backend, host);
    const auto read = [&] {
      return ferry::launch_reduce(mass_around, 4, 0.0F, std::plus<>{}, std::as_const(mesh));
    };
    EXPECT_EQ(read(), 6);
    ferry::launch(add_mass, 4, mesh);
    EXPECT_EQ(read(), 9);

    host.dt() = 2;
    ferry::copy(ferry::select<"dt_">(mesh), ferry::select<"dt_">(host));
    ferry::launch(add_mass, 4, mesh);
    EXPECT_EQ(ferry::to_host(ferry::select<"touched">(mesh)).touched, 8);
    EXPECT_EQ(ferry::to_host(ferry::select<"mass_">(mesh).mass_), std::vector(4, 3.5F));

    const float* const storage = &host.mass(0);
    ferry::copy(host, ferry::clone(mesh));
    EXPECT_TRUE(host.mass(3) == 3.5F && host.touched == 8 && host.on_step);
    EXPECT_EQ(&host.mass(0), storage);
  });
}

struct Bag {
  ints items;
  int count;
};
FERRY_STRUCT(Bag, items, count);

struct Everything {
  std::unique_ptr<Bag> owned;
  std::string name;
  std::string_view initial;
  ferry::matrix<int> table;
  std::array<ints, 2> two;
  std::tuple<ints, int> tuple;
  std::optional<Bag> maybe;
  std::variant<int, ints> either;
  std::unique_ptr<int[]> plain;
  std::span<int> inside;
  std::shared_ptr<int> shared, again;
  int count;
};
FERRY_CLASS(Everything, owned, name, initial, table, two, tuple, maybe, either, sized(plain, count),
            inside, shared, again, count);

FERRY_KERNEL(write_everything, index_t, Everything& x) {
  ferry::raw(x.owned)->items[0] = static_cast<int>(x.name.size());
  x.name[0] = 'S';
  x.table(1, 0) = x.initial[0] + x.name.c_str()[5];
  x.inside[0] = 3;
  std::get<1>(x.tuple) = x.two[1][1] + std::get<0>(x.tuple)[0];
  x.maybe->count = (*std::get_if<1>(&x.either))[0];
  ferry::raw(x.plain)[1] = x.count;
  *ferry::raw(x.shared) += 1;
  *ferry::raw(x.again) += 1;
}

TEST(Classes, HoldEachStandardContainer) {
  on_each_backend([](auto backend) {
    Everything x{std::make_unique<Bag>(Bag{{0}, 0}),
                 "short",
                 {},
                 ferry::matrix<int>(2, 2),
                 {ints{}, ints{1, 2}},
                 {ints{4}, 0},
                 Bag{},
                 ints{9},
                 std::make_unique<int[]>(2),
                 {},
                 std::make_shared<int>(),
                 {},
                 2};
    x.initial = std::string_view(x.name).substr(0, 1);
    x.inside = std::span(x.two[1]).subspan(1);
    x.again = x.shared;
    auto sent = ferry::clone(ferry::adapt(backend, x));
    ferry::launch(write_everything, 1, sent);
    ferry::copy(x, sent);
    EXPECT_TRUE(x.owned->items[0] == 5 && x.name == "Short" && x.table(1, 0) == 'S');
    EXPECT_TRUE(x.two[1][1] == 3 && std::get<1>(x.tuple) == 7 && x.maybe->count == 9);
    EXPECT_TRUE(x.plain[1] == 2 && *x.shared == 2 && x.shared == x.again);
  });
}

struct Table {
  float** cells;
  int* lengths;
  int rows;
};
FERRY_STRUCT(Table, jagged(cells, rows, lengths), sized(lengths, rows), rows);

struct Tables {
  Table table;
};
FERRY_CLASS(Tables, table);

FERRY_KERNEL(follow_pointers, index_t, Sparse& matrix, auto& views, const Tables& tables) {
  *matrix.starts[1] = matrix.end[-1] + tables.table.cells[1][1];
  matrix.starts[0] = matrix.end - 1;
  views.cells[0][0] = static_cast<float>(views.cells[1].size());
}

TEST(Classes, HavePointersWithCountsAndIntoOtherFields) {
  on_each_backend([](auto backend) {
    const auto storage = std::make_unique<sparse_storage>();
    sparse_storage& host = *storage;
    std::vector<float> first{10}, second{20, 30};
    float* cells[]{first.data(), second.data()};
    int lengths[]{1, 2};
    Table table{cells, lengths, 2};
    auto matrix = ferry::clone(ferry::adapt(backend, host.matrix));
    auto views = ferry::adapt(backend, table);
    ferry::launch(follow_pointers, 1, matrix, views,
                  ferry::clone(ferry::adapt(backend, Tables{table})));
    ferry::copy(host.matrix, matrix);
    ferry::copy(table, views);
    EXPECT_TRUE(host.values[1] == 38 && first[0] == 2);
    EXPECT_TRUE(host.starts[0] == host.values + 2 && host.matrix.end == host.values + 3);
    EXPECT_EQ(ferry::to_host(ferry::select<"values">(matrix).values),
              (std::vector<float>{2, 38, 8}));
  });
}

FERRY_KERNEL(measure, index_t i, auto& shapes) {
  return ferry::visit(shapes[i], [](auto& shape) {
    ferry::atomic_add(shape.hits(), 1);
    return shape.area();
  });
}

TEST(Classes, KeepTheirRealTypeAndSharingBehindPointersToABase) {
  on_each_backend([](auto backend) {
    const auto square = std::make_shared<Square<float>>();
    const auto sum = std::make_shared<Sum>();
    square->side = 1.5F;
    sum->parts = {square, std::make_shared<Square<int>>(), std::make_shared<Speck>()};
    std::vector<std::shared_ptr<Shape>> host{square, sum, square};
    auto shapes = ferry::clone(ferry::adapt(backend, host));
    EXPECT_EQ(ferry::launch_reduce(measure, 3, 0, std::plus<>{}, shapes), 10);

    const auto back = ferry::to_host(shapes);
    EXPECT_TRUE(back[0] == back[2] && back[0]->hits() == 2 && back[1]->area() == 6);
    EXPECT_EQ(dynamic_cast<Sum&>(*back[1]).parts[0], back[0]);
    ferry::copy(host, shapes, ferry::keep_objects);
    EXPECT_TRUE(square->hits() == 2 && sum->hits() == 1);
  });
}

struct Simulation {
  Mesh mesh;
  std::vector<Mesh> levels;
  std::optional<Mesh> spare;
  std::map<int, float> steps;
};
FERRY_STRUCT(Simulation, mesh, levels, spare, steps);

FERRY_KERNEL(advance, index_t i, auto& all) {
  Mesh& mesh = all.mesh;
  mesh.mass(i) = all.steps.at(1) + all.spare->dt();
  all.levels[i].dt() = mesh.mass(i);
}

TEST(Classes, AreFieldsAndElementsOfStructs) {
  on_each_backend([](auto backend) {
    Simulation host{Mesh(2), {Mesh(1), Mesh(3)}, Mesh(), {{1, 4}}};
    auto sent = ferry::adapt(backend, host);
    ferry::launch(advance, sent.levels.size(), sent);
    EXPECT_EQ(ferry::to_host(ferry::select<"mesh.mass_">(sent)).mesh.mass_[1], 4.5F);
    host = ferry::to_host(sent);
    EXPECT_TRUE(host.mesh.mass(1) == 4.5F && host.levels[1].dt() == 4.5F);
  });
}

struct fewer_cells {
  FERRY_FN bool operator()(const Mesh& a, const Mesh& b) const { return a.cells() < b.cells(); }
};
struct has_neighbours {
  FERRY_FN bool operator()(const Mesh& mesh) const { return !mesh.neighbours(0).empty(); }
};

TEST(Classes, AreSortedAndSelectedByTheAlgorithms) {
  on_each_backend([](auto backend) {
    auto meshes = ferry::adapt(backend, std::vector{Mesh(3), Mesh(1), Mesh(2)});
    ferry::sort(meshes, fewer_cells{});
    const auto chosen = ferry::copy_if(meshes, has_neighbours{});
    meshes = {};
    const auto back = ferry::to_host(chosen);
    ASSERT_EQ(back.size(), 2U);
    EXPECT_TRUE(back[0].cells() == 2 && back[1].neighbours(1) == (ints{1, 2}));
  });
}

}  // namespace class_kernels_test
