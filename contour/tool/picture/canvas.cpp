// Draws with smooth edges. Fontconfig finds the fonts, and FreeType draws their glyphs.
#include "tool/picture/canvas.hpp"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <cmath>
#include <map>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {

void canvas::darken(int x, int y, double share) {
  if (x < 0 || x >= width || y < 0 || y >= height) return;
  for (std::uint8_t& part : std::span(pixels).subspan(3 * (std::size_t(y) * width + x), 3)) {
    part = static_cast<std::uint8_t>(std::lround(part * (1 - share)));
  }
}

void canvas::draw_line(const point2& from, const point2& to, double thickness) {
  const auto first = [&](int k) {
    return static_cast<int>(std::min(from[k], to[k]) - thickness - 1);
  };
  const auto last = [&](int k) {
    return static_cast<int>(std::max(from[k], to[k]) + thickness + 1);
  };
  const double dx = to[0] - from[0];
  const double dy = to[1] - from[1];
  for (int row = first(1); row <= last(1); ++row) {
    for (int at = first(0); at <= last(0); ++at) {
      const double x = at + 0.5 - from[0];
      const double y = row + 0.5 - from[1];
      const double along = std::clamp((x * dx + y * dy) / (dx * dx + dy * dy + 1e-9), 0.0, 1.0);
      const double inside = (thickness + 1) / 2 - std::hypot(x - along * dx, y - along * dy);
      if (inside > 0) darken(at, row, std::min(inside, 1.0));
    }
  }
}

void canvas::fill(const point2& top_left, const point2& bottom_right, const point3& colour) {
  const auto inside = [](double at, int size) {
    return std::clamp<count_t>(std::lround(at), 0, size);
  };
  for (count_t y = inside(top_left[1], height); y < inside(bottom_right[1], height); ++y) {
    for (count_t at = 3 * inside(top_left[0], width); at < 3 * inside(bottom_right[0], width);
         ++at) {
      pixels[3 * y * width + at] = static_cast<std::uint8_t>(255.9 * std::sqrt(colour[at % 3]));
    }
  }
}

struct typeface::fonts {
  FT_Library library = nullptr;
  FcFontSet* sorted = nullptr;  // the best match first
  std::map<int, FT_Face> opened;

  FT_Face face(int rank) {
    const auto [known, is_new] = opened.try_emplace(rank, nullptr);
    FcChar8* file = nullptr;
    int index = 0;
    if (is_new && FcPatternGetString(sorted->fonts[rank], FC_FILE, 0, &file) == FcResultMatch) {
      FcPatternGetInteger(sorted->fonts[rank], FC_INDEX, 0, &index);
      FT_New_Face(library, reinterpret_cast<const char*>(file), index, &known->second);
    }
    return known->second != nullptr && FT_IS_SCALABLE(known->second) ? known->second : nullptr;
  }

  /// The best font that has the character, or else the best of all, which draws a box for it.
  FT_Face face_for(char32_t code) {
    for (const bool any : {false, true}) {
      for (int rank = 0; sorted != nullptr && rank < sorted->nfont; ++rank) {
        FcCharSet* all = nullptr;
        const bool has =
            FcPatternGetCharSet(sorted->fonts[rank], FC_CHARSET, 0, &all) == FcResultMatch &&
            FcCharSetHasChar(all, code) != 0;
        if ((has || any) && face(rank) != nullptr) return face(rank);
      }
    }
    return nullptr;
  }
};

typeface::typeface() : fonts_(std::make_unique<fonts>()) {
  if (FT_Init_FreeType(&fonts_->library) != 0) fail("FreeType cannot start");
  FcPattern* wanted = FcNameParse(reinterpret_cast<const FcChar8*>("DejaVu Sans,sans"));
  FcConfigSubstitute(nullptr, wanted, FcMatchPattern);
  FcDefaultSubstitute(wanted);
  FcResult result{};
  fonts_->sorted = FcFontSort(nullptr, wanted, FcTrue, nullptr, &result);
  FcPatternDestroy(wanted);
}

typeface::~typeface() {
  FT_Done_FreeType(fonts_->library);
  if (fonts_->sorted != nullptr) FcFontSetDestroy(fonts_->sorted);
  FcFini();
}

bool typeface::empty() const { return fonts_->face_for(U'0') == nullptr; }

double typeface::width(std::string_view text, double size) { return set(nullptr, text, {}, size); }

void typeface::draw(canvas& picture, std::string_view text, const point2& at, double size) {
  set(&picture, text, at, size);
}

double typeface::set(canvas* picture, std::string_view text, const point2& at, double size) {
  double width = 0;
  while (!text.empty()) {
    const char32_t code = take_character(text);
    FT_Face face = fonts_->face_for(code);
    if (face == nullptr || FT_Set_Char_Size(face, 0, std::lround(64 * size), 0, 0) != 0 ||
        FT_Load_Char(face, code, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0) {
      continue;
    }
    const FT_Bitmap& bitmap = face->glyph->bitmap;
    const int left = static_cast<int>(std::lround(at[0] + width)) + face->glyph->bitmap_left;
    const int top = static_cast<int>(std::lround(at[1] + 0.36 * size)) - face->glyph->bitmap_top;
    for (int y = 0; picture != nullptr && y < static_cast<int>(bitmap.rows); ++y) {
      for (int x = 0; x < static_cast<int>(bitmap.width); ++x) {
        picture->darken(left + x, top + y, bitmap.buffer[y * bitmap.pitch + x] / 255.0);
      }
    }
    width += static_cast<double>(face->glyph->advance.x) / 64;
  }
  return width;
}

}  // namespace ferry::contour::detail
