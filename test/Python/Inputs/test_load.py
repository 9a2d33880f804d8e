"""Loading libraries, which needs no GPU and no PyTorch."""

import tempfile
import unittest
from pathlib import Path

import heddle
from heddle._jobs import Job
from heddle._library import open_library
from heddle._problem import Gemm


class Load(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "gemm.so"
        self.compile(Gemm(64, 72, 80, initial="scalar", memrefs=True, padding=8))

    def compile(self, gemm: Gemm) -> None:
        Job(gemm.to_mlir(), self.path).run().check_returncode()

    def test_manifest(self) -> None:
        found = [
            (argument.type, argument.shape, argument.strides, argument.written, argument.passed_as)
            for argument in open_library(self.path)["gemm"].arguments
        ]
        expected = [
            ("bf16", (64, 80), (88, 1), False, None),
            ("bf16", (72, 80), (88, 1), False, None),
            ("f32", (), (), False, "f32"),
            ("bf16", (64, 72), (80, 1), True, None),
        ]
        self.assertEqual(found, expected)

    def test_a_recompiled_file_gives_the_new_code(self) -> None:
        open_library(self.path)
        self.compile(Gemm(8, 16, 24))
        self.assertEqual(open_library(self.path)["gemm"].results[0].shape, (8, 16))

    def test_unknown_function(self) -> None:
        with self.assertRaisesRegex(AttributeError, "no function 'other'; it has gemm"):
            _ = heddle.load(self.path).other

    def test_bad_files(self) -> None:
        good = self.path.read_bytes()
        for contents, pattern in (
            (b"", "not made by heddle-compile"),
            (good[: len(good) // 2], "cut short"),
            (good.replace(b'"version":2', b'"version":9'), "manifest has version 9"),
        ):
            self.path.write_bytes(contents)
            with self.assertRaisesRegex(heddle.HeddleError, pattern):
                heddle.load(self.path)
        with self.assertRaises(FileNotFoundError):
            heddle.load(self.path.with_name("missing.so"))


if __name__ == "__main__":
    unittest.main()
