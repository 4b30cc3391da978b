// Tests what the tool's pictures show.
#include <png.h>

#include <set>

#include "fixtures/command.hpp"
#include "tool/picture/canvas.hpp"

namespace ferry::contour::detail::testing {
namespace {

class contour_picture : public contour_command {
 protected:
  /// Draws a picture of 64 by 48 pixels.
  void draw(const std::string& line) {
    ASSERT_EQ(command(line + " --size 64x48 -o out.png"), 0) << err;
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    ASSERT_NE(png_image_begin_read_from_file(&image, "out.png"), 0);
    ASSERT_EQ(PNG_IMAGE_SIZE(image), pixels_.size());
    ASSERT_NE(png_image_finish_read(&image, nullptr, pixels_.data(), 0, nullptr), 0);
  }

  /// The number of dark grey pixels in a box.
  int ink(int left, int top, int right, int bottom) const {
    int count = 0;
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) count += red(x, y) < 250 && warmth(x, y) == 0 ? 1 : 0;
    }
    return count;
  }

  int red(int x, int y) const { return pixels_.at(3 * (64 * y + x)); }

  /// By how much a pixel is more red than blue.
  int warmth(int x, int y) const { return red(x, y) - pixels_.at(3 * (64 * y + x) + 2); }

 private:
  std::array<std::uint8_t, 64 * 48 * 3> pixels_{};
};

TEST_F(contour_picture, it_shows_the_nearer_surface_on_white) {
  for (const std::string& backend : usable_backends()) {
    draw("text.vtu --iso 0.45,0.55 --backend " + backend);
    EXPECT_EQ(red(0, 0), 255) << backend;
    EXPECT_GT(warmth(32, 24), 30) << backend;  // the upper sheet is red, the lower blue
  }
}

TEST_F(contour_picture, the_view_decides_what_is_in_front_and_opacity_lets_the_rest_through) {
  draw("text.vtu --iso 0.45,0.55 --view -z --backend cpu");
  EXPECT_LT(warmth(32, 24), -30);
  for (const std::string& backend : usable_backends()) {
    draw("text.vtu --iso 0.55 --color-range 0.45,0.55 --view 0,90 --opacity 0.5 --backend " +
         backend);
    const int alone = red(32, 24);
    EXPECT_NEAR(red(31, 24), alone, 1) << backend;  // the shared edge is not blended twice
    draw("text.vtu --iso 0.45,0.55 --view z --opacity 0.5 --backend " + backend);
    EXPECT_LT(red(32, 24), alone - 20) << backend;
    EXPECT_GT(warmth(32, 24), 0) << backend;
  }
}

TEST_F(contour_picture, a_field_colours_it_and_gets_a_legend) {
  save("x.vtk", cube_vtk(false, false) + "SCALARS x float\n0 1 1 0 0 1 1 0\n");
  for (const char* option : {"--color", "--carry"}) {
    draw(join("x.vtk --field f --iso 0.5 --view z --backend cpu ", option, " x"));
    EXPECT_LT(warmth(7, 24), -30);
    EXPECT_GT(warmth(47, 24), 30);
    EXPECT_GT(warmth(54, 10), 100);
    EXPECT_LT(warmth(54, 38), -100);
  }
}

TEST_F(contour_picture, lines_in_a_flat_grid_are_seen_from_straight_above) {
  save("flat.vtk", square_file());
  for (const std::string& backend : usable_backends()) {
    draw("flat.vtk --iso 0.25,0.75 --backend " + backend);
    EXPECT_LT(warmth(19, 10) + warmth(20, 10), -30) << backend;
    EXPECT_GT(warmth(39, 35) + warmth(40, 35), 30) << backend;
    EXPECT_EQ(red(30, 24), 255) << backend;
    EXPECT_LT(red(49, 24) + red(50, 24), 400) << backend;  // the outline
    EXPECT_GT(ink(10, 43, 50, 47), 20) << backend;         // the x axis
  }
}

TEST_F(contour_picture, a_closed_surface_hides_the_lines_on_its_far_side) {
  // Seen from above, the top of this flat tetrahedron has f = 0 and its base has a contour.
  save("closed.vtk",
       "# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 4 float\n0 0 1 3 0 1 0 3 1 "
       "1 1 0\n"
       "POLYGONS 4 16\n3 0 1 2\n3 0 3 1\n3 1 3 2\n3 2 3 0\nPOINT_DATA 4\nSCALARS f float\n0 0 0 "
       "1\n");
  for (const std::string side : {"z", "-z"}) {
    draw("closed.vtk --iso 0.5 --backend cpu --view " + side);
    int coloured = 0;
    for (int k = 0; k < 52 * 48; ++k) coloured += warmth(k % 52, k / 52) < -20 ? 1 : 0;
    EXPECT_EQ(coloured > 0, side == "-z");
  }
}

TEST_F(contour_picture, a_surface_has_a_legend_of_its_isovalues) {
  draw("text.vtu --iso 0.75,0.25 --backend cpu");
  EXPECT_GT(warmth(54, 23), 100);
  EXPECT_LT(warmth(54, 24), -100);
}

TEST(contour_typeface, it_tells_apart_cases_and_letters_beyond_ascii) {
  typeface font;
  if (font.empty()) GTEST_SKIP() << "the system has no font";
  std::set<std::vector<std::uint8_t>> seen;
  for (const char* text : {"", "e", "E", "\xc3\xa9", "\xce\xb8", "?"}) {
    canvas picture{20, 20, std::vector<std::uint8_t>(3 * 20 * 20, 255)};
    font.draw(picture, text, {2, 10}, 14);
    EXPECT_TRUE(seen.insert(picture.pixels).second) << text;
  }
}

}  // namespace
}  // namespace ferry::contour::detail::testing
