"""Twins of glmnet and cv.glmnet."""

from dataclasses import replace
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np

from bridge.base import Margins, Matrix, Probabilities, Regressor, Training
from bridge.errors import InputError
from bridge.native.glmnet_cv import choose_lambdas, class_probabilities
from bridge.native.glmnet_path import Path, PathSolver
from bridge.native.linear import selection
from bridge.native.r_random import RRandom
from bridge.native.shared_grid import SharedGrid


class _Glmnet(SharedGrid):
    _swept = ("lam", "s")
    _extends_path = True  # Otherwise an `s` beyond the path takes the model at its end.

    def __init__(
        self,
        alpha: float = 1,
        lam: float | str = "1se",
        s: float | None = None,
        nfolds: int = 10,
        foldid: Any = None,
        type_measure: str = "default",
        nlambda: int = 100,
        lambda_min_ratio: float | None = None,
        lambdas: Any = None,
        standardize: bool = True,
        intercept: bool = True,
        penalty_factor: Any = None,
        thresh: float = 1e-7,
        maxit: int = 100000,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.lam = lam
        self.s = s
        self.nfolds = nfolds
        self.foldid = foldid
        self.type_measure = type_measure
        self.nlambda = nlambda
        self.lambda_min_ratio = lambda_min_ratio
        self.lambdas = lambdas
        self.standardize = standardize
        self.intercept = intercept
        self.penalty_factor = penalty_factor
        self.thresh = thresh
        self.maxit = maxit
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows of one group stay together in the folds that choose lambda."""
        self._fit(self._training(X, y, sample_weight, groups))
        return self

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        solver = self._solver()
        rows = data.x, data.y, np.ones(len(data.y)) if data.weights is None else data.weights
        path_for = cache(lambda lambdas: replace(solver, lambdas=lambdas).solve(*rows))

        @cache
        def validated() -> tuple[Matrix, dict[str, Any]]:
            foldid = self._folds(data)
            return foldid, choose_lambdas(solver, path_for(solver.lambdas), *rows, foldid, self.type_measure)

        for model in models:
            model._check_lambda()
            model.tuned_ = {}
            if model.s is not None:
                lam, path = model.s, path_for(solver.lambdas)
                beyond = lam < path.lambdas[-1] or (lam > path.lambdas[0] and path.coefficients[0].any())
                if beyond and self._extends_path:
                    path = path_for((*path.lambdas, lam))
            elif isinstance(model.lam, str):
                model.foldid_, curve = validated()
                lam, path = curve[model.lam], path_for(solver.lambdas)
                model.cvm_, model.cvsd_, model.tuned_ = curve["mean"], curve["error"], {"lam": float(lam)}
            else:
                lam, path = model.lam, path_for((model.lam,))
            model._settle(path, float(lam))

    def _settle(self, path: Path, lam: float) -> None:
        point = path.at(np.array([lam]))
        self.lambda_, self.lambdas_ = lam, path.lambdas
        self._slopes, self._offsets = point.coefficients[0], point.intercepts[0]
        self.selected_, self.weights_ = selection(self.coef_, self.columns_)

    def _check_lambda(self) -> None:
        if self.lam not in ("min", "1se") and not (isinstance(self.lam, Real) and float(self.lam) >= 0):
            raise InputError(f"lam must be 'min', '1se' or a number of at least 0; got {self.lam!r}.")
        if self.s is not None and not (isinstance(self.s, Real) and self.s >= 0):
            raise InputError(f"s must be None or a number of at least 0; got {self.s!r}.")

    def _solver(self) -> PathSolver:
        if not 0 <= self.alpha <= 1:
            raise InputError(f"alpha mixes ridge (0) and lasso (1); got {self.alpha!r}. The penalty's size is lam.")
        return PathSolver(
            classes=len(getattr(self, "classes_", ())),
            alpha=self.alpha,
            lambdas=None if self.lambdas is None else tuple(np.ravel(self.lambdas).astype(float)),
            nlambda=self.nlambda,
            lambda_min_ratio=self.lambda_min_ratio,
            standardize=self.standardize,
            intercept=self.intercept,
            penalty_factor=None if self.penalty_factor is None else tuple(self.penalty_factor),
            thresh=self.thresh,
            maxit=self.maxit,
        )

    def _folds(self, data: Training) -> Matrix:
        if self.foldid is None:
            foldid = RRandom(self.random_state).folds(len(data.y), self.nfolds, data.groups) + 1
        else:
            foldid = np.asarray(self.foldid)
        if foldid.shape != data.y.shape or len(np.unique(foldid)) < 3:
            raise InputError(
                f"Choosing lambda needs at least 3 folds, and a fold for each of the {len(data.y)} sample(s); got "
                f"{len(np.unique(foldid))} folds for {foldid.size}. Change nfolds or foldid, or give lam as a number."
            )
        return foldid

    @property
    def coef_(self) -> Matrix:
        raise NotImplementedError


class GlmnetRegressor(Regressor, _Glmnet):
    """The Gaussian elastic net, with the parameters of `bridge.r.GlmnetRegressor`; `lambdas` is a path of your own."""

    @property
    def coef_(self) -> Matrix:
        return self._slopes[0]

    @property
    def intercept_(self) -> float:
        return float(self._offsets[0])

    def _predict(self, x: Matrix) -> Matrix:
        return x @ self.coef_ + self.intercept_


class GlmnetClassifier(Probabilities, Margins, _Glmnet):
    """The logistic or multinomial elastic net, with the parameters of `bridge.r.GlmnetClassifier`."""

    @property
    def coef_(self) -> Matrix:
        return self._by_class(self._slopes, axis=0)

    @property
    def intercept_(self) -> Matrix:
        return self._by_class(self._offsets[:, None], axis=0)[:, 0]

    def _decision_function(self, x: Matrix) -> Matrix:
        link = x @ self._slopes.T + self._offsets
        return link[:, 0] if len(self._offsets) == 1 else link

    def _predict_proba(self, x: Matrix) -> Matrix:
        return class_probabilities(x @ self._slopes.T + self._offsets)
