"""Builds what the tests of the other ways in need: cubins with manifests, and whole programs."""

import json
import shutil
import subprocess
from pathlib import Path

from bench import blocks
from heddle._jobs import Job
from heddle._tools import find_compiler

from . import LIBRARIES

#: The libraries that are also built as a cubin with a launch manifest.
DESCRIBED = ("residual", "dynamic", "split_in_3", "group_clusters", "mlp")
#: The passes and the format of the kernels.
PROGRAMS = {
    "fatbin": ("heddle-lower-to-nvvm,heddle-host-to-llvm", "fatbin"),
    "isa": ("heddle-lower-to-nvvm,heddle-host-to-llvm", "isa"),
    "whole": ("heddle-lower-program", "bin"),
}
BLOCK = "gpt2"


def describe(job: Job) -> Job:
    manifest = job.output.with_suffix(".json")
    return Job(
        job.source, job.output.with_suffix(".cubin"), [*job.options, f"--manifest={manifest}"]
    )


def build_programs() -> None:
    """program.mlir and a block through the pipelines in stock mlir-opt, ahead of time."""
    compiler = Path(find_compiler())
    libraries = compiler.parent.parent / "lib"
    runtime = Path(shutil.copy(libraries / "libHeddleRuntime.so.1", LIBRARIES))
    ptxas = json.loads(subprocess.check_output([compiler, "--print-tools"]))["ptxas"]
    plugin = libraries / "HeddlePlugin.so"

    def build(source: Path, passes: str, binary_format: str, name: str, *flags: str) -> None:
        binary = f"format={binary_format} toolkit={Path(ptxas).parent.parent}"
        pipeline = f"--pass-pipeline=builtin.module({passes},gpu-module-to-binary{{{binary}}})"
        link = ["-xnone", str(runtime), "-Wl,-rpath,$ORIGIN", "-o", str(LIBRARIES / name), *flags]
        text = source.read_bytes()
        for command in (
            [
                "mlir-opt",
                f"--load-pass-plugin={plugin}",
                f"--load-dialect-plugin={plugin}",
                pipeline,
            ],
            ["mlir-translate", "--mlir-to-llvmir"],
            ["clang", "-O1", "-w", "-xir", "-", *link],
        ):
            text = subprocess.check_output(command, input=text)

    for name, (passes, binary_format) in PROGRAMS.items():
        build(Path(__file__).with_name("program.mlir"), passes, binary_format, f"program_{name}")
    block = next(path for path in blocks.SOURCES if path.stem == BLOCK)
    passes = "func.func(llvm-request-c-wrappers),heddle-lower-program"
    build(block, passes, "bin", "stock_block.so", "-shared", "-fPIC")
