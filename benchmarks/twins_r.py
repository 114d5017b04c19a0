"""The twins of R's models against plain single-process R, each on one core, at the sizes of the studies."""

import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table, smoke
from bridge import native
from tests.oracles import run_r

NEW_ROWS = 100
SIGMAS, PENALTIES = [0.002, 0.005, 0.01, 0.03, 0.1], [0.001, 0.01, 0.1, 1, 10]
# R reads x, y and new; runs the case once to load its packages; and writes the CPU seconds and the answer.
FRAME = """
table <- matrix(readBin("table.bin", "double", {cells}), ncol = {columns} + 1, byrow = TRUE)
colnames(table) <- paste0("v", 0:{columns})
x <- table[1:{rows}, -1]; y <- {outcome}(table[1:{rows}, 1]); new <- table[-(1:{rows}), -1]
over <- function(first, second, fit) sapply(first, function(a) sapply(second, function(b) fit(a, b)))
sigmas <- c{sigmas}; penalties <- c{penalties}
work <- function() {{ set.seed(1); {code} }}
suppressMessages(loadNamespace("{package}"))
if ({repeats} > 1) work()
seconds <- system.time(for (i in 1:{repeats}) answer <- work())
writeBin(c(sum(seconds[1:2]) / {repeats}, answer), "answer.bin")
"""


@dataclass(frozen=True)
class Case:
    """`tolerance` bounds the RMS gap between the answers."""

    name: str
    rows: int
    columns: int
    classes: bool
    code: str
    twin: Callable[[Any, Any, Any], Any]
    tolerance: float = 1e-6
    repeats: int = 1
    target: float = 2.5


def answer(model: Any, new: Any) -> Any:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(new)[:, 1]
    return model.decision_function(new) if hasattr(model, "decision_function") else model.predict(new)


def single(model: Any) -> Callable[..., Any]:
    return lambda x, y, new: answer(model.fit(x, y), new)


def grid(model: Any, **axes: Any) -> Callable[..., Any]:
    settings = list(ParameterGrid(axes))
    return lambda x, y, new: [answer(fitted, new) for fitted in model.fit_grid(x, y, settings)]


def lasso(rows: int, columns: int, classes: bool) -> Case:
    family, kind = ("binomial", native.GlmnetClassifier) if classes else ("gaussian", native.GlmnetRegressor)
    code = f'predict(glmnet::cv.glmnet(x, y, family = "{family}"), new, s = "lambda.min", type = "response")'
    return Case(f"cv.glmnet, {family}", rows, columns, classes, code, single(kind(lam="min", random_state=1)))


def forest(rows: int, columns: int, classes: bool, tune: bool) -> Case:
    """A tuned forest has 100 trees, as R's 500 would take most of a minute. The two may tune to another mtry."""
    search = "local({ tried <- randomForest::tuneRF(x, y, plot = FALSE); tried[which.min(tried[, 2]), 1] })"
    fit = f"randomForest(x, y, ntree = 100, mtry = {search})" if tune else "randomForest(x, y)"
    code = f'predict(randomForest::{fit}, new, "prob")[, 2]' if classes else f"predict(randomForest::{fit}, new)"
    kind = native.RandomForestClassifier if classes else native.RandomForestRegressor
    twin = single(kind(100, "tune", random_state=1) if tune else kind(random_state=1))
    name = f"{'tuned forest of 100' if tune else 'forest of 500'}, {'classes' if classes else 'regression'}"
    return Case(name, rows, columns, classes, code, twin, 0.5 if tune else 0.1, 1 if tune else 10)


CASES = [
    lasso(88, 300, True),
    lasso(717, 314, True),
    lasso(717, 314, False),
    lasso(88, 3000, True),
    Case(
        "kernel ridge, 5 x 5",
        *(460, 20, False),
        """learner <- CVST::constructKRRLearner(); library(kernlab)
        over(penalties, sigmas, function(lambda, sigma) learner$predict(
          learner$learn(CVST::constructData(x, y), list(kernel = "rbfdot", sigma = sigma, lambda = lambda)),
          CVST::constructData(new, new[, 1])))""",
        grid(native.CvstKernelRidge(), lam=PENALTIES, sigma=SIGMAS),
        target=10,
    ),
    *(
        Case(
            "ksvm, 5 x 5",
            *(460, columns, True),
            """over(penalties * 10, sigmas, function(C, sigma)
              kernlab::predict(kernlab::ksvm(x, y, C = C, kpar = list(sigma = sigma)), new, type = "decision"))""",
            grid(native.KsvmClassifier(), C=np.multiply(PENALTIES, 10), sigma=SIGMAS),
            tolerance=2e-3,
        )
        for columns in (20, 314)
    ),
    Case(
        "PLS, 1 to 10 components",
        *(574, 314, False),
        "predict(pls::plsr(y ~ x, ncomp = 10), data.frame(x = I(new)))",
        grid(native.PlsRegressor(), ncomp=range(1, 11)),
        repeats=10,
    ),
    Case(
        "SPLS, 5 x 3",
        *(574, 314, False),
        "over(1:5, c(0.3, 0.6, 0.9), function(K, eta) predict(spls::spls(x, y, K, eta), new))",
        grid(native.SplsRegressor(), K=range(1, 6), eta=[0.3, 0.6, 0.9]),
    ),
    forest(88, 40, True, tune=False),
    forest(717, 314, True, tune=True),
    forest(717, 314, False, tune=True),
    Case(
        "gbm, 150 trees of 3 splits",
        *(200, 60, True),
        """fit <- gbm::gbm.fit(x, as.integer(y) - 1, n.trees = 150, interaction.depth = 3,
                        shrinkage = 0.1, verbose = FALSE)
        predict(fit, new, 150, type = "response")""",
        single(native.GbmClassifier(150, 3, random_state=1)),
        repeats=10,
    ),
    Case(
        "findCorrelation",
        *(88, 700, True),
        "sort(caret::findCorrelation(cor(x), 0.4)) - 1",
        lambda x, y, new: native.FindCorrelation(0.4).fit(x).dropped_,
        repeats=10,
    ),
    Case(
        "naive Bayes",
        *(88, 40, True),
        "suppressWarnings(predict(klaR::NaiveBayes(x, y), new)$posterior[, 2])",
        single(native.NaiveBayes()),
        repeats=10,
    ),
    Case(
        "glm",
        *(88, 20, True),
        'predict(stats::glm(y ~ ., binomial, data.frame(x, y)), data.frame(new), type = "response")',
        single(native.GlmClassifier()),
        tolerance=1e-4,
        repeats=20,
    ),
]


def measure(case: Case, folder: Path) -> dict[str, Any]:
    rows, columns = (min(case.rows, 80), min(case.columns, 12)) if smoke() else (case.rows, case.columns)
    random = np.random.default_rng(0)
    x = random.normal(size=(rows + NEW_ROWS, columns)) + 0.5 * random.normal(size=(rows + NEW_ROWS, 1))
    y = x[:, :5].sum(axis=1) / 4 + random.normal(size=len(x))
    y = (y > 0).astype(int) if case.classes else y
    np.column_stack([y, x]).tofile(folder / "table.bin")
    script = FRAME.format(
        cells=x.size + len(x),
        rows=rows,
        columns=columns,
        outcome="factor" if case.classes else "c",
        sigmas=tuple(SIGMAS),
        penalties=tuple(PENALTIES),
        package=case.code.partition("::")[0].replace("(", " ").split()[-1],
        code=case.code,
        repeats=case.repeats,
    )
    run_r(script, folder)
    r_seconds, *expected = np.fromfile(folder / "answer.bin")
    case.twin(x[:60, :12], y[:60], x[rows:, :12])  # loads the compiled kernels
    start = time.process_time()
    for _ in range(case.repeats):
        found = case.twin(x[:rows], y[:rows], x[rows:])
    seconds = (time.process_time() - start) / case.repeats
    gap = np.linalg.norm(np.ravel(found) - expected) / np.sqrt(max(len(expected), 1))
    assert gap <= case.tolerance, f"{case.name} differs from R by {gap:.1g}"
    times = {"R, CPU ms": 1000 * r_seconds, "twin, CPU ms": 1000 * seconds}
    return {
        "fit and predict": case.name,
        "size": f"{rows} x {columns}",
        **times,
        "ratio": r_seconds / seconds,
        "target": case.target,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        print_table([measure(case, Path(scratch)) for case in CASES])
