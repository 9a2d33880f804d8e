"""Kernels with one fault each, which the simulator has to catch.

Each is a sound kernel, as the passes print it, with one edit.
"""

import re
import subprocess
import sys
import tempfile

from heddle._problem import Gemm

SMALL = "tile=64x32x16,consumers=1x1,stages=2"
#: The schedule of each kernel, and how many clusters run it.
KERNELS = {
    "plain": (f"{SMALL},cluster=1x1", 1),
    "three": (f"{SMALL},cluster=1x1", 3),
    "cluster": (f"{SMALL},cluster=2x1", 1),
    "teams": (f"{SMALL},cluster=1x1,teams=2", 1),
    "split": (f"{SMALL},cluster=1x1,split=2", 8),
    "warps": ("family=mma_sync,tile=32x32x16,consumers=2x2,stages=3", 1),
}
CHANNELS = ["--heddle-match-gemm", "--heddle-select-schedule=schedule={%s}", "--heddle-specialize"]
BARRIERS = [*CHANNELS, "--heddle-plan-resources", "--heddle-lower-channels"]
LINE = r"[^\n]*\n"

#: The kernel, its level, a pattern, what replaces its first match, and the error.
FAULTS = [
    (
        "plain",
        CHANNELS,
        r"(heddle.store.*?heddle.yield[^}]*}\n)",
        r"\1\1",
        "the copy engine may still be writing",
    ),
    (
        "plain",
        CHANNELS,
        r"(heddle.store %\S+ at\[)%\w+",
        r"%up = arith.constant -8 : i32\n\1%up",
        "no index may be negative",
    ),
    (
        "plain",
        BARRIERS,
        r"arith.constant 1024 : i32",
        "arith.constant 1040 : i32",
        "do not start on a multiple of 256",
    ),
    (
        "plain",
        CHANNELS,
        rf"heddle.release{LINE}",
        "",
        r"deadlock.*@load .* to be free.* from @compute",
    ),
    (
        "plain",
        CHANNELS,
        rf"heddle.commit{LINE}",
        "",
        r"deadlock.*@compute .* to be full.* from @load",
    ),
    ("plain", CHANNELS, rf"(heddle.release{LINE})", r"\1\1", "has already released"),
    (
        "plain",
        CHANNELS,
        r"pending\(1\)",
        "pending(2)",
        "race: @load .* writes a tile that may still be being read",
    ),
    (
        "plain",
        CHANNELS,
        r"pending\(0\)",
        "pending(1)",
        "race: .* (sums whose MMA may still run|being read)",
    ),
    (
        "plain",
        CHANNELS,
        rf"(heddle.copy{LINE})\s*(heddle.commit{LINE})",
        r"\2\1",
        "has already committed",
    ),
    ("plain", CHANNELS, rf"heddle.copy{LINE}", "", "which nothing has filled"),
    (
        "plain",
        CHANNELS,
        r"(heddle.copy %\w+)\[(%\w+), (%\w+)\]",
        r"\1[\3, \2]",
        "result 0 has .* elements wrong",
    ),
    (
        "three",
        CHANNELS,
        r"(heddle.store %\S+ at)\[(%\w+), (%\w+)\]",
        r"\1[\3, \3]",
        "race: .* another warp of this launch writes",
    ),
    ("plain", CHANNELS, r" plus %\w+", "", "result 0 has .* elements wrong"),
    (
        "plain",
        BARRIERS,
        r"arrivals\(4\)",
        "arrivals(5)",
        r"deadlock.*@ring_empty\[0\], which lacks 1 of 5",
    ),
    ("plain", BARRIERS, r"arrivals\(4\)", "arrivals(2)", "race|deadlock"),
    ("plain", BARRIERS, rf"heddle.barrier_wait @ring_empty{LINE}", "", "race: @load"),
    (
        "plain",
        BARRIERS,
        rf"heddle.barrier_wait @ring_full{LINE}",
        "",
        "race|nothing has filled|deadlock",
    ),
    ("plain", BARRIERS, r"arith.xori", "arith.ori", "race|deadlock"),
    (
        "plain",
        BARRIERS,
        r"(@ring_empty count\(2\) arrivals\(4\)) offset\(16\)",
        r"\1 offset(1024)",
        "on top of @ring_empty",
    ),
    (
        "plain",
        BARRIERS,
        r"@ring_full count\(2\)",
        "@ring_full count(1)",
        "uses barrier 1 of @ring_full, which has 1",
    ),
    (
        "cluster",
        BARRIERS,
        rf"(scf.for{LINE}(?:(?!scf.for|bulk_load).)*?)"
        rf"heddle.barrier_wait @ring_empty{LINE}(?!.*bulk_load)",
        r"\1",
        "may exit before this reaches",
    ),
    ("cluster", BARRIERS, r" across \[0\]", "", "deadlock|race"),
    (
        "cluster",
        CHANNELS,
        r"(into %\w+\[0\])",
        r"\1 multicast(0)",
        "result 0 has .* elements wrong",
    ),
    ("teams", CHANNELS, rf"heddle.pass_turn{LINE}", "", "deadlock.*the turn of team 1"),
    (
        "teams",
        BARRIERS,
        rf"heddle.barrier_wait @ring_turn{LINE}",
        "",
        "race|deadlock|nothing has filled",
    ),
    (
        "split",
        CHANNELS,
        r"(heddle.join %\S+ as) (%\w+) of (%\w+)(.*heddle.contribute %\S+ as) %\w+",
        r"\1 \3 of \3\4 \3",
        "cannot be part 2 of 2",
    ),
    ("split", CHANNELS, rf"heddle.join{LINE}", "", "follows no 'heddle.join'"),
    (
        "split",
        CHANNELS,
        r"(%\w+) = (heddle.contribute[^\n]*\n)",
        r"\2\1 = arith.constant 3 : i32\n",
        "reads sums that block .* has not shared",
    ),
    ("split", CHANNELS, r"limit\(2\)", "limit(1)", "has 2 parts, and a limit of 1"),
    (
        "warps",
        BARRIERS,
        r"role_sync pending\(1\)",
        "role_sync pending(2)",
        "race: .* may still be being written",
    ),
    ("warps", BARRIERS, rf"heddle.role_sync{LINE}", "", "race"),
]


def simulate(kernel: str, reference: str, clusters: int) -> subprocess.CompletedProcess[str]:
    command = ["heddle-sim", "-", f"--reference={reference}", f"--clusters={clusters}"]
    return subprocess.run(command, input=kernel, capture_output=True, text=True)


def main() -> int:
    missed = 0
    with tempfile.NamedTemporaryFile("w") as reference:
        print(Gemm(128, 64, 96).to_mlir(), file=reference, flush=True)
        for name, passes, pattern, replacement, error in FAULTS:
            schedule, clusters = KERNELS[name]
            command = ["heddle-opt", reference.name, *(x.replace("%s", schedule) for x in passes)]
            sound = subprocess.check_output(command, text=True)
            assert simulate(sound, reference.name, clusters).returncode == 0
            broken, edits = re.subn(pattern, replacement, sound, count=1, flags=re.DOTALL)
            assert edits, pattern
            result = simulate(broken, reference.name, clusters)
            if result.returncode != 1 or not re.search(
                f"error: .*({error})", result.stderr, re.DOTALL
            ):
                print(f"{name} without {pattern}: expected '{error}', found\n{result.stderr}")
                missed += 1
    print(f"caught {len(FAULTS) - missed} of {len(FAULTS)}")
    return missed


if __name__ == "__main__":
    sys.exit(main())
