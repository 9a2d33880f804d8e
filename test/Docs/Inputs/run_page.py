"""Runs the examples of a page in a new folder: run_page.py PAGE FOLDER.

A code block whose language is followed by a file name is appended to that file. In a `console`
block each `$` line is run, and has to succeed and to print what follows it, where `...` stands
for any text.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path


def run(command: str, expected: str, folder: Path) -> None:
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
    if result.returncode != 0 or not re.fullmatch(pattern, result.stdout, re.DOTALL):
        sys.exit(f"$ {command}\nexit code {result.returncode}, and printed:\n{result.stdout}")


def main() -> None:
    page, folder = map(Path, sys.argv[1:])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    commands = 0
    blocks = re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)
    for language, name, text in blocks:
        if name:
            with (folder / name).open("a") as file:
                file.write(text)
        for example in (
            re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if language == "console" else ()
        ):
            run(*re.split(r"(?<!\\)\n", example, maxsplit=1), folder)
            commands += 1
    if commands == 0:
        sys.exit(f"{page} has no example to run")


if __name__ == "__main__":
    main()
