"""Finds R and Java, and builds the closed environment that each one runs in."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from bridge.errors import InputError, SetupError
from bridge.runtime import install
from bridge.runtime.worker import Launch

R_SCRIPTS = Path(str(files("bridge.r_scripts")))
JAVA_SPECS = ["openjdk >=17"]
NETLIB = "com.github.fommil.netlib"  # it warns at start-up unless told to use its Java versions
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def r_specs() -> list[str]:
    """The pinned packages, then those that the user added."""
    lists = [R_SCRIPTS / "packages.txt", _added_packages()]
    lines = [line.strip() for path in lists if path.exists() for line in path.read_text("utf-8").splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def add_r_packages(names: list[str]) -> None:
    """Add CRAN packages, by their R names. The list changes only once they are installed."""
    if _own_rscript():
        raise SetupError("REPLIBRIDGE_R points at your own R, so add packages there, with install.packages().")
    for name in names:
        if not re.fullmatch(r"(r-)?[A-Za-z][A-Za-z0-9._]*", name):
            raise InputError(f"An R package's name holds letters, digits and dots, such as 'ranger'; got {name!r}.")
    present = {spec.removeprefix("!").split()[0] for spec in r_specs()}
    new = sorted({"r-" + name.lower().removeprefix("r-") for name in names} - present)
    _r_prefix([*r_specs(), *new])
    with _added_packages().open("a", encoding="utf-8") as added:
        added.writelines(f"{spec}\n" for spec in new)


def rscript() -> Path:
    return _own_rscript() or _r_prefix(r_specs()) / "bin" / "Rscript"


def r_environment(home: Path) -> dict[str, str]:
    """The user's R set-up is shut out, unless they chose their own R, which then keeps its libraries."""
    if own := _own_rscript():
        # R's launcher works out the library paths that the embedded R needs too.
        names = ["R_HOME", "LD_LIBRARY_PATH", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"]
        values = subprocess.check_output([own, R_SCRIPTS / "print_environment.R", *names], text=True).splitlines()
        found = dict(zip(names, values[-len(names) :], strict=True))
        return {**_r_isolation(home), "PATH": f"{own.parent}:{os.environ.get('PATH', SYSTEM_PATH)}", **found}
    return _prefix_environment(_r_prefix(r_specs()), home)


def r_launch(folder: Path) -> Launch:
    if not _own_rscript():
        return Launch(rscript().with_name("python"), r_environment(folder))
    if not find_spec("rpy2"):
        raise SetupError("REPLIBRIDGE_R needs rpy2 in this Python. Install replibridge with its `system-r` extra.")
    return Launch(Path(sys.executable), r_environment(folder), _import_paths())


def java_home() -> Path:
    """The machine's Java if it is version 11 or later, else conda-forge's."""
    on_path = shutil.which("java")
    for candidate in (os.environ.get("JAVA_HOME"), on_path and Path(on_path).resolve().parents[1]):
        # Before Java 9 this library lay elsewhere, and macOS has a `java` that only offers to install one.
        if candidate and any(Path(candidate).glob("lib/server/libjvm.*")):
            return Path(candidate)
    return install.ensure("Java", JAVA_SPECS, megabytes=200) / "lib" / "jvm"


def java() -> Path:
    return java_home() / "bin" / "java"


def weka_classpath() -> str:
    spec = find_spec("weka")
    assert spec and spec.origin, "python-weka-wrapper3 is a dependency"
    jars = sorted(Path(spec.origin).with_name("lib").glob("*.jar"))
    return os.pathsep.join(str(jar) for jar in jars if not jar.stem.endswith("-src"))


def java_options(home: Path) -> list[str]:
    """Keeps WEKA from the user's settings and packages, and off the network."""
    heap = os.environ.get("REPLIBRIDGE_JAVA_HEAP")
    if heap and not re.fullmatch(r"[1-9]\d*[mMgG]", heap):
        raise InputError(f"REPLIBRIDGE_JAVA_HEAP is a size such as 8g or 512m; got {heap!r}.")
    return [
        f"-Duser.home={home}",
        f"-Djava.io.tmpdir={home}",
        "-Dfile.encoding=UTF-8",
        "-Djava.awt.headless=true",
        "-Dweka.packageManager.loadPackages=false",
        "-Dweka.packageManager.offline=true",
        *(f"-D{NETLIB}.{part}={NETLIB}.F2j{part}" for part in ("ARPACK", "BLAS", "LAPACK")),
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        *([f"-Xmx{heap}"] if heap else []),
    ]


def java_launch(folder: Path) -> Launch:
    environment = {**_isolation(folder), "JAVA_HOME": str(java_home()), "WEKA_HOME": str(folder)}
    environment["WORKER_JAVA_OPTIONS"] = json.dumps(java_options(folder))
    if libraries := os.environ.get("LD_LIBRARY_PATH"):  # this Python itself may need them
        environment["LD_LIBRARY_PATH"] = libraries
    return Launch(Path(sys.executable), environment, _import_paths())


def _added_packages() -> Path:
    return install.home() / "added-r-packages.txt"


def _own_rscript() -> Path | None:
    setting = os.environ.get("REPLIBRIDGE_R")
    if not setting:
        return None
    place = Path(shutil.which(setting) or setting).expanduser().absolute()
    program = place / "bin" / "Rscript" if place.is_dir() else place.with_name("Rscript")
    if not (place.exists() and program.is_file()):
        raise SetupError(
            f"REPLIBRIDGE_R must name an Rscript program or R's home folder; there is no R at {setting!r}."
        )
    return program


def _r_prefix(specs: list[str]) -> Path:
    prefix = install.ensure("R", specs, megabytes=260)
    finished = prefix / "finished"
    if not finished.exists():
        # These steps need R in its final place. They can be repeated, so a kill between them does no harm.
        with FileLock(prefix / "finish.lock"):
            if not finished.exists():
                profile = prefix / "lib/R/etc/Rprofile.site"
                profile.unlink(missing_ok=True)
                shutil.copyfile(R_SCRIPTS / "site_profile.R", profile)
                renew = [prefix / "bin/Rscript", R_SCRIPTS / "renew_builds.R", prefix / "lib/R/library"]
                done = subprocess.run(renew, env=_prefix_environment(prefix, prefix), capture_output=True, text=True)
                if done.returncode:
                    raise SetupError(f"The R in {prefix} does not start: {done.stderr.strip()}")
                finished.touch()
    return prefix


def _prefix_environment(prefix: Path, home: Path) -> dict[str, str]:
    return {**_r_isolation(home), "R_HOME": str(prefix / "lib" / "R"), "PATH": f"{prefix / 'bin'}:{SYSTEM_PATH}"}


def _r_isolation(home: Path) -> dict[str, str]:
    return {**_isolation(home), "R_PROFILE_USER": os.devnull, "R_ENVIRON_USER": os.devnull, "TZ": "UTC"}


def _isolation(home: Path) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")},
        # One thread a worker: runs are parallel by fold, and sums then round alike for any number of jobs.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "PATH": SYSTEM_PATH,
        "HOME": str(home),
        "TMPDIR": "/tmp" if " " in str(home) else str(home),  # R refuses a space here
    }


def _import_paths() -> list[str]:
    """The folders of this Python's packages, which `python -I` may not search."""
    specs = filter(None, map(find_spec, ("numpy", "jpype", "weka", "rpy2")))
    return list({str(Path(folder).parent): None for spec in specs for folder in spec.submodule_search_locations or ()})
