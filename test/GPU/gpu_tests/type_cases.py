"""Epilogues that read and yield one type, by every path that a store can take."""

from collections.abc import Iterator
from dataclasses import dataclass

TYPES = ("i1", "i4", "i8", "i16", "i32", "i64", "f8E4M3FN", "f8E5M2", "f16", "bf16", "f32", "f64")
#: The factors' type and the schedule.
KERNELS = {
    "wgmma": ("f16", "tile = 64x40x64, swap = false"),
    "split": ("f16", "tile = 64x64x32, split = 2"),
    "mma_sync": ("f16", "family = mma_sync, tile = 32x32x32"),
    "fma": ("f32", "tile = 32x16x16"),
}
K = 64


@dataclass(frozen=True)
class Layout:
    rows: int
    columns: int
    strides: tuple[int, int]
    dynamic: bool = False

    def spell(self, element: str) -> str:
        strides = [("?" if self.dynamic and stride != 1 else stride) for stride in self.strides]
        layout = f"strided<[{strides[0]}, {strides[1]}]>"
        return f"memref<{self.rows}x{self.columns}x{element}, {layout}>"


LAYOUTS = {
    # By the copy engine, and in whole pairs.
    "rows": Layout(80, 112, (128, 1)),
    "columns": Layout(80, 112, (1, 96)),
    # By the lanes, one element at a time.
    "odd_rows": Layout(77, 101, (103, 1)),
    "odd_columns": Layout(77, 101, (1, 79)),
    # Each call decides, so the tests make both kinds.
    "any_rows": Layout(80, 112, (128, 1), dynamic=True),
}


def list_functions() -> Iterator[tuple[str, str, Layout]]:
    for kernel in KERNELS:
        for name, layout in LAYOUTS.items():
            if kernel == "wgmma" or name in ("rows", "odd_columns"):
                yield f"{kernel}_{name}", kernel, layout


def _convert(element: str) -> str:
    """Makes %own of the f32 %sum. A sum is a small integer, and i1 takes its lowest bit."""
    if element == "f32":
        return "%own = arith.addf %sum, %sum : f32"
    twice = "%twice = arith.addf %sum, %sum : f32\n    "
    if not element.startswith("i"):
        op = "extf" if element == "f64" else "truncf"
        return f"{twice}%own = arith.{op} %twice : f32 to {element}"
    if element == "i64":
        return "%own = arith.fptosi %sum : f32 to i64"
    return (
        f"%wide = arith.fptosi %sum : f32 to i64\n    %own = arith.trunci %wide : i64 to {element}"
    )


def to_mlir(element: str) -> str:
    """Functions that yield the converted sum where that is positive, and else an input."""
    text = ""
    for name, kernel, layout in list_functions():
        factor, schedule = KERNELS[kernel]
        a = f"memref<{layout.rows}x{K}x{factor}>"
        b = f"memref<{K}x{layout.columns}x{factor}, strided<[1, {K}]>>"
        array = layout.spell(element)
        text += f"""func.func @{name}(%a: {a}, %b: {b}, %x: {array}, %y: {array}) {{
  heddle.gemm %a, %b : {a}, {b} ins(%x : {array}) outs(%y : {array})
      schedule(#heddle.schedule<{schedule}>) {{
  ^bb0(%sum: f32, %given: {element}):
    {_convert(element)}
    %zero = arith.constant 0.0 : f32
    %positive = arith.cmpf ogt, %sum, %zero : f32
    %chosen = arith.select %positive, %own, %given : {element}
    heddle.yield %chosen : {element}
  }}
  return
}}
"""
    return text
