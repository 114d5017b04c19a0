"""ExhaustiveSearch against mlxtend's ExhaustiveFeatureSelector, both on all cores.

mlxtend would take hours, so it searches a part (the middling subsets of a few columns) and its time is scaled up.
"""

import math
import time
from functools import partial

import numpy as np
from mlxtend.feature_selection import ExhaustiveFeatureSelector
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from benchmarks.timing import best_time, print_table, smoke
from bridge.native import ExhaustiveSearch, FuzzySVM

SHAPES = [((23, 13, 11), 19), ((50, 50), 14), ((100, 100, 100), 10)]  # class sizes, columns
MODELS = [  # ours, mlxtend's, target at 47 x 19
    (KNeighborsClassifier(4), KNeighborsClassifier(4), "1,000x"),
    (FuzzySVM(C=100), SVC(kernel="linear", C=100), "200x"),
]
PEER_SECONDS = 3


def random_table(sizes, columns):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(y), columns)) + 0.5 * rng.normal(size=(len(sizes), columns))[y]
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def peer_seconds_per_subset(estimator, X, y):
    """Widens the part until it is long enough to time."""
    size = X.shape[1] // 2
    for columns in range(size + 1, X.shape[1] + 1):
        peer = ExhaustiveFeatureSelector(estimator, size, size, print_progress=False, cv=5, n_jobs=-1)
        seconds = best_time(partial(peer.fit, X[:, :columns], y), 1)
        if smoke() or (seconds > PEER_SECONDS / 2 and columns > size + 1):
            break
    return seconds / math.comb(columns, size), math.comb(columns, size)


def agrees(search, X, y):
    """On a sample of subsets, against scikit-learn's own cross-validation."""
    for mask in np.random.default_rng(0).integers(1, 2 ** X.shape[1], size=20):
        columns = (mask >> np.arange(X.shape[1])) & 1 == 1
        predicted = cross_val_predict(search.estimator, X[:, columns], y, cv=StratifiedKFold(5))
        if search.scores_[mask] != np.mean(predicted == y):
            return False
    return True


def compare(sizes, columns, ours, theirs, target):
    X, y = random_table(sizes, columns)
    search = ExhaustiveSearch(ours, cv=5, n_jobs=-1).fit(X[:, :2], y)  # loads the compiled code
    start = time.perf_counter()
    search.fit(X, y)
    seconds = time.perf_counter() - start
    each, timed = peer_seconds_per_subset(theirs, X, y)
    subsets = 2**columns - 1
    return {
        "model": type(ours).__name__,
        "table": f"{len(y)} x {columns}",
        "subsets": f"{subsets:,}",
        "mlxtend, s (scaled)": each * subsets,
        "from subsets": timed,
        "native, s": seconds,
        "ratio": each * subsets / seconds,
        "target": target if (sizes, columns) == SHAPES[0] else "",
        "same scores": agrees(search, X, y),
    }


def main():
    shapes = [((10, 10, 10), 4)] if smoke() else SHAPES
    print_table([compare(*shape, *models) for models in MODELS for shape in shapes])


if __name__ == "__main__":
    main()
