// The public interface, as a user's program calls it.
#include <gtest/gtest.h>

#include <cmath>
#include <ferry/contour.hpp>
#include <limits>
#include <vector>

namespace {

using ferry::contour::cell_type;
using ferry::contour::extract;
using floats = std::vector<float>;
using ids = std::vector<std::int32_t>;
using host_grid = ferry::contour::unstructured_grid<>;

/// Two tetrahedra that share the face 1 2 3, and a triangle.
host_grid two_tetrahedra() {
  return {{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1},
          {0, 1, 2, 3, 1, 2, 3, 4, 0, 1, 2},
          {0, 4, 8, 11},
          {cell_type::tetrahedron, cell_type::tetrahedron, 5}};
}

auto on_host(const host_grid& cells, const floats& values, double iso) {
  return ferry::to_host(extract(cells, values, iso));
}

TEST(contour_extract, the_surface_is_made_where_the_grid_lives) {
  ferry::for_each_backend([](auto backend) {
    const auto made = extract(ferry::adapt(backend, two_tetrahedra()),
                              ferry::adapt(backend, floats{0, 0, 0, 4, 0}), 1);
    EXPECT_TRUE(ferry::get_backend(made) == backend);
    const auto surface = ferry::to_host(made);
    EXPECT_EQ(surface.triangles.size(), 6U);
    EXPECT_EQ(surface.cells, (ids{0, 1}));
    EXPECT_EQ(surface.weights, floats(4, 0.75F));
    EXPECT_EQ(surface.flat_cells, 1);
    for (std::size_t point = 0; point < 4; ++point) {
      EXPECT_EQ(surface.edges[2 * point], 3);
      EXPECT_EQ(surface.points[3 * point + 2], surface.edges[2 * point + 1] == 4 ? 1 : 0.25F);
    }
  });
}

TEST(contour_extract, the_case_tables_are_uploaded_once_for_all_queues_of_a_device) {
  ferry::for_each_backend([](auto backend) {
    if (backend.name() == "checked") return;
    for (int call = 0; call < 3; ++call) {
      const auto queue = call < 2 ? backend : ferry::make_queue(backend);
      const auto grid = ferry::adapt(queue, two_tetrahedra());
      const auto values = ferry::adapt(queue, floats{0, 0, 0, 4, 0});
      const auto before = ferry::stats(queue).bytes_to_device;
      EXPECT_EQ(extract(grid, values, 1).cells.size(), 2);
      EXPECT_TRUE(call == 0 || ferry::stats(queue).bytes_to_device - before < 1000);
    }
  });
}

TEST(contour_extract, one_tetrahedron_with_two_corners_above_gives_two_triangles) {
  ferry::for_each_backend([](auto backend) {
    ferry::contour::unstructured_grid<> grid{.points = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1},
                                             .connectivity = {0, 1, 2, 3},
                                             .offsets = {0, 4},
                                             .types = {ferry::contour::cell_type::tetrahedron}};
    std::vector<float> values{100, 140, 120, 200};

    auto on_device =
        ferry::contour::extract(ferry::adapt(backend, grid), ferry::adapt(backend, values), 130);
    auto surface = ferry::to_host(on_device);
    EXPECT_EQ(surface.triangles.size(), 6U);
    EXPECT_EQ(surface.points.size(), 12U);
  });
}

TEST(contour_extract, an_image_of_two_dimensions_gives_a_closed_polyline_around_a_peak) {
  const ferry::cpu_backend backend;  // the tests of the tool run lines on the others
  ferry::contour::image_grid<> image{.dimensions = {3, 3, 1}};
  std::vector<float> heights{0, 0, 0, 0, 2, 0, 0, 0, 0};
  auto lines =
      ferry::to_host(ferry::contour::extract_lines(image, ferry::adapt(backend, heights), 1));
  ferry::contour::polylines joined = ferry::contour::join_segments(lines.segments);

  EXPECT_EQ(lines.cells, (ids{0, 1, 2, 3}));
  EXPECT_EQ(lines.weights, floats(4, 0.5F));
  EXPECT_EQ(joined.offsets, (ids{0, 5}));
  EXPECT_EQ(joined.connectivity.front(), joined.connectivity.back());
}

TEST(contour_extract, a_grid_with_a_volume_has_no_lines) {
  using ferry::contour::extract_lines;
  EXPECT_THROW(extract_lines(two_tetrahedra(), floats(5), 1), ferry::error);
  EXPECT_THROW(extract_lines(ferry::contour::image_grid<>{.dimensions = {2, 2, 2}}, floats(8), 1),
               ferry::error);
}

TEST(contour_extract, a_value_equal_to_the_isovalue_is_above) {
  EXPECT_EQ(on_host(two_tetrahedra(), {0, 1, 1, 1, 1}, 1).triangles.size(), 3U);
  EXPECT_TRUE(on_host(two_tetrahedra(), {2, 1, 1, 1, 1}, 1).triangles.empty());
}

TEST(contour_extract, a_surface_that_shrinks_to_a_grid_point_or_edge_is_empty) {
  EXPECT_TRUE(on_host(two_tetrahedra(), {0, 1, 0, 0, 0}, 1).points.empty());
  EXPECT_TRUE(on_host(two_tetrahedra(), {0, 1, 1, 0, 0}, 1).points.empty());
}

TEST(contour_extract, the_isovalue_is_not_rounded_to_float) {
  const floats values{0, 1, 1, 1, 1};
  EXPECT_TRUE(on_host(two_tetrahedra(), values, 1 + 1e-12).triangles.empty());
  EXPECT_EQ(on_host(two_tetrahedra(), values, 1 - 1e-12).edges[1], 0);
  EXPECT_TRUE(on_host(two_tetrahedra(), values, 1e300).triangles.empty());
  EXPECT_EQ(on_host(two_tetrahedra(),
                    {16777216.0F, 16777218.0F, 16777218.0F, 16777218.0F, 16777218.0F}, 16777216.5)
                .weights,
            floats(3, 0.75F));
}

TEST(contour_extract, values_at_the_ends_of_the_range_of_float_interpolate) {
  const float huge = std::numeric_limits<float>::max();
  EXPECT_EQ(on_host(two_tetrahedra(), {-huge, huge, huge, huge, huge}, 0).weights, floats(3, 0.5F));
}

TEST(contour_extract, cells_that_touch_a_nan_or_an_infinity_are_skipped_and_counted) {
  const float infinity = std::numeric_limits<float>::infinity();
  for (const float bad : {std::nanf(""), infinity, -infinity}) {
    const auto surface = on_host(two_tetrahedra(), {0, 0, 0, 4, bad}, 1);
    EXPECT_EQ(surface.cells, ids{0});
    EXPECT_EQ(surface.non_finite_cells, 1);
    EXPECT_EQ(on_host(two_tetrahedra(), {0, bad, 0, 0, 0}, 1).non_finite_cells, 2);
  }
}

TEST(contour_extract, unconnected_cells_share_no_points) {
  host_grid apart{{}, {}, {}, {cell_type::tetrahedron}};
  floats values;
  for (int cell = 0; cell < 1000; ++cell) {
    apart.points.insert(apart.points.end(), {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1});
    for (int k = 0; k < 4; ++k) apart.connectivity.push_back(4 * cell + k);
    values.insert(values.end(), {1, 0, 0, 0});
  }
  EXPECT_EQ(on_host(apart, values, 0.5).weights.size(), 3000U);
}

// Enough cells for several tiles and batches, with many ties.
TEST(contour_extract, bytes_give_the_surface_of_their_floats_on_every_back_end) {
  const ferry::contour::image_grid<> image{.dimensions = {37, 13, 9}};
  ferry::random_stream random(1, 1);
  std::vector<std::uint8_t> bytes(std::size_t{37} * 13 * 9);
  for (std::uint8_t& value : bytes) value = static_cast<std::uint8_t>(250 + random.below(6));
  const auto expected = ferry::to_host(extract(image, floats(bytes.begin(), bytes.end()), 253));
  EXPECT_GT(expected.cells.size(), 4000U);
  ferry::for_each_backend([&](auto backend) {
    const auto found = ferry::to_host(extract(image, ferry::adapt(backend, bytes), 253));
    EXPECT_TRUE(found.points == expected.points && found.triangles == expected.triangles &&
                found.cells == expected.cells);
  });
}

TEST(contour_extract, an_empty_grid_gives_an_empty_surface) {
  EXPECT_TRUE(on_host({}, {}, 0).points.empty());
}

TEST(contour_extract, sizes_that_disagree_and_unknown_cells_are_refused) {
  const floats values(5);
  EXPECT_THROW(on_host(two_tetrahedra(), floats(4), 1), ferry::shape_mismatch);
  EXPECT_THROW(on_host(two_tetrahedra(), values, std::nan("")), ferry::error);
  host_grid faulty = two_tetrahedra();
  faulty.offsets.pop_back();
  EXPECT_THROW(on_host(faulty, values, 1), ferry::shape_mismatch);
  faulty.offsets.clear();
  faulty.types.resize(1);
  EXPECT_THROW(on_host(faulty, values, 1), ferry::shape_mismatch);
  for (const std::uint8_t type : {std::uint8_t{71}, cell_type::hexahedron}) {
    faulty = two_tetrahedra();
    faulty.types[1] = type;
    EXPECT_THROW(on_host(faulty, values, 1), ferry::error);
  }
}

TEST(contour_extract, a_refusal_names_the_library_once) {
  try {
    on_host(two_tetrahedra(), floats(4), 1);
    ADD_FAILURE() << "nothing was thrown";
  } catch (const ferry::error& refusal) {
    EXPECT_STREQ(refusal.what(), "ferry: the grid has 5 points, but there are 4 values");
  }
}

}  // namespace
