import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import bridge
from bridge.errors import InputError
from bridge.runtime import toolchain


@pytest.fixture(scope="module")
def data():
    X, y = (part[::4] for part in load_breast_cancer(return_X_y=True, as_frame=True))
    X = X.iloc[:, :6].assign(**{"site `x`; stop()": np.resize(["a b", "c'd", "é"], len(X))})
    X.iloc[::9, 1] = np.nan
    return X.set_axis([f"s{i}" for i in range(len(X))]), y.map({0: "malignant", 1: "benign"}).to_numpy()


@pytest.fixture(scope="module")
def result(data):
    return bridge.compare(["lasso", "svm", "j48"], *data, cv=2, n_jobs=1)


def test_exported_scripts_repeat_the_run_without_python(result, tmp_path):
    folder = bridge.export(result.save(tmp_path / "run"), tmp_path / "for reviewers")
    tools = {"RSCRIPT": toolchain.rscript(), "JAVA": toolchain.java(), "WEKA_CLASSPATH": toolchain.weka_classpath()}
    subprocess.run(["sh", folder / "run.sh"], env={**os.environ, "HOME": str(tmp_path), **tools}, check=True)
    index = pd.read_csv(folder / "index.csv")
    assert len(index) == 6
    for model, name in index[["model", "name"]].itertuples(index=False):
        expected, found = pd.read_csv(folder / f"{name}-expected.csv"), folder / f"{name}-predictions.csv"
        if model == "j48":
            scores = [float(line.split(",")[-1].lstrip("*")) for line in found.read_text().split()[1:]]
        else:
            scores = pd.read_csv(found)["decision" if model == "svm" else "probability_malignant"]
        np.testing.assert_allclose(scores, expected["score"], atol=1e-12)
    with pytest.raises(InputError, match="new or empty"):
        bridge.export(result, folder)


def elsewhere(result):
    rows = result.predictions.query("model == 'lasso' and toolchain == 'original'")
    return pd.DataFrame({"Sample": rows["sample"], "Fold": rows["fold"] + 1, "Prediction": rows["score"]})


def test_imported_predictions_get_scores_and_verdicts(result):
    table = elsewhere(result).sample(frac=1, random_state=0)
    both = bridge.import_predictions(result, table, model="colleague")
    both = bridge.import_predictions(both, table.assign(Prediction=table["Prediction"] ** 2), model="squared")
    auc = both.summary.query("metric == 'auc'").set_index(["model", "toolchain"])["estimate"]
    assert auc["colleague", "imported"] == auc["lasso", "original"]
    assert both.agreement.query("toolchain == 'imported'")["verdict"].tolist() == ["same", "different"]
    assert "imported" not in set(result.summary["toolchain"])


def test_compare_takes_the_folds_of_an_imported_file(result, data, tmp_path):
    elsewhere(result).to_csv(tmp_path / "theirs.csv", index=False)
    again = bridge.compare(["lasso"], *data, imported=tmp_path / "theirs.csv", n_jobs=1)
    assert again.agreement.query("toolchain == 'imported'")["verdict"].tolist() == ["same"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(Fold=np.arange(len(table)) % 2), "result's folds"),
        (lambda table: table.assign(Sample="x" + table["Sample"]), "samples that the data lack"),
        (lambda table: table.drop(columns="Fold"), "lack 'fold'"),
        (lambda table: table.assign(Prediction="maybe"), "one of"),
    ],
)
def test_unusable_predictions_are_refused(result, spoil, message):
    with pytest.raises(InputError, match=message):
        bridge.import_predictions(result, spoil(elsewhere(result)))
