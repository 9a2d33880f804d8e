"""Writes docs/reference from the TableGen files: reference.py MLIR_TBLGEN MLIR_INCLUDE FOLDER."""

import re
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"
#: The title of each page, and the generator and heading for each of its files.
PAGES = {
    "dialect": ("", [("Dialect/IR/Ops.td", "dialect", "")]),
    "passes": (
        "# Passes\n\n[Architecture](../architecture.md) has their order.\n",
        [
            ("Conversion/Passes.td", "pass", "Between dialects"),
            ("Dialect/Transforms/Passes.td", "pass", "Within the dialect"),
            ("KernelPasses/Passes.td", "pass", "For any NVVM kernel"),
            ("Check/Passes.td", "pass", "Checking"),
        ],
    ),
    "transform": ("# Transform ops\n", [("TransformOps/TransformOps.td", "op", "")]),
}


def main() -> None:
    tablegen, upstream, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, (title, files) in PAGES.items():
        parts = [title]
        for file, kind, heading in files:
            source = INCLUDE / "heddle" / file
            command = [tablegen, f"-gen-{kind}-doc", f"-I{INCLUDE}", f"-I{upstream}", str(source)]
            parts += [heading and f"## {heading}\n", subprocess.check_output(command, text=True)]
        # GitHub has no table of contents, and the traits say nothing to a user.
        text = re.sub(r"(?m)^(<!--|\[TOC\]|Traits:|Interfaces:|Effects:).*\n", "", "\n".join(parts))
        text = re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m) +$", "", text)).strip()
        notice = "<!-- Generated from TableGen by the target heddle-reference. Do not edit. -->"
        Path(folder, f"{name}.md").write_text(f"{notice}\n\n{text}\n")


if __name__ == "__main__":
    main()
