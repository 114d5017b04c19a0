import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bridge.errors import InputError
from bridge.evaluation.cohort import adjusted_association, cohort_table, group_means

R_TESTS = {
    "Student's t": "t.test(x ~ y, var.equal = TRUE)",
    "Mann-Whitney": "wilcox.test(x ~ y, exact = FALSE)",
    "ANOVA": "if (is.factor(y)) oneway.test(x ~ y, var.equal = TRUE) else oneway.test(y ~ x, var.equal = TRUE)",
    "Kruskal-Wallis": "kruskal.test(x ~ y)",
    "chi-square": "chisq.test(x, y, correct = FALSE)",
    "Fisher": "fisher.test(x, y)",
    "Pearson correlation": "cor.test(x, y)",
    "Spearman correlation": "cor.test(x, y, method = 'spearman', exact = FALSE)",
}


@pytest.mark.parametrize(
    ("outcome", "tests"),
    [
        ("two", ["Student's t", "Mann-Whitney", "chi-square", "Fisher"]),
        ("three", ["ANOVA", "Kruskal-Wallis", "chi-square", "Fisher"]),
        ("number", ["Pearson correlation", "Spearman correlation", "ANOVA", "ANOVA"]),
    ],
)
def test_the_cohort_table_names_its_tests_and_equals_r(patients, in_r, outcome, tests):
    X = patients[["age", "skewed", "sex", "site", "gappy", "tied", "constant"]].assign(empty=np.nan)
    table = cohort_table(X, patients[outcome]).drop_duplicates("variable").set_index("variable")
    assert table["test"].tolist()[:4] == tests
    assert table["test"].tolist()[-2:] == ["", ""]
    assert table["missing"].tolist() == X.isna().sum().tolist()
    lines = [f"x <- d${name}; show(({R_TESTS[test]})$p.value)" for name, test in table["test"][:-2].items()]
    assert_allclose(table["p"][:-2], np.ravel(in_r("\n".join([f"y <- d${outcome}", *lines]), patients)), rtol=1e-8)


def test_the_cohort_table_shows_a_published_comparison():
    X = pd.DataFrame({"male": np.repeat([1, 0, 1, 0], [15, 36, 24, 23])})
    row = cohort_table(X, np.repeat(["responder", "other"], [51, 47])).iloc[1]
    assert row[["level", "responder (n = 51)", "other (n = 47)"]].tolist() == ["1", "15 (29.4%)", "24 (51.1%)"]


def test_group_means_equal_r(patients, in_r):
    code = """for (x in d[c("marker", "gappy", "far")]) {
      t <- t.test(x[d$two == "yes"], x[d$two == "no"], var.equal = TRUE)
      show(t$estimate[1], sd(x[d$two == "no"], na.rm = TRUE), t$statistic, t$p.value) }"""
    table = group_means(patients[["marker", "gappy", "far"]], patients["two"])
    assert_allclose(table[["mean_yes", "sd_no", "statistic", "p"]], in_r(code, patients), rtol=1e-8)


@pytest.mark.parametrize(("outcome", "family"), [("number", "gaussian"), ("two", "binomial")])
@pytest.mark.parametrize("covariates", [[], ["age", "sex"], ["age", "months", "gappy"]])
def test_adjusted_associations_equal_r(patients, in_r, outcome, family, covariates):
    X = patients.drop(columns=["number", "two", "three"])
    names = [name for name in X if name not in [*covariates, "constant"] and (name != "months" or not covariates)]
    lines = [
        f"s <- coef(summary(glm({outcome} ~ {' + '.join([*covariates, name])}, {family}, d)));"
        f"for (i in grep('^{name}', rownames(s))) show(s[i, c(1, 4)])"
        for name in names
    ]
    table = adjusted_association(X, patients[outcome], covariates).set_index("feature")
    assert table.loc["constant"].isna().all()
    assert_allclose(table.dropna(), in_r("\n".join(lines), patients), rtol=1e-6)


def test_a_separating_feature_is_as_insignificant_as_in_r(patients, in_r):
    (found,) = in_r("show(coef(summary(glm(two ~ number, binomial, d)))[2, 4])", patients)
    assert adjusted_association(patients[["number"]], patients["two"])["p"][0] == pytest.approx(found[0], abs=0.01)


def test_the_coefficient_follows_the_positive_class(patients):
    y = patients["two"].astype("category")
    y.attrs["positive"] = "no"
    assert adjusted_association(patients[["marker"]], y)["coefficient"][0] < 0


def test_unusable_requests_are_refused(patients):
    with pytest.raises(InputError, match="did you mean 'age'"):
        adjusted_association(patients[["age", "marker"]], patients["two"], ["Age"])
    with pytest.raises(InputError, match="two classes"):
        adjusted_association(patients[["age"]], patients["three"])
    with pytest.raises(InputError, match="each of the 90 rows"):
        cohort_table(patients[["age"]], patients["two"][:5])
