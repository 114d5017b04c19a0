"""No held-out row reaches a fit, groups stay whole in every loop, and nothing is fitted twice."""

from collections import Counter

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB

import bridge
from bridge.evaluation import Candidate, Execution, Tuned, fit_shared, make_folds, run_candidates
from bridge.tables import as_dataset
from tests.evaluation.spies import SpyModel, SpyStep, fits, table

SMOOTHING = {"var_smoothing": [1e-9, 0.1]}
GROUPS = np.arange(60) // 3


def two_levels(log):
    inner = Tuned(SpyModel(log), SMOOTHING, cv=2)
    return Tuned(make_pipeline(SpyStep(log), inner), {"spystep__setting": [0, 1]}, cv=2)


def test_no_held_out_row_reaches_any_fit(tmp_path):
    data = as_dataset(*table())
    for fold in make_folds(3, data):
        log = str(tmp_path / str(fold.fold))
        line_up = [Candidate("spy", make_pipeline(SpyStep(log, "first"), two_levels(log)))]
        one_fold = make_folds([(fold.train, fold.test)], data)
        result = run_candidates(line_up, data, one_fold, execution=Execution(1), final=False)
        assert result.predictions["sample"].tolist() == fold.test.tolist()
        assert {len(fit["rows"]) for fit in fits(log, "model")} >= {40, 20, 10}
        assert all(set(fit["rows"]) <= set(fold.train) for fit in fits(log))


def test_oversampling_touches_training_rows_only(tmp_path):
    (X, _), log = table(), str(tmp_path / "log")
    y = np.where(np.arange(60) % 4 == 0, "case", "control")
    result = bridge.evaluate(make_pipeline(SMOTE(k_neighbors=2), SpyModel(log)), X, y, cv=3, n_jobs=1)
    assert sorted(result.predictions["sample"]) == list(range(60))
    for number, fit in enumerate(fits(log)[:3]):
        assert len(fit["rows"]) == 60
        assert set(fit["rows"]).isdisjoint(result.predictions.query(f"fold == {number}")["sample"])


@pytest.mark.parametrize(
    "tuner",
    [
        two_levels,
        lambda log: GridSearchCV(make_pipeline(SpyStep(log), SpyModel(log)), {"spystep__setting": [0, 1]}, cv=3),
        lambda log: GridSearchCV(SpyModel(log), SMOOTHING, cv=KFold(3, shuffle=True)),
        lambda log: make_pipeline(SpyStep(log), GridSearchCV(SpyModel(log), SMOOTHING, cv=GroupKFold(3))),
    ],
)
def test_groups_stay_whole_in_every_inner_loop(tmp_path, tuner):
    log = str(tmp_path / "log")
    result = bridge.evaluate(tuner(log), *table(), groups=GROUPS, cv=2, n_jobs=1)
    assert result.messages.empty
    assert min(len(fit["rows"]) for fit in fits(log)) < 27
    for fit in fits(log):
        assert set(Counter(GROUPS[np.array(fit["rows"], dtype=int)]).values()) == {3}
    for fit in fits(log, "step"):
        assert fit["groups"] == GROUPS[np.array(fit["rows"], dtype=int)].tolist()


def test_an_inner_loop_that_groups_cannot_reach_is_reported():
    model = GridSearchCV(GridSearchCV(GaussianNB(), SMOOTHING, cv=2), {"refit": [True]}, cv=2)
    result = bridge.evaluate(model, *table(), groups=GROUPS, cv=2, n_jobs=1)
    assert result.messages["text"].str.contains("Groups do not reach").any()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_shared_step_is_fitted_once_per_fold(tmp_path, n_jobs):
    log = str(tmp_path / "log")
    models = {
        "plain": make_pipeline(SpyStep(log), GaussianNB()),
        "tuned": Tuned(make_pipeline(SpyStep(log), GaussianNB()), {"gaussiannb__var_smoothing": [0.1, 1]}, cv=2),
        "other": Tuned(make_pipeline(SpyStep(log), GaussianNB()), {"gaussiannb__var_smoothing": [2, 3]}, cv=2),
    }
    bridge.evaluate(models, *table(), cv=3, n_jobs=n_jobs)
    counts = Counter(tuple(fit["rows"]) for fit in fits(log))
    assert len(counts) == (3 + 1) * (2 + 1)
    assert set(counts.values()) == {1}


class Borrower(GaussianNB):
    def __init__(self, lender=None, var_smoothing=1e-9):
        super().__init__(var_smoothing=var_smoothing)
        self.lender = lender

    def fit(self, X, y):
        self.lender_ = fit_shared(self.lender, X, y)
        return super().fit(X, y)


def test_a_fit_inside_a_fit_is_shared(tmp_path):
    log = str(tmp_path / "log")
    bridge.evaluate([Borrower(SpyModel(log), smoothing) for smoothing in (0.1, 1)], *table(), cv=3, n_jobs=1)
    assert len(fits(log)) == 3 + 1
