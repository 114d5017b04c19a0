import subprocess
import sys
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import bridge
from bridge.errors import FolderTaken
from bridge.evaluation.records import records_of
from bridge.report.parts import QUICK
from bridge.report.prediction_charts import reliability, roc
from bridge.report.terminal import print_result
from bridge.results.pickles import Pickles
from bridge.studies import examples
from tests.report.reading import AWKWARD, Broken, text_of


def sheets_of(page):
    return pd.read_excel(page.with_name("tables.xlsx"), sheet_name=None, engine="openpyxl")


def figures_of(page):
    return {
        path.stem: "\n".join(ElementTree.parse(path).getroot().itertext()) for path in page.parent.glob("figures/*")
    }


def test_it_opens_with_the_answer(awkward, awkward_page):
    opening = text_of(awkward_page).partition("Figure 1")[0]
    best = awkward.summary.query("metric == 'auc'").sort_values("estimate", ascending=False).iloc[0]
    assert f"{best['estimate']:.3f} on held-out samples (95% interval {best['low']:.2f} to" in opening
    for words in ["not tested", "cannot be undone", "itself optimistic", "Failed in some or all fits: broken"]:
        assert words in opening


def test_problems_stand_beside_the_scores(awkward_page):
    sheets = sheets_of(awkward_page)
    rows = sheets["performance"].set_index("model")
    assert rows.loc["broken", "AUC"] == "failed"
    assert "no <fit> today" in rows.loc["broken", "problems"]
    assert rows.loc["$m_40^$ <u>", "problems"] == "5 of 5 folds did not converge"
    assert sheets["warnings"][["level", "fits"]].to_numpy().tolist() == [["error", 6], ["warning", 6]]


def test_names_stay_text(awkward_page):
    page = awkward_page.read_text("utf-8")
    assert not any(tag in page for tag in ["<script", "<u>", "<i>", "<img src=x"])
    assert all(name in text_of(awkward_page) for name in AWKWARD)
    book = openpyxl.load_workbook(awkward_page.with_name("tables.xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {"=1+1", "=2+2", "<r>rich & raw</r>"} <= {str(cell.value).strip() for cell in cells}
    drawn = figures_of(awkward_page)["selection-frequency"]
    assert all(name in drawn for name in ["$a_b^$", "谷氨酰胺", AWKWARD[0], "isomer_2"])


def test_the_workbook_holds_the_unrounded_numbers(awkward, awkward_page):
    sheets = sheets_of(awkward_page)
    assert sheets["contents"]["sheet"].tolist() == list(sheets)[1:]
    np.testing.assert_allclose(sheets["summary"]["estimate"], awkward.summary["estimate"], rtol=1e-14)


def test_figures_leave_matplotlib_as_it_was_and_keep_their_text_inside(awkward, awkward_page):
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = dict(matplotlib.rcParams.copy())
        figures = awkward.figures()
        assert dict(matplotlib.rcParams.copy()) == before
    assert set(figures) == set(figures_of(awkward_page))
    for name, figure in figures.items():
        with warnings.catch_warnings(action="ignore"):  # the default font lacks Chinese
            ink = figure.get_tightbbox()
        assert min(ink.x0, ink.y0) >= 0 and (ink.max <= figure.get_size_inches()).all(), name


def test_a_saved_run_reports_silently_without_pyplot_or_its_pickles(awkward, tmp_path):
    awkward.save(tmp_path)
    for path in tmp_path.rglob("*.pkl"):
        path.unlink()
    program = "import bridge, sys; bridge.load('.').report('.'); assert 'matplotlib.pyplot' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (tmp_path / "report.html").exists()


def test_other_files_are_never_overwritten(awkward, awkward_page, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(FolderTaken, match="new or empty"):
        awkward.report(tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
    with pytest.raises(FolderTaken, match="another run"):
        bridge.Result().report(awkward_page.parent)


def test_notebooks_get_the_answer_as_escaped_html(awkward):
    shown = awkward._repr_html_()
    assert "<table>" in shown and "&lt;u&gt;" in shown and "<script" not in shown
    assert "no scores" in bridge.Result()._repr_html_()


@pytest.mark.parametrize("cv", [5, "loo"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_area_under_a_drawn_curve_is_the_reported_auc(cv, classes):
    X, y = load_iris(return_X_y=True)
    rows = np.flatnonzero(y >= 3 - classes)[::2]
    result = bridge.evaluate({"bayes": GaussianNB(), "svm": SVC()}, X[rows, :2], y[rows], cv=cv, n_jobs=1)
    areas = [np.trapezoid(*roc(record)[::-1]) for record in records_of(result)]
    # The curve is drawn in steps of 0.005.
    np.testing.assert_allclose(areas, result.summary.query("metric == 'auc'")["estimate"], atol=0.005)


def test_a_true_model_is_calibrated():
    generator = np.random.default_rng(0)
    x = generator.normal(size=(4000, 1))
    y = np.where(generator.random(4000) < 1 / (1 + np.exp(-2 * x[:, 0])), "a", "b")
    result = bridge.evaluate(LogisticRegression(), x, y, positive="a", cv=2, n_jobs=1)
    predicted, observed = reliability(records_of(result)[0])
    assert len(predicted) == 10
    np.testing.assert_allclose(predicted, observed, atol=0.06)


def test_a_numeric_outcome_with_permutations_and_tables_of_ones_own(tmp_path):
    result = bridge.evaluate({"ridge": Ridge()}, *load_diabetes(return_X_y=True), permutations=19, n_jobs=1)
    own = pd.DataFrame({"dose": np.arange(3000.0), "huge": np.inf})
    result.details |= {"a/b: [mine]": own, "Summary": own.head(2).set_axis(["first", "second"])}
    page = result.report(tmp_path)
    assert "Better than chance? Yes: ridge (P = 0.05)" in text_of(page)
    assert "predicted-observed" in figures_of(page)
    sheets = sheets_of(page)
    assert len(sheets["a_b_mine_"]) == 2000 and sheets["contents"]["note"].str.contains("Parquet").any()
    assert sheets["Summary"]["index"].tolist() == ["first", "second"]


def test_results_without_scores(tmp_path):
    failed = bridge.evaluate({"broken": Broken()}, *load_iris(return_X_y=True), n_jobs=1)
    assert "No model gave a score" in text_of(failed.report(tmp_path / "failed"))
    assert "no scores" in text_of(bridge.Result().report(tmp_path / "empty"))


def test_a_comparison_says_why_toolchains_differ(tmp_path):
    data = examples.breast_cancer(rows=80)
    result = bridge.compare(["pls", "j48"], data, cv=2, explain=True, n_jobs=1)
    own = result.predictions.query("model == 'pls' and toolchain == 'original'")
    result = bridge.import_predictions(result, own[["sample", "fold"]].assign(prediction=own["score"]), "pls")
    page = replace(result, models=Pickles(), inputs=Pickles()).report(tmp_path)
    text = text_of(page)
    for words in ["twins agree for pls", "imported models agree", "Why not j48? Expected", "pls in plain scikit-learn"]:
        assert words in text
    assert f"R {result.provenance['versions']['R']}" in text.rpartition("We used")[2]
    assert "imported" in figures_of(page)["original-twin"]


PAPERS = {
    "hsic-lasso": (
        {"models": ["hsic-lasso-kernel", "lasso"], "cutoffs": [140], "n_features": [5], "outer_folds": 2},
        {"box-plots-1", "roc-2", "selection-frequency-1", "hsic-dependence-2"},
        {"cohort-1", "cohort-2", "associations", "selection_by_method-1"},
    ),
    "boosting-wrapper": (
        {"models": ["logitboost-wrapper", "naive-bayes"], "epochs": 2, "outer_folds": 2},
        {"box-plots"},
        {"cohort", "mean_sd", "feature_counts", "model_tests", "published"},
    ),
    "exhaustive-search": (
        {"models": ["knn-search", "knn-f-test"], "most_features": 4},
        {"single-features", "f-scores", "top-k", "subset-histogram", "best-by-size", "subset-confusion"},
        {"cohort", "subset_frequency", "top_subsets", "pooled"},
    ),
    "multi-omics": (
        {"models": ["glm"], "outer_folds": 2},
        {"blocks", "predictor-blocks"},
        {"cohort", "block_gains", "top_predictors", "binomial_tests"},
    ),
}


@pytest.mark.parametrize("name", PAPERS)
def test_a_quick_study_has_the_papers_outputs_and_marks_each(name, tmp_path):
    settings, figures, sheets = PAPERS[name]
    bridge.study(name, quick=True, toolchain="sklearn", n_jobs=1, out=tmp_path, **settings)
    page = tmp_path / "report.html"
    drawn, written = figures_of(page), sheets_of(page)
    assert figures <= set(drawn) and sheets <= set(written)
    assert all(QUICK in text for text in [text_of(page), *drawn.values()])
    assert all(sheet.columns[0] == QUICK for sheet in written.values())


def test_the_published_arm_on_noise_is_shown_with_its_gap(tmp_path, capsys):
    names = [f"AAL{i}--AAL{j}" for i in range(1, 30) for j in range(i + 1, 30)]
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, len(names))), columns=names)
    settings = {"toolchain": "sklearn", "models": ["svm"], "repeats": 1, "outer_folds": 4}
    result = bridge.study("lasso-loocv", X, np.tile(["ill", "well"], 20), n_jobs=1, out=tmp_path, **settings)
    nested, published = result.summary.query("metric == 'auc'")["estimate"].round(3)
    page = tmp_path / "report.html"
    text = text_of(page)
    assert text.index(f"{nested:.3f}") < text.index(f"{published:.3f}") < text.index(f"gap of {published - nested:.3f}")
    assert "quick" not in text.lower()
    assert "AAL" in figures_of(page)["connections-published"]
    assert {"step_counts", "group_means", "pooled"} <= set(sheets_of(page))
    print_result(result)
    assert f"{published:.3f} (gap {published - nested:+.3f})" in capsys.readouterr().out


def test_a_wild_error_leaves_the_other_models_legible():
    X, y = load_diabetes(return_X_y=True)
    result = bridge.evaluate({"ridge": Ridge(), "wild": DummyRegressor(strategy="constant", constant=1e5)}, X, y)
    errors = result.figures()["performance"].axes[1]
    assert errors.get_xlim()[1] < 200
    assert [text.get_text() for text in errors.texts] == ["9.98e+04 →"]


def test_a_study_names_the_papers_own_model_and_leads_with_its_features(tmp_path):
    settings = {"toolchain": "sklearn", "quick": True, "n_jobs": 1, "n_features": (1,)}
    result = bridge.study("hsic-lasso", models=["hsic-lasso-kernel", "lasso"], out=tmp_path, **settings)
    opening = text_of(tmp_path / "report.html").partition("Figure 1")[0]
    assert "The best of 2 models, lasso" in opening
    assert "The paper's own model, hsic-lasso-kernel, reached" in opening
    assert opening.index("hsic-lasso-kernel kept") < opening.index("lasso kept")
    found = result.details["associations"].set_index("feature")
    spread = examples.diabetes().X[found.index].std()
    np.testing.assert_allclose(found["coefficient_per_sd"], found["coefficient"] * spread)


def test_the_terminal_says_why_a_problem_is_undetermined(capsys):
    X = np.random.default_rng(0).normal(size=(20, 30))
    print_result(bridge.compare(["glm"], X, X[:, :3].sum(axis=1), cv=2, n_jobs=1))
    assert "coefficients are not determined" in capsys.readouterr().out
