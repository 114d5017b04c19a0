import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import bridge
from bridge.errors import InputError
from tests.evaluation.spies import table


def cohort(seed, rows=60):
    X, _ = table(rows, 3, seed)
    noise = np.random.default_rng(seed + 9).normal(size=rows)
    X = X.drop(columns="tag").assign(stage=np.resize(["1", "2", "3a"], rows), cesd=16 + 4 * (X["f0"] + noise))
    return X.rename(index=lambda row: f"s{seed}-{row}").rename_axis("sample")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    cohort(0).to_csv(folder / "old.csv")
    data = bridge.read(folder / "old.csv", target="cesd", cutoff=16)
    bridge.evaluate({"logistic": LogisticRegression(), "bayes": GaussianNB()}, data, n_jobs=1, out=folder / "run")
    return folder / "run"


def expected_scores(new):
    def coded(frame):
        return frame[["f0", "f1", "f2"]].assign(two=frame["stage"] == "2", three=frame["stage"] == "3a")

    return LogisticRegression().fit(coded(cohort(0)), cohort(0)["cesd"] >= 16).predict_proba(coded(new))[:, 1]


@pytest.mark.parametrize("as_file", [True, False])
def test_a_new_cohort_is_matched_by_name_and_scored_with_the_runs_cutoff(run, tmp_path, as_file):
    new = cohort(1).iloc[:, ::-1].assign(other=1.5)
    new.loc["s1-0", "cesd"] = np.nan
    new.to_csv(tmp_path / "new.csv")
    found = bridge.predict(run, tmp_path / "new.csv" if as_file else new, model="logistic")
    expected = expected_scores(new)
    assert found.predictions["sample"].tolist() == new.index.tolist()
    np.testing.assert_allclose(found.predictions["score"], expected, rtol=1e-6)
    auc = found.scores.set_index("metric").loc["auc"]
    assert auc["estimate"] == pytest.approx(roc_auc_score(new["cesd"][1:] >= 16, expected[1:]))
    assert auc["low"] < auc["estimate"] < auc["high"]
    assert auc["samples"] == 59


@pytest.mark.parametrize("outcome", [["cesd"], []])
def test_one_sample_is_enough(run, tmp_path, outcome):
    new = cohort(1).iloc[[1]][["f0", "f1", "f2", "stage", *outcome]]
    new.to_csv(tmp_path / "new.csv")
    found = bridge.predict(run, tmp_path / "new.csv")
    assert found.predictions["model"].tolist() == ["logistic", "bayes"]
    np.testing.assert_allclose(found.predictions["score"][0], expected_scores(new), rtol=1e-6)
    assert found.scores.empty == (not outcome)


def test_what_the_user_should_know_is_noted(run):
    mixed = pd.concat([cohort(0)[:5], cohort(1).assign(stage="4")])
    notes = " ".join(bridge.predict(run, mixed).notes)
    assert "5 of these samples were in the training data" in notes
    assert "'stage' holds '4', unseen" in notes


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        (cohort(1).drop(columns=["f1", "stage"]), {}, "lack 2: 'f1', 'stage'"),
        (cohort(1).assign(f1="high"), {}, "'f1' held numbers"),
        (cohort(1).assign(f1=np.inf), {}, "finite"),
        (np.zeros((3, 4)), {}, "matched by name"),
        (cohort(1), {"model": "logistc"}, "did you mean 'logistic'"),
    ],
)
def test_unusable_input_is_named(run, new, options, words):
    with pytest.raises(InputError, match=words):
        bridge.predict(run, new, **options)


def test_a_result_in_memory_predicts_arrays():
    old, new = (cohort(seed).drop(columns="stage").to_numpy() for seed in (0, 1))
    result = bridge.evaluate(Ridge(), old[:, :3], old[:, 3], n_jobs=1)
    expected = Ridge().fit(old[:, :3], old[:, 3]).predict(new[:, :3])
    np.testing.assert_allclose(bridge.predict(result, new[:, :3]).predictions["predicted"], expected)
    new[0, 1] = np.nan
    with pytest.raises(InputError, match="missing or unseen values in 'x1'"):
        bridge.predict(result, new[:, :3])


def test_boolean_classes_and_another_name_for_the_outcome():
    old, new = (cohort(seed).assign(ill=lambda frame: frame.pop("cesd") > 16) for seed in (0, 1))
    result = bridge.evaluate(GaussianNB(), old, "ill", n_jobs=1)
    found = bridge.predict(result, new.rename(columns={"ill": "sick"}), target="sick")
    assert found.predictions["truth"].tolist() == new["ill"].tolist()
    assert found.scores["metric"].iloc[0] == "auc"


@pytest.mark.parametrize("as_file", [True, False])
def test_a_new_cohort_may_write_its_heterozygotes_the_other_way_round(tmp_path, as_file):
    X, y = table()
    X = X.drop(columns="tag").assign(rs1=np.resize(["AA", "AG", "GG", "AG"], len(X)))
    result = bridge.evaluate(LogisticRegression(), X, y, n_jobs=1)
    respelled = X.replace({"rs1": {"AG": "G/A"}})
    respelled.to_csv(tmp_path / "new.csv", index=False)
    found = bridge.predict(result, tmp_path / "new.csv" if as_file else respelled)
    np.testing.assert_allclose(found.predictions["score"], bridge.predict(result, X).predictions["score"], rtol=1e-9)
    assert not any("unseen" in note for note in found.notes)
