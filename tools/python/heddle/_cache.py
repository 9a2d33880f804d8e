"""A disk cache that many processes share, any of which may be killed at any time.

An entry appears whole, by a rename, and has a checksum. So readers need no lock, and the writers'
lock only saves work.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from ._library import HeddleWarning

VERSION = 1
_CHECKSUM_BYTES = 32
_STALE_SECONDS = 3600


def get_folder() -> Path:
    root = os.environ.get("HEDDLE_CACHE_DIR")
    if not root:
        shared = os.environ.get("XDG_CACHE_HOME", "")
        # The XDG specification has a relative path ignored.
        root = os.path.join(shared if os.path.isabs(shared) else "~/.cache", "heddle")
    return Path(root, f"v{VERSION}").expanduser().absolute()


def _get_checksum(entry: Path, value: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + value).digest()


def _read(entry: Path) -> bytes | None:
    try:
        contents = entry.read_bytes()
    except OSError:
        return None
    checksum, value = contents[:_CHECKSUM_BYTES], contents[_CHECKSUM_BYTES:]
    return value if checksum == _get_checksum(entry, value) else None


@contextlib.contextmanager
def _lock(entry: Path) -> Iterator[None]:
    """The kernel drops the lock of a process that dies."""
    # Entries are code that gets run, so the folder is its owner's alone.
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with entry.with_suffix(".lock").open("ab") as file:
        # Some network file systems have no locks.
        with contextlib.suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing is not enough if another thread has forked meanwhile.
            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_UN)


def _write(entry: Path, value: bytes) -> None:
    folder = entry.parent / "partial"
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        with contextlib.suppress(OSError):
            # This process has the entry's lock, so its other writers are dead.
            if (
                old.name.startswith(entry.name)
                or time.time() - old.stat().st_mtime > _STALE_SECONDS
            ):
                old.unlink()
    descriptor, partial = tempfile.mkstemp(prefix=f"{entry.name}.", dir=folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(_get_checksum(entry, value) + value)
            file.flush()
            os.fsync(descriptor)
        os.replace(partial, entry)
    finally:
        Path(partial).unlink(missing_ok=True)


def _warn(error: Exception) -> None:
    message = (
        f"compiling without the cache, which cannot be written ({error}); set HEDDLE_CACHE_DIR"
    )
    warnings.warn(message, HeddleWarning, stacklevel=2)


def fetch(get_key: Callable[[], str], build: Callable[[], bytes]) -> bytes:
    """The value stored under the key, which is built and stored if it is missing or damaged."""
    key = get_key()
    with contextlib.ExitStack() as stack:
        try:
            entry = get_folder() / f"{key}.entry"
            if (value := _read(entry)) is not None:
                return value
            stack.enter_context(_lock(entry))
        # A RuntimeError means that there is no home folder.
        except (OSError, RuntimeError) as error:
            _warn(error)
            return build()
        if (value := _read(entry)) is not None:
            return value
        value = build()
        # If a file has changed meanwhile, the value may belong to either key.
        if get_key() == key:
            try:
                _write(entry, value)
            except OSError as error:
                _warn(error)
        return value
