import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bridge
from bridge.errors import InputError
from bridge.runtime import toolchain
from bridge.studies import STUDIES, examples

PLAIN_R = Path(__file__).parents[2] / "benchmarks" / "plain" / "lasso_loocv.R"
OWN_TABLES = {
    "hsic-lasso": {"associations", "hsic_dependence"},
    "boosting-wrapper": {"feature_counts", "dropped_features"},
    "exhaustive-search": {"top_k"},
    "multi-omics": {"top_predictors", "top_predictor_blocks"},
    "lasso-loocv": {"group_means", "step_counts"},
}


def noise(rows, columns, seed=0):
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("v")
    return X, np.resize(["a", "b"], rows)


def estimates(result, arm, metric):
    return result.summary.query("arm == @arm and metric == @metric").set_index(["model", "toolchain"])["estimate"]


@pytest.mark.parametrize("name", STUDIES)
def test_a_quick_study_runs_in_both_toolchains(name):
    data = STUDIES[name]().example()
    X, y = data.X.iloc[::2, :10], data.y.iloc[::2]
    result = bridge.study(name, X, y, covariates=list(X.columns[:3]), quick=True, outer_folds=2, n_jobs=1)
    assert result.messages.query("level == 'error'")["text"].tolist() == []
    assert result.summary["arm"].iloc[0] == "nested"
    assert result.summary["note"].str.startswith("quick run").all()
    assert {"cohort", *OWN_TABLES[name]} <= set(result.details)
    assert result.provenance["study"]["settings"]["outer_folds"] == 2
    assert (result.agreement["verdict"] == "same").any()
    assert result.agreement[result.agreement["reason"].str.startswith("Not expected")]["model"].tolist() == []


@pytest.mark.parametrize("name", STUDIES)
def test_the_nested_estimate_is_at_chance_on_noise(name):
    """One table's estimate has an SD near 0.07, so the mean over three lies within 0.12 of chance."""
    runs = [bridge.study(name, *noise(80, 24, seed), toolchain="sklearn", quick=True, n_jobs=1) for seed in range(3)]
    assert np.mean([estimates(run, "nested", "auc").mean() for run in runs]) == pytest.approx(0.5, abs=0.12)


def test_lasso_loocv_as_published_finds_much_in_noise():
    result = bridge.study("lasso-loocv", *noise(98, 3000), toolchain="sklearn", quick=True, models=["svm"], n_jobs=1)
    assert estimates(result, "published", "accuracy").item() > 0.8
    assert estimates(result, "nested", "accuracy").item() == pytest.approx(0.5, abs=0.15)


def test_lasso_loocv_equals_a_plain_r_script(tmp_path):
    X, y = noise(40, 150)
    X.iloc[:, :8] += (y == "b")[:, None]
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.02).rename(columns={"v0": "clinical0", "v9": "clinical1"})
    options = {"toolchain": "original", "outer_folds": 4, "repeats": 1, "random_state": 7, "n_jobs": 1}
    result = bridge.study("lasso-loocv", X, y, covariates=["clinical0", "clinical1"], **options)
    pd.concat([pd.Series(y, name="y"), X], axis=1).to_csv(tmp_path / "data.csv", index=False)
    for arm, folds in result.folds.groupby("arm"):
        folds.assign(row=folds["row"] + 1).to_csv(tmp_path / "folds.csv")
        command = [toolchain.rscript(), PLAIN_R, tmp_path, arm, "7"]
        subprocess.run(command, env=toolchain.r_environment(tmp_path), check=True, capture_output=True)
        expected = pd.read_csv(tmp_path / "predictions.csv").drop(columns="row")
        assert len(expected) == 40
        for model, ours in result.predictions.query("arm == @arm").groupby("model"):
            np.testing.assert_allclose(ours["score"], expected[model], atol=1e-9, err_msg=f"{arm} {model}")


def test_the_published_search_reports_its_best_subsets_own_accuracy():
    result = bridge.study("exhaustive-search", toolchain="sklearn", quick=True, most_features=6, n_jobs=1)
    curve = result.details["top_k"].query("arm == 'published' and model == 'knn-f-test'")["accuracy"]
    published = estimates(result, "published", "pooled_accuracy")
    assert published["knn-f-test", "sklearn"] == pytest.approx(curve.max())
    assert published["knn-search", "sklearn"] >= curve.max()


def test_more_than_ten_snps_are_filtered_in_each_arm():
    generator = np.random.default_rng(0)
    X = (
        pd.DataFrame(generator.choice(["AA", "AG", "GG"], (120, 400)))
        .add_prefix("rs")
        .assign(age=generator.random(120))
    )
    options = {"toolchain": "sklearn", "quick": True, "models": ["naive-bayes"], "n_jobs": 1}
    result = bridge.study("boosting-wrapper", X, np.resize([0, 1], 120), **options)
    assert set(result.details["feature_counts"]["max"]) == {11}
    assert estimates(result, "published", "auc").item() > estimates(result, "nested", "auc").item() + 0.15


def test_cutoffs_add_outcomes():
    options = {"toolchain": "sklearn", "quick": True, "models": "lasso", "n_jobs": 1}
    result = bridge.study("hsic-lasso", examples.diabetes(), cutoffs="100,200", **options)
    assert list(result.provenance["outcomes"]) == ["progression", "progression>=100", "progression>=200"]


def test_the_sklearn_toolchain_needs_neither_r_nor_java(tmp_path):
    program = """
import bridge
from bridge.runtime.worker import Worker
Worker.call = None
for name in bridge.studies.STUDIES:
    result = bridge.study(name, toolchain="sklearn", quick=True, outer_folds=2, n_jobs=1)
    assert "error" not in set(result.messages["level"]), name
"""
    subprocess.run([sys.executable, "-c", program], env={"REPLIBRIDGE_HOME": str(tmp_path)}, check=True)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "lasso-locv"}, "did you mean 'lasso-loocv'"),
        ({"name": "lasso-loocv", "repeat": 2}, "did you mean 'repeats'"),
        ({"name": "lasso-loocv", "repeats": "two"}, "whole number"),
        ({"name": "lasso-loocv", "models": ["svn"]}, "did you mean 'svm'"),
        ({"name": "lasso-loocv", "toolchain": "r"}, "'original'"),
        ({"name": "lasso-loocv", "X": examples.diabetes()}, "--cutoff"),
        ({"name": "lasso-loocv", "X": examples.wine()}, "--classes"),
    ],
)
def test_mistakes_name_their_remedy(arguments, message):
    with pytest.raises(InputError, match=message):
        bridge.study(**arguments)


def test_naive_bayes_takes_a_level_that_one_class_lacks():
    generator = np.random.default_rng(0)
    y = np.repeat(["no", "yes"], 20)
    X = pd.DataFrame({"marker": generator.normal(size=40) + (y == "yes"), "noise": generator.normal(size=40)})
    X["site"] = np.where((y == "yes") & (np.arange(40) % 2 == 0), "rare", "common")
    result = bridge.study("lasso-loocv", X, y, models=["naive-bayes"], quick=True, outer_folds=3, n_jobs=1)
    assert "site" in set(result.selections["feature"])
    assert "error" not in set(result.messages["level"])
    assert result.agreement["verdict"].tolist() == ["same", "same"]
