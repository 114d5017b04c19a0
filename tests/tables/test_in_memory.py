"""The guards that every table passes."""

import numpy as np
import pandas as pd
import pytest

from bridge.errors import InputError
from bridge.tables import as_dataset


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("-", "+"),
        ("ER-", "ER+"),
        ("inactive", "active"),
        ("healthy", "unhealthy"),
        (0, 1),
        (1, 2),
        (False, True),
        ("control", "case"),
        ("no", "Yes"),
        ("normal", "abnormal"),
        ("healthy", "AD"),
        ("non-responder", "Responder"),
        ("unaffected", "affected"),
        ("B", "M"),
    ],
)
def test_default_positive_class(negative, positive, table):
    data = as_dataset(table[["age"]], [negative, positive] * 12)
    assert data.positive == positive and type(data.positive) is type(positive)


@pytest.mark.parametrize(
    "values", [["F", "M"] * 12, [1, 0] * 12, ["I", None, "II", None] * 6, ["a", "b", "c", "d"] * 6]
)
def test_a_column_that_determines_the_classes_stops(values, table):
    table["tell"] = values
    with pytest.raises(InputError, match=r"'tell' determines the outcome 'group'.*--drop.*--keep"):
        as_dataset(table, "group")
    kept = as_dataset(table, "group", keep="tell")
    assert "tell" in as_dataset(kept.X, kept.y).X


def test_a_separating_measurement_is_only_pointed_out(table):
    data = as_dataset(table.assign(marker=table.age + [100, 0] * 12), "group")
    assert "marker" in data.X
    assert "true measurement: 'marker'" in data.notes[-1]


def test_chance_agreement_in_a_small_wide_table_does_not_stop():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(["AA", "AG"], (8, 500)))
    y = X[0].map({"AA": "case", "AG": "control"})
    assert as_dataset(X, y).X.shape == (8, 500)


@pytest.mark.parametrize("copy", [lambda y: y, lambda y: 3 - y / 1000, np.log, lambda y: y.round().mask(y > 33_000)])
def test_a_copy_of_a_numeric_outcome_stops(copy, table):
    with pytest.raises(InputError, match="'again' is a copy"):
        as_dataset(table.assign(again=copy(table.intensity)), "intensity")


def test_a_strong_predictor_is_no_copy(table):
    assert "close" in as_dataset(table.assign(close=table.intensity + 100 * table.age), "intensity").X


def test_ordinary_features_are_all_kept():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "sorted": np.sort(rng.integers(0, 10**6, 40)),
            "NO": rng.normal(size=40),
            "constant": 1,
            "empty": np.nan,
            "flag": rng.random(40) > 0.5,
            "nullable": pd.array([1, None, 3, 3] * 10, dtype="Int64"),
            "typed": rng.normal(size=40).astype(str),
            "grade": rng.choice(["1", "2", "3"], 40),
        }
    )
    data = as_dataset(X, rng.integers(0, 2, 40))
    assert data.X.columns.tolist() == X.columns.tolist()
    assert data.categorical == ["grade"]


def test_text_among_numbers_stops(table):
    with pytest.raises(InputError, match="mixes numbers with text"):
        as_dataset(table.assign(age=["<LOD", *table.intensity[1:]]), "group")


def test_an_outcome_is_matched_to_the_samples_by_name(table):
    X = table.set_index("sample")
    y = X.pop("group")
    assert as_dataset(X, y[::-1]).y.tolist() == y.tolist()
    with pytest.raises(InputError, match="Each of the 24 samples needs one outcome"):
        as_dataset(X, y[1:])


def test_the_fingerprint_follows_the_content(table):
    changed = [table, table.assign(age=table.age + 1e-9), table[::-1], table.replace("male", "man")]
    assert len({as_dataset(t, "group").fingerprint for t in [table.copy(), *changed]}) == len(changed)
