"""What a report holds, in order."""

from collections.abc import Iterable

import pandas as pd

from bridge.report import features, prediction_charts, score_charts, search, tables
from bridge.report.answer import answer, headline_tables
from bridge.report.methods import methods
from bridge.report.parts import Part, Sections, Table, Words, without_empty
from bridge.report.run import Run

# Details that the sections show in a form of their own, or that only the engine reads.
_PRESENTED = {
    *("candidates", "cohort", "confusion", "explanation", "final_importances", "final_selections", "final_tuning"),
    *("recipes", "selection_frequency", "stability", "step_counts"),
}
_TIDY = {"summary": "Every estimate", "agreement": "Every verdict", "tests": "Every test"}


def sections(run: Run) -> Sections:
    """Empty tables are left out, and so are the sections that have nothing else."""
    searched = {name for name in [*search.DRAWINGS, "top_subsets"] if len(search.on_all_rows(run, name))}
    others = [tables.detail(run, name) for name in run.result.details if name not in _PRESENTED | searched]
    drafts: dict[str, Iterable[Part]] = {
        "The answer": [*answer(run), *score_charts.estimates(run), *headline_tables(run), tables.chance(run)],
        "Agreement": [*tables.agreement(run), *tables.explanation(run)],
        "Features": features.selection(run),
        "The paper's figures and tables" if run.study else "Performance in detail": [
            *tables.cohort(run),
            *score_charts.boxes(run),
            *prediction_charts.roc_curves(run),
            *score_charts.by_block(run),
            *search.f_scores(run),
            *search.search(run),
            *tables.statistics(run),
            *others,
        ],
        "Calibration": prediction_charts.calibration(run),
        "Original against twin": prediction_charts.twin_plots(run),
        "Warnings": tables.messages(run),
        "How the data were read": map(Words, run.result.provenance.get("data", [])),
        "Methods": methods(run),
    }
    filled = {heading: without_empty(parts) for heading, parts in drafts.items()}
    return {heading: parts for heading, parts in filled.items() if parts}


def sheets(run: Run, parts: Iterable[Part]) -> list[Table]:
    """The page's tables, and then the numbers behind them, unrounded."""
    tidy: dict[str, tuple[str, pd.DataFrame]] = {
        name: (title, getattr(run.result, name)) for name, title in _TIDY.items()
    }
    tidy["final_importances"] = "Importances in the final models", run.detail("final_importances")
    behind = [Table(name, title, rows) for name, (title, rows) in tidy.items()]
    return [part for part in without_empty([*parts, *behind]) if isinstance(part, Table)]
