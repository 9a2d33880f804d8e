"""Install conda-forge packages on a machine that has no conda client."""

import argparse
import asyncio
from pathlib import Path

import rattler


async def install(prefix: Path, specs: list[str]) -> None:
    metadata = (prefix / "conda-meta").glob("*.json")
    installed = [rattler.PrefixRecord.from_path(path) for path in metadata]
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        # Adding a package must not upgrade the compiler under a finished build.
        locked_packages=installed,
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+")
    args = parser.parse_args()
    try:
        asyncio.run(install(args.prefix, args.specs))
    except rattler.exceptions.SolverError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
