"""The benchmark's rows, and building them on a machine with the compiler."""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from heddle._problem import Gemm, Job, compile_all

SUITE = Path(__file__).with_name("suite.csv")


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
    "square-4k": ["family=mma_sync", " --smem-spill=on"],
    "f32-4k": [f"{fields} --smem-spill={mode}" for fields in SPILLING for mode in ("off", "on")],
}


def read_rows() -> dict[str, Gemm | None]:
    """Each row by name, or None for a kind of GEMM that Heddle does not take."""
    rows: dict[str, Gemm | None] = {}
    with SUITE.open(newline="") as file:
        for row in csv.DictReader(file):
            plain = row["batch"] == "1" and row["epilogue"] == "none"
            taken = plain and row["type"] in ("f16", "bf16", "f32") and int(row["k"]) % 8 == 0
            sizes = int(row["m"]), int(row["n"]), int(row["k"])
            rows[row["name"]] = (
                Gemm(*sizes, row["type"], row["layout"], narrow=row["type"] != "f32")
                if taken
                else None
            )
    return rows


def to_options(variant: str) -> list[str]:
    """A variant is schedule fields, and then any other options of heddle-compile."""
    schedule, *options = variant.split(" --")
    return ["--schedule", schedule, *(f"--{option}" for option in options)]


def build(folder: Path, names: Sequence[str] = (), schedules: Sequence[str] = ()) -> None:
    """Compiles the rows as the compiler chooses, and with each of `schedules` that is legal."""
    folder.mkdir(parents=True, exist_ok=True)
    builds = [
        (name, schedule, Job(gemm.to_mlir(), folder / f"{name}.{i}.so", to_options(schedule)))
        for name, gemm in read_rows().items()
        if gemm and (not names or name in names)
        for i, schedule in enumerate(["", *VARIANTS.get(name, ()), *schedules])
    ]
    index: dict[str, dict[str, str]] = {}
    results = compile_all(job for _, _, job in builds)
    for (name, schedule, job), result in zip(builds, results, strict=True):
        # A spill is a warning, and the compiler's own choice must have none.
        if result.stderr and not schedule:
            sys.exit(f"{name}: {result.stderr}")
        if result.returncode != 0:
            print(f"{name} with {schedule}: {result.stderr.splitlines()[0]}")
        if result.returncode == 0:
            index.setdefault(name, {})[schedule] = job.output.name
    (folder / "index.json").write_text(json.dumps(index, indent=1))
