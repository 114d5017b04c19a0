"""Native LogitBoost and the best-first wrapper against WEKA. Only the last row uses two cores.

WEKA's time is in proportion to its epochs, so for the perceptron it runs a part of them and is scaled.
"""

import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from benchmarks.timing import best_time, print_table, smoke
from bridge import native, weka

EPOCHS = 500


def cohort(rows: int, genotypes: int, numbers: int, classes: int = 2) -> tuple[pd.DataFrame, pd.Series]:
    random = np.random.default_rng(0)
    values = np.hstack([random.binomial(2, 0.35, (rows, genotypes)), random.normal(size=(rows, numbers))])
    X = pd.DataFrame(values).add_prefix("x")
    X = X.astype(dict.fromkeys(X.columns[:genotypes], "category"))
    signal = values[:, [0, 1, -1, -2]].sum(axis=1) + random.normal(scale=1.5, size=rows)
    return X, pd.Series(pd.qcut(signal, classes, labels=list("abcde")[:classes]))


def boosted_perceptrons(epochs: int) -> tuple[Any, Any]:
    settings: dict[str, Any] = {"learning_rate": 0.001, "momentum": 0.01, "training_time": epochs}
    return native.LogitBoost(native.Perceptron(**settings)), weka.LogitBoost(weka.MultilayerPerceptron(**settings))


def wrappers(learners: tuple[Any, Any], **settings: Any) -> tuple[Any, Any]:
    return native.BestFirstWrapper(learners[0], **settings), weka.BestFirstWrapper(learners[1], **settings)


def fit_time(model: Any, X: pd.DataFrame, y: pd.Series) -> float:
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def gap(ours: Any, theirs: Any, X: pd.DataFrame) -> float:
    if hasattr(ours, "selected_"):
        assert list(ours.selected_) == list(theirs.selected_)
        difference = abs(ours.merit_ - theirs.merit_)
    else:
        difference = np.abs(ours.predict_proba(X) - theirs.predict_proba(X)).max()
    assert difference < 1e-9, difference
    return difference


def measure(name: str, pair: tuple[Any, Any], data: tuple[Any, Any], target: str = "") -> dict[str, Any]:
    (ours, theirs), (X, y) = pair, data
    ours.fit(X, y)
    our_time, their_time = best_time(lambda: ours.fit(X, y), 2), fit_time(theirs, X, y)
    return {
        "Model": name,
        "Table": f"{X.shape[0]:,} x {X.shape[1]:,}",
        "WEKA (s)": their_time,
        "Native (s)": our_time,
        "Ratio": their_time / our_time,
        "Target": target,
        "Largest difference": gap(ours, theirs, X),
    }


def measure_boosting(name: str, data: tuple[Any, Any], epochs: int, target: str = "") -> dict[str, Any]:
    """Answers are compared at `epochs`. The native time is that of all 500."""
    row = measure(name, boosted_perceptrons(epochs), data, target)
    if epochs < EPOCHS and not smoke():
        whole, _ = boosted_perceptrons(EPOCHS)
        row["Model"] += f" (WEKA scaled from {epochs} epochs)"
        row["WEKA (s)"] *= EPOCHS / epochs
        row["Native (s)"] = fit_time(whole, *data)
        row["Ratio"] = row["WEKA (s)"] / row["Native (s)"]
    return row


def measure_boosted_wrapper(data: tuple[pd.DataFrame, pd.Series], epochs: int, sampled: int) -> dict[str, Any]:
    """The whole native search on two cores, against WEKA's time for the same fits, from a sample of them."""
    (X, y), (ours, theirs) = data, boosted_perceptrons(epochs)
    wrapper = native.BestFirstWrapper(ours, n_jobs=2)
    our_time = fit_time(wrapper, X, y)
    subsets = [subset for subset, repeats in wrapper.repeats_.items() for _ in range(repeats) if subset]
    subsets.sort(key=len)
    train, _ = next(native.WekaFolds(wrapper.folds).split(X, y))
    times, gaps = [], []
    for position in ((np.arange(sampled) + 0.5) * len(subsets) / sampled).astype(int):
        part = X.iloc[train, list(subsets[position])]
        times.append(fit_time(theirs, part, y.iloc[train]))
        gaps.append(gap(clone(ours).fit(part, y.iloc[train]), theirs, part))
    fits = len(subsets) * wrapper.folds
    their_time = float(np.mean(times)) * fits
    return {
        "Model": f"Wrapper, boosted perceptron (WEKA scaled from {sampled} of {fits:,} fits)",
        "Table": f"{X.shape[0]:,} x {X.shape[1]:,}",
        "WEKA (s)": their_time,
        "Native (s)": our_time,
        "Ratio": their_time / our_time,
        "Target": "40x on two cores",
        "Largest difference": max(gaps),
    }


def main() -> None:
    shrink, all_epochs, some_epochs = (6, 2, 2) if smoke() else (1, EPOCHS, 50)
    paper = cohort(421 // shrink, 10 // shrink, 5)
    boosted_perceptrons(some_epochs)[1].fit(*paper)  # Starts Java, and lets it compile.
    perceptron, stumps = "LogitBoost, perceptron", (native.LogitBoost(), weka.LogitBoost())
    rows = [
        measure_boosting(perceptron, paper, all_epochs, "25x"),
        measure_boosting(perceptron, cohort(421 // shrink, 0, 15), some_epochs, "25x"),
        measure_boosting(perceptron, cohort(100 // shrink, 0, 100 // shrink), some_epochs),
        measure_boosting(f"{perceptron}, 3 classes", cohort(2000 // shrink, 0, 6, classes=3), some_epochs),
        measure("LogitBoost, stump", stumps, cohort(356 // shrink, 0, 466 // shrink)),
        measure("Wrapper, naive Bayes", wrappers((native.WekaNaiveBayes(), weka.NaiveBayes())), paper),
        measure("Wrapper, boosted stump", wrappers(stumps), paper),
        measure_boosted_wrapper(paper, all_epochs, sampled=4),
    ]
    print_table(rows)


if __name__ == "__main__":
    main()
