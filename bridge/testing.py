"""For your own pytest suites."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from bridge import catalog
from bridge.comparison import judge
from bridge.comparison.draws import pinned
from bridge.comparison.line_up import predictor_of
from bridge.comparison.verdicts import IN_DISTRIBUTION, SAME
from bridge.errors import InputError
from bridge.evaluation import Execution, make_folds, run_candidates
from bridge.evaluation.estimators import candidate_for, task_of_models
from bridge.evaluation.fingerprint import fingerprint
from bridge.results.schema import TWIN
from bridge.tables import Dataset, as_dataset

PORT = "port"


def assert_agree(original: Any, other: Any, X: Any, y: Any = None, *, random_state: int = 0) -> None:
    """Fail unless `other`, a twin or your own port, computes the same model as `original` on these data.

    Copies of both are fitted on all the rows, and compared on those rows and on new ones mixed from them. The verdict
    must be `same` or, for a random method, `same-in-distribution`. A fitted original keeps what its tool drew.
    """
    __tracebackhide__ = True
    if catalog.originals_in(other) and not catalog.originals_in(original):
        original, other = other, original
    if not catalog.originals_in(original):
        raise InputError("One of the two models must be an original, from bridge.r, bridge.weka or bridge.hsic.")
    is_twin = catalog.has_twin(original) and fingerprint(clone(other)) == fingerprint(catalog.twin(original))
    task = None if isinstance(X, Dataset) else task_of_models({"original": original})
    data = as_dataset(X, y, task=task)
    rows, extended = len(data.X), _with_new_rows(data, random_state)
    folds = make_folds([(np.arange(rows), np.arange(rows, len(extended.X)))], extended)
    as_array = not isinstance(X, Dataset | pd.DataFrame)
    first, second = (
        candidate_for("model", predictor_of(model, data.task), data, None, as_array)
        for model in (pinned(original), other)
    )
    second, execution = replace(second, toolchain=TWIN if is_twin else PORT), Execution(n_jobs=1)
    result = run_candidates(
        [first, second], extended, folds, execution=execution, random_state=random_state, final=False
    )
    found = judge(result, execution, [second.toolchain]).iloc[0]
    if found["verdict"] not in (SAME, IN_DISTRIBUTION):
        raise AssertionError(
            f"{type(other).__name__} against {type(original).__name__}: {found['verdict']}. The largest difference is "
            f"{found['max_difference']:.2g}, and the tolerance {found['tolerance']:.2g}. {found['reason']}"
        )


def _with_new_rows(data: Dataset, seed: int) -> Dataset:
    """The rows, a copy of them, and rows that take each value from one of two samples."""
    assert data.y is not None
    generator, X = np.random.default_rng(seed), data.X.reset_index(drop=True)
    partners = X.take(generator.permutation(len(X))).reset_index(drop=True)
    mixed = X.where(generator.random(X.shape) < 0.5, partners)
    y = pd.concat([data.y] * 3, ignore_index=True)
    return replace(data, X=pd.concat([X, X, mixed], ignore_index=True), y=y, groups=None)
