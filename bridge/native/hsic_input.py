"""What both HSIC Lassos share: the parameters, and the guards against input that pyHSICLasso mishandles."""

import os
import warnings
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import check_consistent_length, column_or_1d

from bridge.base import Columns, Matrix, Selector
from bridge.base.settings import check_count
from bridge.errors import InputError, listing, unknown
from bridge.native.hsic_copies import first_of_each
from bridge.tables.outcome import typed_outcome

# pyHSICLasso squares uncentred float32 values, which loses a column whose mean dwarfs its spread,
# and it adds 1e-19 to the spread. Other columns go to it untouched.
LARGEST_OFFSET = 100
SMALLEST_SPREAD = 1e-10
# Standardised columns closer than this, in root mean square, are one column.
COPY_DISTANCE = 1e-6
COVARIATE_KERNELS = ("Gaussian", "Delta")

Selection = tuple[Matrix, Matrix]  # rows of `Problem.values`, best first, and their weights


@dataclass(frozen=True)
class Problem:
    """Guarded input. Variables are rows, as in pyHSICLasso; discrete ones get the delta kernel."""

    values: Matrix
    discrete: Matrix
    sources: Matrix  # each variable's position in X
    y: Matrix
    classes: bool
    covariates: Matrix | None
    block_size: int


class HSICSelector(Selector):
    """Subclasses write `_select`."""

    def __init__(
        self,
        n_features: int = 5,
        B: int = 20,
        M: int = 3,
        discrete_x: bool = False,
        task: str | None = None,
        covars_kernel: str = "Gaussian",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features = n_features
        self.B = B
        self.M = M
        self.discrete_x = discrete_x
        self.task = task
        self.covars_kernel = covars_kernel
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, covariates: Any = None) -> Self:
        """Select for the part of `y` that `covariates`, a table with the rows of X, does not explain."""
        self._fit_together([self], X, y, covariates)
        return self

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]]) -> list[Self]:
        """One fitted copy for each setting. Those that differ only in `n_features` share their kernels."""
        models = [clone(self).set_params(**setting) for setting in settings]
        alike = defaultdict(list)
        for model in models:
            alike[repr({**model.get_params(), "n_features": None})].append(model)
        for group in alike.values():
            group[0]._fit_together(group, X, y, None)
        return models

    def _select(self, problem: Problem, counts: list[int]) -> list[Selection]:
        raise NotImplementedError

    def _fit_together(self, models: list[Self], X: Any, y: Any, covariates: Any) -> None:
        for model in models:
            check_count(model, "n_features", 1)
        problem = self._problem(X, y, covariates)
        counts = [int(model.n_features) for model in models]
        nothing = np.empty(0, dtype=int), np.empty(0)
        selections = self._select(problem, counts) if len(problem.values) else [nothing] * len(models)
        for model, selection in zip(models, selections, strict=True):
            # With no dependence to go by, pyHSICLasso names the first column.
            rows, weights = selection if selection[1].any() else nothing
            model.__dict__.update(vars(self), n_features=model.n_features)
            model.selected_, model.weights_ = problem.sources[rows], weights

    def _problem(self, X: Any, y: Any, covariates: Any) -> Problem:
        check_count(self, "B", 0)
        check_count(self, "M", 1)
        if self.B == 1:
            raise InputError("A block needs at least 2 rows; got B=1. Use B=20, or B=0 for one block of all rows.")
        if self.covars_kernel not in COVARIATE_KERNELS:
            raise unknown("covariate kernel", self.covars_kernel, COVARIATE_KERNELS)
        values, discrete, outcome = self._variables(X, y)
        rows = len(outcome)
        block_size = int(min(self.B or rows, rows))
        if block_size < rows < 2 * block_size:
            warnings.warn(f"Blocks of B={self.B} use only {self.B} of the {rows} rows; B=0 uses all.", stacklevel=4)
        sources = _distinct(values, discrete)
        return Problem(
            values[sources],
            discrete[sources],
            sources,
            outcome,
            self.task_ == "classification",
            None if covariates is None else self._covariates(covariates, outcome),
            block_size,
        )

    def _variables(self, X: Any, y: Any) -> tuple[Matrix, Matrix, Matrix]:
        """X's columns as rows, which of them are discrete, and the outcome."""
        data = self._training(X, y)
        values = np.array(data.x.T, order="C")
        discrete = np.full(len(values), bool(self.discrete_x))
        discrete[list(self.columns_.levels)] = True
        for j in np.flatnonzero(discrete):
            values[j] = pd.factorize(values[j])[0]
        return _within_float32(values), discrete, data.y

    def _outcome(self, y: Any) -> Matrix:
        labels = y if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype) else column_or_1d(y, warn=True)
        outcome = pd.Series(labels, name="y")
        if missing := outcome.isna().sum():
            raise InputError(f"y has {missing} missing values (NaN). Leave those rows out.")
        if outcome.nunique() < 2:
            raise InputError(f"y must vary; it has one class or value in {len(outcome)} sample(s).")
        outcome = typed_outcome(outcome, self.task)
        if isinstance(outcome.dtype, pd.CategoricalDtype):
            self.task_ = "classification"
            return pd.factorize(outcome)[0].astype(float)
        self.task_ = "regression"
        return _within_float32(np.array([outcome], dtype=float))[0]

    def _covariates(self, covariates: Any, outcome: Matrix) -> Matrix | None:
        table = pd.DataFrame(covariates)
        check_consistent_length(table, outcome)
        columns = Columns.learn(table)
        x = columns.encode(table, type(self).__name__)
        if (unusable := ~np.isfinite(x).all(axis=0)).any():
            names = listing(np.array(columns.names)[unusable])
            raise InputError(f"Covariates cannot be missing or infinite; found in column {names}. Impute them first.")
        if (x == x[0]).all():
            return None
        if self.covars_kernel == "Delta":
            return np.unique(x, axis=0, return_inverse=True)[1].reshape(1, -1).astype(float)
        design = columns.design(x).T
        return _within_float32(design.reshape(1, -1).copy()).reshape(design.shape)


def check_memory(needed: float, what: str, remedy: str) -> None:
    present = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > present:
        raise InputError(
            f"{what} needs {needed / 1e9:,.0f} GB, and this machine has {present / 1e9:,.0f} GB. {remedy}."
        )


def _within_float32(values: Matrix) -> Matrix:
    """Shift and scale, in place, the rows that need it. Neither changes a kernel."""
    low, high = values.min(axis=1), values.max(axis=1)
    spread = values.std(axis=1)
    risky = (np.abs(values.mean(axis=1)) > LARGEST_OFFSET * spread) | (spread < SMALLEST_SPREAD)
    for j in np.flatnonzero(risky & (low < high)):
        values[j] = (values[j] - np.median(values[j])) / (high[j] - low[j])
    return values


def _distinct(values: Matrix, discrete: Matrix) -> Matrix:
    """The rows that vary, less each shifted, negated, rescaled or relabelled copy of an earlier one."""
    # On two values the delta and Gaussian kernels coincide; on more, equal numbers give different kernels.
    nominal = discrete & (values.max(axis=1) > 1)
    varies = (values != values[:, :1]).any(axis=1)
    kept = []
    for kind in (nominal, ~nominal):
        rows = np.flatnonzero(kind & varies)
        unit = values[rows]
        unit -= unit.mean(axis=1, keepdims=True)
        unit /= np.sqrt(np.einsum("ij,ij->i", unit, unit))[:, None]
        kept.append(rows[first_of_each(unit, COPY_DISTANCE)])
    return np.sort(np.concatenate(kept))
