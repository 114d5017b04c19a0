"""The answer in plain words, with which a report opens."""

from collections.abc import Iterator

import pandas as pd

from bridge.comparison.verdicts import DIFFERENT, IN_DISTRIBUTION, SAME, UNDETERMINED
from bridge.evaluation.metrics import METRICS
from bridge.evaluation.significance import CORRECTED, PERMUTATION
from bridge.report import scores
from bridge.report.cells import in_words
from bridge.report.parts import Table, Words
from bridge.report.run import Run, leading, metric_name, where
from bridge.report.selectors import selectors
from bridge.results.schema import DEFAULT, KEYS, NESTED, PUBLISHED, TWIN

LEVEL = 0.05
MOST_REASONS, MOST_SELECTORS = 4, 2
NOT_TESTED = "Whether any model beats chance was not tested; --permutations 99 tests it."
CAUTIONS = Words(
    "Any selection of features or subjects done before this table was made cannot be undone here, and may flatter "
    "every score. The best of many models is itself optimistic, as it was picked for its score.",
    "Two cautions.",
)
_VERDICTS = {
    SAME: "agree",
    IN_DISTRIBUTION: "agree up to random variation",
    UNDETERMINED: "have no unique answer to agree on",
    DIFFERENT: "differ",
}


def answer(run: Run) -> list[Words]:
    if run.result.summary.empty:
        return [Words("This result holds no scores.")]
    said = [words for outcome, _, about in run.each_outcome() for words in _scores(run, outcome, about)]
    notes = [Words(" ".join(run.study["notes"]), "Notes.")] if run.study.get("notes") else []
    return [*said, *_problems(run), chance(run), *_agreement(run), *_features(run), CAUTIONS, *notes]


def headline_tables(run: Run) -> Iterator[Table]:
    for outcome, number, about in run.each_outcome():
        summary = where(run.result.summary, outcome=outcome)
        nested = scores.with_troubles(
            run, scores.performance(summary, [*scores.MAIN_METRICS, "sensitivity", "specificity"])
        )
        rows = run.trimmed(nested.drop(columns=["arm", "outcome"]))
        yield Table(
            f"performance{number}",
            scores.NESTED_TITLE + about,
            rows,
            "Every learned step was redone inside each training fold.",
        )
    yield Table(
        "published",
        scores.PUBLISHED_TITLE,
        run.trimmed(scores.with_troubles(run, scores.beside_nested(run))),
        scores.GAP,
    )


def _scores(run: Run, outcome: str, about: str) -> Iterator[Words]:
    metric, lead = run.headline(outcome), f"How well is {outcome} predicted?"
    everything = where(run.result.summary, outcome=outcome, arm=NESTED)
    ranked = scores.best_first(leading(everything.dropna(subset="estimate")), metric)
    if ranked.empty:
        yield Words("No model gave a score." if len(everything) else "No nested estimate was made.", lead)
    else:
        yield Words(_best(run, ranked, metric, outcome) + _main_model(run, ranked), lead)
        yield from _gains(run, outcome)
    published = scores.best_first(leading(where(scores.gaps(run), outcome=outcome)), metric)
    if len(published):
        yield Words(_gap(run, published.iloc[0].to_dict(), metric), f"The published way is optimistic{about}.")


def _best(run: Run, ranked: pd.DataFrame, metric: str, outcome: str) -> str:
    best, *rest = ranked.to_dict("records")
    name = run.label(best, "toolchain", "blocks")
    text = f"The best of {len(ranked)} models, {name}," if rest else name
    text += f" reached {_a(metric)} of {scores.number(best)} on held-out samples"
    text += "" if pd.isna(best["low"]) else f" (95% interval {scores.interval(best)})"
    if (guess := run.guessing(outcome, metric)) is not None:
        text += f", where guessing gives {guess:.2g}"
        text += ", so it may be no better than a guess" * bool(best["low"] <= guess)
    text += f"; but {trouble}." if (trouble := scores.trouble(best)) else "."
    if len(rest) > 1:
        return f"{text} The others ranged from {scores.number(rest[-1])} to {scores.number(rest[0])}."
    return f"{text} The other reached {scores.number(rest[0])}." if rest else text


def _main_model(run: Run, ranked: pd.DataFrame) -> str:
    own = where(ranked, model=run.study.get("main_model")).to_dict("records")
    if not own or own[0]["model"] == ranked["model"].iloc[0]:
        return ""
    interval = "" if pd.isna(own[0]["low"]) else f" ({scores.interval(own[0])})"
    return f" The paper's own model, {run.label(own[0], 'blocks')}, reached {scores.number(own[0])}{interval}."


def _gains(run: Run, outcome: str) -> Iterator[Words]:
    """Only where a set of blocks extends the one before."""
    tests = leading(where(run.result.tests, outcome=outcome, arm=NESTED, test=CORRECTED, metric=run.headline(outcome)))
    sentences = []
    for (after, before), rows in tests.dropna(subset="p").groupby(["blocks", "against"], sort=False):
        if str(after).startswith(f"{before} + "):
            metric = rows["metric"].iloc[0]
            gained = rows[(rows["p_adjusted"] <= LEVEL) & (METRICS[metric].sign * rows["difference"] > 0)]
            winners = in_words(gained["model"]) or "no model"
            sentences.append(
                f"Adding {str(after).removeprefix(f'{before} + ')} changed {metric_name(metric)} by "
                f"{rows['difference'].mean():+z.3f} on average, a significant gain for {winners}."
            )
    if sentences:
        yield Words(" ".join([*sentences, "The tests are adjusted for their number."]), "Does each block help?")


def _a(metric: str) -> str:
    return f"{'an' if metric in ('auc', 'accuracy', 'rmse') else 'a'} {metric_name(metric)}"


def _gap(run: Run, best: scores.Row, metric: str) -> str:
    text = (
        f"With features chosen on all rows before cross-validation, as in the paper, "
        f"{run.label(best, 'toolchain', 'blocks')} appears to reach {_a(metric)} of {scores.number(best)}"
    )
    text += f" ({trouble})." if (trouble := scores.trouble(best)) else "."
    if pd.isna(best["nested"]):
        return f"{text} New samples should be expected to score worse."
    text += f" Nested, the same model reaches {scores.number(best, 'nested')}."
    if (gap := METRICS[metric].sign * best["gap"]) <= 0:
        return f"{text} The shortcut gained nothing here, but the nested figure is still the one to report."
    return f"{text} The gap of {gap:.3f} is what seeing the test rows adds, and will not carry over to new samples."


def _problems(run: Run) -> Iterator[Words]:
    rows = [row for row in run.result.summary.drop_duplicates(KEYS).to_dict("records") if scores.trouble(row)]
    found = {
        "Failed in some or all fits": [row for row in rows if " failed" in scores.trouble(row)],
        "Did not always converge": [row for row in rows if "did not converge" in scores.trouble(row)],
        "Sometimes selected no feature": [row for row in rows if "selected no feature" in scores.trouble(row)],
    }
    sentences = [
        f"{what}: {in_words(run.label(row, 'toolchain') for row in own)}." for what, own in found.items() if own
    ]
    if sentences:
        yield Words(" ".join([*sentences, "The counts stand beside the scores."]), "What went wrong?")


def chance(run: Run) -> Words:
    tests, sentences = leading(where(run.result.tests, test=PERMUTATION)), []
    for outcome, _, about in run.each_outcome():
        rows = where(tests, outcome=outcome).sort_values("p", kind="stable").to_dict("records")
        passed = [f"{run.label(row, 'blocks')} (P = {row['p']:.2g})" for row in rows if row["p"] <= LEVEL]
        if passed:
            sentences.append(f"Yes{about}: {in_words(passed)}. The test is {rows[0]['note']}.")
        elif rows:
            sentences.append(f"Not shown{about}: the smallest P is {rows[0]['p']:.2g}, {rows[0]['note']}.")
    return Words(" ".join(sentences) or NOT_TESTED, "Better than chance?")


def _agreement(run: Run) -> Iterator[Words]:
    agreement, lead = run.result.agreement, "Do the toolchains agree?"
    if agreement.empty:
        yield Words("Not compared: no model was judged against an original in this run.", lead)
        return
    sentences, judged = [], agreement[agreement["toolchain"] != DEFAULT]
    for toolchain, rows in judged.groupby("toolchain", sort=False):
        found = [
            f"{words} for {_models(own, rows)}"
            for verdict, words in _VERDICTS.items()
            if len(own := where(rows, verdict=verdict))
        ]
        side = "the scikit-learn twins" if toolchain == TWIN else f"the {toolchain} models"
        sentences.append(f"The originals and {side} {'; '.join(found)}.")
    same = where(judged, verdict=SAME)
    if len(loose := same.dropna(subset="tight_difference")):
        sentences.append(f"For {in_words(loose['model'])}, that takes tighter stopping rules than the tool's own.")
    if len(tied := same[same["label_agreement"] < 1]):
        sentences.append(f"Ties or borderline samples still change some predicted labels of {in_words(tied['model'])}.")
    if len(naive := where(agreement, toolchain=DEFAULT)):
        differing = len(where(naive, verdict=DIFFERENT))
        sentences.append(f"A naive port, with scikit-learn's defaults, differs for {differing} of {len(naive)}.")
    yield Words(" ".join(sentences), lead)
    apart = judged[judged["verdict"].isin([DIFFERENT, UNDETERMINED])].sort_values("verdict", kind="stable")
    for row in apart.drop_duplicates("model").head(MOST_REASONS).to_dict("records"):
        yield Words(row["reason"], f"Why not {row['model']}?")


def _models(some: pd.DataFrame, everything: pd.DataFrame) -> str:
    """A model judged in several arms, outcomes or blocks says how many of them are meant."""
    totals = everything["model"].value_counts()
    return in_words(
        name + f" ({count} of {totals[name]} comparisons)" * bool(count < totals[name])
        for name, count in some["model"].value_counts(sort=False).items()
    )


def _features(run: Run) -> list[Words]:
    said = []
    for outcome, _, about in run.each_outcome():
        for i, selector in enumerate(selectors(run, outcome, NESTED)[: 1 if about else MOST_SELECTORS]):
            row, usual = selector.stability, selector.frequency[selector.frequency >= 0.5]
            names = in_words((f"{name} ({share:.0%})" for name, share in usual.items()), 5)
            text = f"{selector.name} kept {row['mean_selected']:,.1f} features in an average fold{_steadiness(row)}. "
            text += f"Most often: {names}." if names else "None was chosen in half of the folds."
            said.append(Words(text, f"Which features were chosen{about}?" * (i == 0)))
    once = len(where(run.result.selections, arm=PUBLISHED))
    text = "None in the nested arm." if once else "None: no model in this run selected any."
    return said or [Words(text, "Which features were chosen?")]


def _steadiness(row: scores.Row) -> str:
    if pd.isna(stability := row["stability"]):
        return ""
    word = "a stable" if stability > 0.75 else "a moderately stable" if stability >= 0.4 else "an unstable"
    return f", {word} choice ({stability:.2f}, where 0 is random and 1 is the same in every fold)"
