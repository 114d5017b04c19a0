"""HSIC Lasso: pyHSICLasso, and the native selector."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest, mutual_info_classif, mutual_info_regression

from bridge import hsic, native
from bridge.base import Matrix
from bridge.catalog.entry import Entry, Step
from bridge.tables.outcome import typed_outcome

# As a share of the largest weight. Float32 moves pyHSICLasso's weights by less than this.
NEAR_TIE = 1e-3


def weight_gap(first: Any, second: Any) -> float:
    """The largest difference between two fitted selectors' weights, as a share of the largest weight."""
    weights = np.zeros((2, first.n_features_in_))
    for row, model in zip(weights, (first, second), strict=True):
        row[model.selected_] = model.weights_
    return float(np.ptp(weights, axis=0).max() / weights.max()) if weights.any() else 0.0


def _twin(original: hsic.HSICLasso) -> Any:
    return native.HSICLasso(**original.get_params())


def _mutual_information(X: Matrix, y: Matrix, task: str | None) -> Matrix:
    outcome = typed_outcome(pd.Series(y), task)
    if isinstance(outcome.dtype, pd.CategoricalDtype):
        return mutual_info_classif(X, outcome.cat.codes, random_state=0)
    return mutual_info_regression(X, outcome, random_state=0)


def _default(original: hsic.HSICLasso) -> SelectKBest:
    return SelectKBest(partial(_mutual_information, task=original.task), k=original.n_features)


def _near_tie(original: hsic.HSICLasso, X: Any, y: Any) -> str | None:
    twin = _twin(original).fit(X, y)
    gap = weight_gap(original, twin)
    if np.array_equal(original.selected_, twin.selected_) or gap > NEAR_TIE:
        return None
    return f"A near-tie, which pyHSICLasso's float32 decides: the weights agree to {gap:.0e} of the largest."


def _steps(original: hsic.HSICLasso, X: Any, y: Any) -> list[Step]:
    return [Step("Select columns jointly by HSIC Lasso, not one by one by mutual information.", _twin(original))]


ENTRIES = [
    Entry(
        name="hsic-lasso",
        title="HSIC Lasso",
        classifier=hsic.HSICLasso(task="classification"),
        regressor=hsic.HSICLasso(task="regression"),
        twin=_twin,
        default=_default,
        tolerance_reason="The same columns are selected, so whatever follows them predicts the same.",
        differences=(
            "pyHSICLasso works in float32, so features whose weights nearly tie can change places. "
            "Ranking by mutual information, the default, ignores redundancy between features."
        ),
        expected_gap=_near_tie,
        steps=_steps,
    )
]
