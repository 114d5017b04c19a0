"""The lasso, ridge and elastic net of R's glmnet."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from bridge.errors import InputError
from bridge.r.attributes import Sparse, fact, number, whole
from bridge.r.models import RClassifier, Resampling, RRegressor


class _Glmnet(Resampling, Sparse):
    """`lam` is one lambda, or cv.glmnet's "min" or "1se". `s` instead takes a point interpolated on the path."""

    _script, _packages = "glmnet", ("glmnet",)
    _renamed = {"lam": "lambda"}
    _path_argument = "s"

    lambda_ = fact("lambda", number)
    lambdas_ = fact("lambdas")
    foldid_ = fact("foldid", whole)
    cvm_ = fact("cvm")
    cvsd_ = fact("cvsd")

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
        standardize: bool = True,
        intercept: bool = True,
        penalty_factor: Any = None,
        thresh: float = 1e-7,
        maxit: int = 100000,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.alpha = alpha
        self.lam = lam
        self.s = s
        self.nfolds = nfolds
        self.foldid = foldid
        self.type_measure = type_measure
        self.nlambda = nlambda
        self.lambda_min_ratio = lambda_min_ratio
        self.standardize = standardize
        self.intercept = intercept
        self.penalty_factor = penalty_factor
        self.thresh = thresh
        self.maxit = maxit
        self.random_state = random_state
        self.extra = extra

    @property
    def tuned_(self) -> dict[str, float]:
        check_is_fitted(self)
        return {"lam": self.lambda_} if isinstance(self._at, str) else {}

    def _arguments(self) -> dict[str, Any]:
        arguments = super()._arguments()
        if isinstance(self.lam, str) or self.lam is None:
            arguments.pop("lambda", None)
            arguments.setdefault("s", f"lambda.{self.lam or '1se'}")
        elif self.s is not None or "lambda" in (self.extra or {}):
            raise InputError(f"lam={self.lam} fits one lambda, so there is no path for s or a grid. Set only one.")
        if self.foldid is not None:  # glmnet never holds out a fold numbered 0
            arguments["foldid"] = (np.unique(self.foldid, return_inverse=True)[1] + 1).tolist()
        return arguments


class GlmnetClassifier(_Glmnet, RClassifier):
    """Penalised logistic regression by glmnet: binomial for two classes, multinomial for more."""

    def _planned_outputs(self) -> list[str]:
        return ["prob", "link"]


class GlmnetRegressor(_Glmnet, RRegressor):
    """Penalised least squares by glmnet."""
