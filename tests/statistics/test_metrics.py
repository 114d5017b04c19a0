import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import brier_score_loss, roc_auc_score

from bridge.errors import InputError
from bridge.evaluation.metrics import NAMES, auc, correlation, criterion, fold_metrics
from tests.oracles import run_weka


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_two_classes_equal_proc_and_caret(patients, in_r, positive):
    score = (1 / (1 + np.exp(-patients["marker"]))).round(1)
    table = pd.DataFrame({"truth": patients["two"], "called": np.where(score > 0.5, "yes", "no"), "score": score})
    code = f"""m <- caret::confusionMatrix(d$called, d$truth, positive = "{positive}")
    show(pROC::auc(d$truth == "{positive}", d$score, direction = "<", quiet = TRUE), m$overall["Accuracy"],
         m$byClass[c("Balanced Accuracy", "Sensitivity", "Specificity")], mean((d$score - (d$truth == "yes"))^2))"""
    shares = np.column_stack([1 - score, score])
    found = fold_metrics("classification", table["truth"], table["called"], score, shares, ["no", "yes"], positive)
    assert_allclose(list(found.values())[:6], in_r(code, table)[0], rtol=1e-12)
    assert (found["auc"] < 0.5) == (positive == "no")


def test_three_classes_equal_caret_and_scikit_learn(patients, in_r):
    truth, classes = patients["three"].to_numpy(dtype=str), np.array(["a", "b", "c"])
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 90) * 0.8 + 0.2 * (truth[:, None] == classes)
    called = classes[shares.argmax(axis=1)]
    found = fold_metrics("classification", truth, called, None, shares, classes)
    code = "m <- caret::confusionMatrix(d$called, d$truth); show(m$overall[1], colMeans(m$byClass[, 1:2]))"
    (expected,) = in_r(code, pd.DataFrame({"truth": truth, "called": called}))
    assert_allclose([found["accuracy"], found["sensitivity"], found["specificity"]], expected)
    assert found["auc"] == pytest.approx(roc_auc_score(truth, shares, multi_class="ovr"))
    assert found["brier"] == pytest.approx(brier_score_loss(truth, shares, scale_by_half=True))
    assert fold_metrics("classification", truth, called, np.log(shares), None, classes)["auc"] == found["auc"]


def test_weighted_rates_equal_wekas(tmp_path):
    counts = np.array([[20, 4, 1], [3, 9, 2], [1, 2, 5]])
    truth, called = np.divmod(np.repeat(np.arange(9), counts.ravel()), 3)
    header = "@relation r\n@attribute called {0,1,2}\n@attribute truth {0,1,2}\n@data\n"
    path = tmp_path / "d.arff"
    path.write_text(header + "".join(f"{c},{t}\n" for c, t in zip(called, truth, strict=True)))
    printed = run_weka("weka.classifiers.rules.OneR", "-t", path, "-no-cv")
    true_positive, false_positive = map(float, re.search(r"Weighted Avg\.\s+(\S+)\s+(\S+)", printed).groups())
    found = fold_metrics("classification", truth, called, classes=range(3))
    assert (round(found["weighted_tpr"], 3), round(1 - found["weighted_tnr"], 3)) == (true_positive, false_positive)


def test_numbers_equal_r(patients, in_r):
    (expected,) = in_r("show(cor(d$marker, d$number), caret::RMSE(d$marker, d$number))", patients)
    assert_allclose(list(fold_metrics("regression", patients["number"], patients["marker"]).values()), expected)


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=30))
def test_auc_counts_ties_half(rows):
    truth, score = map(np.array, zip(*rows, (True, 0), (False, 1), strict=True))
    assert auc(truth, score) == pytest.approx(roc_auc_score(truth, score))


def test_undefined_and_constant_cases():
    assert correlation(np.arange(7.0), np.full(7, 0.1)) == 0
    assert np.isnan(correlation(np.ones(3), np.arange(3.0)))
    found = fold_metrics("classification", [1, 1], [1, 0], [0.9, 0.2], None, [0, 1], 1)
    assert {name for name, value in found.items() if value == value} == {"accuracy", "sensitivity", "weighted_tpr"}


def test_a_criterion_is_larger_when_better():
    good, bad = np.array([0.1, 0.2, 0.9]), np.array([0.9, 0.7, 0.2])
    for task, names in NAMES.items():
        for measure in map(criterion, names):
            better, worse = (measure(task, [0, 0, 1], s.round(), s, np.c_[1 - s, s], [0, 1], 1) for s in (good, bad))
            assert better > worse
    with pytest.raises(InputError, match="did you mean 'auc'"):
        criterion("AUC")
    with pytest.raises(InputError, match="correlation"):
        criterion("auc")("regression", good, bad)
