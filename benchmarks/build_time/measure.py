"""Compile times: grid.cpp beside the same program in Kokkos, and how they grow with a program.

The files take turns, and each figure is the least CPU time that the compiler needed for one.
The published times had two turns. The growth with a program had one, with every back end compiled
in, and --nvcc nvcc times both compilers for it. The class of 100 fields has 14 `sized` ones.
"""

import argparse
import re
import resource
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
AS_CMAKE = "#define FERRY_DETAIL_HAS_LIBRARY\n"  # all that the target ferry::ferry adds


def struct_program(fields: int) -> str:
    """Takes a struct of vectors and scalars to the CPU back end, through a kernel, and back."""
    kinds = ["std::vector<float>", "int", "std::vector<int>", "double"]
    members = "".join(f"  {kinds[i % 4]} f{i};\n" for i in range(fields))
    names = ", ".join(f"f{i}" for i in range(fields))
    return f"""#include <ferry/ferry.hpp>
struct Wide {{\n{members}}};
FERRY_STRUCT(Wide, {names});
FERRY_KERNEL(scale, ferry::index_t i, auto& wide) {{ wide.f0[i] *= wide.f1; }}
Wide scaled(const Wide& host) {{
  auto wide = ferry::adapt(ferry::cpu_backend{{}}, host);
  ferry::launch(scale, wide.f0.size(), wide);
  return ferry::to_host(wide);
}}
"""


def class_program() -> str:
    """The same for a class of 100 fields, 14 of them `sized`, on every back end."""
    kinds = ["std::vector<double>", "int", "std::vector<int>", "double"]
    members = "".join(f"  {kinds[i % 4]} f{i}{{}};\n" for i in range(86))
    members += "".join(f"  double* p{i}{{}};\n" for i in range(14))
    names = ", ".join([f"f{i}" for i in range(86)] + [f"sized(p{i}, f1)" for i in range(14)])
    return f"""#include <ferry/ferry.hpp>
struct Wide {{\n{members}}};
FERRY_CLASS(Wide, {names});
FERRY_KERNEL(scale, ferry::index_t i, Wide& wide) {{ wide.f0[i] *= wide.p0[i]; }}
void scale_all(Wide& host) {{
  ferry::with_backend("auto", [&](auto backend) {{
    auto wide = ferry::adapt(backend, host);
    ferry::launch(scale, host.f1, wide);
    ferry::copy(host, wide);
  }});
}}
"""


def standard_includes(compiler: str) -> str:
    """A file that includes what ferry.hpp does from outside Ferry, and nothing else."""
    command = [compiler, "-std=c++20", "-fopenmp", f"-I{ROOT / 'include'}"]
    command += ["-H", "-M", "-xc++", "-"]
    source = AS_CMAKE + "#include <ferry/ferry.hpp>\n"
    tree = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stderr
    is_ferrys: list[bool] = []  # for each file on the way to the present one
    text = ""
    for dots, path in re.findall(r"^(\.+) (.+)$", tree, re.MULTILINE):
        is_ferrys[len(dots) - 1 :] = [Path(path).is_relative_to(ROOT)]
        if is_ferrys[-2:] == [True, False]:
            text += f'#include "{path}"\n'
    return text


def cpu_seconds(command: list[str]) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = so_far()
    subprocess.run(command, check=True)
    return so_far() - before


def report_growth(flags: list[str], scratch: Path, rounds: int) -> None:
    """Times a wide class and a recursive hierarchy beside hydro.cpp, from headers alone."""
    (scratch / "class.cpp").write_text(class_program())
    sources = {
        "hydro.cpp": ROOT / "examples/hydro.cpp",
        "a class of 100 fields": scratch / "class.cpp",
        "7 recursive classes": HERE / "hierarchy.cpp",
    }
    command = [*flags, "-std=c++20", "-O2", f"-I{ROOT / 'include'}", "-o", str(scratch / "out.o")]
    turns = [
        {name: cpu_seconds([*command, "-c", str(source)]) for name, source in sources.items()}
        for _ in range(rounds)
    ]
    best = {name: min(turn[name] for turn in turns) for name in sources}
    print(f"{flags[0]} -O2")
    for name, seconds in best.items():
        print(f"  {name:<22}{seconds:6.2f} s{seconds / best['hydro.cpp']:6.2f} times hydro.cpp's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--kokkos-include", nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--other-include", metavar="FOLDER", help="another version's headers")
    parser.add_argument("--nvcc", metavar="PROGRAM", help="also times the large programs with it")
    parser.add_argument("--levels", nargs="*", default=["0", "2"], help="as in -O")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        report_growth([options.compiler, "-fopenmp"], scratch, options.rounds)
        if options.nvcc:
            cuda = ["-x", "cu", "--expt-relaxed-constexpr", "--extended-lambda", "-arch=sm_90"]
            report_growth([options.nvcc, *cuda], scratch, options.rounds)
        sources = {name: ROOT / "tests/scenarios" / name for name in ("nested.cpp", "grid.cpp")}
        written = {
            "through CMake": AS_CMAKE + '#include "grid.cpp"\n',
            "and FERRY_NO_CHECKED": AS_CMAKE + '#define FERRY_NO_CHECKED\n#include "grid.cpp"\n',
            "and no wide loops": AS_CMAKE + '#define FERRY_NO_WIDE_LOOPS\n#include "grid.cpp"\n',
            "ferry.hpp alone": AS_CMAKE + "#include <ferry/ferry.hpp>\n",
            "its standard headers": standard_includes(options.compiler),
            "4 fields": struct_program(4),
            "100 fields": struct_program(100),
        }
        # As CMake's target_precompile_headers does it: a header of each, and the file that uses it.
        precompiled = {"precompiled": (written["ferry.hpp alone"], sources["grid.cpp"])}
        if options.kokkos_include:
            sources["grid.cpp in Kokkos"] = HERE / "grid_kokkos.cpp"
            precompiled["Kokkos precompiled"] = (
                "#include <Kokkos_Core.hpp>\n",
                HERE / "grid_kokkos.cpp",
            )
        else:
            print("Kokkos is skipped: there is no --kokkos-include.")
        for number, (name, text) in enumerate(written.items()):
            sources[name] = scratch / f"{number}.cpp"
            sources[name].write_text(text)
        includes = [ROOT / "include", ROOT / "tests/scenarios", *options.kokkos_include]
        flags = [options.compiler, "-std=c++20", "-fopenmp", *(f"-I{x}" for x in includes)]
        command = [*flags, "-o", str(scratch / "out.o"), "-c"]

        for level in options.levels:
            arguments = {name: [str(source)] for name, source in sources.items()}
            for number, (name, (text, source)) in enumerate(precompiled.items()):
                header = scratch / f"{number}.hpp"
                header.write_text(text)
                output = ["-o", f"{header}.gch", f"-O{level}"]
                subprocess.run([*flags, "-xc++-header", str(header), *output], check=True)
                arguments[name] = ["-Werror=invalid-pch", "-include", str(header), str(source)]
            times: dict[str, list[float]] = {name: [] for name in arguments}
            other: list[float] = []
            for _ in range(options.rounds):
                if options.other_include:
                    nested = [str(sources["nested.cpp"]), f"-O{level}"]
                    first = [options.compiler, f"-I{options.other_include}"]
                    other.append(cpu_seconds([*first, *command[1:], *nested]))
                for name, given in arguments.items():
                    times[name].append(cpu_seconds([*command, *given, f"-O{level}"]))
            best = {name: min(seconds) for name, seconds in times.items()}
            print(f"-O{level}", flush=True)
            for name, seconds in best.items():
                print(f"  {name:<22}{seconds:6.2f} s")
            print(f"  {'96 more fields add':<22}{best['100 fields'] - best['4 fields']:6.2f} s")
            if other:
                ratio = best["nested.cpp"] / min(other)
                print(f"  {'nested.cpp':<22}{ratio:6.2f} times the other version's")
            if options.kokkos_include:
                for name in ("grid.cpp", "through CMake", "and FERRY_NO_CHECKED", "precompiled"):
                    ratio = best[name] / best["grid.cpp in Kokkos"]
                    print(f"  {name:<22}{ratio:6.2f} times Kokkos's")


if __name__ == "__main__":
    main()
