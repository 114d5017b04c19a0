"""The tools themselves, run by hand: no adapter is involved."""

import os
import subprocess
import tempfile
from pathlib import Path

from bridge.runtime import toolchain


def _run(command, folder, environment):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_r(code, folder):
    """What Rscript prints for `code`, run in `folder`."""
    script = Path(folder) / "oracle.R"
    script.write_text(code, encoding="utf-8")
    return _run([toolchain.rscript(), script], folder, toolchain.r_environment(Path(folder)))


def run_weka(*arguments):
    """What WEKA's command line prints, such as for ("weka.classifiers.trees.J48", "-t", path)."""
    with tempfile.TemporaryDirectory() as home:
        java = [toolchain.java(), *toolchain.java_options(Path(home)), "-cp", toolchain.weka_classpath()]
        return _run([*java, *map(str, arguments)], home, {**os.environ, "WEKA_HOME": home})
