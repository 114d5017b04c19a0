"""A methods paragraph that an author can paste, and the settings and calls behind it."""

from collections.abc import Iterator

import pandas as pd

from bridge.evaluation.significance import CORRECTED, PERMUTATION
from bridge.report.cells import as_text, in_words
from bridge.report.parts import Part, Table, Words
from bridge.report.run import Run, metric_name, where
from bridge.results.schema import DEFAULT, KEYS, NESTED, ORIGINAL, PUBLISHED, TWIN

_TOOLCHAINS = {
    ORIGINAL: "in their original tools",
    TWIN: "in Python, as scikit-learn estimators",
    DEFAULT: "as scikit-learn's nearest estimators with their defaults",
}


def methods(run: Run) -> Iterator[Part]:
    provenance = run.result.provenance
    if run.result.summary.empty:
        return
    yield Words(" ".join([*_design(run), *_statistics(run), *_software(run)]))
    settings = dict(run.study.get("settings", {}))
    settings |= {name: provenance[name] for name in ("seed", "data_hash", "folds_hash") if name in provenance}
    rows = pd.DataFrame([(name, as_text(value)) for name, value in settings.items()], columns=["setting", "value"])
    yield Table("settings", "Settings", rows, folded=True)
    versions = pd.DataFrame(provenance.get("versions", {}).items(), columns=["software", "version"])
    yield Table("versions", "Versions", versions, folded=True)
    calls = pd.DataFrame(provenance.get("calls", []), columns=[*KEYS, "calls", "estimator"])
    yield Table("calls", "The estimators, and the calls made to the tools", run.trimmed(calls), folded=True)


def _design(run: Run) -> Iterator[str]:
    summary, study, folds = run.result.summary, run.study, run.result.provenance.get("folds_by_arm", {})
    if study:
        yield f"We followed the protocol of “{study['paper']}”. {study['method']}"
    if run.quick:
        yield "This was a quick run, with fewer repeats and smaller grids than the protocol's."
    sides = [_TOOLCHAINS[name] for name in summary["toolchain"].unique() if name in _TOOLCHAINS]
    samples = f" in {count:,} samples" if (count := run.result.folds["row"].nunique()) else ""
    fitted = summary.loc[summary["toolchain"].isin(_TOOLCHAINS), "model"]
    yield f"We predicted {in_words(run.outcomes)}{samples} with {in_words(fitted, 30)}, fitted {in_words(sides)}."
    if len(elsewhere := summary.loc[~summary["toolchain"].isin(_TOOLCHAINS), "model"]):
        yield f"Predictions made elsewhere ({in_words(elsewhere)}) were scored on the same folds."
    if NESTED in folds:
        yield (
            f"All models shared the same folds ({folds[NESTED]}), and every learned step, including any imputation, "
            "scaling, selection and tuning, was fitted on the training rows of each fold alone."
        )
    if PUBLISHED in folds:
        yield (
            f"For comparison with the paper, features were also selected once on all rows before testing "
            f"({folds[PUBLISHED]}); those estimates are optimistic."
        )


def _statistics(run: Run) -> Iterator[str]:
    result = run.result
    for outcome, _, about in run.each_outcome():
        metric = run.headline(outcome)
        if len(rows := where(result.summary, outcome=outcome, arm=NESTED, metric=metric).dropna(subset="estimate")):
            yield f"The main measure{about}{',' * bool(about)} was {metric_name(metric)} ({rows['method'].mode()[0]})."
    if len(where(result.tests, test=CORRECTED)):
        yield "Models were compared by the corrected resampled t-test, with Holm's adjustment."
    if len(permuted := where(result.tests, test=PERMUTATION)):
        yield f"To test for chance, each model was set {permuted['note'].iloc[0]}."
    else:
        yield "Performance was not tested against chance."
    if len(run.detail("stability")):
        yield "The stability of selection across folds is Nogueira's measure."
    if len(result.agreement):
        yield "Toolchains were compared on their held-out predictions, against a tolerance fixed for each method."


def _software(run: Run) -> Iterator[str]:
    provenance = run.result.provenance
    if versions := [f"{name} {version}" for name, version in provenance.get("versions", {}).items()]:
        yield f"We used {in_words(versions, len(versions))}."
    if seeds := [part["seed"] for part in provenance.get("parts", [provenance]) if "seed" in part]:
        yield f"The random seed was {in_words(seeds)}."
