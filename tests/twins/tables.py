"""Small real tables, split into training and new rows."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

CLASSES = ["two", "three", "two-wide", "two-factors"]
NUMBERS = ["number", "number-wide", "number-factors"]


class Split(NamedTuple):
    X: Any
    y: Any
    X_new: Any


@cache
def table(name):
    """ "-wide" has more columns than rows; "-factors" has two unordered factors and an ordered one."""
    outcome, _, shape = name.partition("-")
    loader = {"two": load_breast_cancer, "three": load_wine, "number": load_diabetes}[outcome]
    X, y = loader(return_X_y=True, as_frame=True)
    random = np.random.default_rng(0)
    rows = random.permutation(len(y))[:170]
    X, y = X.iloc[rows, :10].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)
    if outcome != "number":
        y = pd.Series(pd.Categorical.from_codes(y, ["z", "a", "m"][: y.max() + 1]))  # not in sorted order
    if shape == "wide":
        X = X.join(pd.DataFrame(random.normal(size=(len(X), 90))).add_prefix("noise"))
    if shape == "factors":
        bins = [pd.qcut(X.iloc[:, j], count, labels=list("dbca")[:count]) for j, count in ((0, 3), (2, 4), (3, 3))]
        X = X.iloc[:, 4:].assign(first=bins[0].cat.as_unordered(), second=bins[1].cat.as_unordered(), grade=bins[2])
    cut = 60 if shape == "wide" else 130
    return Split(X[:cut], y[:cut], X[130:])


def outputs(model, X):
    """What is compared: probabilities, else decision values, else predictions."""
    for method in ("predict_proba", "decision_function", "predict"):
        if hasattr(model, method):
            return getattr(model, method)(X)
    raise TypeError(model)


def gap(first, second, data):
    unit = 1 if is_classifier(first) else np.std(data.y)
    return np.abs(outputs(first, data.X_new) - outputs(second, data.X_new)).max() / unit
