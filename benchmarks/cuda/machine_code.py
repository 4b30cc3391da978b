"""Compares the machine code of each of Ferry's kernels in a cubin with its hand-written twin.

Each kernel is written on a struct and by hand on __restrict__ pointers, both with 64-bit indices.
Ferry's also reads the flag of an earlier fault. Apart from that, the check fails if a struct's
kernel has more registers, any stack, over 5% more instructions, or a load that is not read-only. A
class is not held to read-only loads, and a writable one may have more registers and 15% more
instructions. These are the figures for sm_90 with nvcc 13.0.88:

    kernel                    registers  by hand  instructions  by hand  read-only loads of data
    stream update                    12       12            32       28  all
      on a const class               12       12            32       28  none
      on a writable class            20       12            33       28  none
    7-point stencil                  28       30            98       93  all
    sparse product                   32       32           248      244  all
      on a const class               32       32           248      244  a third
      on a writable class            32       32           243      244  a third

On groups, each for_each_item and once has a barrier on both sides, because the code before it may
read what it writes, and nvcc keeps even two barriers with nothing between them. group_reduce adds
one, and a second if it directly follows another collective.

    kernel                                  barriers  instructions to the result  read-only loads
    sparse product over one_group_each             0                         194  none
    two for_each_items through a tile              4                          40  all
    group_reduce of doubles on fixed<256>          5                          75  all
    CUB's BlockReduce, for one thread              1                          69  all
"""

import re
import subprocess
import sys
from dataclasses import dataclass

PAIRS = ("stream", "stencil", "sparse")
CLASS_PAIRS = ("stream", "sparse")
MOST_INSTRUCTIONS = {"struct": 1.05, "const_class": 1.05, "writable_class": 1.15}
# Each of Ferry's kernels first loads the flag of an earlier fault, which a twin does not.
FAULT_INSTRUCTIONS = 3
FAULT_LOADS = 1
MOST_OVER_CUB = 1.2
# The second kernel of a range, for more blocks than one grid holds, has no hand-written twin.
FOR_HUGE_RANGES = "range_kernelILb0E"


@dataclass(frozen=True)
class Kernel:
    registers: int
    stack: int
    instructions: int
    loads: int
    read_only_loads: int
    barriers: int
    shuffles: int
    working: int  # the instructions up to the last store to global memory, where its work ends


def dump(option: str, cubin: str) -> str:
    return subprocess.run(
        ["cuobjdump", option, cubin], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def only_section(listing: str, name: str) -> str:
    """The part of a listing about the one function whose mangled name contains `name`."""
    sections = re.split(r"Function (?:: )?", listing)[1:]
    named = {section.split(maxsplit=1)[0]: section for section in sections}
    found = [text for key, text in named.items() if name in key and FOR_HUGE_RANGES not in key]
    if "const_class" in name:  # its other kernel serves a class that has been written
        found = [text for text in found if "by_bytes" in text.split(maxsplit=1)[0]]
    if len(found) != 1:
        sys.exit(f"machine-code: {len(found)} kernels are called {name}, not one")
    return found[0]


def measure(resources: str, code: str, name: str) -> Kernel:
    usage = dict(re.findall(r"(\w+):(\d+)", only_section(resources, name)))
    opcodes = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?:@\S+ )?([A-Z][\w.]*)", only_section(code, name))
    # Every kernel ends in padding and a branch to itself, neither of which runs.
    while opcodes[-1] == "NOP":
        opcodes.pop()
    opcodes.pop()
    loads = [opcode for opcode in opcodes if opcode.split(".")[0] in ("LD", "LDG")]
    return Kernel(
        registers=int(usage["REG"]),
        stack=int(usage["STACK"]) + int(usage["LOCAL"]),
        instructions=len(opcodes),
        loads=len(loads),
        read_only_loads=sum(".CONSTANT" in load for load in loads),
        barriers=sum(opcode.startswith("BAR") for opcode in opcodes),
        shuffles=sum(opcode.startswith("SHFL") for opcode in opcodes),
        working=1 + max(i for i, opcode in enumerate(opcodes) if opcode.startswith("STG")),
    )


def faults(form: str, ferry: Kernel, by_hand: Kernel) -> list[str]:
    most = MOST_INSTRUCTIONS[form]
    checks = {
        "uses more registers": form != "writable_class" and ferry.registers > by_hand.registers,
        "uses the stack": ferry.stack > 0,
        f"has over {most - 1:.0%} more instructions": (
            ferry.instructions - FAULT_INSTRUCTIONS > most * by_hand.instructions
        ),
        "has loads that are not read-only": (
            form == "struct" and not 0 < ferry.read_only_loads == ferry.loads - FAULT_LOADS
        ),
    }
    return [fault for fault, found in checks.items() if found]


def group_faults(resources: str, code: str) -> list[str]:
    names = ("sparse_in_warps", "reverse_in_tiles", "sum_in_groups", "sum_by_cub")
    rows, tiles, total, by_cub = kernels = [measure(resources, code, name) for name in names]
    print(f"{'kernel':26}barriers  shuffles  instructions up to the result  read-only loads")
    for name, kernel in zip(names, kernels):
        print(
            f"{name:26}{kernel.barriers:8}{kernel.shuffles:10}{kernel.working:31}"
            f"{f'{kernel.read_only_loads} of {kernel.loads}':>17}"
        )
    checks = {
        "sparse_in_warps has a block barrier, or no shuffle": rows.barriers or not rows.shuffles,
        "reverse_in_tiles has no read-only load": tiles.read_only_loads == 0,
        "sum_in_groups has no read-only load": total.read_only_loads == 0,
        "reverse_in_tiles has over two barriers for each loop": tiles.barriers > 4,
        "group_reduce has over one barrier": total.barriers - tiles.barriers > 1,
        "sum_in_groups has too many instructions": total.working > MOST_OVER_CUB * by_cub.working,
        "a kernel on groups uses the stack": any(kernel.stack for kernel in kernels),
    }
    return [fault for fault, found in checks.items() if found]


def main(cubin: str) -> int:
    resources, code = dump("-res-usage", cubin), dump("-sass", cubin)
    found = []
    print(f"{'kernel':26}registers  stack  instructions  read-only loads")
    for pair in PAIRS:
        forms = list(MOST_INSTRUCTIONS) if pair in CLASS_PAIRS else ["struct"]
        names = [f"{pair}_by_hand", *(f"{pair}_on_{form}" for form in forms)]
        kernels = [measure(resources, code, name) for name in names]
        for name, kernel in zip(names, kernels):
            print(
                f"{name:26}{kernel.registers:9}{kernel.stack:7}{kernel.instructions:14}"
                f"{f'{kernel.read_only_loads} of {kernel.loads}':>17}"
            )
        for form, name, kernel in zip(forms, names[1:], kernels[1:]):
            found += [f"{name} {fault}" for fault in faults(form, kernel, kernels[0])]
    found += group_faults(resources, code)
    for fault in found:
        print(f"machine-code: {fault}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: machine_code.py CUBIN")
    sys.exit(main(sys.argv[1]))
