"""Native HSIC Lasso against pyHSICLasso: time, memory, and how often the order differs."""

import io
import time
import warnings
from contextlib import redirect_stdout
from functools import partial

import numpy as np
import pyHSICLasso
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine

from benchmarks.timing import best_time, peak_memory, print_table, smoke
from bridge import hsic, native
from bridge.catalog.hsic_lasso import NEAR_TIE, weight_gap

SHAPES = [  # rows, columns, B, features, target
    (717, 314, 0, 5, "100x"),
    (717, 314, 20, 5, "20x"),
    (717, 314, 20, 30, "20x"),
    (100, 5000, 20, 10, "20x"),
    (5000, 100, 20, 10, "20x"),
]


def random_table(rows, columns, seed=0, kind="normal"):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    if kind == "correlated":
        X = X[:, np.arange(columns) % 6] + 0.4 * X
    y = X[:, 0] ** 2 + np.sin(2 * X[:, 1]) + X[:, 2] + rng.normal(size=rows)
    if kind == "skewed":
        X = 1e5 * np.exp(2 * X)
    if kind == "genotypes":
        X = np.digitize(X, [0, 1])
    return X, y if seed % 2 == 0 else np.digitize(y, [0, 2])


def by_hand(X, y, B, features):
    model = pyHSICLasso.HSICLasso()
    model.input(X, y)
    with redirect_stdout(io.StringIO()):
        model.regression(features, B=B, n_jobs=-1)
    return model.get_index()


def speed(rows, columns, B, features, target):
    X, y = random_table(rows, columns)
    model = native.HSICLasso(features, B=B, n_jobs=-1)
    ours = best_time(partial(model.fit, X, y), 5)
    start = time.perf_counter()
    expected = by_hand(X, y, B, features)
    theirs = time.perf_counter() - start
    return {
        "table": f"{rows:,} x {columns:,}",
        "B": B,
        "features": features,
        "pyHSICLasso, s": theirs,
        "native, s": ours,
        "ratio": theirs / ours,
        "target": target,
        "same order": model.selected_.tolist() == expected,
    }


def memory(rows, columns, target, with_peer):
    X, y = random_table(rows, columns)
    fit = partial(native.HSICLasso(B=0, n_jobs=-1).fit, X, y)
    theirs = peak_memory(partial(by_hand, X, y, 0, 5)) if with_peer else "too large to run"
    table = f"{rows:,} x {columns:,}, B=0"
    return {"table": table, "pyHSICLasso, MB": theirs, "native, MB": peak_memory(fit), "target": target}


def real_tables(count):
    for load in (load_breast_cancer, load_diabetes, load_digits, load_wine):
        X, y = load(return_X_y=True)
        for seed in range(count):
            rows = np.random.default_rng(seed).permutation(len(y))[:160]
            yield X[rows], y[rows]


def agreement(name, tables):
    """A selection that differs is a near-tie if every column's weight is nearly the same on both sides."""
    settings = [{"n_features": k, "B": B} for B in (0, 20) for k in (1, 2, 3, 5, 10, 15, 20, 30)]
    pairs = [
        pair
        for X, y in tables
        for pair in zip(*(side.HSICLasso().fit_grid(X, y, settings) for side in (hsic, native)), strict=True)
    ]
    gaps = [weight_gap(a, b) for a, b in pairs if not np.array_equal(a.selected_, b.selected_)]
    return {
        "tables": name,
        "selections": len(pairs),
        "order differs": len(gaps),
        "of which near-ties": sum(gap <= NEAR_TIE for gap in gaps),
        "their largest weight gap": max(gaps, default=""),
        "largest weight gap of all": max(weight_gap(*pair) for pair in pairs),
    }


def main():
    warnings.filterwarnings("ignore", ".*exact divisor")
    by_hand(*random_table(40, 8), 20, 2)  # starts its worker processes
    print_table([speed(*shape) for shape in ([(60, 12, 0, 3, ""), (60, 12, 20, 3, "")] if smoke() else SHAPES)])
    print()
    sizes = [(60, 12, "", True)] if smoke() else [(717, 314, "a tenth", True), (20_000, 300, "4,000 MB", False)]
    print_table([memory(*size) for size in sizes])
    print()
    count = 1 if smoke() else 12
    families = {"real (scikit-learn's four, resampled)": real_tables(count // 2 or 1)}
    for kind in ("normal", "correlated", "skewed", "genotypes"):
        families[kind] = [random_table(100, 50, seed, kind) for seed in range(count)]
    print_table([agreement(name, tables) for name, tables in families.items()])


if __name__ == "__main__":
    main()
