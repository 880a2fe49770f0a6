"""Installs conda-forge packages into a prefix with py-rattler, where there is no conda client."""

import argparse
import asyncio
from pathlib import Path

import rattler


async def create_prefix(prefix: Path, specs: list[str]) -> None:
    # Plain strings are parsed strictly, which refuses the clients' NAME=VERSION=BUILD form.
    wanted = [rattler.MatchSpec(spec, strict=False) for spec in specs]
    records = await rattler.solve(
        ["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+", metavar="NAME=VERSION[=BUILD]")
    options = parser.parse_args()
    asyncio.run(create_prefix(options.prefix, options.specs))


if __name__ == "__main__":
    main()
