import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from benchmarks import coverage
from bridge.errors import InputError
from bridge.evaluation.paper_statistics import pooled_summary
from bridge.evaluation.significance import compare_results, holm
from bridge.evaluation.summary import permutation_tests, summarise
from bridge.results.schema import KEYS, TABLES
from tests.statistics.made_up import key, result_of

Y = np.array(["no"] * 36 + ["yes"] * 24)


def guesses(skill, seed=0):
    return (1 - skill) * np.random.default_rng(seed).random(60) + skill * (Y == "yes")


def summarised(*arguments, **options):
    result = result_of(*arguments, **options)
    summarise(result)
    return result


def row(result, metric):
    return result.summary.query("metric == @metric").iloc[0]


def fold_aucs(result):
    return result.scores.query("metric == 'auc'").pivot(index=["repeat", "fold"], columns="model", values="value")


@pytest.mark.parametrize("repeats", [1, 3])
def test_intervals_and_tests_equal_r(in_r, repeats):
    result = summarised(Y, {key(name): guesses(i / 10, i) for i, name in enumerate("abc")}, repeats=repeats)
    code = """show(mean(d$a) + c(0, -1, 1) * qt(0.975, 4) * sd(d$a) * sqrt(1 / 5 + 1 / 4), sd(d$a))
    both <- function(test) { p <- combn(d, 2, function(s) test(s[[1]], s[[2]])); show(p, p.adjust(p, "holm")) }
    for (k in c(5, nrow(d))) both(function(a, b) 2 * pt(-abs(mean(a - b)) / sd(a - b) / sqrt(1 / k + 1 / 4), k - 1))
    both(function(a, b) t.test(a, b, var.equal = TRUE)$p.value)"""
    interval, corrected, textbook, student = in_r(code, fold_aucs(result))
    assert_allclose(result.summary.loc[0, ["estimate", "low", "high", "sd"]].astype(float), interval)
    assert result.summary.loc[0, ["metric", "folds"]].tolist() == ["auc", 5 * repeats]
    found = {test: [*rows["p"], *rows["p_adjusted"]] for test, rows in result.tests.groupby("test")}
    assert_allclose(found["corrected resampled t"], corrected)
    assert_allclose(found["Nadeau-Bengio t" if repeats > 1 else "corrected resampled t"], textbook)
    assert_allclose(found["Student's t"], student)


def test_subjects_count_once_in_the_papers_statistics(in_r):
    score = guesses(0.2)
    result = summarised(Y, {key("a"): score}, repeats=4)
    code = """m <- caret::confusionMatrix(factor(ifelse(d$score > 0.5, "yes", "no")), d$y, positive = "yes")
    show(m$table); show(m$overall["AccuracyPValue"]); show(m$overall[c("AccuracyLower", "AccuracyUpper")])
    show(m$overall[1], m$byClass[1:2], pROC::auc(d$y, d$score, direction = "<", quiet = TRUE))"""
    confusion, p, interval, estimates = in_r(code, pd.DataFrame({"y": Y, "score": score}))
    assert_allclose(result.details["confusion"]["count"], confusion)
    assert_allclose(result.tests.query("test == 'binomial'")["p"], p)
    pooled = pooled_summary(result)
    assert_allclose(pooled["estimate"], estimates)
    assert_allclose(pooled.loc[0, ["low", "high"]].astype(float), interval)
    assert pooled["note"].str.contains("too narrow").all()


def test_agreeing_folds_do_not_give_certainty():
    for scores in (guesses(0.9), np.zeros(60)):
        summary = summarised(Y, {key("a"): scores}).summary
        assert (summary["high"] - summary["low"] > 0.05).all()
        assert summary[["low", "high"]].stack().between(0, 1).all()
    numbers = np.arange(60.0)
    assert row(summarised(numbers, {key("a"): numbers}), "correlation")["low"] < 0.99


def test_leave_one_out_is_pooled_and_says_so():
    base_rate = np.where(Y == "yes", 23, 24) / 59
    result = summarised(Y, {key("a"): base_rate, key("b"): guesses(0.3)}, "loo")
    auc = row(result, "auc")
    assert (auc["estimate"], auc["high"]) == (0, 0.5)
    assert "pooled" in auc["method"] and "downward" in auc["note"]
    assert set(result.tests["metric"]) == {"accuracy"}


def test_trouble_is_shown_beside_the_score():
    models = {key("paper", arm="published"): guesses(0.5), key("a"): guesses(0.2), key("b"): guesses(0.1)}
    failing = [(key("a"), 0), *((key("broken"), fold) for fold in range(5))]
    result = result_of(Y, {**models, key("broken"): guesses(0)}, failing=failing)
    for fold, text in [(1, "did not converge"), (1, "no convergence"), (2, "Empty selection")]:
        result.messages.loc[len(result.messages)] = [*key("b"), 0, fold, "warning", text]
    summarise(result)
    notes = result.summary.query("metric == 'auc'").set_index("model")
    assert notes["folds"].to_dict() == {"a": 4, "b": 5, "broken": 0, "paper": 5}
    assert notes["note"].tolist()[:3] == [
        "1 of 5 folds failed (singular matrix)",
        "1 of 5 folds did not converge; 1 of 5 folds selected no feature",
        "5 of 5 folds failed (singular matrix)",
    ]
    assert "optimistic" in notes["note"].iloc[-1]
    assert "4 folds that both scored" in result.tests["note"][0]
    assert "paper" not in set(result.tests["against"])


def test_each_set_of_blocks_is_tested_against_the_one_before():
    result = summarised(Y, {key("a", name): guesses(i / 5, i) for i, name in enumerate(["z", "z+m", "z+m+g"])})
    gains = result.tests.query("test == 'corrected resampled t'")
    assert gains[["blocks", "against"]].to_numpy().tolist() == [["z+m", "z"], ["z+m+g", "z+m"]]
    assert_allclose(gains["difference"], np.diff(result.summary.query("metric == 'auc'")["estimate"]))


def test_scores_from_different_folds_are_refused():
    first, second = result_of(Y, {key("a"): guesses(0.2)}), result_of(Y, {key("b"): guesses(0.2)})
    assert compare_results(first, second)["p"].tolist() == [1, 1]
    second.predictions["sample"] = np.roll(second.predictions["sample"], 1)
    refused = compare_results(first, second)
    assert refused["p"].isna().all() and "same data and folds" in refused["note"][0]
    second.provenance["folds_hash"] = "other"
    with pytest.raises(InputError, match="same data and folds"):
        compare_results(first, second)


def test_permutations_take_the_best_model_and_survive_a_new_summary():
    result = result_of(Y, {key("a"): guesses(0.9), key("b"): np.full(60, 0.5)})
    null = {"a": [0.4, 0.4, 0.5, 0.3, np.nan], "b": [0.6, 0.4, 0.2, 0.3, np.nan]}
    rows = [(*key(model), 0, 0, "auc", value, i) for model in null for i, value in enumerate(null[model])]
    result.tests = permutation_tests(result, pd.DataFrame(rows, columns=[*TABLES["scores"], "permutation"]))
    summarise(result)
    assert_allclose(result.tests.query("test == 'permutation'")["p"], [2 / 6, 4 / 6])


def test_selection_frequency_and_stability_count_empty_folds():
    result = result_of(Y, {key("a"): guesses(0.2), key("b"): guesses(0.2)})
    chosen = {"a": ["uv", "uw", "u", "vu", ""], "b": ["uv"] * 5}
    rows = [(*key(m), 0, f, name, r, 1.0) for m in chosen for f in range(5) for r, name in enumerate(chosen[m][f], 1)]
    result.selections = pd.DataFrame(rows, columns=TABLES["selections"])
    result.details["candidates"] = pd.DataFrame([(*key(m), 10) for m in chosen], columns=[*KEYS, "features"])
    summarise(result)
    frequency = result.details["selection_frequency"].query("model == 'a'").set_index("feature")
    assert frequency["frequency"].to_dict() == {"u": 0.8, "v": 0.4, "w": 0.2}
    matrix = np.array([[name in fold for name in "uvwabcdefg"] for fold in chosen["a"]])
    expected = 1 - matrix.var(axis=0, ddof=1).mean() / (matrix.mean() * (1 - matrix.mean()))
    assert_allclose(result.details["stability"]["stability"], [expected, 1])


def test_holm_equals_r_with_gaps(in_r):
    (expected,) = in_r("show(p.adjust(c(0.04, NA, 0.01, 0.03, 0.6, 0.01), 'holm'))")
    assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.6, 0.01]), expected)


@pytest.mark.parametrize("plan", coverage.PLANS)
def test_intervals_and_tests_hold_their_level_on_noise(plan):
    covered, rejected = coverage.simulate(coverage.SETTINGS["noise, 60 x 20"], coverage.PLANS[plan], 200)
    assert min(covered["auc"], covered["accuracy"]) >= 0.9
    assert rejected["corrected t"] <= 0.1
