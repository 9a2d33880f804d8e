"""heddle.compile with the real compiler, and without PyTorch."""

import os
import subprocess
import sys
import unittest
import warnings
from unittest import mock

from support import IsolatedTest

import heddle
from heddle._problem import Gemm

GEMM = Gemm(64, 72, 80).to_mlir()
IN_F64 = """
func.func @wide(%a: memref<8x8xf64>, %b: memref<8x8xf64>, %c: memref<8x8xf64>) {
  linalg.matmul ins(%a, %b : memref<8x8xf64>, memref<8x8xf64>) outs(%c : memref<8x8xf64>)
  return
}
"""
sys.modules["torch"] = None


class Compile(IsolatedTest):
    def test_gives_a_library_for_hopper_and_stores_it(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            first = heddle.compile(GEMM).gemm._entry
        self.assertEqual(first.results[0].shape, (64, 72))
        (entry,) = self.cache.glob("*.entry")
        self.assertIn(b'"chip":"sm_90a"', entry.read_bytes())
        written = entry.stat().st_mtime_ns
        self.assertEqual(heddle.compile(GEMM, chip="sm_90a").gemm._entry.handle, first.handle)
        self.assertEqual(list(self.cache.glob("*.entry")), [entry])
        self.assertEqual(entry.stat().st_mtime_ns, written)
        self.assertNotEqual(heddle.compile(GEMM, chip="sm_80").gemm._entry.handle, first.handle)

    def test_diagnostics_are_warnings_also_from_the_cache(self) -> None:
        for _ in range(2):
            with self.assertWarnsRegex(heddle.HeddleWarning, "it sums in f64") as caught:
                heddle.compile(IN_F64)
            self.assertEqual(caught.filename, __file__)

    def test_errors_have_the_diagnostics_and_are_not_stored(self) -> None:
        for pattern, text, keywords in (
            (r"<stdin>:2:1: error: custom op 'nonsense'", "\nnonsense", {}),
            ("error: .*it sums in f64", IN_F64, {"options": ["--require-gemm"]}),
            ("sm_7", GEMM, {"chip": "sm_7"}),
            ("Unknown command line argument '--fast'", GEMM, {"options": ["--fast"]}),
            ("missing.json", GEMM, {"options": ["--tuning=missing.json"]}),
            ("ptxas", GEMM, {"options": ["--ptxas=missing"]}),
            ("cannot read the response file", GEMM, {"options": ["@missing"]}),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(heddle.HeddleError, pattern):
                heddle.compile(text, **keywords)
        self.assertEqual(list(self.cache.glob("*.entry")), [])

    def test_a_compiler_that_writes_nothing(self) -> None:
        idle = self.folder / "idle"
        idle.write_text("#!/bin/sh\necho {}\n")
        idle.chmod(0o755)
        with (
            mock.patch.dict(os.environ, HEDDLE_COMPILE=str(idle)),
            self.assertRaisesRegex(heddle.HeddleError, "wrote no library"),
        ):
            heddle.compile(GEMM)

    def test_refuses_options_for_other_output(self) -> None:
        response = self.folder / "options"
        response.write_text("--allow-tf32 --report r.json")
        for option in (
            "-o",
            "--help-hidden",
            "--emit=ptx",
            "-header=h",
            "--manifest=m",
            f"@{response}",
        ):
            with self.subTest(option), self.assertRaisesRegex(ValueError, "does not take '-"):
                heddle.compile(GEMM, options=[option])

    def test_refuses_a_response_file_that_includes_itself(self) -> None:
        response = self.folder / "options"
        response.write_text(f"'@{response}'")
        with self.assertRaisesRegex(heddle.HeddleError, "includes itself"):
            heddle.compile(GEMM, options=[f"@{response}"])

    def test_refuses_wrong_types(self) -> None:
        with self.assertRaisesRegex(TypeError, "mlir_text must be a string"):
            heddle.compile(self.folder)
        with self.assertRaisesRegex(TypeError, "not one string"):
            heddle.compile(GEMM, options="--explain")
        with self.assertRaisesRegex(TypeError, "an option must be a string, not int"):
            heddle.compile(GEMM, options=["--max-kernels", 1])

    def test_importing_leaves_pytorch_alone(self) -> None:
        (self.folder / "torch.py").write_text("raise SystemExit('imported')")
        os.environ["PYTHONPATH"] = os.pathsep.join([str(self.folder), *sys.path])
        self.assertEqual(subprocess.run([sys.executable, "-c", "import heddle"]).returncode, 0)


if __name__ == "__main__":
    unittest.main()
