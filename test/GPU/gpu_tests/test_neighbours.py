"""Calls beside other work: kernels that start early, collectives, captures and partitions."""

import ctypes
import time
from concurrent.futures import ThreadPoolExecutor

import torch

from heddle._library import open_library

from . import LIBRARIES, neighbours
from .cases import NEIGHBOURS
from .support import GpuTest, load, load_unused, randn

SPLITS = ("beside_thin_split", "beside_split", "beside_cluster_split")


def draw_operands(name: str) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    gemm = NEIGHBOURS[name].gemm
    return randn(gemm.m, gemm.k), randn(gemm.n, gemm.k), randn(gemm.m, gemm.n)


class Neighbours(GpuTest):
    def assert_product(self, x: torch.Tensor, w: torch.Tensor, y: torch.Tensor) -> None:
        torch.cuda.synchronize()
        self.assert_close(y, x.double() @ w.double().T)

    def test_the_next_kernel_starts_only_after_the_one_before_has_ended(self) -> None:
        slow, small = load("beside_slow").gemm, load("beside_small").gemm
        (x, w, y), (a, b, c) = draw_operands("beside_slow"), draw_operands("beside_small")
        for _ in range(20):
            y.zero_()
            torch.cuda.synchronize()
            slow(x, w, out=y)
            small(a, b, out=c)
            before, after = neighbours.peek(y).tolist()
            self.assertEqual(before, after)
            self.assertNotEqual(after, 0)

    def test_a_split_runs_in_a_green_context(self) -> None:
        for multiprocessors in (64, 16):
            stream = neighbours.create_green_stream(multiprocessors)
            for name in SPLITS:
                x, w, y = draw_operands(name)
                entry = open_library(LIBRARIES / f"{name}.so")["gemm"]
                torch.cuda.synchronize()
                entry(x.data_ptr(), w.data_ptr(), y.data_ptr(), stream.value)
                neighbours.call("cuStreamSynchronize", stream)
                self.assert_product(x, w, y)

    def test_a_split_does_not_wait_for_the_whole_card(self) -> None:
        busy, own = torch.cuda.Stream(), torch.cuda.Stream()
        for name in SPLITS:
            gemm, (x, w, y) = load(name).gemm, draw_operands(name)
            torch.cuda.synchronize()
            with torch.cuda.stream(own):
                alone = gemm(x, w)
            # With most of the card held, the parts of one tile cannot run at once.
            for held, limit in ((16, 1e-3), (100, 5e-3), (124, 15e-3)):
                seconds = []
                for _ in range(3):
                    y.fill_(torch.nan)
                    torch.cuda.synchronize()
                    neighbours.hold(busy, held, milliseconds=20)
                    time.sleep(1e-3)
                    start = time.perf_counter()
                    with torch.cuda.stream(own):
                        gemm(x, w, out=y)
                    own.synchronize()
                    seconds.append(time.perf_counter() - start)
                    self.assertTrue(torch.equal(y, alone))
                # Clusters need neighbouring multiprocessors, and those left may be none.
                if held == 16 or "cluster" not in name:
                    self.assertLess(min(seconds), limit, (name, held))
            self.assert_product(x, w, y)

    def test_a_split_outlasts_its_counters(self) -> None:
        gemm, (x, w, y) = load("beside_thin_split").gemm, draw_operands("beside_thin_split")
        expected = gemm(x, w)
        graph, wrong = torch.cuda.CUDAGraph(), torch.zeros((), device="cuda")
        with torch.cuda.graph(graph):
            wrong += (gemm(x, w, out=y.fill_(0)) != expected).sum()
        for _ in range(3000):
            graph.replay()
        self.assertEqual(wrong.item(), 0)

    def test_a_call_leaves_the_capture_of_another_stream_alone(self) -> None:
        x, w, y = draw_operands("beside_split")
        side, counter = torch.cuda.Stream(), torch.zeros(8, device="cuda")
        for library in (load("beside_split"), load_unused("beside_split")):
            graph = torch.cuda.CUDAGraph()

            def call(gemm: object = library.gemm) -> None:
                with torch.cuda.stream(side):
                    gemm(x, w, out=y)

            y.zero_()
            with torch.cuda.graph(graph), ThreadPoolExecutor(1) as pool:
                counter.add_(1)
                pool.submit(call).result()
                call()
                counter.add_(1)
            graph.replay()
            self.assert_product(x, w, y)
        self.assertEqual(counter.tolist(), [4] * 8)

    def test_graphs_share_their_scratch_memory(self) -> None:
        gemm, (x, w, y) = load_unused("beside_split").gemm, draw_operands("beside_split")
        expected = gemm(x, w)
        graphs = [torch.cuda.CUDAGraph() for _ in range(50)]
        torch.cuda.synchronize()
        free = torch.cuda.mem_get_info()[0]
        with torch.cuda.stream(torch.cuda.Stream()):
            for graph in graphs:
                graph.capture_begin()
                gemm(x, w, out=y)
                graph.capture_end()
        self.assertLess(free - torch.cuda.mem_get_info()[0], 64 << 20)
        for graph in graphs:
            y.zero_()
            graph.replay()
            self.assertTrue(torch.equal(y, expected))
        self.assertLess(free - torch.cuda.mem_get_info()[0], 64 << 20)

    def test_two_instances_of_a_graph_end(self) -> None:
        streams = [torch.cuda.Stream() for _ in range(2)]
        handles = [ctypes.c_void_p(stream.cuda_stream) for stream in streams]
        for name in SPLITS:
            gemm, (x, w, y) = load_unused(name).gemm, draw_operands(name)
            expected, graph = gemm(x, w), ctypes.c_void_p()
            torch.cuda.synchronize()
            neighbours.call("cuStreamBeginCapture_v2", handles[0], 2)
            with torch.cuda.stream(streams[0]):
                for _ in range(20):
                    gemm(x, w, out=y)
            neighbours.call("cuStreamEndCapture", handles[0], ctypes.byref(graph))
            flags = ctypes.c_uint64(0)
            instances = [
                neighbours.create("cuGraphInstantiateWithFlags", graph, flags) for _ in streams
            ]
            for instance, handle in [*zip(instances, handles, strict=True)] * 20:
                neighbours.call("cuGraphLaunch", instance, handle)
            torch.cuda.synchronize()
            self.assertTrue(torch.equal(y, expected))
            # They leave nothing behind that would spoil a run with other numbers.
            x.normal_()
            torch.cuda.synchronize()
            neighbours.call("cuGraphLaunch", instances[0], handles[0])
            self.assert_product(x, w, y)

    def test_a_preloaded_function_does_not_wait(self) -> None:
        busy, own = torch.cuda.Stream(), torch.cuda.Stream()
        # Several kernels, constants and scratch memory.
        mlp = load_unused("mlp").main
        x, y = randn(4, 50, 64, dtype=torch.float16), randn(4, 50, 40, dtype=torch.float16)
        mlp.preload()
        torch.cuda.synchronize()
        neighbours.hold(busy, 1, milliseconds=200)
        with torch.cuda.stream(own):
            mlp(x, out=y)
        own.synchronize()
        self.assertFalse(busy.query())
        self.assertTrue(torch.equal(y, load("mlp").main(x)))
