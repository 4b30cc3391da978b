// Finds convex hulls by brute force: a face is a plane through three points that has all other
// points on one side.
#include "tool/prepare/convex_set.hpp"

#include <bitset>
#include <cmath>
#include <ferry/contour/detail/math.hpp>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

using position3 = vector3<double>;
using point_set = std::bitset<max_convex_points>;

double length(const position3& v) { return std::sqrt(dot(v, v)); }

struct hull_face {
  position3 normal;  // outward, of length 1
  double height;
  point_set on;
  std::vector<int> rim = {};
};

class hull_maker {
 public:
  hull_maker(const std::vector<position3>& at, double tolerance) : at_(at), tolerance_(tolerance) {}

  /// Adds the hull of `points` to `parts`. If a point is not a corner of the hull, the hull is
  /// split into cones from that point to each face.
  void split(const point_set& points, std::vector<std::vector<hull_face>>& parts) {
    if (++steps_ > 64 * max_convex_points) fail("its points lie too nearly in planes");
    std::vector<hull_face> faces = faces_of(points);
    point_set loose = points;
    for (const hull_face& face : faces) {
      for (const int k : face.rim) loose[k] = false;
    }
    if (faces.empty()) return;
    if (loose.none()) return parts.push_back(std::move(faces));
    const int tip = members(loose)[0];
    for (const hull_face& face : faces) {
      if (face.on[tip]) continue;
      point_set cone = face.on;
      cone[tip] = true;
      const std::vector<hull_face> sides = faces_of(cone);
      for (const int k : members(loose)) {
        const auto holds = [&](const hull_face& side) { return above(side, k) <= tolerance_; };
        if (std::all_of(sides.begin(), sides.end(), holds)) cone[k] = true;
      }
      split(cone, parts);
    }
  }

 private:
  std::vector<int> members(const point_set& points) const {
    std::vector<int> list;
    for (int k = 0; k < std::ssize(at_); ++k) {
      if (points[k]) list.push_back(k);
    }
    return list;
  }

  double above(const hull_face& face, int k) const {
    return dot(face.normal, at_[k]) - face.height;
  }

  /// The face's points that lie on its edges, anticlockwise from outside.
  std::vector<int> rim_of(const hull_face& face) const {
    const std::vector<int> all = members(face.on);
    position3 middle{};
    for (const int k : all) middle = middle + at_[k] * (1.0 / static_cast<double>(all.size()));
    const auto is_outer = [&](int a) {
      return std::any_of(all.begin(), all.end(), [&](int b) {
        const position3 inward = cross(face.normal, at_[b] - at_[a]);
        return b != a && std::all_of(all.begin(), all.end(), [&](int k) {
                 return dot(inward, at_[k] - at_[a]) >= -tolerance_ * length(inward);
               });
      });
    };
    std::vector<int> rim;
    std::copy_if(all.begin(), all.end(), std::back_inserter(rim), is_outer);
    if (rim.size() < 3) fail("its points lie too nearly in lines");
    const position3 first = at_[rim[0]] - middle;
    const auto angle = [&](int k) {
      return std::atan2(determinant(first, at_[k] - middle, face.normal),
                        dot(first, at_[k] - middle));
    };
    std::sort(rim.begin(), rim.end(), [&](int a, int b) { return angle(a) < angle(b); });
    return rim;
  }

  std::vector<hull_face> faces_of(const point_set& points) const {
    const std::vector<int> all = members(points);
    std::vector<hull_face> faces;
    const auto try_plane = [&](int a, int b, int c) {
      const position3 normal = cross(at_[b] - at_[a], at_[c] - at_[a]);
      if (length(normal) <=
          10 * tolerance_ * std::max(length(at_[b] - at_[a]), length(at_[c] - at_[a])))
        return;
      hull_face face{normal * (1 / length(normal)), dot(normal, at_[a]) / length(normal), {}};
      bool over = false;
      bool under = false;
      for (const int k : all) {
        const double height = above(face, k);
        over |= height > tolerance_;
        under |= height < -tolerance_;
        if (over && under) return;
        face.on[k] = std::abs(height) <= tolerance_;
      }
      const auto covers = [&](const hull_face& known) { return (face.on & ~known.on).none(); };
      if (over == under || std::any_of(faces.begin(), faces.end(), covers)) return;
      std::erase_if(faces, [&](const hull_face& known) { return (known.on & ~face.on).none(); });
      if (over) face = {face.normal * -1, -face.height, face.on};
      face.rim = rim_of(face);
      faces.push_back(std::move(face));
    };
    for (std::size_t a = 0; a < all.size(); ++a) {
      for (std::size_t b = a + 1; b < all.size(); ++b) {
        for (std::size_t c = b + 1; c < all.size(); ++c) try_plane(all[a], all[b], all[c]);
      }
    }
    return faces;
  }

  const std::vector<position3>& at_;
  double tolerance_;
  count_t steps_ = 0;
};

}  // namespace

std::vector<std::vector<std::int32_t>> convex_set_parts(const dataset& grid,
                                                        std::span<const std::int32_t> ids) {
  if (std::ssize(ids) > max_convex_points) {
    fail("it has ", ids.size(), " points, more than the limit of ", max_convex_points);
  }
  // The points are sorted by id, so that two neighbours split a shared face in the same way.
  std::vector<std::int32_t> sorted(ids.begin(), ids.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<position3> at;
  point_set distinct;
  double size = 0;
  for (const std::int32_t id : sorted) {
    const auto own = grid.position(id);
    const auto first = grid.position(sorted[0]);
    const position3 here = load3(own, 0) - load3(first, 0);
    if (!std::isfinite(norm1(here))) return {};
    distinct[at.size()] = std::none_of(
        at.begin(), at.end(), [&](const position3& other) { return norm1(other - here) == 0; });
    at.push_back(here);
    size = std::max(size, norm1(here));
  }
  if (size < 1e-300) return {};
  for (position3& each : at) each = each * (1 / size);

  // Points that are just about as far from a plane as the tolerance can give faces that do not fit,
  // so several tolerances are tried.
  for (const double tolerance : {1e-5, 1e-8, 1e-12, 1e-3}) {
    try {
      std::vector<std::vector<hull_face>> parts;
      hull_maker(at, tolerance).split(distinct, parts);
      if (parts.empty() && tolerance > 1e-12) continue;
      std::vector<std::vector<std::int32_t>> lists;
      for (const std::vector<hull_face>& faces : parts) {
        std::vector<std::int32_t> list{static_cast<std::int32_t>(faces.size())};
        for (const hull_face& face : faces) {
          list.push_back(static_cast<std::int32_t>(face.rim.size()));
          for (const int k : face.rim) list.push_back(sorted[k]);
        }
        wind_faces_alike(list);
        lists.push_back(std::move(list));
      }
      return lists;
    } catch (const input_error&) {
      continue;
    }
  }
  fail("its faces cannot be found, as its points lie too nearly in planes");
}

}  // namespace ferry::contour::detail
