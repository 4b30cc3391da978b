"""Conan's test package. It builds the project in this folder with the recipe's Ferry."""

from pathlib import Path

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class User(ConanFile):  # type: ignore[misc]
    settings = ("os", "arch", "compiler", "build_type")
    generators = "CMakeDeps"

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure({"FERRY_BACKENDS": "cpu"})
        cmake.build()

    def test(self) -> None:
        if can_run(self):
            self.run(f'"{Path(self.build_folder, self.cpp.build.bindir, "user")}"', env="conanrun")
