"""Has each tool write to a pipe, to links, and past a limit on the size of files."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = sys.argv[1]
TOOLS = (
    ["heddle-compile", SOURCE, "-o"],
    ["heddle-opt", SOURCE, "--heddle-match-gemm", "-o"],
    ["heddle-occupancy", "--threads=128", "--regs=32", "--plot"],
)


def fill_disk() -> None:
    """Writes then fail as they do on a full disk."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def check(tool: list[str]) -> None:
    def write(path: str) -> None:
        subprocess.run([*tool, path], check=True, stdout=subprocess.DEVNULL)

    write("plain")
    expected = Path("plain").read_bytes()
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        write("pipe")
        assert reader.communicate()[0] == expected and Path("pipe").is_fifo()
    os.symlink("middle", "link")
    os.symlink("target", "middle")
    # The link dangles at first.
    for _ in range(2):
        write("link")
        assert Path("link").is_symlink() and Path("middle").is_symlink()
        assert Path("target").read_bytes() == expected

    files = sorted(os.listdir())
    full = subprocess.run(
        [*tool, "plain"],
        preexec_fn=fill_disk,
        env={**os.environ, "TMPDIR": os.getcwd()},
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1 and "error: cannot write" in full.stderr, full.stderr
    assert sorted(os.listdir()) == files and Path("plain").read_bytes() == expected


for each in TOOLS:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check(each)
    print(f"{each[0]}: ok")
