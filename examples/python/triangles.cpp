// A Python module whose kernel reads and writes the caller's NumPy arrays where they are.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <ferry/ferry.hpp>

namespace nb = nanobind;

struct Mesh {
  ferry::view<const double, 2> points;
  ferry::view<const std::int64_t, 2> corners;
};
FERRY_STRUCT(Mesh, points, corners);

FERRY_KERNEL(measure, ferry::index_t i, const auto& mesh, auto& out) {
  const auto point = [&](int corner) {
    const ferry::index_t index = mesh.corners(i, corner);
    FERRY_ASSERT(index >= 0 && index < mesh.points.extent(0));
    return mesh.points.row(index);
  };
  const auto a = point(0);
  const auto b = point(1);
  const auto c = point(2);
  out[i] = ferry::abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
}

namespace {

template <class Array>
std::uintptr_t address_of(const Array& array) {
  return reinterpret_cast<std::uintptr_t>(array.data());
}

template <class A, class B>
bool overlap(const A& a, const B& b) {
  return address_of(a) < address_of(b) + b.nbytes() && address_of(b) < address_of(a) + a.nbytes();
}

// Returns the caller's own array, or raises TypeError with `rule`. A parameter of type nb::ndarray
// would take a converted copy unless marked noconvert(), and then its error names no argument.
template <class T, nb::ssize_t... Extent>
auto borrow(nb::handle given, const char* rule) {
  nb::ndarray<T, nb::shape<Extent...>, nb::c_contig, nb::device::cpu> array;
  if (nb::try_cast(given, array, /*convert=*/false) && address_of(array) % alignof(T) == 0) {
    return array;
  }
  const nb::str message =
      nb::isinstance(given, nb::module_::import_("numpy").attr("ndarray"))
          ? nb::str(
                "{0}, but has dtype={1.dtype}, shape={1.shape}, strides={1.strides}, "
                "writeable={1.flags.writeable}, aligned={1.flags.aligned}")
                .format(rule, given)
          : nb::str("{0}, but is a {1.__class__.__name__}").format(rule, given);
  throw nb::type_error(message.c_str());
}

void areas(nb::handle given_points, nb::handle given_corners, nb::handle given_out) {
  const auto points = borrow<const double, -1, 2>(
      given_points, "points must be a C-contiguous float64 array of shape (n, 2)");
  const auto corners = borrow<const std::int64_t, -1, 3>(
      given_corners, "corners must be a C-contiguous int64 array of shape (m, 3)");
  const auto out = borrow<double, -1>(
      given_out, "out must be a writeable, contiguous float64 array of shape (m,)");
  if (out.size() != corners.shape(0)) {
    const nb::str message("out has {} elements, but there are {} triangles");
    throw nb::value_error(message.format(out.size(), corners.shape(0)).c_str());
  }
  if (overlap(out, points) || overlap(out, corners)) {
    throw nb::value_error("out shares memory with points or corners");
  }

  const Mesh mesh{ferry::view<const double, 2>(points.data(), points.shape(0), 2),
                  ferry::view<const std::int64_t, 2>(corners.data(), corners.shape(0), 3)};
  ferry::view<double> results(out.data(), out.size());
  const nb::gil_scoped_release let_other_threads_run;
  ferry::launch(measure, results.size(), mesh, results);
}

}  // namespace

NB_MODULE(triangles, module) {
  const nb::exception<ferry::kernel_fault> fault(module, "KernelFault", PyExc_RuntimeError);
  // With none(), None reaches borrow too, whose error names the argument.
  module.def("areas", areas, nb::arg("points").none(), nb::arg("corners").none(),
             nb::arg("out").none(),
             "Writes to out[i] the area of the triangle points[corners[i]], and copies no array.\n"
             "If a corner is out of range it raises KernelFault, and out may be partly written.");
}
