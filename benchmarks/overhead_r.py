"""A warm fit and predict through an adapter, against the same two calls in Rscript.

The allowance is 1.2 times R's own time, plus 5 ms, plus 1 ms for each MB sent.
"""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import best_time, print_table, smoke
from bridge import r
from tests.oracles import run_r

SMALL, MEDIUM, TALL, WIDE = (100, 20), (900, 300), (10_000, 500), (100, 20_000)
ALL = [SMALL, MEDIUM, TALL, WIDE]
# name: (estimator, whether y is classes, R's fit and predict, sizes that R itself does in a second or two)
MODELS = {
    "glmnet": (r.GlmnetRegressor(lam=0.1), False, "predict(glmnet::glmnet(x, y, lambda = 0.1), x)", ALL),
    "pls": (r.PlsRegressor(), False, "predict(pls::plsr(y ~ x, ncomp = 2), x, ncomp = 2)", ALL),
    "lm": (r.LmRegressor(), False, "predict(lm(y ~ x), list(x = x))", [SMALL, MEDIUM]),
    "ksvm": (
        r.KsvmRegressor(sigma=0.01),
        False,
        "kernlab::predict(kernlab::ksvm(x, y, kpar = list(sigma = 0.01)), x)",
        [SMALL, MEDIUM, WIDE],
    ),
    "randomForest": (
        r.RandomForestRegressor(ntree=20, random_state=0),
        False,
        "set.seed(0); predict(randomForest::randomForest(x, y, ntree = 20), x)",
        [SMALL, WIDE],
    ),
    "caret glmnet": (
        r.CaretClassifier("glmnet", {"alpha": 1, "lambda": 0.1}),
        True,
        'predict(caret::train(x, y, "glmnet", trControl = caret::trainControl("none"), '
        "tuneGrid = data.frame(alpha = 1, lambda = 0.1)), x)",
        [SMALL],
    ),
}
TIMING = """
x <- matrix(readBin("x", "double", {rows} * {columns}), {rows}, byrow = TRUE)
if ({named}) colnames(x) <- paste0("v", seq_len(ncol(x)))
y <- readBin("y", "double", {rows})
if ({classes}) y <- factor(y)
work <- function() {{ {code} }}
writeBin(as.double(work()) - {classes}, "answer")
cat(min(replicate({repeats}, {{ start <- Sys.time(); work(); as.double(Sys.time() - start, units = "secs") }})))
"""


def measure(name: str, size: tuple[int, int], folder: Path) -> list[dict[str, object]]:
    model, classes, code, _ = MODELS[name]
    random = np.random.default_rng(0)
    x = random.normal(size=size)
    y = x[:, :3].sum(axis=1) + random.normal(size=len(x))
    y = (y > 0).astype(float) if classes else y
    x.tofile(folder / "x")
    y.tofile(folder / "y")
    repeats = 20 if size == SMALL else 3
    rows = []
    for kind, X in (("array", x), ("DataFrame", pd.DataFrame(x).add_prefix("v"))):
        flags = {"named": int(classes or kind == "DataFrame"), "classes": int(classes)}
        own = float(run_r(TIMING.format(rows=size[0], columns=size[1], code=code, repeats=repeats, **flags), folder))
        np.testing.assert_allclose(model.fit(X, y).predict(X), np.fromfile(folder / "answer"), atol=1e-10)
        ours = best_time(lambda X=X: model.fit(X, y).predict(X), repeats)
        allowed = 1.2 * own + 0.005 + 2 * x.nbytes / 1e9
        times = {"R, ms": own * 1000, "adapter, ms": ours * 1000, "allowed, ms": allowed * 1000}
        size_text = f"{size[0]:,} x {size[1]:,}"
        rows.append({"model": name, "data": size_text, "input": kind, **times, "share used (target 1)": ours / allowed})
    return rows


def main() -> None:
    warnings.simplefilter("ignore")
    cases = [("glmnet", SMALL)] if smoke() else [(name, size) for name in MODELS for size in MODELS[name][3]]
    with tempfile.TemporaryDirectory() as folder:
        print_table([row for name, size in cases for row in measure(name, size, Path(folder))])


if __name__ == "__main__":
    main()
