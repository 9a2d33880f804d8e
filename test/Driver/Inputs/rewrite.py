"""Saves FILE as other editors would, and writes two files that would overflow the parser."""

import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text()
Path("crlf-bom.mlir").write_text(text, encoding="utf-8-sig", newline="\r\n")
Path("utf-16.mlir").write_text(text, encoding="utf-16")
Path("deep.mlir").write_text("module {" * 100_000 + "}" * 100_000)
Path("long.mlir").write_text(f"#map = affine_map<(i) -> ({'-' * 3_000_000}i)>")
