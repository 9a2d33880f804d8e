"""The benchmark's rows, and building them on a machine with the compiler."""

from __future__ import annotations

import csv
import json
import math
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from heddle._jobs import Job, compile_all
from heddle._layer import Layer

from . import groups

SUITE = Path(__file__).with_name("suite.csv")
#: The groups whose rows make up the geometric mean.
PLAIN_GROUPS = ("square", "prefill", "training", "decode", "awkward", "batched")
#: Those whose only peer is what PyTorch calls.
DEFAULT_PEER_GROUPS = ("random", "weak")
RANDOM_SEED = 20270101
RANDOM_ROWS = 60
#: A quick build takes one in so many of the rows.
QUICK_STEP = 7

EPILOGUES: dict[str, dict[str, Any]] = {
    "none": {},
    "bias_gelu": {"bias": True, "activation": "gelu"},
    "bias_residual": {"bias": True, "residual": True},
    "swiglu": {"activation": "silu", "gated": True},
}
TYPES = {"e4m3": "f8E4M3FN", "tf32": "f32"}

# Tight launch bounds that make f32-4k spill, and a last one that hardly does.
SPILLING = (
    "tile=64x128x8,consumers=2x4,stages=2,min_blocks=5",
    "tile=64x64x8,consumers=2x2,stages=1,min_blocks=12",
    "tile=64x128x8,consumers=1x4,stages=1,min_blocks=6",
    "tile=128x128x8,consumers=2x4,stages=2,min_blocks=3",
    "tile=64x128x8,consumers=2x4,stages=2,min_blocks=4",
)
# What is timed beside the compiler's own choice.
VARIANTS = {
    "square-4k": ["family=mma_sync", "family=mma_tma", " --smem-spill=on"],
    "f32-4k": [f"{fields} --smem-spill={mode}" for fields in SPILLING for mode in ("off", "on")],
}
#: The variant that is one function for all sizes.
DYNAMIC = "dynamic"


@dataclass(frozen=True)
class Row:
    name: str
    group: str
    layer: Layer
    options: tuple[str, ...] = ()


def draw_rows(seed: int, count: int) -> Iterator[Row]:
    """Aligned 16-bit shapes in all layouts, with sizes that are uniform on a log scale."""
    rng = random.Random(seed)

    def draw(least: int, most: int, step: int) -> int:
        return step * round(math.exp(rng.uniform(math.log(least), math.log(most))) / step)

    for _ in range(count):
        type_ = rng.choice(("bf16", "bf16", "f16"))
        layout = rng.choice(("nt", "nt", "nn", "tn", "tt"))
        step = 8 if layout[0] == "t" else 1
        m, n, k = draw(step, 32768, step), draw(64, 16384, 8), draw(128, 16384, 8)
        fits = max(m * n, n * k, m * k) < 2**24
        batch = rng.choice((1, 1, 1, rng.randint(2, 32))) if fits else 1
        layer = Layer(m, n, k, type_, layout, batch)
        yield Row(f"{type_}-{layout}-{batch}x{m}x{n}x{k}", "random", layer)


def read_rows() -> Iterator[Row]:
    with SUITE.open(newline="") as file:
        for line in csv.DictReader(file):
            m, n, k, batch = (int(line[size]) for size in ("m", "n", "k", "batch"))
            type_ = TYPES.get(line["type"], line["type"])
            layer = Layer(m, n, k, type_, line["layout"], batch, **EPILOGUES[line["epilogue"]])
            options = ("--allow-tf32",) if line["type"] == "tf32" else ()
            yield Row(line["name"], line["group"], layer, options)
            if line["type"] == "e4m3":
                yield Row(f"{line['name']}-fast", line["group"], layer, ("--fp8-fast-accumulate",))
    yield from draw_rows(RANDOM_SEED, RANDOM_ROWS)


def select_rows(names: Sequence[str], quick: bool = False) -> list[Row]:
    """The rows with these names or in these groups, or all."""
    rows = [row for row in read_rows() if not names or {row.name, row.group} & set(names)]
    return rows[::QUICK_STEP] if quick else rows


def to_options(variant: str) -> list[str]:
    """A variant is schedule fields, and then any other options of heddle-compile."""
    schedule, *options = variant.split(" --")
    return ["--schedule", schedule, *(f"--{option}" for option in options)]


def build(
    folder: Path, names: Sequence[str] = (), schedules: Sequence[str] = (), quick: bool = False
) -> None:
    """Compiles the rows as the compiler chooses, and with each of `schedules` that is legal."""
    folder.mkdir(parents=True, exist_ok=True)
    loops = ["-O2", "-shared", "-fPIC", str(SUITE.with_name("host_calls.c"))]
    subprocess.run(["cc", *loops, "-o", str(folder / "host_calls.so")], check=True)
    dynamic = Layer(None, None, None)
    jobs = {DYNAMIC: Job(dynamic.to_mlir(), folder / f"{DYNAMIC}.so")}
    index: dict[str, dict[str, str]] = {}
    for row in select_rows(names, quick):
        index[row.name] = {}
        for number, variant in enumerate(["", *VARIANTS.get(row.name, ()), *schedules]):
            stem = index[row.name][variant] = f"{row.name}.{number}"
            options = [*row.options, *to_options(variant)]
            jobs[stem] = Job(row.layer.to_mlir(), folder / f"{stem}.so", options)
        if row.group in PLAIN_GROUPS and replace(row.layer, m=None, n=None, k=None) == dynamic:
            index[row.name][DYNAMIC] = DYNAMIC

    grouped = [] if names else list(groups.list_jobs(folder))
    for job, result in zip(grouped, compile_all(grouped), strict=True):
        if result.returncode != 0 or result.stderr:
            sys.exit(f"{job.output.stem}: {result.stderr}")
    results = dict(zip(jobs, compile_all(jobs.values()), strict=True))
    for name, variants in index.items():
        for variant, stem in list(variants.items()):
            # A spill is a warning, and the compiler's own choice must have none.
            if results[stem].stderr and variant in ("", DYNAMIC):
                sys.exit(f"{name}: {results[stem].stderr}")
            if results[stem].returncode != 0:
                print(f"{name} with {variant}: {results[stem].stderr.splitlines()[0]}")
                del variants[variant]
    (folder / "index.json").write_text(json.dumps(index, indent=1))
