"""A launch manifest has to ask of the driver just what the library asks, byte for byte."""

import ctypes
import json
import math
import struct
import sys
from pathlib import Path
from typing import Any

from gpu_tests import FORMS, INPUTS
from gpu_tests.generated import draw
from gpu_tests.group_cases import list_sources
from launch import Config, Program, evaluate

from heddle._jobs import Job, compile_all
from heddle._layer import Layer
from heddle._library import EntryPoint, HeddleError, open_library
from heddle._problem import Gemm

FOLDER = Path(sys.argv[1])
driver = ctypes.CDLL("libcuda.so.1")
driver.cuCtxPushCurrent_v2(ctypes.c_void_p(0x100))


def record(call: Any, steps: list[dict[str, Any]], known: dict[str, int]) -> list[Any]:
    """The configuration of each launch, and those of its parameter bytes that mean something."""
    known = known | {step["name"]: 0xABC000 for step in steps if step["kind"] == "allocate"}
    expected = iter(x for x in steps if x["kind"] == "launch" and evaluate(x["if"], known))
    launches: list[Any] = []

    @ctypes.CFUNCTYPE(None, ctypes.POINTER(Config), ctypes.POINTER(ctypes.c_void_p))
    def look(pointer: Any, addresses: Any) -> None:
        launches.append("one too many")
        config, step = pointer.contents, next(expected)
        whole = bytearray(step["parameter_bytes"])
        for index, place in enumerate(step["parameters"]):
            end = place["offset"] + place["bytes"]
            whole[place["offset"] : end] = ctypes.string_at(addresses[index], place["bytes"])
        ranges = [(field["offset"], field["bytes"]) for field in step["fields"]]
        ranges += [(x["offset"], 128) for x in step["tensor_maps"] if evaluate(x["if"], known)]
        covered = all(
            any(
                0 <= x["offset"] - place["offset"] < place["bytes"]
                for x in step["fields"] + step["tensor_maps"]
            )
            for place in step["parameters"]
        )
        attributes = [(x.id & 0xFF, x.value[:3]) for x in config.attributes[: config.count]]
        contents = [whole[offset : offset + size] for offset, size in ranges]
        if covered:
            launches[-1] = (
                config.grid[:],
                config.block[:],
                config.shared_bytes,
                attributes,
                contents,
            )

    ctypes.c_void_p.in_dll(driver, "mockOnLaunch").value = ctypes.cast(look, ctypes.c_void_p).value
    try:
        call()
    except (HeddleError, ValueError):
        return ["refused"]
    return launches


def make_values(entry: EntryPoint, size: int, shapes: dict[int, Any]) -> list[Any]:
    values: list[Any] = []

    def add(index: int, parameter: Any, shape: Any, strides: Any = None) -> None:
        values.append(2**40 + index * 2**32)
        values.extend(x for x, y in zip(shape, parameter.shape, strict=True) if y is None)
        strides = strides or [
            math.prod(x + size for x in shape[dim + 1 :]) for dim in range(len(shape))
        ]
        values.extend(
            x for x, y in zip(strides, parameter.strides or (), strict=False) if y is None
        )

    for index, parameter in enumerate(entry.arguments):
        given = shapes.get(index)
        if parameter.passed_as:
            values.append(-1.7 if parameter.passed_as[0] == "f" else (given and given.value) or 0)
        elif given:
            add(index, parameter, given.shape, given.strides)
        else:
            add(index, parameter, [size if x is None else x for x in parameter.shape])
    for index, shape in enumerate(entry.get_result_shapes(*values)):
        add(len(entry.arguments) + index, entry.results[index], shape)
    return values


def compare(job: Job, shapes: dict[int, Any]) -> int:
    manifest = json.loads(job.output.with_suffix(".json").read_text())
    program, compared = Program(b"\x7fELF", manifest), 0
    for name, entry in open_library(job.output).items():
        function = program.functions[name]
        kinds = [x for parameter in entry.arguments + entry.results for x in parameter.c_types]
        for size in (0,) if shapes else (0, 1, 77, 256):
            try:
                values = make_values(entry, size, shapes)
            except HeddleError:
                continue
            inputs = [
                int.from_bytes(struct.pack(kind._type_, x), "little") if isinstance(x, float) else x
                for kind, x in zip(kinds, values, strict=True)
            ]
            known = dict(zip(function["inputs"], inputs, strict=True))
            expected = record(lambda: entry(*values, 0), function["steps"], known)  # noqa: B023
            found = record(lambda: program.call(name, inputs), function["steps"], known)  # noqa: B023
            assert found == expected and "one too many" not in found, (
                job.output,
                name,
                size,
                found,
                expected,
            )
            compared += sum(isinstance(launch, tuple) for launch in found)
    return compared


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    cases: list[tuple[str, list[str], dict[int, Any]]] = [
        (Layer(None, None, None, bias=True).to_mlir(), [], {}),
        (Layer(None, 64, None, "f32").to_mlir(), ["--allow-tf32"], {}),
        (Gemm(72, 64, 512, initial="scalar").to_mlir(), ["--schedule=split=4,cluster=2x1"], {}),
        *(((INPUTS / f"{x}.mlir").read_text(), [], {}) for x in ("chained", "mlp", "portable")),
        ((FORMS / "memref_unknown_strides.mlir").read_text(), [], {}),
    ]
    cases += [
        (x, own, {}) for name, x, own in list_sources() if name in ("stacked", "group_dynamic")
    ]
    for seed in range(int(sys.argv[2])):
        layer = draw(seed)
        options = [x for x in layer.options if not x.startswith("--max-kernels")]
        cases.append((layer.to_mlir(), options, dict(enumerate(layer.arguments))))
    jobs = [
        Job(
            source,
            FOLDER / f"{index}.so",
            [*options, "--max-kernels=1", f"--manifest={FOLDER}/{index}.json"],
        )
        for index, (source, options, _) in enumerate(cases)
    ]
    for job, result in zip(jobs, compile_all(jobs), strict=True):
        assert result.returncode == 0, (job.output, result.stderr)
    launches = sum(compare(job, shapes) for job, (_, _, shapes) in zip(jobs, cases, strict=True))
    print(f"{launches} launches are the same", file=sys.stderr)


if __name__ == "__main__":
    main()
