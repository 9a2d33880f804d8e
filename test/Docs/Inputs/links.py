"""Checks that the links of the manual lead somewhere, and that the README lists every page."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
pages = [root / "README.md", *root.glob("docs/**/*.md")]
problems = [
    f"the README lacks {page.name}"
    for page in pages[1:]
    if f"({page.relative_to(root)})" not in pages[0].read_text()
]
for page in pages:
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists():
            problems.append(f"{page.name}: there is no {path}")
        elif anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            if anchor not in (
                re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings
            ):
                problems.append(f"{page.name}: {target.name} has no #{anchor}")
sys.exit("\n".join(problems) or None)
