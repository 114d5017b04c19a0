"""Pipeline steps that put a model to another use. Each is fitted on training rows only."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone

from bridge.base import Matrix, QuickParameters
from bridge.evaluation.filters import FScoreFilter
from bridge.evaluation.folds import inner_splits
from bridge.evaluation.grouping import names_groups
from bridge.tables.frames import with_columns


class _Around(QuickParameters):
    """Holds one model, shows what it chose, and lets it serve a grid from one fit."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self.model_ = clone(self.model).fit(X, self._outcome(y), **self._groups("fit", groups))
        return self

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]], groups: Any = None) -> list[Self]:
        shared, models = clone(self), [setting["model"] for setting in settings]
        outcome, grouping = shared._outcome(y), self._groups("fit", groups)
        if hasattr(self.model, "fit_grid") and grouping.keys() == self._groups("fit_grid", groups).keys():
            fitted = shared.model.fit_grid(X, outcome, [model.get_params(deep=False) for model in models], **grouping)
        else:
            fitted = [clone(model).fit(X, outcome, **grouping) for model in models]
        copies = [copy(shared) for _ in models]
        for member, model, own in zip(copies, models, fitted, strict=True):
            member.model, member.model_ = model, own
        return copies

    def __getattr__(self, name: str) -> Any:
        if name in ("selected_", "weights_", "tuned_") and "model_" in vars(self):
            return getattr(self.model_, name)
        raise AttributeError(name)

    def _outcome(self, y: Any) -> Any:
        return y

    def _groups(self, method: str, groups: Any) -> dict[str, Any]:
        return {"groups": groups} if groups is not None and names_groups(type(self.model), method) else {}


class SelectedBy(_Around):
    """Keep the columns that a sparse model, such as the lasso, uses."""

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.iloc[:, np.sort(self.selected_)]


class StandardOutcome(RegressorMixin, _Around):
    """Fit to the standardised outcome: CVST has no intercept, and one grid of penalties then suits any units."""

    def predict(self, X: Any) -> Matrix:
        return self.model_.predict(X) * self.spread_ + self.centre_

    def _outcome(self, y: Any) -> Matrix:
        values = np.asarray(y, dtype=float)
        self.centre_, self.spread_ = values.mean(), values.std(ddof=1) or 1.0
        return (values - self.centre_) / self.spread_


class FlatAsCategory(BaseEstimator):
    """A column with one value throughout a class becomes a category: whether a row has that value.

    klaR's naive Bayes refuses such a number, and any rare level of a coded category is one.
    """

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        by_class = X.groupby(np.asarray(y))
        low, high = by_class.min(), by_class.max()
        self.flat_ = low.where(low == high).min().dropna().to_dict()
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        flags = {name: pd.Categorical(X[name] == value, [False, True]) for name, value in self.flat_.items()}
        return with_columns(X, flags)


class BestPrefix(BaseEstimator):
    """Rank columns by F score, and keep the top 1, 2, ... with the best pooled CV accuracy; on a tie, the fewest."""

    def __init__(self, model: Any, cv: Any = 5) -> None:
        self.model = model
        self.cv = cv

    def fit(self, X: pd.DataFrame, y: pd.Series, groups: Any = None) -> Self:
        ranking = FScoreFilter(X.shape[1]).fit(X, y)
        x, codes = X.to_numpy(), pd.Categorical(y).codes
        splits = inner_splits(self.cv, X, y, groups, classify=True, random_state=None)

        def accuracy(columns: Matrix) -> float:
            part = x[:, np.sort(columns)]
            hits = [clone(self.model).fit(part[a], codes[a]).predict(part[b]) == codes[b] for a, b in splits]
            return float(np.concatenate(hits).mean())

        order = ranking.selected_
        curve = [accuracy(order[:k]) for k in range(1, len(order) + 1)]
        self.selected_ = order[: int(np.argmax(curve)) + 1]
        self.weights_ = ranking.scores_[self.selected_]
        table = {"k": range(1, len(order) + 1), "feature": X.columns[order], "f_score": ranking.scores_[order]}
        self.details_ = {"top_k": pd.DataFrame(table).assign(accuracy=curve)}
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.iloc[:, np.sort(self.selected_)]
