"""Balancing classes with synthetic training rows."""

from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC
from sklearn.base import BaseEstimator

from bridge.base import Columns, Matrix
from bridge.errors import InputError, listing

MOST_NEIGHBOURS = 5


class Oversample(BaseEstimator):
    """Bring every class up to the largest: by SMOTE for numbers, SMOTEN for categories, and SMOTENC for a mixture.

    The real rows come first, and unchanged. A class too small for five neighbours uses fewer, and a lone row is
    copied. In a pipeline it acts on training rows only.
    """

    takes_categories = True

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        columns = Columns.learn(X)
        x, labels = columns.encode(X, "Oversample"), y if isinstance(y, pd.Series) else pd.Series(y)
        self.n_features_in_ = columns.count
        _check(x, labels, columns)
        codes = pd.factorize(labels, sort=True)[0]
        sizes = np.bincount(codes)
        if sizes.min() == sizes.max():
            return X, y
        lone = np.flatnonzero(sizes[codes] == 1)
        rows = np.concatenate([np.arange(len(x)), lone])
        flags = [j for j, dtype in enumerate(X.dtypes) if dtype.kind == "b"] if isinstance(X, pd.DataFrame) else []
        sampler = self._sampler(sorted([*columns.levels, *flags]), columns.count, max(sizes.min() - 1, 1))
        x, new_codes = sampler.fit_resample(x[rows], codes[rows])
        labels = labels.iloc[np.unique(codes, return_index=True)[1][new_codes]].reset_index(drop=True)
        return _like(X, x, columns), labels if isinstance(y, pd.Series) else labels.to_numpy()

    def _sampler(self, categorical: list[int], width: int, others: int) -> Any:
        settings = {"k_neighbors": int(min(others, MOST_NEIGHBOURS)), "random_state": self.random_state}
        if not categorical:
            return SMOTE(**settings)
        return SMOTEN(**settings) if len(categorical) == width else SMOTENC(categorical, **settings)


def _check(x: Matrix, labels: pd.Series, columns: Columns) -> None:
    if len(labels) != len(x) or labels.isna().any():
        raise InputError(f"Oversampling needs a class for each of the {len(x)} rows; y has {labels.count()}.")
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise InputError("Oversampling balances classes, but y is continuous. Leave this step out.")
    if (gaps := ~np.isfinite(x).all(axis=0)).any():
        names = listing(np.array(columns.names)[gaps])
        raise InputError(f"Oversampling cannot take missing or infinite values; found in {names}. Impute them first.")


def _like(X: Any, x: Matrix, columns: Columns) -> Any:
    """`x` as the kind of table that `X` is."""
    table = pd.DataFrame(np.asarray(x, dtype=float), columns=columns.labels)
    for j, dtype in enumerate(pd.DataFrame(X).infer_objects().dtypes):
        if j in columns.levels:
            table.isetitem(j, pd.Series(columns.levels[j].take(x[:, j].astype(int)), dtype=dtype))
        elif dtype != np.float64:
            table.isetitem(j, pd.Series(x[:, j].round() if dtype.kind in "iu" else x[:, j]).astype(dtype))
    return table if isinstance(X, pd.DataFrame) else table.to_numpy()
