"""A run as files and scripts with which a reviewer repeats the originals' predictions, without Python."""

import re
import shlex
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from bridge.comparison import gaps
from bridge.comparison.original import Original
from bridge.errors import FolderTaken, InputError, unknown
from bridge.evaluation.grouping import names_groups
from bridge.evaluation.pipelines import innermost_steps
from bridge.results import Result, load
from bridge.results.folder import Location
from bridge.results.schema import KEYS

RUNNERS = {".R": '"${RSCRIPT:-Rscript}"', ".sh": "sh"}


def export(run: Result | Location, out: Location, models: Sequence[str] | None = None) -> Path:
    """Write, for each R or WEKA model and each fold, the prepared data and a script that fits and predicts."""
    result, folder = run if isinstance(run, Result) else load(run), Path(out).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FolderTaken(f"The export needs a new or empty folder, and {str(out)!r} is not. Choose another.")
    originals = _exportable(result, models)
    folder.mkdir(parents=True, exist_ok=True)
    index: list[dict[str, Any]] = []
    commands, varied = [], [key for key in KEYS[2:] if result.summary[key].nunique() > 1]
    for original in originals:
        labels = dict(zip(KEYS, original.keys, strict=True))
        stem = re.sub(r"[^A-Za-z0-9]+", "-", " ".join(labels[key] for key in ["model", *varied])).strip("-") or "model"
        stem += f"-{len(index)}" * any(row["name"].startswith(f"{stem}-repeat") for row in index)
        for (repeat, fold), expected in gaps.rows_of(result.predictions, original.keys).groupby(gaps.FOLD):
            stage, name = original.stages(original.folds[repeat, fold])[-1], f"{stem}-repeat{repeat}-fold{fold}"
            if not stage.is_original:  # nothing was selected, so the base rate stood in
                continue
            groups = {"groups": stage.groups} if stage.groups is not None and names_groups(type(stage.fitted)) else {}
            script = stage.fitted.export(folder, name, stage.X, stage.y, stage.X_test, **groups)
            _write(expected.loc[:, "sample":].dropna(axis=1, how="all"), folder / f"{name}-expected.csv")
            index.append(labels | {"repeat": repeat, "fold": fold, "name": name})
            commands.append(f"{RUNNERS[script.suffix]} {shlex.quote(script.name)}")
    _write(pd.DataFrame(index), folder / "index.csv")
    _write(result.folds, folder / "folds.csv")
    (folder / "run.sh").write_text("\n".join(["set -e", 'cd "$(dirname "$0")"', *commands, ""]), "utf-8")
    versions = "".join(f"  {name} {version}\n" for name, version in result.provenance["versions"].items())
    guide = files("bridge.comparison").joinpath("export_guide.txt").read_text("utf-8")
    (folder / "README.txt").write_text(guide + versions, "utf-8")
    return folder


def _exportable(result: Result, models: Sequence[str] | None) -> list[Original]:
    able = [
        each for each in Original.all_in(result) if hasattr(innermost_steps(each.candidate.estimator)[-1], "export")
    ]
    if not able:
        raise InputError("Only R and WEKA models can be exported, and this run has none. Use the original toolchain.")
    names = list(dict.fromkeys(each.candidate.model for each in able))
    for name in set(models or ()).difference(names):
        raise unknown("R or WEKA model in this run", name, names)
    return [each for each in able if not models or each.candidate.model in models]


def _write(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, index=False)
