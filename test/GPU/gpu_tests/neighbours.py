"""Other work for the GPU, and the parts of the driver that PyTorch does not offer."""

import ctypes
import functools
from typing import Any

import torch

KERNELS = b"""
.version 8.0
.target sm_90
.address_size 64

// Copies a word before its wait for the kernel before it, and again after.
.entry peek(.param .u64 source, .param .u64 target) {
  .reg .u64 %from, %to;
  .reg .u32 %word;
  ld.param.u64 %from, [source];
  ld.param.u64 %to, [target];
  ld.volatile.global.u32 %word, [%from];
  st.volatile.global.u32 [%to], %word;
  membar.gl;
  griddepcontrol.wait;
  ld.volatile.global.u32 %word, [%from];
  st.volatile.global.u32 [%to + 4], %word;
}

// Keeps its multiprocessor for some time, as a collective does.
.entry hold(.param .u64 nanoseconds, .param .u64 unused) {
  .reg .u64 %now, %end;
  .reg .pred %early;
  ld.param.u64 %end, [nanoseconds];
  mov.u64 %now, %globaltimer;
  add.u64 %end, %end, %now;
again:
  nanosleep.u32 1000;
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %early, %now, %end;
  @%early bra again;
}
"""
MAX_DYNAMIC_SHARED = 8
PROGRAMMATIC_LAUNCH = 6
SM_RESOURCE = 1


class Attribute(ctypes.Structure):
    _fields_ = (("id", ctypes.c_uint64), ("value", ctypes.c_uint * 16))


class Config(ctypes.Structure):
    _fields_ = (
        ("sizes", ctypes.c_uint * 7),
        ("stream", ctypes.c_void_p),
        ("attributes", ctypes.POINTER(Attribute)),
        ("count", ctypes.c_uint),
    )


def call(name: str, *arguments: Any) -> None:
    if error := ctypes.CDLL("libcuda.so.1")[name](*arguments):
        raise RuntimeError(f"{name} fails with error {error}")


def create(name: str, *arguments: Any) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


@functools.cache
def _get_kernel(name: str) -> ctypes.c_void_p:
    return create("cuModuleGetFunction", create("cuModuleLoadData", KERNELS), name.encode())


def _launch(name: str, values: tuple[int, int], blocks: int, shared: int, early: bool) -> None:
    kernel = _get_kernel(name)
    call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED, shared)
    attribute = ctypes.pointer(Attribute(PROGRAMMATIC_LAUNCH, (1,)))
    stream = torch.cuda.current_stream().cuda_stream
    config = Config((blocks, 1, 1, 1, 1, 1, shared), stream, attribute, early)
    numbers = [ctypes.c_uint64(value) for value in values]
    parameters = (ctypes.c_void_p * 2)(*map(ctypes.addressof, numbers))
    call("cuLaunchKernelEx", ctypes.byref(config), kernel, parameters, None)


def peek(source: torch.Tensor) -> torch.Tensor:
    """Enqueues a kernel that may start early, and returns where its two words go."""
    words = torch.empty(2, dtype=torch.int32, device="cuda")
    _launch("peek", (source.data_ptr(), words.data_ptr()), blocks=1, shared=0, early=True)
    return words


def hold(stream: torch.cuda.Stream, multiprocessors: int, milliseconds: int) -> None:
    with torch.cuda.stream(stream):
        _launch("hold", (milliseconds * 10**6, 0), multiprocessors, 200 << 10, early=False)


def create_green_stream(multiprocessors: int) -> ctypes.c_void_p:
    whole, part, count = (ctypes.c_char * 512)(), (ctypes.c_char * 512)(), ctypes.c_uint(1)
    call("cuDeviceGetDevResource", 0, whole, SM_RESOURCE)
    call("cuDevSmResourceSplitByCount", part, ctypes.byref(count), whole, None, 0, multiprocessors)
    context = create("cuGreenCtxCreate", create("cuDevResourceGenerateDesc", part, 1), 0, 1)
    return create("cuGreenCtxStreamCreate", context, 1, 0)
