"""Verdicts on whether a model agrees with its original. A tolerance is never widened to reach one."""

from collections.abc import Collection
from dataclasses import replace
from math import isnan, nan
from typing import Any

import pandas as pd
from sklearn.base import clone

from bridge import catalog
from bridge.comparison import gaps
from bridge.comparison.distribution import Reseeding
from bridge.comparison.original import Original
from bridge.evaluation import Candidate, Execution, Fold
from bridge.evaluation.pipelines import parts_of
from bridge.evaluation.progress import say
from bridge.evaluation.tabulating import ALL_ROWS
from bridge.results import Result
from bridge.results.schema import DEFAULT, KEYS, ORIGINAL, TABLES, TWIN

SAME, IN_DISTRIBUTION, UNDETERMINED, DIFFERENT = "same", "same-in-distribution", "undetermined", "different"
# Checking a gap again costs as much as the fit did, so a long run checks only its worst folds.
MOST_FOLDS_REFITTED = 5
NAIVE_PORT = "Expected of a naive port; `--explain` shows where the gap comes from."

Row = dict[str, Any]


def judge(
    result: Result, execution: Execution | None = None, others: Collection[str] = (TWIN, DEFAULT)
) -> pd.DataFrame:
    """The agreement table: each model of the `others` toolchains against the original of the same name."""
    present = set(result.summary[KEYS].itertuples(index=False, name=None))
    if execution and execution.progress and result.summary["toolchain"].nunique() > 1:
        say("Judging the agreement; some models are fitted again for it.")
    rows = []
    for original in Original.all_in(result, execution):
        reseeding, sides = Reseeding(original), ((original.keys[0], side, *original.keys[2:]) for side in others)
        rows += [agreement(original, other, reseeding) for other in sides if other in present]
    return pd.DataFrame(rows, columns=TABLES["agreement"])


def agreement(original: Original, other: gaps.Keys, reseeding: Reseeding | None = None) -> Row:
    pair = original.result, original.keys, other
    gap, alike = gaps.gap_between(*pair), gaps.tuned_alike(*pair)
    in_folds = alike.reindex(gap.by_fold.index, fill_value=True).astype(bool) & bool(alike.get(ALL_ROWS, True))
    row = dict(zip(KEYS, other, strict=True)) | {
        "max_difference": gap.largest,
        "tolerance": original.entries[-1].tolerance,
        "label_agreement": gap.label_agreement,
        "feature_overlap": gaps.feature_overlap(*pair),
        "tuned_alike": in_folds.mean() if len(alike) else nan,
        "difference_where_tuned_alike": gap.by_fold[in_folds].max() if len(alike) else nan,
        "tight_difference": nan,
    }
    found = _at_a_glance(original, other, gap, row)
    return row | (found or _by_refitting(original, other, gap, row, reseeding or Reseeding(original)))


def _at_a_glance(original: Original, other: gaps.Keys, gap: gaps.Gap, row: Row) -> Row | None:
    if gap.by_fold.empty or gap.unmatched_folds:
        return _verdict(DIFFERENT, _failure(original, other, gap))
    if gap.largest <= row["tolerance"]:
        if no_answer := _agrees_by_accident(original):
            return _verdict(UNDETERMINED, no_answer, "The two agree only because they stop at the same step.")
        ties = f"Labels differ for {1 - gap.label_agreement:.1%} of rows, where scores tie." * (gap.label_agreement < 1)
        return _verdict(SAME, "Held-out predictions agree within the tolerance.", ties)
    if isnan(gap.largest):
        verdict = SAME if gap.label_agreement == 1 else DIFFERENT
        return _verdict(verdict, "The two give different kinds of score, so only their labels are compared.")
    if other[1] == DEFAULT and not _is_random(original):
        return _verdict(DIFFERENT, NAIVE_PORT)
    if analogue := next((entry for entry in original.entries if entry.match == "analogue"), None):
        return _verdict(DIFFERENT, "Expected: this is only an analogue.", analogue.differences)
    return None


def _by_refitting(original: Original, other: gaps.Keys, gap: gaps.Gap, row: Row, reseeding: Reseeding) -> Row:
    worst = [original.folds[place] for place in gap.worst_folds(row["tolerance"], MOST_FOLDS_REFITTED)]
    finding, tight, can_refit = "", nan, other in original.result.inputs
    if _is_random(original):
        if not can_refit:
            return _verdict(DIFFERENT, "Expected: the method is random, and one set of predictions shows no spread.")
        spread = reseeding.spread(other)
        if spread and spread.alike:
            return _verdict(IN_DISTRIBUTION, str(spread))
        finding = str(spread or "Runs with other seeds failed.")
        if other[1] == DEFAULT:
            return _verdict(DIFFERENT, NAIVE_PORT, finding)
    elif can_refit and not isnan(tight := _tight_gap(original, other, worst)):
        where = "the fold" if len(worst) == 1 else f"the {len(worst)} folds"
        finding = f"Refitted with tight stopping rules in {where} that differed most, they differ by {tight:.1g}."
    tuning = _tuning_words(row) if row["tuned_alike"] < 1 else ""
    if tight <= row["tolerance"]:
        found = _verdict(SAME, "The tool's stopping rule explains the gap.", finding, tuning)
    else:
        no_answer, expected = _known_causes(original, worst[0])
        cause = f"Expected: {expected}" if expected else "Not expected."
        found = _verdict(UNDETERMINED, no_answer) if no_answer else _verdict(DIFFERENT, cause, tuning, finding)
    return found | {"tight_difference": tight}


def _is_random(original: Original) -> bool:
    return any(entry.match == "distribution" for entry in original.entries)


def _agrees_by_accident(original: Original) -> str | None:
    """Where the tool warned, the problem may have no unique answer, however well the two sides agree."""
    warned = gaps.rows_of(original.result.messages, original.keys).query("level == 'warning' and fold >= 0")
    if warned.empty or not any(entry.undetermined for entry in original.entries):
        return None
    return _known_causes(original, original.folds[tuple(warned[gaps.FOLD].iloc[0])])[0]


def _verdict(verdict: str, *sentences: str) -> Row:
    return {"verdict": verdict, "reason": " ".join(filter(None, sentences))}


def _failure(original: Original, other: gaps.Keys, gap: gaps.Gap) -> str:
    for keys, side in ((original.keys, "The original"), (other, "This model")):
        errors = gaps.rows_of(original.result.messages, keys).query("level == 'error' and fold >= 0")
        if len(errors):
            rest = "" if gap.by_fold.empty else f" The other folds differ by {gap.largest:.1g} at most."
            return f"{side} failed in {len(errors)} folds: {errors['text'].iloc[0].strip().splitlines()[0]}{rest}"
    return "The two were not tested on the same folds."


def _tight_gap(original: Original, other: gaps.Keys, folds: list[Fold]) -> float:
    """A model that is not the catalog's twin changes only its stopping rule, so a wrong mapping cannot pass."""
    if not any(entry.tighten for entry in original.entries):
        return nan
    counterpart = (
        _tightened(original.candidate, TWIN) if other[1] == TWIN else _converged(original.result.inputs[other])
    )
    rerun = original.rerun([_tightened(original.candidate, ORIGINAL), counterpart], folds)
    gap = gaps.gap_between(rerun, original.keys, other)
    return gap.largest if len(gap.by_fold) == len(folds) else nan


def _tightened(candidate: Candidate, toolchain: str) -> Candidate:
    def tight(model: Any) -> Any:
        tighten = catalog.entry_for(model).tighten
        return (tighten(model) if tighten else (clone(model), catalog.twin(model)))[toolchain == TWIN]

    estimator, upfront = catalog.replace_originals([candidate.estimator, candidate.upfront], tight)
    return replace(candidate, estimator=estimator, upfront=upfront, toolchain=toolchain)


def _converged(port: Candidate) -> Candidate:
    """scikit-learn's solvers all name their stopping rules alike."""
    estimator = clone(port.estimator)
    for part in parts_of(estimator):
        if type(part).__module__.startswith("sklearn.") and {"tol", "max_iter"} <= part.get_params(deep=False).keys():
            part.set_params(tol=min(part.tol, 1e-9), max_iter=-1 if part.max_iter == -1 else 100_000)
    return replace(port, estimator=estimator)


def _known_causes(original: Original, fold: Fold) -> list[str | None]:
    """Why the problem has no unique answer, and why the twin is known to differ, as far as the catalog can say."""
    stages = [stage for stage in original.stages(fold) if stage.is_original]

    def ask(question: str) -> str | None:
        hooks = ((getattr(catalog.entry_for(stage.fitted), question), stage) for stage in stages)
        return next(filter(None, (hook(stage.fitted, stage.X, stage.y) for hook, stage in hooks if hook)), None)

    return [ask("undetermined"), ask("expected_gap")]


def _tuning_words(row: Row) -> str:
    words = f"They tuned to the same values in {row['tuned_alike']:.0%} of folds"
    rest = row["difference_where_tuned_alike"]
    return f"{words}." if isnan(rest) else f"{words}, and there differ by {rest:.1g} at most."
