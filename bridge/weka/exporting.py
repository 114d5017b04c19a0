"""One fit as ARFF files and a WEKA command, for someone who has no Python."""

import shlex
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bridge.weka import arff
from bridge.weka.options import join

SCRIPT = """#!/bin/sh
# Needs Java, and WEKA_CLASSPATH set to WEKA's weka.jar.
set -e
cd "$(dirname "$0")"
"${{JAVA:-java}}" -Dfile.encoding=UTF-8 --add-opens=java.base/java.lang=ALL-UNNAMED \\
  -cp "${{WEKA_CLASSPATH:?set it to the path of weka.jar}}" \\
  {command}
"""
DECIMALS = 40  # WEKA rounds to this many places, but never writes more digits than a number has.


def write_fit(
    model: Any, folder: str | PathLike[str], name: str, X: Any, y: Any, X_test: Any, sample_weight: Any
) -> Path:
    """`model` is an unfitted copy, which learns the columns and classes here."""
    training = model._training(X, y, sample_weight)
    test = model._matrix(X_test)
    parts = {"train": (training.x, training.y, training.weights), "test": (test, np.full(len(test), np.nan), None)}
    Path(folder).mkdir(parents=True, exist_ok=True)
    for role, part in parts.items():
        with Path(folder, f"{name}-{role}.arff").open("w", encoding="utf-8", newline="") as file:
            file.write(model._header())
            file.writelines(arff.rows(model.columns_, getattr(model, "levels_", None), *part))
    output = ["weka.classifiers.evaluation.output.prediction.CSV", "-distribution", "-decimals", str(DECIMALS)]
    output += ["-suppress", "-file", f"./{name}-predictions.csv"]
    files = ["-t", f"./{name}-train.arff", "-T", f"./{name}-test.arff"]
    scheme, *options = model.words()
    command = ["weka.Run", "-no-load", scheme, *files, "-force-batch-training", "-classifications", join(output)]
    script = Path(folder, f"{name}.sh")
    script.write_text(SCRIPT.format(command=shlex.join([*command, *options])), encoding="utf-8", newline="")
    return script
