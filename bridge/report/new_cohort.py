"""Predictions for a new cohort, as a file and in the terminal."""

from pathlib import Path

from bridge.errors import InputError
from bridge.evaluation.predicting import Predictions
from bridge.report.terminal import print_lines, print_table
from bridge.results.schema import KEYS

STAYS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False}


def check_free(path: Path) -> None:
    """Only an empty file, or an earlier CSV of predictions, may be replaced."""
    heading = ",".join([*KEYS, "sample"]).encode()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(heading)) in (b"", heading):
                return
    if path.exists():
        raise InputError(f"The output must be a new file, but {str(path)!r} exists. Choose another name, or delete it.")


def save_predictions(found: Predictions, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".xlsx":
        found.predictions.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs={"options": STAYS_TEXT})
    else:
        found.predictions.to_csv(path, index=False, sep="\t" if path.suffix.lower() == ".tsv" else ",")


def print_scores(found: Predictions) -> None:
    print_lines(found.notes)
    if len(found.scores):
        alike = [key for key in KEYS[1:] if found.scores[key].nunique() == 1]
        numbers = {
            name: found.scores[name].map("{:.3f}".format, na_action="ignore") for name in ("estimate", "low", "high")
        }
        print_table(found.scores.drop(columns=alike).assign(**numbers), "Scores on the new cohort, with 95% intervals")
