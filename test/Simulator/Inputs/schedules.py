"""Small GEMMs of every kind of schedule, each right with channels and with barriers."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from gpu_tests.chain_cases import CHAINS

from bench.groups import write_separate, write_stacked
from heddle._layer import Layer
from heddle._problem import Gemm

SMALL = "tile=64x32x16,consumers=1x1"
#: The source, the schedule and other options of each run.
RUNS: list[tuple[str, ...]] = []


def add(gemm: Gemm | Layer | str, schedule: str, *options: str) -> None:
    source = gemm if isinstance(gemm, str) else gemm.to_mlir()
    RUNS.append((source, f"--schedule={schedule}", f"--seed={len(RUNS)}", *options))


# The ring is at another stage and phase for each of a block's tiles.
for stages in (1, 2, 4):
    for steps in sorted({0, 1, stages - 1, stages, stages + 1}):
        add(Gemm(136, 72, 16 * steps), f"{SMALL},stages={stages},cluster=2x1", "--clusters=2")
for layout in ("nn", "tn", "tt", "ntt"):
    add(Gemm(136, 104, 40, "f16", layout, initial="array"), "tile=128x64x32,consumers=2x1")
for cluster in ("1x1", "1x2", "2x2", "3x1", "1x4", "4x2"):
    add(Gemm(200, 104, 56), f"{SMALL},stages=2,cluster={cluster},group=3", "--clusters=2")
add(Gemm(136, 136, 48), "tile=128x64x16,consumers=1x2,min_blocks=2,early_start=true")
for teams, stages, steps in ((2, 1, 2), (2, 3, 5), (3, 4, 1), (3, 2, 3)):
    add(Gemm(200, 136, 16 * steps), f"{SMALL},teams={teams},stages={stages},cluster=2x1")
for split, steps, clusters in ((2, 3, 7), (4, 1, 8), (4, 5, 16), (3, 8, 3), (4, 6, 1)):
    add(Gemm(72, 64, 16 * steps), f"{SMALL},stages=3,split={split}", f"--clusters={clusters}")
add(Gemm(136, 32, 200), f"{SMALL},split=5,cluster=2x1", "--clusters=10")
# A block's last tile, a part of a split, and a K of fewer steps than there are runs to store.
for extra, k in (("stages=1", 48), ("cluster=2x1", 0), ("stages=3", 16), ("split=2", 112)):
    add(Gemm(200, 200, k), f"tile=64x136x16,late_stores=true,{extra}", "--clusters=3")
for layer in (
    Layer(136, 136, 40, batch=2, bias=True, residual=True),
    Layer(136, 136, 40, activation="silu", gated=True),
):
    add(layer, "tile=64x80x16,late_stores=true", "--clusters=2")
for split in (1, 2):
    add(
        Gemm(13, 136, 128, initial="array"),
        f"swap=true,tile=64x16x32,split={split}",
        "--clusters=6",
    )
for stages in (1, 2, 3, 4):
    add(Gemm(72, 40, 88), f"family=mma_sync,tile=32x32x16,consumers=2x2,stages={stages}")
    add(Gemm(72, 40, 44, "f32", narrow=False), f"tile=64x16x8,consumers=4x2,stages={stages}")
for extra in ("consumers=2x1", "consumers=1x2,stages=1", "consumers=2x1,split=2"):
    add(Gemm(136, 72, 56), f"family=mma_tma,tile=128x32x16,{extra}", "--clusters=8")
# Both slots of the sums go round, alone and in pairs.
for cluster in ("1x1", "2x1"):
    tensor = f"family=tcgen05,cluster={cluster},swap=false,tile=128x"
    on_blackwell = ("--chip=sm_100a", "--clusters=1")
    for stages, steps in ((1, 2), (3, 0), (3, 4)):
        add(Gemm(136, 104, 16 * steps), f"{tensor}32x16,stages={stages}", *on_blackwell)
    add(Layer(72, 200, 32, activation="silu", gated=True), f"{tensor}160x32", *on_blackwell)
    add(Layer(130, 48, 96, "i8"), f"{tensor}32x32", *on_blackwell)
add(Gemm(72, 40, 40, "f16"), "", "--chip=sm_75")
add(Gemm(72, 40, 40, "f32", narrow=False), "", "--allow-tf32")
add(Gemm(77, 37, 45, "f16", memrefs=True), "")
add(Layer(72, 48, 288, "f8E4M3FN"), "tile=64x48x128")
add(Layer(72, 48, 288, "f8E4M3FN"), "tile=64x48x128", "--fp8-fast-accumulate")
add(Layer(72, 48, 96, "i8"), "")
add(Layer(72, 40, 48, batch=3, bias=True, activation="gelu", residual=True), SMALL)
add(Layer(72, 40, 48, activation="silu", gated=True), f"{SMALL},cluster=2x1")
for m, n, k in ((100, 77, 45), (1, 8, 0), (130, 40, 64)):
    add(Layer(None, None, None), f"{SMALL},split=2", f"--shape=0={m}x{k}", f"--shape=1={n}x{k}")
for extra in ("cluster=2x2", "teams=2,cluster=2x1", "split=3"):
    add(
        write_separate([(m, 40, 48) for m in (64, 1, 150, 9)]),
        f"tile=64x32x16,{extra}",
        "--clusters=5",
    )
    add(
        write_stacked(5, 200, 40, 48),
        f"tile=64x32x16,{extra}",
        "--clusters=5",
        "--values=2=7,7,3,140,190",
    )
add(write_stacked(2, 200, 40, 48), "tile=128x32x16,consumers=2x1", "--values=2=9,900")


def simulate(run: tuple[str, ...]) -> bool:
    source, *options = run
    result = subprocess.run(
        ["heddle-sim", "-", *options], input=source, capture_output=True, text=True
    )
    lines = result.stdout.splitlines()
    if result.returncode == 0 and lines and all(line.endswith("right values") for line in lines):
        return True
    print(source, options, result.stdout, result.stderr, sep="\n")
    return False


with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
    for name, chain in CHAINS.items():
        with open(f"{folder}/{name}.mlir", "w") as file:
            file.write(chain.write_reference())
        add(chain.to_mlir(), "", f"--reference={file.name}")
    right = sum(pool.map(simulate, RUNS))
print(f"{right} of {len(RUNS)} are right")
sys.exit(right != len(RUNS))
