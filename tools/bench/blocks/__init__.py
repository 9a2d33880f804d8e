"""Blocks of real models. NAME.mlir is torch-mlir's unedited export of NAME in models.py."""

from __future__ import annotations

from pathlib import Path

from heddle._jobs import Job

SOURCES = sorted(Path(__file__).parent.glob("*.mlir"))
LIBRARIES = Path(__file__).with_name("lib")


def list_jobs(folder: Path) -> list[Job]:
    return [Job(path.read_text(), folder / f"{path.stem}.so") for path in SOURCES]
