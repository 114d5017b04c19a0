"""Small seeded tables that are hard on ties and on solvers."""

import numpy as np

KINDS = ["normal", "genotypes", "binary", "copies", "decimals", "unscaled"]


def awkward_table(kind, seed, classes=3, columns=5):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(18, 45))
    y = rng.permutation(np.arange(rows) % classes)
    X = rng.normal(size=(rows, columns)) + rng.choice([0, 0.5, 2]) * rng.normal(size=(classes, columns))[y]
    if kind == "genotypes":
        X = np.digitize(X, [-0.3, 0.9])
    elif kind == "binary":
        X = X > 1
    elif kind == "decimals":
        X = X.round(1)
    elif kind == "unscaled":
        X = np.exp(X) * 10.0 ** rng.integers(-2, 6, size=columns)
    elif kind == "copies":
        X = np.round(4 * X) / 4
        X[:, 1], X[:, 2], X[:, -1] = X[:, 0], 3, X[:, 0] - 2 * X[:, 3]
        X[rows // 2 :] = X[: rows - rows // 2]
    return X.astype(float), y
