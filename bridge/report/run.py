"""A Result as every part of a report looks at it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from bridge.evaluation.intervals import CHANCE
from bridge.evaluation.metrics import NAMES
from bridge.evaluation.records import Record, records_of
from bridge.evaluation.significance import CORRECTED
from bridge.results import Result
from bridge.results.schema import DEFAULT, KEYS, NESTED, ORIGINAL, PUBLISHED, TWIN

OPTIMISTIC = "published (optimistic)"
METRIC_NAMES = {
    "auc": "AUC",
    "rmse": "RMSE",
    "brier": "Brier score",
    "weighted_tpr": "weighted TP rate",
    "weighted_tnr": "weighted TN rate",
}
_PRECEDENCE = {ORIGINAL: 0, TWIN: 1, DEFAULT: 2}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_", " "))


def where(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The rows that hold these values; none if the table lacks such a column."""
    for name, value in values.items():
        table = table[table[name] == value] if name in table else table.iloc[:0]
    return table


def leading(table: pd.DataFrame) -> pd.DataFrame:
    """Each model once: as the original if that is there, or else as the twin. Other toolchains stand alone."""
    if table.empty:
        return table
    places = table["toolchain"].map(_PRECEDENCE).astype(float)
    first = places.groupby([table[key] for key in KEYS if key != "toolchain"]).transform("min")
    return table[(places == first) | places.isna()]


@dataclass(eq=False)
class Run:
    result: Result

    @property
    def study(self) -> dict[str, Any]:
        return self.result.provenance.get("study", {})

    @property
    def quick(self) -> bool:
        records = [self.result.provenance, *self.result.provenance.get("parts", [])]
        return any(record.get("study", {}).get("quick") for record in records)

    @property
    def title(self) -> str:
        if self.study:
            return f"The {self.study['name']} study"
        return "Comparison of toolchains" if len(self.result.agreement) else "Cross-validated models"

    @property
    def outcomes(self) -> dict[str, dict[str, Any]]:
        return self.result.provenance.get("outcomes", {})

    @cached_property
    def varying(self) -> list[str]:
        """The keys that tell this run's rows apart. A published arm is always named."""
        summary = self.result.summary
        return [key for key in KEYS if summary[key].nunique() > 1 or (key == "arm" and PUBLISHED in set(summary[key]))]

    @cached_property
    def records(self) -> list[Record]:
        """Those with predictions."""
        return [record for record in records_of(self.result) if len(record.predictions)]

    def records_on(self, outcome: str, arm: str | None = None) -> list[Record]:
        return [each for each in self.records if each.key["outcome"] == outcome and arm in (None, each.key["arm"])]

    def headline(self, outcome: str) -> str:
        """The metric on which models were compared. Pooling biases AUC and correlation, so there the next serves."""
        tested = where(self.result.tests, outcome=outcome, arm=NESTED, test=CORRECTED)["metric"]
        names = NAMES[self.outcomes[outcome]["task"]]
        pooled = any(record.pooled for record in self.records_on(outcome, NESTED))
        scored = set(where(self.result.summary, outcome=outcome).dropna(subset="estimate")["metric"])
        return next((name for name in [*tested[:1], *names[pooled:]] if name in scored), names[0])

    def guessing(self, outcome: str, metric: str) -> float | None:
        """What a model scores that knows nothing but the sizes of the classes."""
        if metric == "accuracy" and (records := self.records_on(outcome)):
            return float(records[0].class_sizes.max() / records[0].subjects)
        return CHANCE.get(metric)

    def detail(self, name: str) -> pd.DataFrame:
        return self.result.details.get(name, pd.DataFrame())

    def each_outcome(self) -> Iterator[tuple[str, str, str]]:
        """Each outcome, with the endings that tell its files and its titles from the others'."""
        several = len(self.outcomes) > 1
        for number, outcome in enumerate(self.outcomes, 1):
            yield outcome, f"-{number}" * several, f", for {outcome}" * several

    def label(self, row: Mapping[Any, Any], *keys: str) -> str:
        """Such as "svm (original, clinical)": the model, and those of `keys` that vary in this run."""
        extras = [OPTIMISTIC if row[key] == PUBLISHED else str(row[key]) for key in keys if key in self.varying]
        return f"{row['model']} ({', '.join(extras)})" if extras else str(row["model"])

    def trimmed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Without the keys that are the same throughout the run, and with the published arm called optimistic."""
        table = table.drop(columns=[key for key in KEYS[2:] if key in table and key not in self.varying])
        return table.assign(arm=table["arm"].replace(PUBLISHED, OPTIMISTIC)) if "arm" in table else table
