"""A Result on disk: Parquet tables beside provenance.json."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from bridge.errors import InputError
from bridge.results.folder import PRIVATE, stored_identity, writing
from bridge.results.pickles import Pickles
from bridge.results.schema import FORMAT_VERSION, TABLES

if TYPE_CHECKING:
    from bridge.results.result import Result

PROVENANCE = "provenance.json"
PICKLED = ("models", "inputs")


def write(result: "Result", folder: Path) -> None:
    """Write everything aside, then move it in. provenance.json goes last, as the sign of a whole result."""
    draft = folder / PRIVATE / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    with writing(folder):
        try:
            _write_draft(result, draft)
            (folder / PROVENANCE).unlink(missing_ok=True)
            for path in sorted(draft.rglob("*"), key=lambda path: path == draft / PROVENANCE):
                if path.is_file():
                    target = folder / path.relative_to(draft)
                    target.parent.mkdir(exist_ok=True)
                    path.replace(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def read(folder: Path) -> dict[str, Any]:
    """The fields of the Result saved in `folder`."""
    if not (folder / PROVENANCE).is_file():
        remedy = "Run its command again to finish it" if (folder / PRIVATE).exists() else "Give a run's output folder"
        raise InputError(f"{str(folder)!r} holds no finished run, as it has no {PROVENANCE}. {remedy}.")
    try:
        provenance = json.loads((folder / PROVENANCE).read_bytes())
        if (version := provenance["format_version"]) <= FORMAT_VERSION:
            return {
                **{name: _read_table(folder / f"{name}.parquet") for name in TABLES},
                **{name: Pickles.at(folder / name) for name in PICKLED},
                "details": {name: _read_table(_detail(folder, name)) for name in provenance.pop("details", [])},
                "provenance": provenance,
                "identity": stored_identity(folder),
            }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"The run in {str(folder)!r} is damaged ({error}). Copy or run it again.") from error
    raise InputError(
        f"{str(folder)!r} has result format {version}, and this replibridge reads up to {FORMAT_VERSION}. "
        "Upgrade replibridge to open it."
    )


def plain(value: Any) -> Any:
    """The nearest thing that JSON can hold."""
    if isinstance(value, np.generic | np.ndarray | pd.Index):
        return value.tolist()
    return None if value is pd.NA else str(value)


def _write_draft(result: "Result", draft: Path) -> None:
    (draft / "details").mkdir(parents=True)
    for name in TABLES:
        _write_table(getattr(result, name), draft / f"{name}.parquet")
    for name, table in result.details.items():
        _write_table(table, _detail(draft, name))
    for name in PICKLED:
        getattr(result, name).write(draft / name)
    provenance = {"format_version": FORMAT_VERSION, **result.provenance, "details": list(result.details)}
    (draft / PROVENANCE).write_text(json.dumps(provenance, indent=2, default=plain, ensure_ascii=False), "utf-8")


def _detail(folder: Path, name: str) -> Path:
    return folder / "details" / f"{quote(name, safe='')}.parquet"


def _write_table(table: pd.DataFrame, path: Path) -> None:
    """A Parquet column has one type, so a column that mixes numbers and text is written as JSON."""
    mixed = [
        j
        for j, (_, column) in enumerate(table.items())
        if column.dtype == object and pd.api.types.infer_dtype(column).startswith(("mixed", "unknown"))
    ]
    stored = table.copy(deep=False)
    for j in mixed:
        stored.isetitem(j, [json.dumps(value, default=plain, ensure_ascii=False) for value in table.iloc[:, j]])
    stored.attrs = {"json_columns": mixed}
    stored.to_parquet(path)


def _read_table(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    for j in table.attrs.pop("json_columns", []):
        table.isetitem(j, pd.Series([json.loads(text) for text in table.iloc[:, j]], table.index, dtype=object))
    return table
