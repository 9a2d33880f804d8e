"""Streams, graphs, threads and refused calls."""

import threading
from concurrent.futures import ThreadPoolExecutor

import torch

import heddle
from heddle._library import open_library

from . import LIBRARIES
from .support import GpuTest, load, load_unused, randn


class Runtime(GpuTest):
    def setUp(self) -> None:
        super().setUp()
        self.layer = load("layers").first_layer
        self.x, self.w = randn(200, 136), randn(136, 264)
        self.expected = self.x.double() @ self.w.double()

    def test_runs_on_the_current_stream_and_does_not_wait(self) -> None:
        result = self.layer(self.x, self.w)
        late = torch.zeros_like(self.x)
        torch.cuda.synchronize()
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(500_000_000)
            late.copy_(self.x)
            self.layer(late, self.w, out=result)
        self.assertFalse(stream.query())
        stream.synchronize()
        self.assert_close(result, self.expected)

    def test_first_call_inside_a_graph(self) -> None:
        second = randn(264, 72)
        expected = load("layers").two_layers(self.x, self.w, second)
        function = load_unused("layers").two_layers
        x = torch.zeros_like(self.x)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = function(x, self.w, second)
        x.copy_(self.x)
        for _ in range(2):
            result.fill_(torch.nan)
            graph.replay()
            self.assertTrue(torch.equal(result, expected))

    def test_threads_with_their_own_streams(self) -> None:
        count = 8
        together = threading.Barrier(count)
        function = load_unused("layers").first_layer

        def work(scale: int) -> torch.Tensor:
            with torch.cuda.stream(torch.cuda.Stream()):
                x = self.x * 2**scale
                together.wait()
                results = [function(x, self.w) for _ in range(50)]
                torch.cuda.current_stream().synchronize()
            return torch.stack(results)

        torch.cuda.synchronize()
        with ThreadPoolExecutor(count) as pool:
            for scale, results in enumerate(pool.map(work, range(count))):
                self.assertTrue(torch.equal(results, results[:1].expand_as(results)))
                self.assert_close(results[0], self.expected * 2**scale)

    def test_thread_without_a_context(self) -> None:
        entry = open_library(LIBRARIES / "layers.so")["first_layer"]
        for stream in (0, torch.cuda.Stream().cuda_stream):
            result = torch.full((200, 264), torch.nan, dtype=torch.bfloat16, device="cuda")
            torch.cuda.synchronize()
            pointers = [tensor.data_ptr() for tensor in (self.x, self.w, result)]
            with ThreadPoolExecutor(1) as pool:
                pool.submit(entry, *pointers, stream).result()
            torch.cuda.synchronize()
            self.assert_close(result, self.expected)

    def test_refuses_wrong_arguments_by_name(self) -> None:
        shifted = randn(136 * 264 + 1)[1:].view(136, 264)
        for error, pattern, w in (
            (ValueError, r"argument 1 \(arg1\) must have shape \(136, 264\)", self.w[:8]),
            (TypeError, r"argument 1 \(arg1\) must have type torch.bfloat16", self.w.half()),
            (ValueError, r"argument 1 \(arg1\) must have strides \(264, 1\)", randn(264, 136).T),
            (ValueError, r"argument 1 \(arg1\) must be on a CUDA device", self.w.cpu()),
            (TypeError, r"argument 1 \(arg1\) must be a tensor", None),
            (heddle.HeddleError, "arg1 is misaligned", shifted),
        ):
            with self.assertRaisesRegex(error, pattern):
                self.layer(self.x, w)
        with self.assertRaisesRegex(TypeError, "takes 2 arguments, not 1"):
            self.layer(self.x)
        self.assert_close(self.layer(self.x, self.w), self.expected)

    def test_refuses_an_output_that_overlaps_an_input(self) -> None:
        result = randn(200, 264)
        x = result.view(-1)[: 200 * 136].view(200, 136)
        before = result.clone()
        with self.assertRaisesRegex(heddle.HeddleError, "the output result0 overlaps arg0"):
            self.layer(x, self.w, out=result)
        self.assertTrue(torch.equal(result, before))
