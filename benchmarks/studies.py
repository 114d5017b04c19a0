"""Each study at its paper's size, on two cores, against a plain single-process script in the original tools.

Where a whole would take many minutes, a part is timed and scaled; the table says which. Name studies to run only those.
"""

import contextlib
import io
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bridge
from benchmarks.timing import best_time, print_table
from bridge import catalog, weka
from bridge.evaluation import Folds, make_folds
from bridge.runtime import toolchain
from bridge.studies import STUDIES
from bridge.tables import Dataset, as_dataset

PLAIN = Path(__file__).with_name("plain")
JOBS = 2


def table(rows: int, columns: int, clinical: int, classes: bool = True) -> Dataset:
    """Correlated columns, ten of which bear on the outcome."""
    generator = np.random.default_rng(rows)
    x = (
        generator.normal(size=(rows, columns))
        + generator.normal(size=(rows, 8)) @ generator.normal(size=(8, columns)) / 4
    )
    y = x[:, :10].sum(axis=1) / 4 + generator.normal(size=rows)
    names = [f"clinical{j}" if j < clinical else f"v{j}" for j in range(columns)]
    outcome = pd.Series(np.where(y > np.quantile(y, 0.4), "b", "a") if classes else y, name="y")
    return as_dataset(pd.DataFrame(x, columns=names), outcome, covariates=names[:clinical])


def genotype_table() -> Dataset:
    data = table(421, 15, 5)
    genotypes = data.X.iloc[:, 5:].apply(lambda column: pd.cut(column, [-9, -0.6, 0.8, 9], labels=["AA", "AG", "GG"]))
    return as_dataset(data.X.assign(**genotypes), data.y, covariates=data.covariates)


def plain_r(script: str, data: Dataset, folds: Any = (), *arguments: str) -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.concat([data.y, data.X], axis=1).to_csv(folder / "data.csv", index=False)
        rows = [
            (n, role, row + 1)
            for n, fold in enumerate(folds)
            for role in ("train", "test")
            for row in getattr(fold, role)
        ]
        pd.DataFrame(rows, columns=["fold", "role", "row"]).to_csv(folder / "folds.csv")
        command = [toolchain.rscript(), PLAIN / script, folder if folds else folder / "data.csv", *arguments]
        printed = subprocess.check_output(command, env=toolchain.r_environment(folder), stderr=subprocess.DEVNULL)
    return [float(word) for word in printed.split()]


def ours(name: str, data: Dataset, toolchain: str, folds: int | None = None, **options: Any) -> float:
    """Seconds for a whole run. With `folds`, only the first few and the final fit are run, and the time is scaled."""
    protocol = STUDIES[name]

    @dataclass(frozen=True)
    class Part(protocol):
        def folds(self, data: Dataset, seed: int) -> Folds:
            return Folds(super().folds(data, seed).folds[:folds], "the first folds")

    scale = 1 if folds is None else (len(protocol().folds(data, 0)) + 1) / (folds + 1)
    start = time.perf_counter()
    result = bridge.study(Part, data, toolchain=toolchain, n_jobs=JOBS, **options)
    assert "error" not in set(result.messages["level"]), result.messages
    return (time.perf_counter() - start) * scale


def row(study: str, side: str, plain: float, seconds: float, target: float, scaled: str) -> dict[str, Any]:
    found = {"study": study, "toolchain": side, "plain s": plain, "ours s": seconds, "ratio": plain / seconds}
    print(found, file=sys.stderr, flush=True)
    return found | {"target": target, "scaled from": scaled}


def lasso_loocv() -> list[dict[str, Any]]:
    data = table(98, 6992, 16)
    nested = sum(plain_r("lasso_loocv.R", data, make_folds(10, data).folds[:4], "nested", "0")) / 4
    selecting, fitting = plain_r("lasso_loocv.R", data, make_folds("loo", data).folds[:10], "published", "0")
    plain, part = 101 * nested + selecting + 9.9 * fitting, "plain: 4 nested and 10 published folds"
    return [
        row("lasso-loocv", side, plain, ours("lasso-loocv", data, side), 5, part) for side in ("original", "sklearn")
    ]


def hsic_lasso() -> list[dict[str, Any]]:
    from pyHSICLasso import HSICLasso

    def select() -> None:
        tool = HSICLasso()
        tool.input(data.X.to_numpy()[:574], data.y.to_numpy()[:574])
        with contextlib.redirect_stdout(io.StringIO()):
            tool.regression(15, n_jobs=1)

    data = table(897, 314, 8, classes=False)
    ridge, others = plain_r("hsic_lasso.R", data)
    main, part = 26 * best_time(select, 2) + ridge, "plain: one inner fold"
    models = [each.model for each in STUDIES["hsic-lasso"]().line_up(data, bridge.evaluation.Preparation(), 0)]
    whole, alone = {"models": [name for name in models if name != "keras"]}, {"models": ["hsic-lasso-kernel"]}
    plain = 6 * (main + others)
    return [
        row(
            "hsic-lasso, without Keras",
            "original",
            plain,
            ours("hsic-lasso", data, "original", 1, **whole),
            1.8,
            f"{part}; ours: 1 fold",
        ),
        row("hsic-lasso, without Keras", "sklearn", plain, ours("hsic-lasso", data, "sklearn", **whole), 5, part),
        row(
            "HSIC Lasso with kernel ridge", "sklearn", 6 * main, ours("hsic-lasso", data, "sklearn", **alone), 20, part
        ),
    ]


def multi_omics() -> list[dict[str, Any]]:
    data = table(253, 60, 60)
    plain = 26 * plain_r("multi_omics.R", data)[0]
    return [
        row(
            "multi-omics, one block",
            side,
            plain,
            ours("multi-omics", data, side, folds),
            target,
            f"plain: 1 fold; ours: {folds}",
        )
        for side, folds, target in (("original", 3, 1.8), ("sklearn", 9, 5))
    ]


def boosting_wrapper() -> list[dict[str, Any]]:
    """A default run makes about 11 searches. One is timed as the twin; WEKA's is scaled from the fits that it made."""
    data = genotype_table()
    protocol = STUDIES["boosting-wrapper"]()
    fold, line_up = protocol.folds(data, 0)[0], list(protocol.line_up(data, bridge.evaluation.Preparation(), 0))
    X, y, boosted = data.X.iloc[fold.train], data.y.iloc[fold.train], line_up[1].estimator
    fits = 101 * sum(best_time(lambda model=each.estimator[-1]: model.fit(X, y), 2) for each in line_up[2:])
    search = catalog.twin(weka.BestFirstWrapper(estimator=boosted)).set_params(n_jobs=JOBS)
    our_search = best_time(lambda: search.fit(data.X, data.y), 1)
    sizes, share = (1, 4, 10), int(0.8 * len(data.y))
    costs = [best_time(lambda k=k: boosted.fit(data.X.iloc[:share, 4 : 4 + k], data.y[:share]), 1) for k in sizes]
    their_search = sum(5 * count * np.interp(len(subset), sizes, costs) for subset, count in search.repeats_.items())
    others = [each.model for each in line_up[2:]]
    original = ours("boosting-wrapper", data, "original", 29, models=others)
    twins = ours("boosting-wrapper", data, "sklearn", models=others)
    return [
        row("boosting-wrapper, no wrapper", "original", fits, original, 1.8, "plain: 1 fold; ours: 29"),
        row("boosting-wrapper", "sklearn", fits + 11 * their_search, twins + 11 * our_search, 40, "1 fold; 1 search"),
    ]


def quick() -> list[dict[str, Any]]:
    """Whole quick runs in both toolchains, reports included. Each should take under two minutes."""
    three = table(47, 25, 0, classes=False)
    tables = {
        "hsic-lasso": table(897, 314, 8, classes=False),
        "boosting-wrapper": genotype_table(),
        "exhaustive-search": as_dataset(three.X, pd.qcut(three.y, 3, labels=list("abc"))),
        "multi-omics": as_dataset(table(253, 60, 10), blocks={"metabolomics": "v10:v39", "genomics": "v40:v59"}),
        "lasso-loocv": as_dataset(table(98, 6992, 16), blocks={"methylation": "v16:v89", "imaging": "v90:v6991"}),
    }
    rows = []
    for name, data in tables.items():
        with tempfile.TemporaryDirectory() as out:
            seconds = best_time(partial(bridge.study, name, data, quick=True, n_jobs=JOBS, out=out), 1)
        rows.append({"study": name, "toolchain": "both, quick", "ours s": seconds})
        print(rows[-1], file=sys.stderr, flush=True)
    return rows


if __name__ == "__main__":
    everything = lasso_loocv, hsic_lasso, multi_omics, boosting_wrapper, quick
    runs = {run.__name__.replace("_", "-"): run for run in everything}
    print_table([found for name in sys.argv[1:] or runs for found in runs[name]()])
