import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_wine

import bridge
from bridge.cli import main
from tests.oracles import run_weka
from tests.weka.by_hand import mixed, write_arff

ROOT = Path(__file__).parents[2]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command line in a folder that holds wine.csv, and returns its exit status and output."""
    monkeypatch.chdir(tmp_path)
    wine = load_wine(as_frame=True).frame
    wine.rename(index="w{}".format).to_csv("wine.csv", index_label="sample")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["replibridge", *shlex.split(line)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr().out

    return run


def test_the_demo_prints_verdicts_and_saves_a_result(command):
    status, printed = command("demo --jobs 1")
    assert status == 0
    twins = bridge.load("replibridge-demo").agreement.query("toolchain == 'sklearn'").set_index("model")["verdict"]
    assert set(twins.drop(["j48", "random-forest"])) == {"same"}
    assert "same-in-distribution" in printed


def test_compare_predict_and_export(command):
    assert command("compare wine.csv --target target --models pls,j48 --cv 2 --explain --jobs 1 --out run")[0] == 0
    assert {"report.html", "tables.xlsx", "provenance.json"} <= {path.name for path in Path("run").iterdir()}
    assert command("predict run wine.csv --model j48 --toolchain original --out new.xlsx")[0] == 0
    assert len(pd.read_excel("new.xlsx", engine="openpyxl")) == 178
    assert "exists" in command("predict run wine.csv --out wine.csv")[0]
    assert command("export run --models pls --out scripts")[0] == 0
    assert len(list(Path("scripts").glob("pls-*.R"))) == 2


@pytest.mark.parametrize("name", ["weather.numeric", "labor"])
def test_a_pasted_configuration_gives_the_explorers_figures(command, shared, name):
    path, pasted = shared / "arff" / f"{name}.arff", "weka.classifiers.trees.J48 -C 0.25 -M 2"
    correct = re.findall(r"Correctly Classified Instances +(\d+)", run_weka(*pasted.split(), "-t", path))[-1]
    target = "play" if "weather" in name else "class"
    assert (
        f"J48: {correct} of" in command(f"compare {path} --target {target} --models '{pasted}' --cv weka --jobs 1")[1]
    )


def test_any_caret_method_runs_by_name(command):
    assert command("compare wine.csv --target target --models caret:knn --cv 2 --jobs 1 --out run")[0] == 0
    assert "knn" in bridge.load("run").provenance["calls"][0]["calls"][0]


def test_without_out_a_run_resumes_its_own_folder_and_leaves_others(command):
    line = "study exhaustive-search wine.csv --target target --toolchain sklearn --quick --models knn-f-test --jobs 1"
    for seed in (0, 1, 0):
        assert command(f"{line} --set most_features=3 --seed {seed}")[0] == 0
    assert [bridge.load(run).provenance["seed"] for run in sorted(Path().glob("replibridge-*"))] == [0, 1]


def test_a_copied_study_runs_from_its_file(command):
    source = (ROOT / "bridge/studies/exhaustive_search.py").read_text()
    Path("mine.py").write_text(source.replace('name = "exhaustive-search"', 'name = "mine"'))
    assert (
        command("study mine.py --toolchain sklearn --quick --set most_features=3 --models knn-search --jobs 1")[0] == 0
    )
    assert bridge.load("replibridge-mine").provenance["study"]["name"] == "mine"


def test_doctor_names_the_tools_so_that_they_run_by_hand(command):
    status, printed = command("doctor --json")
    found = json.loads(printed)
    assert status == 0
    assert subprocess.check_output([found["r"]["rscript"], "-e", "cat(requireNamespace('glmnet'))"]) == b"TRUE"
    version = subprocess.check_output([found["weka"]["java"], "-cp", found["weka"]["classpath"], "weka.core.Version"])
    assert version.split()[0].decode() in found["weka"]["versions"].values()


def test_models_and_settings_are_listed(command):
    assert {"lasso", "j48", "hsic-lasso"} <= {row["name"] for row in json.loads(command("models --json")[1])}
    assert "--set correlation=0.65" in command("study lasso-loocv --settings")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare wine.csv", "--target"),
        ("compare wine.csv --target tagret", "did you mean 'target'"),
        ("compare absent.csv --target target", "absent.csv"),
        ("compare wine.csv --target target --models laso", "did you mean 'lasso'"),
        ("compare wine.csv --target target --cv 50", "fewer folds"),
        ("compare wine.csv --target target --out .", "new or empty"),
        ("study multi-omics --set repeats", "NAME=VALUE"),
        ("export wine.csv --out scripts", "wine.csv"),
    ],
)
def test_a_mistake_ends_with_one_sentence(command, line, message):
    status, _ = command(line)
    assert status.startswith("Error: ")
    assert message in status


def test_help_and_import_load_nothing_heavy():
    program = "import sys, bridge.cli; print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_the_wheel_holds_every_file_that_the_package_reads(tmp_path):
    homes = {"bridge": "bridge", "r_scripts": "bridge/r_scripts", "weka_configs": "bridge/weka_configs"}
    source, expected = tmp_path / "source", set()
    for folder, home in homes.items():
        copy = shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
        expected |= {f"{home}/{path.relative_to(copy)}" for path in copy.rglob("*.*")}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True, capture_output=True)
    assert expected <= set(zipfile.ZipFile(next(source.glob("dist/*.whl"))).namelist())


def test_a_pasted_regressor_gives_the_explorers_pooled_figures(command):
    X, y = mixed(classes=0)
    path, pasted = write_arff(Path("wine.arff").absolute(), X.assign(alcohol=y)), "weka.classifiers.trees.M5P"
    printed = run_weka(pasted, "-t", path)
    names = "Correlation coefficient", "Mean absolute error", "Root mean squared error"
    figures = [float(re.findall(rf"{name} +(\S+)", printed)[-1]) for name in names]
    with pytest.warns(UserWarning, match="no scikit-learn twin"):
        ours = command(f"compare wine.arff --target alcohol --models {pasted} --cv weka --jobs 1")[1]
    assert "correlation {:.4f}, MAE {:.4f}, RMSE {:.4f}".format(*figures) in ours
