"""Selectors that test one feature at a time. Each takes missing values, and may select nothing."""

import copy
import warnings
from collections.abc import Sequence
from itertools import combinations
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from bridge.base import Matrix, Selector, Training
from bridge.errors import InputError, listing
from bridge.evaluation.association import positions_of, regress_each
from bridge.evaluation.univariate import category_tests, class_moments, f_scores, mann_whitney, smallest_t_p

MOST_GENOTYPES = 32


class _Filter(Selector):
    """A categorical column is tested through its 0/1 coding, and goes by its best level."""

    takes_missing = True
    takes_categories = False

    def _outcome(self, y: Any) -> Matrix:
        return self._learn_classes(y)

    def _by_column(self, values: Matrix, best: np.ufunc, sources: Any = None) -> Matrix:
        found = np.full(self.n_features_in_, np.nan)
        best.at(found, self.columns_.design_sources if sources is None else sources, values)
        return found

    def _keep(self, passed: Matrix, order: Matrix, untested: Any = ()) -> None:
        """Select the columns that passed, lowest in `order` first, and then those that were not tested."""
        positions = np.flatnonzero(passed)
        ranked = positions[np.argsort(order[positions], kind="stable")]
        self.selected_ = np.concatenate([ranked, np.flatnonzero(untested)])


class MannWhitneyFilter(_Filter):
    """Keep features with a Mann-Whitney P below `alpha`, between any two classes. `pvalues_` holds every P."""

    def __init__(self, alpha: float = 0.1) -> None:
        self.alpha = alpha

    def _fit(self, data: Training) -> None:
        _check_level(self.alpha)
        pairs = combinations([data.x[data.y == level] for level in range(len(self.classes_))], 2)
        self.pvalues_ = self._by_column(np.fmin.reduce([mann_whitney(*pair).p for pair in pairs]), np.fmin)
        self._keep(self.pvalues_ < self.alpha, self.pvalues_)


class PairwiseTTestFilter(_Filter):
    """Keep features with Student's P below `alpha` between any two classes: at `most` so many, by F score."""

    def __init__(self, alpha: float = 0.05, most: int | None = 20) -> None:
        self.alpha = alpha
        self.most = most

    def _fit(self, data: Training) -> None:
        _check_level(self.alpha)
        moments = class_moments(data.x, data.y)
        self.pvalues_ = self._by_column(smallest_t_p(moments), np.fmin)
        self.scores_ = self._by_column(f_scores(moments), np.fmax)
        self._keep(self.pvalues_ < self.alpha, -self.scores_)
        if self.most is not None and len(self.selected_) > _count("most", self.most):
            passed, self.selected_ = len(self.selected_), self.selected_[: self.most]
            warnings.warn(f"{passed:,} features passed the t-test; kept the best {self.most} by F score.", stacklevel=3)
        self.weights_ = self.scores_[self.selected_]


class FScoreFilter(_Filter):
    """Keep the `k` features with the largest between-class over within-class sum of squares, `scores_`."""

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]]) -> list[Self]:
        scored = clone(self).set_params(k=1).fit(X, y)
        return [copy.copy(scored).set_params(**{"k": self.k, **setting})._take_best() for setting in settings]

    def _fit(self, data: Training) -> None:
        self.scores_ = self._by_column(f_scores(class_moments(data.x, data.y)), np.fmax)
        self._take_best()

    def _take_best(self) -> Self:
        self._keep(~np.isnan(self.scores_), -self.scores_)
        self.selected_ = self.selected_[: _count("k", self.k)]
        self.weights_ = self.scores_[self.selected_]
        return self


class RegressionFilter(_Filter):
    """Keep the covariates, and features with P below `alpha` in a regression on the feature and the covariates.

    The regression is linear for a numeric outcome, and logistic for classes: each against the rest, if several.
    """

    def __init__(self, alpha: float = 0.05, covariates: Sequence[str] = ()) -> None:
        self.alpha = alpha
        self.covariates = covariates

    def _outcome(self, y: Any) -> Matrix:
        values = np.asarray(y)
        numeric = values.dtype.kind in "fiu" and not isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        self._logistic = not numeric or len(np.unique(values)) <= 2
        return self._learn_classes(y) if self._logistic else self._learn_numbers(y)

    def _fit(self, data: Training) -> None:
        _check_level(self.alpha)
        covariates, outcomes = positions_of(self.covariates, self.columns_), [data.y]
        if self._logistic and len(self.classes_) > 2:
            outcomes = [data.y == level for level in range(len(self.classes_))]
        table = pd.concat(regress_each(data.x, self.columns_, y, covariates, self._logistic) for y in outcomes)
        self.pvalues_ = self._by_column(table["p"].to_numpy(), np.fmin, table.index)
        self._keep(self.pvalues_ < self.alpha, self.pvalues_, covariates)


class AssociationFilter(_Filter):
    """Keep the `k` SNPs with the smallest chi-square P of genotype by class, and every column not `among` them.

    A SNP is a categorical column, or an allele count (rounded, if imputed). By default the SNPs are all columns
    that are categorical or hold only 0, 1 and 2.
    """

    takes_categories = True

    def __init__(self, k: int = 10, among: Sequence[str] | None = None) -> None:
        self.k = k
        self.among = among

    def _fit(self, data: Training) -> None:
        if self.among is None:
            snps = ((data.x == 0) | (data.x == 1) | (data.x == 2) | np.isnan(data.x)).all(axis=0)
            snps[list(self.columns_.levels)] = True
        else:
            snps = positions_of(self.among, self.columns_)
        genotypes = data.x[:, snps].round()
        if (wrong := ((genotypes < 0) | (genotypes >= MOST_GENOTYPES)).any(axis=0)).any():
            raise InputError(
                f"A SNP holds allele counts or at most {MOST_GENOTYPES} genotypes, but column "
                f"{listing(np.array(self.columns_.names)[snps][wrong])} does not. Name only SNPs in `among`."
            )
        tests = category_tests(genotypes, data.y)
        self.pvalues_, self.scores_ = np.full((2, self.n_features_in_), np.nan)
        self.scores_[snps], self.pvalues_[snps] = tests
        # The statistic breaks ties between P values too small for a float.
        ranked = np.flatnonzero(snps)[np.lexsort((-tests.statistic, tests.p))]
        self.selected_ = np.concatenate([ranked[: _count("k", self.k)], np.flatnonzero(~snps)])


class Among(Selector):
    """Apply `selector` to all columns but those named in `always`, which pass untested.

    A coded column, "column=level", counts as its column. A name that is absent is no error, as an earlier step may
    have dropped it. A lone other column passes too, unless `selector` is one of the filters here: there is nothing
    to weigh it against.
    """

    takes_missing = True

    def __init__(self, selector: Any = None, always: Sequence[str] = ()) -> None:
        self.selector = selector
        self.always = always

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        data = self._training(X, y, groups=groups)
        always = positions_of(self.always, self.columns_)
        tested = chosen = np.flatnonzero(~always)
        self.selector_ = clone(self._selector())
        if len(tested) >= (1 if isinstance(self.selector_, _Filter) else 2):
            arguments = {"groups": groups} if groups is not None and has_fit_parameter(self.selector_, "groups") else {}
            part = X.iloc[:, tested] if isinstance(X, pd.DataFrame) else np.asarray(X)[:, tested]
            self.selector_.fit(part, y if isinstance(y, pd.Series) else data.y, **arguments)
            ranked = getattr(self.selector_, "selected_", None)
            chosen = tested[self.selector_.get_support() if ranked is None else np.asarray(ranked, dtype=int)]
        self.selected_ = np.concatenate([chosen, np.flatnonzero(always)])
        self.tuned_, self.details_ = (getattr(self.selector_, name, {}) for name in ("tuned_", "details_"))
        return self

    def _selector(self) -> Any:
        return MannWhitneyFilter() if self.selector is None else self.selector

    def _outcome(self, y: Any) -> Matrix:
        return np.asarray(y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._selector()).input_tags.allow_nan
        return tags


def _check_level(alpha: Any) -> None:
    if not isinstance(alpha, Real) or not 0 < float(alpha) <= 1:
        raise InputError(f"alpha is a P value above 0 and at most 1, such as 0.05; received {alpha!r}.")


def _count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} is a whole number of features, 1 or more; received {value!r}.")
    return int(value)
