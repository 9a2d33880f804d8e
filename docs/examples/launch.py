"""Runs a function from a cubin and its launch manifest, with the CUDA driver alone."""

import base64
import ctypes
import operator
import struct
from collections.abc import Callable, Sequence
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

MASK = 2**64 - 1


def signed(x: int) -> int:
    return x - (x >> 63 << 64)


def divide(x: int, y: int) -> int:
    return abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1) if y else 0


def to_f16(bits: int) -> int:
    (value,) = struct.unpack("<f", struct.pack("<I", bits))
    return int.from_bytes(
        struct.pack("<e", value * 1e308 if abs(value) >= 65520 else value), "little"
    )


def to_bf16(bits: int) -> int:
    is_nan = bits & 0x7FFFFFFF > 0x7F800000
    return bits >> 16 | 0x40 if is_nan else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16


OPERATORS: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": divide,
    "sdiv": lambda x, y: divide(signed(x), signed(y)),
    "urem": lambda x, y: x % y if y else 0,
    "srem": lambda x, y: x - y * divide(signed(x), signed(y)) if y else 0,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda x, y: x << min(y, 64),
    "lshr": operator.rshift,
    "ashr": lambda x, y: signed(x) >> y,
    "umin": min,
    "umax": max,
    "smin": lambda x, y: min(signed(x), signed(y)),
    "smax": lambda x, y: max(signed(x), signed(y)),
    "eq": operator.eq,
    "ult": operator.lt,
    "slt": lambda x, y: signed(x) < signed(y),
    "select": lambda condition, x, y: x if condition else y,
    "to_f16": to_f16,
    "to_bf16": to_bf16,
}


def evaluate(formula: Any, inputs: dict[str, int]) -> int:
    if isinstance(formula, list):
        return OPERATORS[formula[0]](*(evaluate(x, inputs) for x in formula[1:])) & MASK
    return int(inputs.get(formula, 0) if isinstance(formula, str) else formula) & MASK


class Attribute(ctypes.Structure):
    _fields_ = (("id", c_uint64), ("value", c_uint * 16))


class Config(ctypes.Structure):
    _fields_ = (
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("shared_bytes", c_uint),
        ("stream", c_void_p),
        ("attributes", ctypes.POINTER(Attribute)),
        ("count", c_uint),
    )


class Program:
    """Needs a current CUDA context."""

    def __init__(self, code: bytes, manifest: dict[str, Any]) -> None:
        if manifest["version"] > 1:
            raise ValueError(f"cannot read a manifest of version {manifest['version']}")
        self.functions = {function["name"]: function for function in manifest["functions"]}
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.module = c_void_p()
        self.ask("cuModuleLoadData", byref(self.module), code)

    def ask(self, name: str, *arguments: Any) -> None:
        if error := self.driver[name](*arguments):
            raise RuntimeError(f"{name} failed with CUDA error {error}")

    def encode(self, target: int, map_: dict[str, Any], get: Callable[[Any], int]) -> None:
        def array(type_: Any, formulas: list[Any]) -> Any:
            return (type_ * 5)(*map(get, formulas))

        self.ask(
            "cuTensorMapEncodeTiled",
            *(
                c_void_p(target),
                get(map_["data_type"]),
                len(map_["sizes"]),
                c_void_p(get(map_["address"])),
            ),
            *(
                array(c_uint64, map_["sizes"]),
                array(c_uint64, map_["strides"]),
                array(c_uint, map_["box"]),
            ),
            *(array(c_uint, [1] * 5), 0, map_["swizzle"], map_["l2_promotion"], 0),
        )

    def count_resident_clusters(self, kernel: c_void_p, config: Config) -> int:
        count, device, multiprocessors = c_int(), c_int(), c_int()
        if config.count:
            self.ask("cuOccupancyMaxActiveClusters", byref(count), kernel, byref(config))
            return count.value
        query = "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        self.ask(query, byref(count), kernel, config.block[0], c_size_t(config.shared_bytes))
        self.ask("cuCtxGetDevice", byref(device))
        self.ask("cuDeviceGetAttribute", byref(multiprocessors), 16, device)
        return count.value * multiprocessors.value

    def launch(self, step: dict[str, Any], get: Callable[[Any], int], stream: c_void_p) -> None:
        storage = ctypes.create_string_buffer(step["parameter_bytes"] + 128)
        start = (ctypes.addressof(storage) + 127) // 128 * 128
        for field in step["fields"]:
            value = get(field["value"]).to_bytes(8, "little")
            ctypes.memmove(start + field["offset"], value, field["bytes"])
        for map_ in step["tensor_maps"]:
            if get(map_["if"]):
                self.encode(start + map_["offset"], map_, get)
        addresses = [start + parameter["offset"] for parameter in step["parameters"]]

        kernel, attributes = c_void_p(), (Attribute * 3)()
        grid, block, cluster = (tuple(map(get, step[x])) for x in ("grid", "block", "cluster"))
        config = Config(grid, block, get(step["shared_bytes"]), stream, attributes, 0)

        def add_attribute(number: int, *values: int) -> None:
            attributes[config.count] = Attribute(number, values)
            config.count += 1

        self.ask("cuModuleGetFunction", byref(kernel), self.module, step["kernel"].encode())
        if config.shared_bytes:
            self.ask("cuFuncSetAttribute", kernel, 8, config.shared_bytes)
        if cluster != (1, 1, 1):
            add_attribute(4, *cluster)
        if step["persistent"]:
            config.grid[0] = min(grid[0], self.count_resident_clusters(kernel, config) * cluster[0])
        if step["early_start"]:
            add_attribute(6, 1)
        if step["cooperative"]:
            add_attribute(2, 1)
        self.ask(
            "cuLaunchKernelEx", byref(config), kernel, (c_void_p * len(addresses))(*addresses), None
        )

    def call(self, name: str, inputs: Sequence[int], stream: int = 0) -> None:
        function, queue = self.functions[name], c_void_p(stream)
        known = dict(zip(function["inputs"], inputs, strict=True))
        allocations: list[c_void_p] = []

        def get(formula: Any) -> int:
            return evaluate(formula, known)

        for step in function["steps"]:
            if step["kind"] == "fail" and get(step["if"]):
                raise ValueError(step["message"])
        for step in (step for step in function["steps"] if get(step["if"])):
            if step["kind"] == "launch":
                self.launch(step, get, queue)
            elif step["kind"] == "copy":
                target, source = c_void_p(get(step["target"])), c_void_p(get(step["source"]))
                self.ask(
                    "cuMemcpyDtoDAsync_v2", target, source, c_size_t(get(step["bytes"])), queue
                )
            elif step["kind"] == "allocate":
                memory, size = c_void_p(), c_size_t(get(step["bytes"]))
                self.ask("cuMemAllocAsync", byref(memory), size, queue)
                allocations.append(memory)
                known[step["name"]] = memory.value or 0
                if "contents" in step:
                    self.ask(
                        "cuMemcpyHtoDAsync_v2",
                        memory,
                        base64.b64decode(step["contents"]),
                        size,
                        queue,
                    )
        for memory in allocations:
            self.ask("cuMemFreeAsync", memory, queue)
