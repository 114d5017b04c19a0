"""The distinct ways in which a run selected features."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bridge.report.cells import in_words
from bridge.report.run import Run, leading, where
from bridge.report.scores import best_first
from bridge.results.schema import KEYS


@dataclass(frozen=True, eq=False)
class Selector:
    name: str
    frequency: pd.Series  # the share of folds by feature, largest first
    stability: dict[Any, Any]  # its row of the stability table


def selectors(run: Run, outcome: str, arm: str) -> list[Selector]:
    """A study's main model first, and then the best. Models that share their selections count as one."""
    stability = leading(where(run.detail("stability"), outcome=outcome, arm=arm))
    if stability.empty:
        return []
    order = best_first(run.result.summary, run.headline(outcome))[KEYS].reset_index(drop=True).reset_index()
    ranked = stability.merge(order, how="left", on=KEYS)
    ranked = ranked.assign(other=ranked["model"] != run.study.get("main_model")).sort_values(["other", "index"])
    frequencies = run.detail("selection_frequency").groupby(KEYS)
    alike: dict[Any, list[tuple[dict[Any, Any], pd.Series]]] = {}
    for row in ranked.to_dict("records"):
        shares = frequencies.get_group(tuple(row[key] for key in KEYS)).set_index("feature")["frequency"]
        alike.setdefault((row["blocks"], frozenset(shares.items())), []).append((row, shares))
    found = []
    for members in alike.values():
        (first, shares), models = members[0], in_words((row["model"] for row, _ in members), 1)
        found.append(Selector(run.label(first | {"model": models}, "blocks"), shares, first))
    return found


def frequency_by_method(found: list[Selector]) -> pd.DataFrame:
    """Features down, the most often chosen first, and methods across."""
    table = pd.concat([selector.frequency.rename(selector.name) for selector in found], axis=1).fillna(0)
    return table.loc[table.sum(axis=1).sort_values(ascending=False, kind="stable").index]
