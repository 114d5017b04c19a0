"""How often each feature is selected, and how alike the folds' selections are."""

from math import nan

import pandas as pd

from bridge.base import Matrix
from bridge.evaluation.records import FOLD, Record
from bridge.results.schema import KEYS

FREQUENCY = [*KEYS, "feature", "count", "folds", "frequency", "mean_rank", "mean_weight"]
STABILITY = [*KEYS, "stability", "mean_selected", "fewest", "most", "ever_selected", "features", "folds"]


def nogueira(counts: Matrix, folds: int, features: float) -> float:
    """1 if every fold selects the same features, and about 0 if they select at random.

    `counts` holds how many folds selected each feature; those never selected may be left out.
    """
    shares = counts / folds
    density = shares.sum() / features
    if folds < 2 or not 0 < density < 1:
        return nan
    variance = (shares * (1 - shares)).sum() / features * folds / (folds - 1)
    return float(1 - variance / (density * (1 - density)))


def selection_tables(records: list[Record], candidates: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """`candidates` gives the number of `features` that each could select from."""
    offered = {} if candidates is None else candidates.set_index(KEYS)["features"].to_dict()
    frequencies, stabilities = [], []
    for record in records:
        if record.selections.empty:
            continue
        chosen, sizes = _selections(record)
        table = _frequency(chosen, len(sizes))
        features = offered.get(tuple(record.key.values()), nan)
        frequencies.append(table.assign(**record.key)[FREQUENCY])
        stability = nogueira(table["count"].to_numpy(), len(sizes), features)
        stabilities.append(
            [*record.key.values(), stability, sizes.mean(), sizes.min(), sizes.max(), len(table), features, len(sizes)]
        )
    return {
        "selection_frequency": pd.concat(frequencies or [pd.DataFrame(columns=FREQUENCY)], ignore_index=True),
        "stability": pd.DataFrame(stabilities, columns=STABILITY),
    }


def _selections(record: Record) -> tuple[pd.DataFrame, pd.Series]:
    """The selections made in folds, else the one made on all rows; and each one's size, empty ones included."""
    in_folds = record.selections[record.selections["fold"] >= 0]
    if in_folds.empty:
        return record.selections, pd.Series([len(record.selections)])
    sizes = in_folds.groupby(FOLD).size()
    return in_folds, sizes.reindex(sizes.index.union(record.scores.index), fill_value=0)


def _frequency(chosen: pd.DataFrame, folds: int) -> pd.DataFrame:
    by_feature = chosen[["rank", "weight"]].astype(float).groupby(chosen["feature"], sort=False, observed=True)
    table = by_feature.mean().add_prefix("mean_").assign(count=by_feature.size(), folds=folds).reset_index()
    table["frequency"] = table["count"] / folds
    return table.sort_values(["count", "mean_rank"], ascending=[False, True], kind="stable")
