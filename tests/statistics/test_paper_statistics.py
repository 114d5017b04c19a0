import numpy as np
import pytest
from numpy.testing import assert_allclose

from bridge.errors import InputError
from bridge.evaluation.paper_statistics import (
    binomial_interval,
    chi_square,
    fisher,
    student_t,
    student_t_from_summary,
)


@pytest.mark.parametrize(("mean", "sd", "printed"), [(0.8236, 0.0564, 0.719), (0.8168, 0.0553, 0.225)])
def test_published_t_tests(mean, sd, printed):
    assert round(student_t_from_summary(0.8265, 0.0574, 100, mean, sd, 100).p, 3) == printed


@pytest.mark.parametrize(("right", "printed"), [(94, [0.8988, 0.9888]), (88, [0.8203, 0.95]), (63, [0.5397, 0.7371])])
def test_published_intervals(right, printed):
    assert np.round(binomial_interval(right, 98), 4).tolist() == printed


def test_published_tables():
    assert np.round(chi_square([[15, 36], [24, 23]]), 3).tolist() == [4.786, 0.029]
    assert f"{fisher([[9, 289], [0, 599]]):.2e}" == "4.54e-05"
    assert f"{fisher([[57, 241], [18, 581]]):.2e}" == "2.43e-15"
    assert f"{fisher([[226, 26, 18, 28], [510, 33, 19, 37]]):.4e}" == "7.2875e-03"


def test_tables_of_any_shape_equal_r(in_r):
    random = np.random.default_rng(0)
    shapes = [(2, 2), (2, 3), (3, 3), (6, 2), (3, 4), (5, 3), (4, 4), (2, 10)]
    tables = [
        random.poisson(2, shape) + np.eye(*shape, dtype=int) + (np.arange(shape[0]) == 1)[:, None] for shape in shapes
    ]
    tables.append(np.array([[3, 1], [1, 3]]))
    lines = [
        f"m <- matrix(c({', '.join(map(str, table.ravel()))}), {len(table)}, byrow = TRUE);"
        "show(fisher.test(m, workspace = 2e7)$p.value, chisq.test(m, correct = FALSE)$p.value)"
        for table in tables
    ]
    assert_allclose([[fisher(table), chi_square(table).p] for table in tables], in_r("\n".join(lines)), rtol=1e-7)


def test_student_and_the_ends_of_the_binomial_equal_r(patients, in_r):
    code = "show(t.test(d$gappy, d$marker, var.equal = TRUE)[c(1, 3)]); for (k in c(0, 7)) show(binom.test(k, 7)$conf)"
    found = [student_t(patients["gappy"], patients["marker"]), binomial_interval(0, 7), binomial_interval(7, 7)]
    assert_allclose(found, in_r(code, patients))


def test_empty_rows_are_left_out():
    assert fisher([[3, 1, 0], [0, 0, 0], [1, 5, 0]]) == fisher([[3, 1], [1, 5]])
    assert_allclose(chi_square([[3, 1, 0], [0, 0, 0], [1, 5, 0]]), chi_square([[3, 1], [1, 5]]))


@pytest.mark.parametrize(("table", "reason"), [(np.full((8, 8), 500), "limited to"), ([[1, 2.5], [3, 4]], "whole")])
def test_fisher_refuses_what_it_cannot_do(table, reason):
    with pytest.raises(InputError, match=reason):
        fisher(table)
