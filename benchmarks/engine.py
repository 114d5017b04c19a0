"""The engine against nested GridSearchCV on thousands of small fits, and two jobs against one."""

import time

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.timing import print_table, smoke
from bridge.evaluation import Tuned, evaluate

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
SECONDS_FOR_ONE_JOB = 2 if smoke() else 62


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def row(case, peer, before, after, target):
    return {
        "case": case,
        "against": peer,
        "theirs (s)": before,
        "ours (s)": after,
        "ratio": before / after,
        "target": target,
    }


def small_fits(case, model, grid):
    X, y = make_classification(100, 20, random_state=0)
    search = GridSearchCV(model, grid, cv=FOLDS, scoring="roc_auc")
    expected, theirs = timed(lambda: cross_val_predict(search, X, y, cv=FOLDS, method="decision_function"))
    result, ours = timed(lambda: evaluate(Tuned(model, grid), X, y, n_jobs=1))
    np.testing.assert_allclose(result.predictions.sort_values("sample")["score"], expected, atol=1e-9)
    fits = 25 * np.prod([len(values) for values in grid.values()])
    return row(f"{fits:,} fits of {case}; ours also fits a final model", "GridSearchCV", theirs, ours, 1.0)


def two_jobs():
    """The forest is sized to last over a minute here. Two jobs pay for starting their workers."""
    X, y = make_classification(400, 40, random_state=0)
    _, seconds = timed(lambda: RandomForestClassifier(200).fit(X[:320], y[:320]))
    forest = RandomForestClassifier(max(1, round(200 * SECONDS_FOR_ONE_JOB / seconds / 50)))
    one, slow = timed(lambda: evaluate(forest, X, y, repeats=10, n_jobs=1))
    two, fast = timed(lambda: evaluate(forest, X, y, repeats=10, n_jobs=2))
    assert one.predictions.equals(two.predictions)
    return row("a forest in 10 x 5 folds, two jobs", "one job", slow, fast, 1.8)


if __name__ == "__main__":
    costs = np.logspace(-2, 2, 2 if smoke() else 10).tolist()
    pipeline = make_pipeline(StandardScaler(), SelectKBest(), SVC())
    print_table(
        [
            small_fits("an SVM alone", SVC(), {"C": costs, "gamma": np.logspace(-3, 0, 8).tolist()}),
            small_fits("scaling, selection and an SVM", pipeline, {"selectkbest__k": [2, 5, 10, 20], "svc__C": costs}),
            two_jobs(),
        ]
    )
