"""The statistics on what the engine really records."""

import pytest
from imblearn.pipeline import make_pipeline
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from bridge import r
from bridge.evaluation import evaluate
from bridge.evaluation.filters import Among, FScoreFilter, MannWhitneyFilter
from bridge.evaluation.oversampling import Oversample

X, Y = load_wine(return_X_y=True, as_frame=True)


def test_selections_and_trouble_reach_the_summary():
    models = {
        "few": make_pipeline(Among(FScoreFilter(3), ["ash"]), Oversample(), GaussianNB()),
        "none": make_pipeline(MannWhitneyFilter(1e-90), GaussianNB()),
        "broken": SVC(C=-1),
    }
    result = evaluate(models, X, Y, n_jobs=1, permutations=3)
    notes = result.summary.query("metric == 'auc'")["note"].tolist()
    assert notes[:2] == ["", "5 of 5 folds selected no feature"]
    assert notes[2].startswith("5 of 5 folds failed")
    assert result.details["stability"].loc[0, ["mean_selected", "features"]].tolist() == [4, 13]
    assert result.tests.query("test == 'permutation'")["p"].tolist() == [0.25, 1]


def test_pooled_auc_of_three_classes_uses_decision_values():
    x, y = X[::6], Y[::6]
    margins = cross_val_predict(SVC(), x, y, cv=LeaveOneOut(), method="decision_function")
    summary = evaluate({"svm": SVC()}, x, y, cv="loo", n_jobs=1).summary
    assert summary["estimate"][0] == pytest.approx(sum(roc_auc_score(y == k, margins[:, k]) for k in range(3)) / 3)


def test_among_takes_a_selector_from_r():
    alone = r.FindCorrelation(cutoff=0.65).fit(X.drop(columns="flavanoids"), Y).get_feature_names_out()
    within = Among(r.FindCorrelation(cutoff=0.65), ["flavanoids"]).fit(X, Y).get_feature_names_out()
    assert set(within) == {*alone, "flavanoids"} < set(X)
