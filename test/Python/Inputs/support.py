"""A folder, a cache and an environment for each test."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock


class IsolatedTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.cache = self.folder / "cache" / "v1"
        environment = mock.patch.dict(os.environ, HEDDLE_CACHE_DIR=str(self.cache.parent))
        environment.start()
        self.addCleanup(environment.stop)

    def write_program(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return path
