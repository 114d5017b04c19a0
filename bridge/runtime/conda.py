"""Builds one conda prefix. It runs as a process of its own, as rattler's threads survive neither fork nor exit."""

import asyncio
import json
import os
import re
import shutil
import sys
from pathlib import Path

import rattler
from filelock import FileLock
from rattler.exceptions import SolverError

# r-base asks for a gigabyte of compilers, which only building packages from source needs.
COMPILERS = re.compile(
    r"(gcc|gxx|gfortran|binutils|clang|clangxx|cctools|ld64)(_impl)?_(linux|osx)-.*"
    r"|(sysroot|kernel-headers|libgcc-devel|libstdcxx-devel)_.*|libsanitizer"
)
UNSOLVED = "!"
NETWORK_REMEDY = (
    "Check the network and the free disk space, then run `replibridge setup`. Behind a firewall, set HTTPS_PROXY, "
    "or set REPLIBRIDGE_CHANNEL to a mirror of conda-forge."
)


async def download(specs: list[str], channel: str, cache: Path, staging: Path, final: str) -> None:
    gateway = rattler.Gateway(cache_dir=cache / "index")
    solved = [spec for spec in specs if not spec.startswith(UNSOLVED)]
    records = await rattler.solve([channel], solved, gateway, virtual_packages=rattler.VirtualPackage.detect())
    for spec in (spec.removeprefix(UNSOLVED).strip() for spec in specs if spec not in solved):
        # Plain R code runs anywhere, whichever platform it was packed for.
        found = await gateway.query([channel], ["noarch", "linux-64"], [spec], recursive=False)
        builds = [record for subdir in found for record in subdir]
        if not builds:
            raise LookupError(f"{channel} has no {spec}")
        records.append(max(builds))
    wanted = [record for record in records if not COMPILERS.fullmatch(record.name.normalized)]
    await rattler.install(wanted, staging, cache_dir=cache / "packages", alternative_target_prefix=final)


def build(prefix: Path, final: str, specs: list[str], channel: str) -> None:
    """A killed build leaves only the staging folder, which the next one clears."""
    staging = prefix.with_name("staging")
    with FileLock(prefix.with_name("install.lock")):
        if not prefix.exists():
            shutil.rmtree(staging, ignore_errors=True)
            asyncio.run(download(specs, channel, prefix.with_name("downloads"), staging, final))
            staging.rename(prefix)


def main() -> int:
    order = json.loads(sys.argv[1])
    try:
        build(Path(order["prefix"]), order["final"], order["specs"], order["channel"])
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        cause = " ".join(str(error).split())[:400].rstrip(".")
        unsolvable = isinstance(error, SolverError | LookupError)
        remedy = "Check the package's name, and REPLIBRIDGE_CHANNEL if it is set." if unsolvable else NETWORK_REMEDY
        print(f"{cause}. {remedy}", flush=True)
        return 1
    return 0


if __name__ == "__main__":
    os._exit(main())
