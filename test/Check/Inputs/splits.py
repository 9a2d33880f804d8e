"""Writes each split that an H100 was seen to run or block on in every language, and checks that
heddle-check says the same, and gives the entry count that ptxas gave."""

import csv
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Row:
    threads: int
    blocks: int
    maxnreg: str
    split: list[int]
    entry: int
    runs: bool

    def action(self, count: int) -> str:
        return "dec" if count < self.entry else "inc"

    def instruction(self, count: int) -> str:
        return f"setmaxnreg.{self.action(count)}.sync.aligned.u32 {count};"

    def attributes(self) -> str:
        cap = f", nvvm.maxnreg = {self.maxnreg} : i32" if self.maxnreg else ""
        return (
            f"nvvm.maxntid = array<i32: {self.threads}, 1, 1>, "
            f"nvvm.minctasm = {self.blocks} : i32{cap}"
        )


def ptx(name: str, row: Row) -> str:
    roles = "".join(
        f"setp.eq.u32 %p, %r, {i};\n@%p {row.instruction(count)}\n"
        for i, count in enumerate(row.split)
    )
    cap = f".maxnreg {row.maxnreg}" if row.maxnreg else ""
    return (
        f".visible .entry {name}() .maxntid {row.threads}, 1, 1 .minnctapersm {row.blocks} {cap}\n"
        f"{{\n.reg .b32 %r;\n.reg .pred %p;\nmov.u32 %r, %tid.x;\n"
        f"shr.u32 %r, %r, 7;\n{roles}ret;\n}}\n"
    )


def llvm_ir(name: str, row: Row) -> str:
    cases = " ".join(f"i32 {i}, label %role{i}" for i in range(len(row.split)))
    roles = "".join(
        f"role{i}:\n  call void @llvm.nvvm.setmaxnreg.{row.action(count)}.sync.aligned.u32"
        f"(i32 {count})\n  ret void\n"
        for i, count in enumerate(row.split)
    )
    cap = f'"nvvm.maxnreg"="{row.maxnreg}"' if row.maxnreg else ""
    return (
        f'define ptx_kernel void @{name}() "nvvm.maxntid"="{row.threads}" '
        f'"nvvm.minctasm"="{row.blocks}" {cap} {{\n'
        "  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
        "  %role = udiv i32 %thread, 128\n"
        f"  switch i32 %role, label %done [{cases}]\n{roles}done:\n  ret void\n}}\n"
    )


def gpu_func(name: str, row: Row) -> str:
    roles = "".join(
        f"case {i} {{\n nvvm.setmaxregister {row.action(count)}rease {count}\n scf.yield\n}}\n"
        for i, count in enumerate(row.split)
    )
    return (
        f"gpu.module @{name} {{\ngpu.func @{name}() kernel attributes {{{row.attributes()}}} {{\n"
        "%thread = gpu.thread_id x\n"
        "%role = affine.apply affine_map<(t) -> (t floordiv 128)>(%thread)\n"
        f"scf.index_switch %role\n{roles}default {{\n}}\ngpu.return\n}}\n}}\n"
    )


def llvm_func(name: str, row: Row) -> str:
    roles = "".join(
        f"^test{i}:\n%end{i} = llvm.mlir.constant({128 * (i + 1)} : i32) : i32\n"
        f'%is{i} = llvm.icmp "ult" %thread, %end{i} : i32\n'
        f"llvm.cond_br %is{i}, ^role{i}, ^test{i + 1}\n^role{i}:\n"
        f'llvm.inline_asm has_side_effects "{row.instruction(count)}", "" : () -> ()\nllvm.return\n'
        for i, count in enumerate(row.split)
    )
    return (
        f"llvm.func @{name}() attributes {{nvvm.kernel, {row.attributes()}}} {{\n"
        f"%thread = nvvm.read.ptx.sreg.tid.x : i32\nllvm.br ^test0\n"
        f"{roles}^test{len(row.split)}:\nllvm.return\n}}\n"
    )


LANGUAGES: dict[str, tuple[str, Callable[[str, Row], str]]] = {
    "splits.ptx": (".version 8.7\n.target sm_90a\n.address_size 64\n", ptx),
    "splits.ll": ("", llvm_ir),
    "gpu.mlir": ("", gpu_func),
    "llvm.mlir": ("", llvm_func),
}

with Path(__file__).with_name("register-splits.csv").open() as table:
    rows = [
        Row(int(threads), int(blocks), cap, [*map(int, split.split())], int(entry), gpu == "runs")
        for threads, blocks, cap, split, entry, gpu in list(csv.reader(table))[1:]
    ]
expected = [("ok" if row.runs else "error", -(-row.entry // 8) * 8, row.split) for row in rows]
for file, (start, write) in LANGUAGES.items():
    Path(file).write_text(start + "".join(write(f"row{i}", row) for i, row in enumerate(rows)))
    result = subprocess.run(["heddle-check", "--json", file], capture_output=True, text=True)
    if result.returncode != 1:
        sys.exit(f"{file}: exit status {result.returncode}: {result.stderr}")
    for kernel, wanted in zip(json.loads(result.stdout)["kernels"], expected, strict=True):
        budget = kernel.get("budget", {})
        if (kernel["verdict"], budget.get("entry"), budget.get("counts")) != wanted:
            sys.exit(f"{file}: expected {wanted}, found {kernel}")
    print(f"{file}: {len(rows)} rows agree")
