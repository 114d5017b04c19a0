"""caret's resamples, drawn as R draws them, and its measures of a model on the rows left out."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from bridge.base import Matrix, Training
from bridge.errors import unknown
from bridge.native.r_random import RRandom

RESAMPLING = ("boot", "cv", "repeatedcv")
_CLASS_METRICS, _NUMBER_METRICS = ("Accuracy", "Kappa", "ROC"), ("RMSE", "MAE", "Rsquared")


def resamples(
    data: Training, labels: Matrix | None, method: str, number: int | None, repeats: int | None, random: RRandom
) -> list[tuple[Matrix, Matrix]]:
    """Training and held-out rows. `labels` names the classes; groups always give folds that keep them whole."""
    if method not in RESAMPLING:
        raise unknown("resampling method with a twin", method, RESAMPLING)
    n = len(data.y)
    if data.groups is not None:
        folds = [random.folds(n, number or 10, data.groups) for _ in range(repeats or 1)]
    elif method == "boot":
        draws = [np.sort(random.sample(n, n, replace=True)) for _ in range(number or 25)]
        return [(rows, np.setdiff1d(np.arange(n), rows)) for rows in draws if len(set(rows)) < n]
    else:
        strata = _bins(data.y, number or 10) if labels is None else labels.astype(str)[data.y]
        folds = [_stratified(strata, number or 10, random) for _ in range(method == "cv" or repeats or 1)]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for fold in folds for k in np.unique(fold)]


def _bins(y: Matrix, count: int) -> Matrix:
    """Up to four quantile bins under R's names for them, as those set the order of drawing."""
    breaks = np.unique(np.quantile(y, np.linspace(0, 1, min(max(len(y) // count, 2), 5))))
    for digits in range(3, 13):
        if len(set(ends := [f"{end:.{digits}g}" for end in breaks])) == len(breaks):
            break
    names = [f"{'(' if i else '['}{ends[i]},{ends[i + 1]}]" for i in range(len(ends) - 1)] or [""]
    return np.array(names)[np.maximum(breaks.searchsorted(y) - 1, 0)]


def _stratified(strata: Matrix, count: int, random: RRandom) -> Matrix:
    fold = np.arange(len(strata))
    for stratum in np.unique(strata) if count < len(strata) else ():
        members = strata == stratum
        rounds, spare = divmod(int(members.sum()), count)
        places = np.append(np.tile(np.arange(count), rounds), random.sample(count, spare))
        fold[members] = places[random.sample(len(places))] if rounds else places
    return fold


def rehearse(data: Training, labels: Matrix | None, random: RRandom) -> None:
    """Spend the random numbers that train() does when it tries its summary function on made-up rows."""
    rows, trial = len(data.y), min(len(data.y), 10)
    for _ in range(2):
        random.sample(rows if labels is None else trial, trial)
    random.runif(0 if labels is None else trial * len(labels))
    for _ in range(1 if data.weights is None else 2):
        random.sample(rows, trial)


def merit(metric: str | None, model: Any, x: Any, y: Matrix) -> float:
    """One of caret's metrics, signed so that larger is better. Classes are coded from 0."""
    valid = _CLASS_METRICS if hasattr(model, "classes_") else _NUMBER_METRICS
    metric = metric or valid[0]
    if metric not in valid:
        raise unknown("metric with a twin", metric, valid)
    with np.errstate(divide="ignore", invalid="ignore"):
        if metric == "ROC":
            scores = model.predict_proba(x)[:, 1] if hasattr(model, "predict_proba") else model.decision_function(x)
            cases = y.sum()
            return (rankdata(scores) @ y - cases * (cases + 1) / 2) / (cases * (len(y) - cases))
        predicted = model.predict(x)
        if metric in ("Accuracy", "Kappa"):
            chance = np.mean(np.bincount(y, minlength=predicted.max() + 1)[predicted]) / len(y) * (metric == "Kappa")
            return (np.mean(predicted == y) - chance) / (1 - chance)
        if metric == "Rsquared":
            return np.corrcoef(predicted, y)[0, 1] ** 2
        return -np.mean(np.abs(predicted - y)) if metric == "MAE" else -np.sqrt(np.mean((predicted - y) ** 2))


def first_best(merits: Matrix) -> int:
    """The column of the best mean over resamples. Means that differ only by rounding are tied."""
    means = np.ma.masked_invalid(merits).mean(axis=0).filled(-np.inf)
    return int(np.isclose(means, means.max(), rtol=1e-13, atol=0).argmax())
