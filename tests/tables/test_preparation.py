from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer, SimpleImputer

from bridge.errors import InputError
from bridge.evaluation.preparation import Preparation


@pytest.fixture
def gappy():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.lognormal(size=(40, 6)) * 10 ** np.arange(6)).mask(rng.random((40, 6)) < 0.15)


@pytest.mark.parametrize("method", [None, "median", "mean"])
def test_imputation_is_learned_on_training_rows(method, gappy):
    train, test = gappy[:25], gappy[25:]
    expected = SimpleImputer(strategy=method or "median").fit(train).transform(test)
    np.testing.assert_allclose(Preparation(method).fit(train).transform(test), expected)


def test_neighbours_are_found_on_standardised_columns(gappy):
    scale = gappy[:25].std(ddof=0)
    expected = KNNImputer().fit(gappy[:25] / scale).transform(gappy[25:] / scale) * scale.to_numpy()
    np.testing.assert_allclose(Preparation("knn").fit(gappy[:25]).transform(gappy[25:]), expected)


def test_half_minimum_and_logarithms_with_zeros_and_negatives():
    train = pd.DataFrame({"a": [0, 4, 8, np.nan], "b": [-1, 2, 3, np.nan]})
    assert Preparation("half-minimum").fit_transform(train).iloc[3].tolist() == [2, -1]
    with pytest.warns(UserWarning, match="not log-transformed: 'b'"):
        prepared = Preparation(log=True).fit_transform(train)
    np.testing.assert_allclose(prepared, np.column_stack([np.log([2, 4, 8, 4]), [-1, 2, 3, 2]]))


def test_useless_columns_go_and_need_not_return():
    train = pd.DataFrame({"same": 1.0, "a": [1.0, 2, 3, 4, 5], "rare": [1, 2, *[np.nan] * 3], "b": [5.0, 1, 1, 1, 1]})
    fitted = Preparation().fit(train.assign(label="x"))
    assert fitted.transform(train[["b", "a"]]).equals(train[["a", "b"]])
    with pytest.raises(InputError, match="lacks 'a'"):
        fitted.transform(train[["b"]])
    with pytest.raises(InputError, match="constant or mostly missing"):
        Preparation().fit(train[["same"]])


@pytest.fixture
def mixed():
    genotype = pd.Categorical(["GG", "AG", "AG", None, "AA", "TT"], ["TT", "GG", "AG", "AA"])
    return pd.DataFrame({"rs1": genotype, "age": [1, np.nan, 3, 4, 5, 6]})


def test_categories_are_coded_against_the_first_level_in_training(mixed):
    fitted = Preparation().fit(mixed[:4])
    assert fitted.sources_ == {"rs1=AG": "rs1", "age": "age"}
    assert fitted.transform(mixed)["rs1=AG"].tolist() == [0, 1, 1, 1, 0, 0]


def test_a_model_gets_what_it_handles_itself(mixed):
    weka = SimpleNamespace(takes_missing=True, takes_categories=True)
    assert Preparation().for_model(weka).fit(mixed[:4]).transform(mixed).equals(mixed)
    imputed = Preparation("mean").for_model(weka).fit_transform(mixed)
    assert imputed.notna().all(axis=None) and imputed["rs1"].dtype == mixed["rs1"].dtype


def test_a_new_cohort_may_spell_levels_its_own_way(mixed):
    fitted = Preparation(keep_categories=True, keep_missing=True).fit(mixed)
    prepared = fitted.transform(pd.DataFrame({"age": 1, "rs1": ["G/A", "gg", "CC"]}))
    assert prepared["rs1"].cat.codes.tolist() == [2, 1, -1]


def test_a_model_that_takes_everything_gets_the_training_levels_however_they_come():
    train = pd.DataFrame({"flat": 1.0, "rs1": pd.Categorical(["AA", "AG", None, "GG"]), "age": [30, np.nan, 50, 60]})
    prepare = Preparation(keep_missing=True, keep_categories=True).fit(train)
    reordered = train["rs1"].cat.reorder_categories(["GG", "AG", "AA"])
    for new in (train, train.iloc[:, ::-1], train.assign(rs1=reordered), train.astype({"rs1": object})):
        pd.testing.assert_frame_equal(prepare.transform(new), train[["rs1", "age"]])
