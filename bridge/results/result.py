"""The one result type of every toolchain and command."""

import uuid
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from bridge.errors import InputError
from bridge.results import files
from bridge.results.combining import merge_provenance, stack
from bridge.results.folder import Location, held_identity, hold
from bridge.results.pickles import Pickles
from bridge.results.schema import KEYS, PUBLISHED, TABLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HEADLINE_METRICS = ["auc", "accuracy", "correlation", "rmse"]


def _empty(name: str) -> Any:
    return lambda: pd.DataFrame(columns=TABLES[name])


@dataclass(repr=False, eq=False)
class Result:
    """Tidy tables of one run, with the record of how they were made.

    `models` maps (model, toolchain, arm, outcome, blocks) to the final model, fitted on all rows. `inputs` maps
    the same keys to the Candidate, and each outcome's name to its Dataset. Both are unpickled only on look-up.
    """

    predictions: pd.DataFrame = field(default_factory=_empty("predictions"))
    scores: pd.DataFrame = field(default_factory=_empty("scores"))
    selections: pd.DataFrame = field(default_factory=_empty("selections"))
    tuning: pd.DataFrame = field(default_factory=_empty("tuning"))
    messages: pd.DataFrame = field(default_factory=_empty("messages"))
    summary: pd.DataFrame = field(default_factory=_empty("summary"))
    agreement: pd.DataFrame = field(default_factory=_empty("agreement"))
    folds: pd.DataFrame = field(default_factory=_empty("folds"))
    tests: pd.DataFrame = field(default_factory=_empty("tests"))
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    models: Pickles = field(default_factory=Pickles)
    inputs: Pickles = field(default_factory=Pickles)
    identity: dict[str, str] | None = field(default=None, init=False)  # lets it be saved again where it was saved

    def save(self, folder: Location) -> Path:
        """Write to a folder that is new, empty or this result's own, and return its path."""
        with self._holding(folder) as path:
            files.write(self, path)
        for name in files.PICKLED:  # files that were to be read on demand may just have been replaced
            pickles = getattr(self, name)
            if any(isinstance(packed, Path) for packed in pickles.packed.values()):
                setattr(self, name, Pickles.at(path / name))
        return path

    def report(self, folder: Location) -> Path:
        """Write report.html, figures/ and tables.xlsx to a folder such as `save` takes, and return the page's path."""
        from bridge import report

        with self._holding(folder) as path:
            return report.write(self, path)

    def figures(self) -> dict[str, "Figure"]:
        """The report's figures, under the names of their files."""
        from bridge import report

        return report.figures(self)

    def _repr_html_(self) -> str:
        from bridge import report

        return report.notebook_html(self)

    def _holding(self, folder: Location) -> AbstractContextManager[Path]:
        held = held_identity(folder)
        self.identity = held or self.identity or {"saved result": uuid.uuid4().hex}
        return nullcontext(Path(folder).expanduser().resolve()) if held else hold(folder, self.identity)

    @classmethod
    def combine(cls, results: Iterable["Result"]) -> Self:
        """Join runs on other outcomes, arms or models. Their tests are kept as they are, and none is added."""
        parts = list(results)
        if not parts:
            raise InputError("Combining needs at least one result; none was given.")
        rows = stack([part.summary[KEYS].drop_duplicates() for part in parts])
        if rows.duplicated().any():
            twice = ", ".join(map(str, rows[rows.duplicated()].iloc[0]))
            raise InputError(f"Results to combine must hold different models, but two hold ({twice}). Rename one.")
        tables: dict[str, Any] = {name: stack([getattr(part, name) for part in parts]) for name in TABLES}
        tables["folds"] = tables["folds"].drop_duplicates(ignore_index=True)
        if tables["folds"].duplicated(["arm", "outcome", "repeat", "fold", "role", "position"]).any():
            raise InputError("Results on one outcome and arm must share their folds. Use the same data, cv and seed.")
        tables["summary"] = tables["summary"].sort_values(
            "arm", key=lambda arm: arm == PUBLISHED, kind="stable", ignore_index=True
        )
        names = dict.fromkeys(name for part in parts for name in part.details)
        return cls(
            **tables,
            details={name: stack([part.details[name] for part in parts if name in part.details]) for name in names},
            provenance=merge_provenance([part.provenance for part in parts]),
            models=Pickles({key: packed for part in parts for key, packed in part.models.packed.items()}),
            inputs=Pickles({key: packed for part in parts for key, packed in part.inputs.packed.items()}),
        )

    def __repr__(self) -> str:
        rows = self.summary[self.summary["metric"].isin(HEADLINE_METRICS)]
        if rows.empty:
            return f"Result with {len(self.predictions):,} predictions and no summary"
        keys = [key for key in KEYS if key == "model" or rows[key].nunique() > 1 or (rows[key] == PUBLISHED).any()]
        table = rows[[*keys, "metric", "estimate", "low", "high"]].to_string(index=False, float_format="%.3f")
        noted = rows[rows["note"].fillna("") != ""].drop_duplicates(KEYS)
        notes = [f"{', '.join(map(str, row[keys]))}: {row['note']}" for _, row in noted.iterrows()]
        return "\n".join([table, *notes])


def load(folder: Location) -> Result:
    """Read a saved run. Nothing is unpickled, so a stranger's run is safe to load."""
    fields = files.read(Path(folder).expanduser().resolve())
    identity = fields.pop("identity")
    result = Result(**fields)
    result.identity = identity
    return result
