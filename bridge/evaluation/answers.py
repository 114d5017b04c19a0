"""What a fitted model says about new rows, in one form for every model."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_regressor
from sklearn.svm import SVC, NuSVC

from bridge.base import Estimator, Margins, Probabilities
from bridge.errors import InputError, listing
from bridge.evaluation.cache import SMALL, current_cache
from bridge.evaluation.pipelines import chosen_steps, innermost_steps, is_sampler
from bridge.evaluation.preparation import Preparation
from bridge.evaluation.rows import Outcome, copied


@dataclass(frozen=True, eq=False)
class Answers:
    """`probabilities` has a column for each of the outcome's classes."""

    predicted: Any = None
    score: Any = None
    probabilities: Any = None

    def arguments(self, truth: np.ndarray, outcome: Outcome) -> tuple[Any, ...]:
        """As the functions in `metrics` take them."""
        return outcome.task, truth, self.predicted, self.score, self.probabilities, outcome.classes, outcome.positive


def forward(step: Any, X: Any) -> Any:
    """New rows through one fitted step. Samplers act on training rows only."""
    return X if is_sampler(step) else step.transform(copied(X))


def forward_once(step: Any, X: Any) -> Any:
    """As `forward`. Models that share one of our own steps share its output too, which must not be changed."""
    if not isinstance(step, Estimator | Preparation):
        return forward(step, X)
    cache, key = current_cache(), f"forward {id(step)} {id(X)}"
    if (known := cache.recall(key)) is None:
        known = step.transform(X), step, X  # these keep their ids from being used again
        cache.remember(key, known, SMALL + 16 * int(np.size(X)))
    return known[0]


def answer(model: Any, X: Any, outcome: Outcome, *, labels: bool = True, scores: bool = True) -> Answers:
    *transformers, last = (step for _, step in chosen_steps(model))
    for step in transformers:
        X = forward(step, X)
    if outcome.classes is None:
        numbers = _finite(np.asarray(last.predict(X), dtype=float).reshape(np.shape(X)[0]))
        return Answers(numbers, numbers)
    predicted = np.ravel(last.predict(X)) if labels else None
    if predicted is not None and (strange := set(predicted.tolist()).difference(outcome.classes)):
        raise InputError(f"The model must predict one of {listing(outcome.classes)}, but gave {listing(strange, 3)}.")
    if not scores:
        return Answers(predicted)
    method = score_method(last)
    if getattr(last, "decision_function_shape", None) == "ovo":  # a column per pair of classes is no score
        last = copy.copy(last).set_params(decision_function_shape="ovr")
    probabilities = _per_class(last, last.predict_proba(X), outcome, 0.0) if hasattr(last, "predict_proba") else None
    if method == "predict_proba" and probabilities is not None:
        values = probabilities
    elif method == "predict":
        values = np.ravel(last.predict(X))[:, None] == np.array(outcome.classes, dtype=object)
    else:
        values = _per_class(last, getattr(last, method)(X), outcome, -np.inf)
    if len(outcome.classes) == 2:
        return Answers(predicted, values[:, outcome.classes.index(outcome.positive)].astype(float), probabilities)
    return Answers(predicted, values.astype(float), probabilities)


def score_method(model: Any) -> str:
    """Probabilities where there are any, but decision values for SVMs, whose probabilities are random."""
    if named := getattr(model, "score_method", None):
        return named
    methods = ["predict_proba", "decision_function"]
    if isinstance(model, SVC | NuSVC | Margins) and not isinstance(model, Probabilities):
        methods.reverse()
    return next((method for method in methods if hasattr(model, method)), "predict")


def _per_class(model: Any, values: Any, outcome: Outcome, absent: float) -> np.ndarray:
    """Columns in the outcome's order, with `absent` for a class that the training rows lacked."""
    values = _finite(np.asarray(values, dtype=float))
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    known = np.asarray(model.classes_).tolist() if hasattr(model, "classes_") else sorted(outcome.classes or [])
    if known == outcome.classes:
        return values
    padded = np.column_stack([values, np.full(len(values), absent)])
    return padded[:, [known.index(label) if label in known else -1 for label in outcome.classes or []]]


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise ValueError("The model's predictions hold missing or infinite values.")
    return values


class BaseRate(BaseEstimator):
    """Takes the place of `model` when no feature was selected, and answers by the same methods."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: Any) -> Self:
        model = innermost_steps(self.model)[-1]
        self.score_method_, self.has_probabilities_ = score_method(model), hasattr(model, "predict_proba")
        if is_regressor(model):
            self.constant_ = np.mean(y)
        else:
            self.classes_, counts = np.unique(np.asarray(y), return_counts=True)
            self.constant_, self.rates_ = self.classes_[counts.argmax()], counts / counts.sum()
        return self

    @property
    def score_method(self) -> str:
        return self.score_method_

    def predict(self, X: Any) -> np.ndarray:
        return pd.Series([self.constant_] * np.shape(X)[0]).to_numpy()

    @property
    def predict_proba(self) -> Any:
        if not self.has_probabilities_:
            raise AttributeError("predict_proba")
        return self._rates

    def decision_function(self, X: Any) -> np.ndarray:
        margins = 2 * self._rates(X) - 1
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def _rates(self, X: Any) -> np.ndarray:
        return np.tile(self.rates_, (np.shape(X)[0], 1))
