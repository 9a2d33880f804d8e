"""Finding the programs, from a copy of the package in a tree of its own."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import IsolatedTest

import heddle

SITE = "prefix/lib/python/site"
PROGRAM = '#!/bin/sh\necho "${0##*/} [$*] [$HEDDLE_PTXAS]"\nexit 3\n'
CONSOLE_SCRIPT = f"#!{sys.executable} -S\nfrom heddle._tools import compile_main\ncompile_main()\n"


class Tools(IsolatedTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(Path(heddle.__file__).parent, self.folder / SITE / "heddle")
        os.environ.update(PYTHONPATH=str(self.folder / SITE), PATH=str(self.folder / "path"))
        for name in ("HEDDLE_COMPILE", "HEDDLE_PTXAS"):
            os.environ.pop(name, None)

    def evaluate(self, expression: str, *arguments: str) -> tuple[int, str]:
        code = f"from heddle._tools import *; print({expression})"
        command = [sys.executable, "-S", "-c", code, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        return result.returncode, (result.stdout + result.stderr).strip()

    def test_order_of_the_search(self) -> None:
        self.assertIn(
            "HeddleError: cannot find heddle-compile", self.evaluate("find_compiler()")[1]
        )
        for folder in ("path", "prefix/bin", "prefix/lib/python/bin", f"{SITE}/heddle/bin"):
            program = self.write_program(f"{folder}/heddle-compile", PROGRAM)
            self.assertEqual(self.evaluate("find_compiler()"), (0, str(program)))
        chosen = os.environ["HEDDLE_COMPILE"] = str(self.folder / "chosen")
        self.assertIn("not an executable file", self.evaluate("find_compiler()")[1])
        self.write_program("chosen", PROGRAM)
        self.assertEqual(self.evaluate("find_compiler()"), (0, chosen))

    def test_console_scripts_become_the_programs(self) -> None:
        for name in ("compile", "check"):
            self.write_program(f"{SITE}/heddle/bin/heddle-{name}", PROGRAM)
            found = self.evaluate(f"{name}_main()", "a", "-b")
            self.assertEqual(found, (3, f"heddle-{name} [a -b] []"))

    def test_a_console_script_is_not_taken_for_the_program(self) -> None:
        for folder in ("path", "prefix/bin"):
            self.write_program(f"{folder}/heddle-compile", CONSOLE_SCRIPT)
        self.assertIn("cannot find heddle-compile", self.evaluate("find_compiler()")[1])
        os.environ["HEDDLE_COMPILE"] = str(self.folder / "path" / "heddle-compile")
        self.assertIn(
            "heddle-compile: error: the program is missing", self.evaluate("compile_main()")[1]
        )

    def test_ptxas_from_pip_unless_one_is_named(self) -> None:
        self.write_program(f"{SITE}/heddle/bin/heddle-check", PROGRAM)
        (self.folder / SITE / "nvidia" / "cu13" / "lib").mkdir(parents=True)
        self.assertEqual(self.evaluate("check_main()")[1], "heddle-check [] []")
        ptxas = self.write_program(f"{SITE}/nvidia/cu13/bin/ptxas", PROGRAM)
        self.assertEqual(self.evaluate("check_main()")[1], f"heddle-check [] [{ptxas}]")
        os.environ["HEDDLE_PTXAS"] = "mine"
        self.assertEqual(self.evaluate("check_main()")[1], "heddle-check [] [mine]")

    def test_ptxas_suits_the_driver(self) -> None:
        self.write_program(f"{SITE}/heddle/bin/heddle-check", PROGRAM)
        old = self.write_program(f"{SITE}/nvidia/cuda_nvcc/bin/ptxas", PROGRAM)
        new = self.write_program(f"{SITE}/nvidia/cu13/bin/ptxas", PROGRAM)
        os.environ["LD_LIBRARY_PATH"] = os.environ["MOCK_DRIVER"]
        for version, ptxas in (("12040", old), ("13000", new)):
            os.environ["MOCK_VERSION"] = version
            self.assertEqual(self.evaluate("check_main()")[1], f"heddle-check [] [{ptxas}]")


if __name__ == "__main__":
    unittest.main()
