"""The cache of heddle.compile, with a compiler that counts its runs and copies one library."""

import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

from support import IsolatedTest

import heddle
from heddle._jobs import Job
from heddle._problem import Gemm

TOOLS = ("ptxas", "libdevice", "cc", "llvm", "mlir")
COMPILER = """#!/bin/sh
cd "$(dirname "$0")"
[ "$1" = --print-tools ] && exec cat tools.json
echo "$*" >> runs
eval "$WHILE_COMPILING"
cat library.so
"""
COMPILE = "import heddle; heddle.compile('text', chip='sm_90a').gemm"


class Cache(IsolatedTest):
    @classmethod
    def setUpClass(cls) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "gemm.so")
            Job(Gemm(64, 72, 80).to_mlir(), path).run().check_returncode()
            cls.library = path.read_bytes()

    def setUp(self) -> None:
        super().setUp()
        os.environ["HEDDLE_COMPILE"] = str(self.write_program("compiler", COMPILER))
        tools = {name: str(self.write_program(name, "old")) for name in TOOLS}
        (self.folder / "tools.json").write_text(json.dumps(tools))
        (self.folder / "library.so").write_bytes(self.library)
        (self.folder / "runs").touch()

    def list_runs(self) -> list[str]:
        return (self.folder / "runs").read_text().splitlines()

    def compiles(self, text: str = "text", chip: str = "sm_90a", **keywords: Any) -> bool:
        """Whether getting the library takes a run of the compiler."""
        before = self.list_runs()
        library = heddle.compile(text, chip=chip, **keywords)
        self.assertEqual(library.gemm._entry.results[0].shape, (64, 72))
        return self.list_runs() != before

    def assert_compiles_once(self, **keywords: Any) -> None:
        self.assertEqual([self.compiles(**keywords), self.compiles(**keywords)], [True, False])

    def start(self, code: str = COMPILE, **variables: str) -> subprocess.Popen[bytes]:
        process = subprocess.Popen([sys.executable, "-c", code], env=os.environ | variables)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_key_has_the_text_the_chip_and_the_options(self) -> None:
        self.assert_compiles_once()
        self.assert_compiles_once(text="other")
        self.assert_compiles_once(chip="sm_80")
        self.assert_compiles_once(options=["--allow-tf32"])
        self.assertFalse(self.compiles())
        self.assertEqual(self.list_runs()[-1], "- --emit=shared --chip=sm_90a --allow-tf32")

    def test_key_has_the_contents_of_named_files(self) -> None:
        path, response = self.folder / "named", self.folder / "response"
        response.write_text(f"--explain\n'--tuning={path}'")
        for options in (
            [f"--tuning={path}"],
            ["-tuning", str(path)],
            [f"--ptxas={path}"],
            [f"@{path}"],
            [f"@{response}"],
        ):
            for contents in ("--one", "--two"):
                with self.subTest(options=options, contents=contents):
                    path.write_text(contents)
                    os.utime(path, (0, 0))
                    self.assert_compiles_once(options=options)

    def test_key_has_the_time_and_size_of_each_tool(self) -> None:
        self.assert_compiles_once()
        for name in ("compiler", *TOOLS):
            with self.subTest(name):
                path = self.folder / name
                os.utime(path, (1, 1))
                self.assert_compiles_once()
                path.write_text(path.read_text() + "\n")
                os.utime(path, (1, 1))
                self.assert_compiles_once()

    def test_key_has_where_a_link_leads(self) -> None:
        link = self.folder / "ptxas"
        for name in ("first", "other"):
            target = self.write_program(name, "same")
            os.utime(target, (1, 1))
            link.unlink()
            link.symlink_to(target)
            self.assert_compiles_once()

    def test_key_has_all_of_cc(self) -> None:
        behind = self.write_program("behind", "old")
        for cc in ("cc", "cc -s", f"launcher {behind}"):
            os.environ["CC"] = cc
            self.assert_compiles_once()
        behind.write_text("newer")
        self.assert_compiles_once()

    def test_nothing_is_stored_if_a_file_changes_meanwhile(self) -> None:
        tuning = self.folder / "tuning"
        tuning.write_text("old")
        os.environ["WHILE_COMPILING"] = "echo new > tuning"
        self.assertTrue(self.compiles(options=[f"--tuning={tuning}"]))
        self.assertEqual(list(self.cache.glob("*.entry")), [])

    def test_concurrent_processes_compile_once(self) -> None:
        processes = [self.start(WHILE_COMPILING="sleep 1") for _ in range(6)]
        self.assertEqual([process.wait(60) for process in processes], [0] * 6)
        self.assertEqual(len(self.list_runs()), 1)

    def test_a_killed_holder_of_the_lock_blocks_nobody(self) -> None:
        # Its compiler outlives it, until the test's folder goes.
        holder = self.start(WHILE_COMPILING="while [ -e runs ]; do sleep 0.1; done; exit")
        while not self.list_runs():
            self.assertIsNone(holder.poll())
            time.sleep(0.01)
        waiter = self.start()
        with self.assertRaises(subprocess.TimeoutExpired):
            waiter.wait(0.5)
        holder.kill()
        self.assertEqual(waiter.wait(60), 0)
        self.assertFalse(self.compiles())

    def test_a_killed_writer_leaves_no_entry(self) -> None:
        die = "import os; os.fsync = lambda fd: (os.ftruncate(fd, 99), os.kill(os.getpid(), 9))"
        self.assertEqual(self.start(f"{die}; {COMPILE}").wait(60), -signal.SIGKILL)
        self.assertEqual(len(list(self.cache.glob("partial/*"))), 1)
        self.assertEqual(list(self.cache.glob("*.entry")), [])
        self.assert_compiles_once()
        self.assertEqual(list(self.cache.glob("partial/*")), [])

    def test_only_old_files_of_other_writers_are_removed(self) -> None:
        old, new = (self.write_program(f"cache/v1/partial/{x}", "") for x in ("old", "new"))
        os.utime(old, (1, 1))
        self.assert_compiles_once()
        self.assertEqual(list(self.cache.glob("partial/*")), [new])

    def test_a_damaged_entry_is_rebuilt(self) -> None:
        self.assert_compiles_once()
        (entry,) = self.cache.glob("*.entry")
        self.assert_compiles_once(text="other")
        (other,) = set(self.cache.glob("*.entry")) - {entry}
        good = entry.read_bytes()
        flipped = good[:5000] + bytes([good[5000] ^ 1]) + good[5001:]
        for damaged in (b"", good[:-1], flipped, other.read_bytes()):
            entry.write_bytes(damaged)
            self.assert_compiles_once()

    def test_an_unwritable_cache_is_done_without(self) -> None:
        # Permissions do not stop root, but a file in the way does.
        self.cache.parent.touch()
        for _ in range(2):
            with self.assertWarnsRegex(heddle.HeddleWarning, "without the cache"):
                self.assertTrue(self.compiles())

    def test_a_full_disk_is_done_without(self) -> None:
        full = mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space"))
        with full, self.assertWarnsRegex(heddle.HeddleWarning, "No space"):
            self.assertTrue(self.compiles())
        self.assertEqual([*self.cache.glob("partial/*"), *self.cache.glob("*.entry")], [])

    def test_a_file_system_without_locks(self) -> None:
        with mock.patch("fcntl.flock", side_effect=OSError(errno.ENOLCK, "No locks")):
            self.assert_compiles_once()

    def test_default_folders(self) -> None:
        del os.environ["HEDDLE_CACHE_DIR"]
        os.environ["HOME"] = str(self.folder)
        for shared, expected in ((str(self.folder / "xdg"), "xdg"), ("", ".cache")):
            os.environ["XDG_CACHE_HOME"] = shared
            self.assert_compiles_once()
            self.assertEqual(len(list(self.folder.glob(f"{expected}/heddle/v1/*.entry"))), 1)


if __name__ == "__main__":
    unittest.main()
