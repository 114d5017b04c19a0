import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectKBest
from sklearn.utils.estimator_checks import check_estimator

from bridge.errors import InputError
from bridge.evaluation.filters import (
    Among,
    AssociationFilter,
    FScoreFilter,
    MannWhitneyFilter,
    PairwiseTTestFilter,
    RegressionFilter,
)

NUMBERS = ["age", "marker", "tied", "gappy", "skewed", "far"]
EACH = 'show(sapply(d[c("age", "marker", "tied", "gappy", "skewed", "far")], function(x) {}))\n'


def kept(selector):
    return selector.feature_names_in_[selector.selected_].tolist()


def test_mann_whitney_equals_r(patients, in_r):
    (p,) = in_r(EACH.format("wilcox.test(x ~ d$two, exact = FALSE)$p.value"), patients)
    selector = MannWhitneyFilter().fit(patients[[*NUMBERS, "constant"]], patients["two"])
    assert_allclose(selector.pvalues_, [*p, np.nan], rtol=1e-10)
    assert_array_equal(selector.selected_, np.argsort(p)[: (p < 0.1).sum()])


def test_pairwise_t_and_f_scores_equal_r(patients, in_r):
    pairs = "min(pairwise.t.test(x, d$three, 'none', pool.sd = FALSE, var.equal = TRUE)$p.value, na.rm = TRUE)"
    p, f = in_r(EACH.format(pairs) + EACH.format("{s <- anova(lm(x ~ d$three))$`Sum Sq`; s[1] / s[2]}"), patients)
    selector = PairwiseTTestFilter().fit(patients[[*NUMBERS, "constant"]], patients["three"])
    assert_allclose(selector.pvalues_, [*p, np.nan], rtol=1e-7)
    assert_allclose(selector.scores_, [*f, np.nan], rtol=1e-7)
    assert selector.selected_.tolist() == [j for j in np.argsort(-f) if p[j] < 0.05]
    with pytest.warns(UserWarning, match="kept the best 1 by F score"):
        assert PairwiseTTestFilter(most=1).fit(patients[NUMBERS], patients["three"]).selected_ == [f.argmax()]


def test_a_grid_equals_single_fits(patients):
    X, y = patients[[*NUMBERS, "site"]], patients["three"]
    settings = [{"k": 3}, {"k": 1}, {}, {"k": 50}]
    for fitted, setting in zip(FScoreFilter(2).fit_grid(X, y, settings), settings, strict=True):
        single = FScoreFilter(2).set_params(**setting).fit(X, y)
        assert (fitted.k, kept(fitted)) == (single.k, kept(single))
        assert len(kept(fitted)) == min(fitted.k, 7)


@pytest.mark.parametrize(("outcome", "family"), [("number", "gaussian"), ("two", "binomial")])
def test_regression_filter_equals_r_and_keeps_coded_covariates(patients, in_r, outcome, family):
    (p,) = in_r(EACH.format(f"coef(summary(glm({outcome} ~ x + sex, {family}, d)))[2, 4]"), patients)
    X = patients[NUMBERS].assign(**{"sex=m": patients["sex"] == "m"})
    selector = RegressionFilter(covariates=["sex"]).fit(X, patients[outcome])
    assert_allclose(selector.pvalues_[:-1], p, rtol=1e-6)
    assert kept(selector) == [*(NUMBERS[j] for j in np.argsort(p) if p[j] < 0.05), "sex=m"]


def test_snps_are_ranked_as_by_r_however_they_are_coded(patients, in_r):
    random = np.random.default_rng(0)
    counts = pd.DataFrame(random.binomial(2, 0.3, (90, 12))).add_prefix("rs").mask(random.random((90, 12)) < 0.1)
    counts["rs0"] = counts["rs0"].clip(upper=1)
    code = "show(sapply(d[1:12], function(x) chisq.test(x, d$two, correct = FALSE)$p.value))"
    (p,) = in_r(code, counts.assign(two=patients["two"]))
    for snps in (counts, counts.apply(lambda column: column.map({0: "GG", 1: "AG", 2: "AA"}))):
        X = snps.assign(age=patients["age"], sex=patients["sex"])
        selector = AssociationFilter(3, among=list(counts)).fit(X, patients["two"])
        assert_allclose(selector.pvalues_[:12], p, rtol=1e-10)
        assert kept(selector) == [*counts.columns[np.argsort(p)[:3]], "age", "sex"]
    with pytest.raises(InputError, match="'age'"):
        AssociationFilter(among=["age"]).fit(X, patients["two"])


def test_among_tests_only_the_other_columns(patients):
    X, y = patients[["skewed", "sex", "marker", "far"]].assign(**{"site=b": 1.0}), patients["two"]
    selector = Among(SelectKBest(k=1), always=["site", "sex", "dropped earlier"]).fit(X, y)
    assert kept(selector) == ["marker", "sex", "site=b"]
    pd.testing.assert_frame_equal(selector.transform(X), X[["sex", "marker", "site=b"]])


def test_among_copes_with_fewer_than_two_other_columns(patients):
    X, y = patients[["sex", "far"]], patients["two"]
    assert kept(Among(SelectKBest(k=0), always=["sex"]).fit(X, y)) == ["far", "sex"]
    assert kept(Among(MannWhitneyFilter(1e-4), always=["sex"]).fit(X, y)) == ["sex"]
    assert kept(Among(always=["sex", "far"]).fit(X, y)) == ["sex", "far"]


def test_selecting_nothing_is_ordinary(patients):
    assert MannWhitneyFilter(1e-30).fit_transform(patients[NUMBERS], patients["two"]).shape == (90, 0)


@pytest.mark.parametrize("selector", [MannWhitneyFilter(5), FScoreFilter(0), PairwiseTTestFilter(most=2.5)])
def test_bad_settings_are_refused(patients, selector):
    with pytest.raises(InputError, match="received"):
        selector.fit(patients[NUMBERS], patients["two"])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "kind", [Among, AssociationFilter, FScoreFilter, MannWhitneyFilter, PairwiseTTestFilter, RegressionFilter]
)
def test_scikit_learn_conventions(kind):
    checks = check_estimator(kind(), on_fail=None)
    assert {check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"} == {}
