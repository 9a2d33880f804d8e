"""The same tests for another chip, or through one family."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass

from . import LIBRARIES

#: Names the chip that the libraries are for, if it is not Hopper.
CHIP_FILE = LIBRARIES / "chip.txt"
#: The libraries that suit any chip, and the modules that test those.
PORTABLE_LIBRARIES = re.compile(r"(generated|function)_\d+")
PORTABLE_MODULES = (
    *("products", "generated", "functions", "sweeps", "convolutions", "epilogues", "tm_tensor"),
    *("attention", "reductions", "scales", "weights", "block_scales"),
)


@dataclass(frozen=True)
class Target:
    chip: str | None = None
    #: Schedule fields that take the place of a test's own, such as "family=tcgen05".
    pins: str | None = None

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--chip", help="another chip than sm_90a")
        parser.add_argument("--pins", help="schedule fields for every GEMM that can take them")

    def apply(self, options: Sequence[str]) -> list[str]:
        """A test that names its own chip keeps its options."""
        if self == Target() or any(option.startswith("--chip") for option in options):
            return list(options)
        kept = [option for option in options if not option.startswith("--schedule")]
        kept += [f"--chip={self.chip}"] if self.chip else []
        if not self.pins:
            return kept
        fuses = "on" if "family=mma_tma" in self.pins else "off"
        return [*kept, f"--schedule={self.pins}", f"--fuse-prologues={fuses}"]

    def refuses(self, diagnostics: str) -> bool:
        """Whether the pins are for other factors, or for a GEMM of another kind."""
        reasons = r"cannot (multiply|dequant|apply)|has no (\w+ instruction|grouped)|late stores"
        return bool(self.pins and re.search(f"illegal schedule: .*({reasons})", diagnostics))
