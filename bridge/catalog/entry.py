"""What the catalog knows of one method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from sklearn.base import BaseEstimator

Match = Literal["exact", "distribution", "analogue"]


@dataclass(frozen=True)
class Step:
    """One translation step, and the unfitted estimator once it and all earlier steps are applied."""

    text: str
    estimator: BaseEstimator


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Every function here takes the original. Given a fitted one, it copies what the tool drew at random."""

    name: str
    title: str
    # Unfitted prototypes. A selector stands in whichever fields its tasks call for.
    classifier: BaseEstimator | None = None
    regressor: BaseEstimator | None = None
    # Steps that go in front when it is run by name, for a tool that learns nothing from unscaled columns.
    front: tuple[BaseEstimator, ...] = ()
    twin: Callable[[Any], BaseEstimator]
    default: Callable[[Any], BaseEstimator]
    match: Match = "exact"
    # Largest held-out gap in probability, decision value, or standard deviations of y.
    tolerance: float = 1e-9
    tolerance_reason: str = "Both sides do the same arithmetic; only rounding differs."
    differences: str = ""
    # Tells apart entries that share a class, such as lasso and elastic net.
    covers: Callable[[Any], bool] = lambda original: True
    # Where the method depends on a parameter, such as a pasted command: the entry for this very original.
    resolve: Callable[[Any], "Entry"] | None = None
    # (original, twin), unfitted, with both stopping rules tightened; `tolerance` then applies to that pair too.
    tighten: Callable[[Any], tuple[BaseEstimator, BaseEstimator]] | None = None
    # Given the fitted original, X and y: why the problem has no unique answer, if it has none.
    undetermined: Callable[[Any, Any, Any], str | None] | None = None
    # Given the fitted original, X and y: why the twin is known to differ here, if it is.
    expected_gap: Callable[[Any, Any, Any], str | None] | None = None
    # Given the fitted original, and prepared X and y: the steps that lead from the default to the twin.
    steps: Callable[[Any, Any, Any], list[Step]] | None = None
    # Given the fitted original: plain scikit-learn lines that read `X`, `y`, `X_new` and set `prediction`.
    recipe: Callable[[Any], str | None] | None = None

    def for_task(self, task: str | None) -> BaseEstimator | None:
        return self.classifier if task == "classification" else self.regressor
