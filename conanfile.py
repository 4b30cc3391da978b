"""The Conan 2 recipe of the library. It packages what `cmake --install` does, without the tool."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, cmake_layout


class Ferry(ConanFile):  # type: ignore[misc]
    name = "ferry"
    description = "Sends C++ structs to kernels on CPU threads and GPUs"
    license = "Apache-2.0"
    topics = ("gpu", "cuda", "hip", "sycl", "openmp")
    # The part that is no template travels as source, and each user's build compiles it.
    package_type = "header-library"
    implements = ("auto_header_only",)
    settings = ("os", "arch", "compiler", "build_type")
    generators = "CMakeToolchain"
    exports_sources = (
        "CMakeLists.txt",
        "LICENSE",
        "cmake/*",
        "contour/CMakeLists.txt",
        "contour/include/*",
        "gdb/*.py",
        "include/*",
        "src/*",
    )
    test_package_folder = "tests/package"

    def set_version(self) -> None:
        header = Path(self.recipe_folder, "include/ferry/core/types/version.hpp")
        pattern = r"#define FERRY_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)"
        self.version = ".".join(re.findall(pattern, header.read_text(encoding="utf-8")))

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def layout(self) -> None:
        cmake_layout(self)

    def package(self) -> None:
        cmake = CMake(self)
        cmake.configure({"FERRY_BUILD_CONTOUR": "OFF", "CMAKE_INSTALL_DOCDIR": "licenses"})
        cmake.install()

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        # CMake must find Ferry's own package, since one from Conan would lack ferry_add_kernels.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["share/cmake/ferry"]
