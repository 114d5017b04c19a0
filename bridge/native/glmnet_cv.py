"""cv.glmnet's choice of lambda."""

import warnings
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from bridge.base import Matrix
from bridge.errors import unknown
from bridge.native.glmnet_path import Path, PathSolver


def class_probabilities(link: Matrix) -> Matrix:
    """Along the second axis, which for two classes holds just the log-odds of the second."""
    return expit(np.concatenate([-link, link], axis=1)) if link.shape[1] == 1 else softmax(link, axis=1)


def choose_lambdas(
    solver: PathSolver, path: Path, x: Matrix, y: Matrix, weights: Matrix, foldid: Matrix, measure: str
) -> dict[str, Any]:
    """The lambdas "min" and "1se", and the curve. Each fold builds its own path, which is read at `path`'s lambdas."""
    folds = [foldid == fold for fold in np.unique(foldid)]
    measure = _usable_measure(measure, solver.classes, len(y) / len(folds))
    link = np.empty((*path.intercepts.shape, len(y)))
    for held in folds:
        link[:, :, held] = solver.solve(x[~held], y[~held], weights[~held]).link(x[held], path.lambdas)
    if measure == "auc":
        losses = -np.array([_auc(expit(link[:, 0, held]), y[held], weights[held]) for held in folds]).T
        weights = np.array([weights[held].sum() for held in folds])
    else:
        losses = _row_losses(link, y, measure, solver.classes)
        if len(y) >= 3 * len(folds):
            losses = np.array([_mean(losses[:, held], weights[held]) for held in folds]).T
            weights = np.array([weights[held].sum() for held in folds])
    mean = _mean(losses, weights)
    error = np.sqrt(_mean((losses - mean[:, None]) ** 2, weights) / (len(weights) - 1))
    best = int(np.nanargmin(mean))
    simplest = np.argmax(mean <= mean[best] + error[best])
    curve = -mean if measure == "auc" else mean
    return {"min": path.lambdas[best], "1se": path.lambdas[simplest], "mean": curve, "error": error}


def _usable_measure(measure: str, classes: int, fold_size: float) -> str:
    valid = ["default", "deviance", "mse", "mae", *["class"] * (classes > 1), *["auc"] * (classes == 2)]
    if measure not in valid:
        raise unknown("type_measure for this outcome", measure, valid)
    if measure == "auc" and fold_size < 10:
        warnings.warn("AUC needs 10 rows per fold, so lambda was chosen by deviance, as in R.", stacklevel=2)
        return "deviance"
    return measure


def _row_losses(link: Matrix, y: Matrix, measure: str, classes: int) -> Matrix:
    if not classes:
        return np.abs(link[:, 0] - y) if measure == "mae" else (link[:, 0] - y) ** 2
    probabilities = class_probabilities(link)
    if measure == "class":
        return (probabilities.argmax(axis=1) != y).astype(float)
    if measure in ("mse", "mae"):
        errors = np.abs(probabilities - (y == np.arange(classes)[:, None]))
        return (errors**2 if measure == "mse" else errors).sum(axis=1)
    return -2 * np.log(np.clip(probabilities[:, y, np.arange(len(y))], 1e-5, 1 - 1e-5))


def _auc(scores: Matrix, y: Matrix, weights: Matrix) -> Matrix:
    """Weighted concordance for each row of `scores`; NaN for a fold of one class."""
    cases, controls = weights[y == 1], weights[y == 0]
    if not cases.any() or not controls.any():
        return np.full(len(scores), np.nan)
    concordant = np.empty(len(scores))
    for m, score in enumerate(scores):
        order = np.argsort(score[y == 0])
        ranked, below = score[y == 0][order], np.append(0, controls[order].cumsum())
        ends = ranked.searchsorted(score[y == 1], "left"), ranked.searchsorted(score[y == 1], "right")
        concordant[m] = cases @ (below[ends[0]] + below[ends[1]]) / 2
    return concordant / (cases.sum() * controls.sum())


def _mean(values: Matrix, weights: Matrix) -> Matrix:
    """Weighted, along rows, skipping NaN. Sums are in extended precision as R's are, for rounding decides ties."""
    present = np.where(np.isnan(values), 0, weights)
    total = np.nansum(values * weights, axis=1, dtype=np.longdouble).astype(float)
    with np.errstate(invalid="ignore"):
        return total / present.sum(axis=1, dtype=np.longdouble).astype(float)
