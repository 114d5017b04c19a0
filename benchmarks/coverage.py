"""How often the summary's intervals hold the truth, and how often its tests find a difference where there is none.

The data are Gaussian and the learner is linear, so a fitted model's true score is known in closed form.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, ndtr

from benchmarks.timing import print_table, smoke
from bridge.evaluation.intervals import (
    Correction,
    exact_interval,
    pooled_interval,
    resampled_interval,
    subjects_behind,
)
from bridge.evaluation.metrics import auc, correlation
from bridge.evaluation.paper_statistics import student_t
from bridge.evaluation.significance import paired_t

SIGNAL_FEATURES = 5
PLANS = {"5-fold": (5, 1), "5 x 5": (5, 5), "10 x 10": (10, 10), "leave-one-out": (None, 1)}


class Setting(NamedTuple):
    rows: int
    features: int
    kept: int
    effect: float  # of each signal feature: the gap between class means, or the slope
    prevalence: float | None  # None for a numeric outcome


SETTINGS = {
    "noise, 98 x 1,000": Setting(98, 1000, 30, 0, 0.5),
    "noise, 60 x 20": Setting(60, 20, 5, 0, 0.5),
    "noise, 25% cases, 100 x 5": Setting(100, 5, 1, 0, 0.25),
    "signal, 100 x 100": Setting(100, 100, 10, 0.6, 0.5),
    "strong signal, 60 x 20": Setting(60, 20, 5, 1.5, 0.5),
    "numeric noise, 100 x 200": Setting(100, 200, 10, 0, None),
    "numeric signal, 100 x 100": Setting(100, 100, 10, 0.4, None),
}


def draw(setting, random):
    """An outcome, and two independent tables that predict it equally well."""
    rows, effects = setting.rows, true_effects(setting)
    noise = random.standard_normal((2, rows, setting.features))
    if setting.prevalence is not None:
        y = (random.random(rows) < setting.prevalence).astype(float)
        return y, noise + np.outer(y - 0.5, effects)
    y = random.standard_normal(rows)
    return y, noise + np.outer(y, effects)


def true_effects(setting):
    return setting.effect * (np.arange(setting.features) < SIGNAL_FEATURES)


def held_out(y, plan, stratified, random):
    """A row for each fold, marking its test rows."""
    folds, repeats = plan[0] or len(y), plan[1]
    orders = [np.argsort(random.random(len(y)) + y * stratified) for _ in range(repeats)]
    return np.vstack([order.argsort() % folds == np.arange(folds)[:, None] for order in orders])


def fit(x, y, test, setting):
    """In each fold, keep the features that covary most with y: diagonal discriminant analysis, or its regression."""
    train = ~test / (~test).sum(axis=1, keepdims=True)
    mean = (train @ y)[:, None]
    centre, slopes = train @ x, (train * (y - mean)) @ x / (train @ y**2 - mean[:, 0] ** 2)[:, None]
    size = np.abs(slopes)
    weights = slopes * (size >= np.partition(size, -setting.kept, axis=1)[:, [-setting.kept]])
    if setting.prevalence is None:
        weights /= 1 + (weights**2).sum(axis=1, keepdims=True)
        return weights, mean[:, 0] - (weights * centre).sum(axis=1)
    middle = centre + (0.5 - mean) * slopes
    return weights, np.log(mean / (1 - mean))[:, 0] - (weights * middle).sum(axis=1)


def true_scores(weights, offsets, setting):
    """What the folds' models would score on endless new subjects, on average."""
    gap, spread = weights @ true_effects(setting), np.linalg.norm(weights, axis=1)
    if setting.prevalence is None:
        return {"correlation": (gap / np.hypot(gap, spread)).mean()}
    sensitivity, specificity = ndtr((gap / 2 + offsets) / spread), ndtr((gap / 2 - offsets) / spread)
    accuracy = setting.prevalence * sensitivity + (1 - setting.prevalence) * specificity
    return {"auc": ndtr(gap / spread / np.sqrt(2)).mean(), "accuracy": accuracy.mean()}


def score(metric, y, predictions, test):
    if metric == "accuracy":
        return (((predictions > 0) == y) * test).sum(axis=1) / test.sum(axis=1)
    if metric == "rmse":
        return np.sqrt(((predictions - y) ** 2 * test).sum(axis=1) / test.sum(axis=1))
    measure, truth = (auc, y == 1) if metric == "auc" else (correlation, y)
    return np.array([measure(truth[rows], fold[rows]) for fold, rows in zip(predictions, test, strict=True)])


def interval(metric, y, predictions, test, plan):
    """As the summary makes it."""
    subjects = len(y) if metric == "correlation" else subjects_behind(metric, np.bincount(y.astype(int)), 1)
    if plan[0] is None:
        pooled = (predictions * test).sum(axis=0, keepdims=True)
        return pooled_interval(metric, score(metric, y, pooled, np.ones_like(test[:1]))[0], subjects)
    scores = score(metric, y, predictions, test)
    return resampled_interval(metric, scores[~np.isnan(scores)], 1 / (plan[0] - 1), subjects)


def p_values(y, predictions, test, plan, classes):
    if plan[0] is None:
        first, second = (score("accuracy" if classes else "rmse", y, each, test) for each in predictions)
        corrections = {"corrected t": Correction.pooled(len(y))}
    else:
        first, second = (score("auc" if classes else "correlation", y, each, test) for each in predictions)
        sizes = len(test), 1 / (plan[0] - 1)
        corrections = {"corrected t": Correction.resampled(*sizes), "Nadeau-Bengio t": Correction.textbook(*sizes)}
    differences = (first - second)[~np.isnan(first)]
    found = {name: paired_t(differences, correction, len(y))[1] for name, correction in corrections.items()}
    return {**found, "Student's t": student_t(first, second).p}


def simulate(setting, plan, cohorts, seed=1):
    """The share of cohorts whose interval holds the truth, by metric, and with P < 0.05, by test."""
    random, classes = np.random.default_rng(seed), setting.prevalence is not None
    truths, intervals, rejected = defaultdict(list), defaultdict(list), defaultdict(list)
    for _ in range(cohorts):
        y, tables = draw(setting, random)
        test = held_out(y, plan, classes, random)
        models = [fit(x, y, test, setting) for x in tables]
        predictions = [weights @ x.T + offsets[:, None] for x, (weights, offsets) in zip(tables, models, strict=True)]
        for metric, truth in true_scores(*models[0], setting).items():
            truths[metric].append(truth)
            intervals[metric].append(interval(metric, y, predictions[0], test, plan)[:2])
        found = p_values(y, predictions, test, plan, classes)
        if classes:
            correct = round(score("accuracy", y, predictions[0], test).mean() * len(y))
            intervals["exact binomial"].append(exact_interval(correct, len(y)))
            if not setting.effect:
                found["no-information"] = bdtrc(correct - 1, len(y), max(y.mean(), 1 - y.mean()))
        for name, p in found.items():
            rejected[name].append(p < 0.05)
    covered = {}
    for name, bounds in intervals.items():
        truth, (low, high) = np.mean(truths[name if name in truths else "accuracy"]), np.transpose(bounds)
        covered[name] = np.mean((low <= truth) & (truth <= high))
    return covered, {name: np.mean(flags) for name, flags in rejected.items()}


def main():
    cohorts = 5 if smoke() else 400
    runs = {(a, b): simulate(SETTINGS[a], PLANS[b], cohorts) for a in SETTINGS for b in PLANS}
    titles = ["95% intervals that hold the truth (target: 90% or more)", "P < 0.05 where there is no difference"]
    for part, title in enumerate(titles):
        print(f"\n{title}, of {cohorts} cohorts\n")
        rows = {}
        for (data, plan), shares in runs.items():
            for name, share in shares[part].items():
                row = rows.setdefault((name, data), {"statistic": name, "data": data, **dict.fromkeys(PLANS, "")})
                row[plan] = f"{share:.1%}"
        print_table([rows[key] for key in sorted(rows, key=lambda key: key[0].casefold())])


if __name__ == "__main__":
    main()
