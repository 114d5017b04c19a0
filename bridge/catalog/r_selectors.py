"""caret's selectors: findCorrelation and rfe."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV, SelectorMixin
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.utils.validation import validate_data

from bridge import r
from bridge.base import Matrix
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import namesake
from bridge.catalog.r_caret import caret_port, caret_twin

_DROPPED_PER_STEP = 0.25  # RFECV's one column at a time would take hours on a wide table.


class DropLaterCorrelated(SelectorMixin, BaseEstimator):
    """The usual pandas idiom: drop each column that correlates above `cutoff` with an earlier one."""

    def __init__(self, cutoff: float = 0.9, method: str = "pearson") -> None:
        self.cutoff = cutoff
        self.method = method

    def fit(self, X: Any, y: Any = None) -> Self:
        strengths = pd.DataFrame(validate_data(self, X)).corr(self.method).abs()
        self.support_ = ~np.triu(strengths > self.cutoff, 1).any(axis=0)
        return self

    def _get_support_mask(self) -> Matrix:
        return self.support_


def _correlation_steps(original: Any, X: Any, y: Any) -> list[Step]:
    return [
        Step("of each pair, drop the one with the larger mean correlation", namesake(original, exact=False)),
        Step("below 100 columns, rank again after each drop", namesake(original)),
    ]


def _rfe_twin(original: Any) -> Any:
    twin = namesake(original, estimator=None if original.estimator is None else caret_twin(original.estimator))
    twin.check_settings()
    return twin


def _rfe_default(original: Any) -> RFECV:
    _rfe_twin(original)  # refuses what has no counterpart
    if original.estimator is not None:
        learner = caret_port(original.estimator, original.estimator.tune_grid)
    elif original.functions == "rfFuncs":
        learner = RandomForestRegressor() if original.task == "regression" else RandomForestClassifier()
    else:
        learner = LinearRegression() if original.functions == "lmFuncs" else LogisticRegression()
    return RFECV(learner, step=_DROPPED_PER_STEP, min_features_to_select=int(np.min(original.sizes)))


def _by_forest(original: Any) -> bool:
    return original.functions == "rfFuncs" if original.estimator is None else original.estimator.method == "rf"


def _by_elastic_net(learner: type) -> Any:
    estimator = learner("glmnet", tune_grid={"alpha": 0.1, "lambda": 0.1}, pre_process=("center", "scale"))
    return r.Rfe(estimator=estimator, method="cv", number=5)


ENTRIES = [
    Entry(
        name="find-correlation",
        title="Correlation filter (caret)",
        classifier=r.FindCorrelation(),
        regressor=r.FindCorrelation(),
        twin=namesake,
        default=lambda original: DropLaterCorrelated(original.cutoff, original.method),
        tolerance_reason="Both sides keep the same columns.",
        differences=(
            "scikit-learn has no such filter. Of two correlated columns caret drops the one that correlates more with "
            "the rest, by one rule below 100 columns and by another from there on."
        ),
        steps=_correlation_steps,
    ),
    Entry(
        name="rfe",
        title="Recursive feature elimination (caret); by name, with an elastic net",
        classifier=_by_elastic_net(r.CaretClassifier),
        regressor=_by_elastic_net(r.CaretRegressor),
        covers=lambda original: not _by_forest(original),
        twin=_rfe_twin,
        default=_rfe_default,
        tolerance_reason="With the same seed both sides draw the same resamples and keep the same columns.",
        differences=(
            "caret ranks the columns once in each resample, tries only the given sizes, and fills the best size by "
            "mean importance. scikit-learn ranks again at every step, and ends with one elimination on all rows."
        ),
    ),
    Entry(
        name="rfe-forest",
        title="Recursive feature elimination with a forest (caret)",
        classifier=r.Rfe(method="cv", number=3, task="classification", extra={"ntree": 100}),
        regressor=r.Rfe(method="cv", number=3, task="regression", extra={"ntree": 100}),
        covers=_by_forest,
        twin=_rfe_twin,
        default=_rfe_default,
        match="distribution",
        tolerance_reason="The forests draw different random numbers, so they are compared over several seeds.",
        expected_gap=lambda original, X, y: "The size that a forest keeps jumps from seed to seed, in R too.",
        differences="As rfe. caret ranks by permutation importance, and scikit-learn by the fall in impurity.",
    ),
]
