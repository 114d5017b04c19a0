"""Values, joins, outcomes and the roles of columns."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bridge.cli import app
from bridge.errors import InputError
from bridge.tables import as_dataset, read, read_cohort


def with_cell(table, column, text):
    changed = table.astype({column: object})
    changed.loc[3, column] = text
    return changed


def told(data):
    return " ".join(data.describe())


@pytest.mark.parametrize("text", ["", "NA", "n/a", "NaN", "#DIV/0!", "-", ".", "?", "NULL", "None"])
def test_spellings_of_missing(text, table, save):
    data = read(save(with_cell(table, "intensity", text)), target="group")
    assert data.X.index[data.X["intensity"].isna()].tolist() == ["S03"]
    assert data.categorical == ["sex"]


@pytest.mark.parametrize("text", ["<LOD", "n.d.", "< 0.05", "BLQ"])
def test_values_below_detection_are_missing_and_reported(text, table, save):
    data = read(save(with_cell(table, "intensity", text)), target="group")
    assert np.isnan(data.X.loc["S03", "intensity"])
    assert "read as missing in: 'intensity'" in told(data)


def test_other_text_among_numbers_stops_until_explained(table, save):
    path = save(with_cell(table, "intensity", "haemolysed").replace({"age": {table.age[0]: -999}}))
    with pytest.raises(InputError, match="'intensity' holds numbers, but 'haemolysed' for sample 'S03'"):
        read(path, target="group")
    assert read(path, target="group", missing=["haemolysed", -999]).X.loc[["S00", "S03"]].isna().sum().sum() == 2
    assert "intensity" not in read(path, target="group", drop="intens*").X


def test_labels_that_look_like_something_else(table, save):
    path = save(
        table.assign(
            drug=["None", "None", "statin"] * 8,
            region=["NA", "EU", "EU"] * 8,
            receptor=["+", "-", "-"] * 8,
            stage=["1", "2", "3a"] * 8,
            rs1=["GA", "AG", "AG", "GG", "AA", "NN"] * 2 + ["AA"] * 12,
            locus=["AA", "Aa", "aa"] * 8,
        )
    )
    X = read(path, target="group", not_missing="NA").X
    assert {name: X[name].cat.categories.tolist() for name in X.columns[4:]} == {
        "drug": ["None", "statin"],
        "region": ["EU", "NA"],
        "receptor": ["+", "-"],
        "stage": ["1", "2", "3a"],
        "rs1": ["AA", "AG", "GG"],
        "locus": ["AA", "Aa", "aa"],
    }


def test_identifiers_dates_and_remarks_are_not_features(table, save):
    extra = table.assign(
        sample=[f"{i:03}" for i in range(7, 31)],
        order=range(101, 125),
        MRN=np.random.default_rng(0).permutation(24) * 977,
        seen=["01/02/2020", "03/02/2020", "04/02/2020"] * 8,
        remark=[f"came with friend {i}" for i in range(24)],
    )
    data = read(save(extra), target="group")
    assert data.X.columns.tolist() == table.columns[2:].tolist()
    assert data.X.index[0] == "007"
    assert "order" in read(save(extra), target="group", keep="order").X


def test_repeated_names_are_numbered(save):
    data = read(save("a,a,y\n1,2,u\n3,4,v\n"), target="y")
    assert data.X.to_dict("list") == {"a": [1, 3], "a.1": [2, 4]}


def test_join_is_by_identifier_and_names_the_unmatched(table, save):
    clinic, blood = table.iloc[1:, :4], table.iloc[:0:-1, [4, 0, 1, 5]].iloc[2:]
    data = read(save(clinic, "clinic.csv"), save(blood, "blood.csv"), target="group")
    assert data.X["intensity"].to_dict() == table.set_index("sample")["intensity"][1:22].to_dict()
    assert data.blocks == {"clinic": ["age", "sex"], "blood": ["β-alanine, µM", "intensity"]}
    assert "Left out 2 samples of clinic.csv not in blood.csv: 'S22', 'S23'" in told(data)


def test_join_matches_names_that_r_changed(table, save):
    blood = table.iloc[::-1, [4, 5]].set_axis([f"X{i}.a" for i in range(23, -1, -1)]).T.to_csv()
    clinic = table.iloc[:, :4].assign(sample=[f"{i}-A" for i in range(24)])
    data = read(save(blood, "blood.csv"), save(clinic), target="group")
    assert data.X["intensity"].tolist() == table.intensity[::-1].tolist()
    assert data.X["age"].tolist() == table.age[::-1].tolist()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (lambda t: t[["intensity", "age"]].to_csv(), "never on row order"),
        (lambda t: t[["sample", "intensity"]].replace("S", "P", regex=True), "share none"),
        (lambda t: t[["sample", "intensity"]].replace("S01", "S00"), "repeats 'S00'"),
        (lambda t: t[["sample"]].assign(group="case"), "differs"),
    ],
)
def test_doubtful_joins_stop(second, message, table, save):
    with pytest.raises(InputError, match=message):
        read(save(table), save(second(table), "second.csv"), target="group")


def test_repeated_subjects_are_grouped_and_joined_to_their_own_table(table, save):
    visits = table.drop(columns="age").assign(patient=np.repeat(np.arange(12) * 3 + 100, 2))
    patients = pd.DataFrame({"patient": np.arange(12)[::-1] * 3 + 100, "age": np.arange(12.0)[::-1] ** 2})
    data = read(save(patients, "patients.csv"), save(visits), target="group")
    assert data.groups.tolist() == visits.patient.tolist()
    assert data.X["age"].tolist() == np.repeat(np.arange(12) ** 2, 2).tolist()
    assert "patient" not in data.X


def test_roles_by_name_pattern_and_range(table, save):
    path = save(table.assign(family=list("abcdef") * 4, site=[1, 2, 3] * 8))
    data = read(path, target="GROUP", groups="family", categorical="site", covariates="age:sex", blocks={"b": "*in*"})
    assert data.blocks == {"table": ["age", "sex", "site"], "b": ["β-alanine, µM", "intensity"]}
    assert data.covariates == ["age", "sex"]
    assert data.X["site"].cat.categories.tolist() == [1, 2, 3]
    assert data.groups.nunique() == 6
    assert read(path, **json.loads(json.dumps(data.options))).fingerprint == data.fingerprint
    with pytest.raises(InputError, match="did you mean 'age'"):
        read(path, target="group", drop="agee")


def test_classes_and_missing_outcomes_are_counted(table, save):
    table.loc[:3, "group"] = ["QC", "QC", "QC", ""]
    data = read(save(table), target="group", classes="Case,control", positive="CONTROL")
    assert (data.classes, data.positive) == ({"case": 10, "control": 10}, "control")
    assert "3 samples of other classes: QC (3)" in told(data)
    assert "1 sample without an outcome: 'S03'" in told(data)


@pytest.mark.parametrize(("cutoff", "label", "count"), [(7, ">=7", 16), ("<=7", "<=7", 16), (">7", ">7", 8)])
def test_cutoff(cutoff, label, count, table, save):
    data = read(save(table.assign(score=[3, 7, 20] * 8)), target="score", cutoff=cutoff)
    assert (data.positive, data.classes[label]) == (label, count)
    assert "score" not in data.X


def test_a_copy_of_the_score_behind_a_cutoff_stops(table, save):
    with pytest.raises(InputError, match="'months' is a copy"):
        read(save(table.assign(months=table.age * 12)), target="age", cutoff=50)


def test_fall_keeps_only_the_baseline(table, save):
    path = save(table.assign(before=[0.6, 20, 10, 0] * 6, after=[0.3, 11, 2, 1] * 6).drop(columns="group"))
    data = read(path, fall=("before", "after"), keep="before")
    assert data.y[:3].tolist() == ["responder", "non-responder", "responder"]
    assert (len(data.y), data.positive) == (18, "responder")
    assert "before" in data.X and "after" not in data.X
    assert read(path, fall="before,after", task="regression", keep="before").y[:3].tolist() == [50, 45, 80]


def test_a_numeric_outcome_stays_one_when_passed_on(table, save):
    path = save(table.assign(grade=[1, 2, 3] * 8))
    assert read(path, target="grade").classes == {1: 8, 2: 8, 3: 8}
    data = read(path, target="grade", task="regression")
    assert as_dataset(data.X, data.y).task == "regression"


def test_a_new_cohort_repeats_the_outcome_and_keeps_every_row(table, save):
    table["drug"] = ["None", "None", "statin"] * 8
    trained = read(save(table), target="age", cutoff=50)
    new = table[:2].assign(age=[60, np.nan])
    cohort = read_cohort(save(new), options=trained.options, features=trained.X.columns)
    assert cohort.y.iloc[0] == ">=50" and pd.isna(cohort.y.iloc[1])
    assert cohort.X["drug"].tolist() == ["None", "None"]
    turned = save(new[["sample", "intensity", "sex"]].set_index("sample").T.to_csv())
    cohort = read_cohort(turned, options=trained.options, features=["intensity", "sex"])
    assert cohort.y is None
    assert cohort.X["intensity"].to_dict() == new.set_index("sample")["intensity"].to_dict()


def test_inspect(table, save):
    arguments = ["inspect", str(save(table)), "--target", "group", "--drop", "age", "--block", "who=sex"]
    facts = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert (facts["samples"], facts["features"], facts["classes"]) == (24, 3, {"case": 12, "control": 12})
    assert facts["blocks"] == {"table": 2, "who": 1}
    assert "the positive class is 'case'" in CliRunner().invoke(app, arguments).stdout


def test_columns_with_the_same_words_keep_their_own_values_and_remarks(save, table):
    generator = np.random.default_rng(0)
    pools = {"plain": ["AA", "AG", "GG", ""], "turned": ["AA", "AG", "GA"], "flat": ["CC"]}
    columns = {f"{kind}{j}": generator.choice(pool, len(table)) for j in range(3) for kind, pool in pools.items()}
    data = read(save(table.assign(**columns)), target="group", keep="flat0")
    for j in range(3):
        assert data.X[f"plain{j}"].astype(object).fillna("").tolist() == columns[f"plain{j}"].tolist()
        assert (data.X[f"turned{j}"] == "AA").tolist() == (columns[f"turned{j}"] == "AA").tolist()
    assert [name for name in data.X if name in columns] == [name for name in columns if name not in ("flat1", "flat2")]
    assert "merged in: 'turned0', 'turned1', 'turned2'" in repr(data)
