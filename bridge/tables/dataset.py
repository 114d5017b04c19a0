"""One analysis-ready table, and what was decided on the way to it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xxhash

from bridge.errors import listing
from bridge.tables.frames import columns_at, is_number


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features, outcome and groups, indexed by sample.

    `X` holds float64 and categorical columns. `y` is categorical for classes, float for a numeric outcome, and None
    for a cohort without one. `options` are the arguments with which `read` repeats this reading on other files.
    """

    X: pd.DataFrame
    y: pd.Series | None = None
    groups: pd.Series | None = None
    blocks: dict[str, list[str]] = field(default_factory=dict)
    covariates: list[str] = field(default_factory=list)
    positive: Any = None
    notes: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def task(self) -> str | None:
        if self.y is None:
            return None
        return "classification" if isinstance(self.y.dtype, pd.CategoricalDtype) else "regression"

    @property
    def classes(self) -> dict[Any, int]:
        """Each label's number of samples, in level order; empty unless the outcome is classes."""
        if self.y is None or self.task != "classification":
            return {}
        counts = self.y.value_counts(sort=False)
        return dict(zip(counts.index.tolist(), counts.tolist(), strict=True))

    @cached_property
    def categorical(self) -> list[str]:
        return self.X.columns[~is_number(self.X)].tolist()

    @cached_property
    def missing_cells(self) -> int:
        return int(self.X.isna().to_numpy().sum())

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the samples, features, outcome and groups, with their order."""
        digest = xxhash.xxh3_128(repr((self.X.index.tolist(), self.X.columns.tolist())).encode())
        numeric = is_number(self.X)
        digest.update(np.ascontiguousarray(self.X.loc[:, numeric].to_numpy(dtype=float).T).data)
        for column in [*columns_at(self.X, ~numeric), self.y, self.groups]:
            if column is not None:
                values = pd.Categorical(column)
                digest.update(repr((column.name, values.categories.tolist())).encode() + values.codes.tobytes())
        return digest.hexdigest()

    def describe(self) -> list[str]:
        """How the data were understood, in a few lines."""
        lines = [self._size_line(), *self._outcome_lines()]
        if len(self.blocks) > 1:
            lines.append("Blocks: " + ", ".join(f"{name} ({len(c):,})" for name, c in self.blocks.items()) + ".")
        if self.covariates:
            lines.append(f"Covariates: {listing(self.covariates)}.")
        if self.groups is not None:
            lines.append(f"Groups: {self.groups.nunique():,} in {self.groups.name!r}; each stays within one fold.")
        return [*lines, *self.notes]

    def _size_line(self) -> str:
        kinds = f" ({len(self.categorical):,} categorical)" if self.categorical else ""
        missing = f"; {self.missing_cells:,} of {self.X.size:,} values missing" if self.missing_cells else ""
        return f"{counted(len(self.X), 'sample')}, {counted(self.X.shape[1], 'feature')}{kinds}{missing}."

    def _outcome_lines(self) -> list[str]:
        if self.y is None:
            return []
        if self.task == "regression":
            return [f"Outcome {self.y.name!r}: a number from {self.y.min():.4g} to {self.y.max():.4g}."]
        counts = ", ".join(f"{label} ({count:,})" for label, count in self.classes.items())
        positive = "no class is positive" if self.positive is None else f"the positive class is {str(self.positive)!r}"
        return [f"Outcome {self.y.name!r}: {counts}; {positive}."]

    def __repr__(self) -> str:
        return "\n".join(self.describe())
