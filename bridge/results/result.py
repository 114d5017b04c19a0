"""The one result type of every toolchain and command."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from bridge.results.schema import TABLES


def _empty(name: str) -> Any:
    return field(default_factory=lambda: pd.DataFrame(columns=TABLES[name]))


@dataclass(repr=False, eq=False)
class Result:
    """Tidy tables of one run, with the record of how they were made."""

    predictions: pd.DataFrame = _empty("predictions")
    scores: pd.DataFrame = _empty("scores")
    selections: pd.DataFrame = _empty("selections")
    tuning: pd.DataFrame = _empty("tuning")
    messages: pd.DataFrame = _empty("messages")
    summary: pd.DataFrame = _empty("summary")
    agreement: pd.DataFrame = _empty("agreement")
    folds: pd.DataFrame = _empty("folds")
    tests: pd.DataFrame = _empty("tests")
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
