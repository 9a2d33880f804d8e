"""Builds what the tests of the other ways in need: cubins with manifests, and whole programs."""

import json
import shutil
import subprocess
from pathlib import Path

from heddle._jobs import Job
from heddle._tools import find_compiler

from . import LIBRARIES

#: The libraries that are also built as a cubin with a launch manifest.
DESCRIBED = ("residual", "dynamic", "split_in_3", "group_clusters", "mlp")
FORMATS = ("fatbin", "isa")


def describe(job: Job) -> Job:
    manifest = job.output.with_suffix(".json")
    return Job(
        job.source, job.output.with_suffix(".cubin"), [*job.options, f"--manifest={manifest}"]
    )


def build_programs() -> None:
    """program.mlir through the pipelines, ahead of time."""
    compiler = Path(find_compiler())
    runtime = Path(shutil.copy(compiler.parent.parent / "lib" / "libHeddleRuntime.so.1", LIBRARIES))
    ptxas = json.loads(subprocess.check_output([compiler, "--print-tools"]))["ptxas"]
    for name in FORMATS:
        binary = f"gpu-module-to-binary{{format={name} toolkit={Path(ptxas).parent.parent}}}"
        passes = (
            f"--pass-pipeline=builtin.module(heddle-lower-to-nvvm,heddle-host-to-llvm,{binary})"
        )
        text = Path(__file__).with_name("program.mlir").read_bytes()
        program = LIBRARIES / f"program_{name}"
        for command in (
            ["heddle-opt", passes],
            ["mlir-translate", "--mlir-to-llvmir"],
            [
                "clang",
                "-O1",
                "-w",
                "-xir",
                "-",
                "-xnone",
                runtime,
                "-Wl,-rpath,$ORIGIN",
                "-o",
                program,
            ],
        ):
            text = subprocess.check_output(command, input=text)
