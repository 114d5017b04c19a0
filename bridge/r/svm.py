"""The support vector machines of kernlab and e1071, and CVST's kernel learners."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from bridge.r.attributes import fact, number, whole
from bridge.r.models import RClassifier, RModel, RRegressor


class _Ksvm(RModel):
    _script, _packages = "kernlab", ("kernlab",)
    takes_categories = True
    sigma: float | None

    sigma_ = fact("sigma", number)
    support_ = fact("support", whole)

    @property
    def tuned_(self) -> dict[str, float]:
        check_is_fitted(self)
        return {"sigma": self.sigma_} if self.sigma in (None, "automatic") and hasattr(self, "sigma_") else {}

    def _arguments(self) -> dict[str, Any]:
        return {name: value for name, value in super()._arguments().items() if value != "automatic"}


class KsvmClassifier(_Ksvm, RClassifier):
    """kernlab's ksvm. With `sigma=None` it draws sigma from the data; `sigma_` holds the value."""

    def __init__(
        self,
        kernel: str = "rbfdot",
        sigma: float | None = None,
        C: float = 1,
        degree: int = 1,
        scale: float = 1,
        offset: float = 1,
        scaled: bool = True,
        type: str | None = None,
        nu: float = 0.2,
        tol: float = 1e-3,
        prob_model: bool = False,
        class_weights: dict[Any, float] | None = None,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.kernel = kernel
        self.sigma = sigma
        self.C = C
        self.degree = degree
        self.scale = scale
        self.offset = offset
        self.scaled = scaled
        self.type = type
        self.nu = nu
        self.tol = tol
        self.prob_model = prob_model
        self.class_weights = class_weights
        self.random_state = random_state
        self.extra = extra

    def _planned_outputs(self) -> list[str]:
        return ["pairs", "prob"] if self.prob_model else ["pairs"]


class KsvmRegressor(_Ksvm, RRegressor):
    """kernlab's ksvm for regression. It scales y too, so `epsilon` is in standard deviations of y."""

    def __init__(
        self,
        kernel: str = "rbfdot",
        sigma: float | None = None,
        C: float = 1,
        degree: int = 1,
        scale: float = 1,
        offset: float = 1,
        scaled: bool = True,
        type: str | None = None,
        nu: float = 0.2,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.kernel = kernel
        self.sigma = sigma
        self.C = C
        self.degree = degree
        self.scale = scale
        self.offset = offset
        self.scaled = scaled
        self.type = type
        self.nu = nu
        self.epsilon = epsilon
        self.tol = tol
        self.random_state = random_state
        self.extra = extra


class E1071Classifier(RClassifier):
    """e1071's svm, which wraps libsvm. `gamma=None` is one over the number of columns."""

    _script, _packages = "e1071", ("e1071",)
    takes_categories = True

    gamma_ = fact("gamma", number)
    support_ = fact("support", whole)

    def __init__(
        self,
        kernel: str = "radial",
        cost: float = 1,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 0,
        scale: bool = True,
        type: str | None = None,
        nu: float = 0.5,
        tolerance: float = 1e-3,
        probability: bool = False,
        class_weights: dict[Any, float] | None = None,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.kernel = kernel
        self.cost = cost
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scale = scale
        self.type = type
        self.nu = nu
        self.tolerance = tolerance
        self.probability = probability
        self.class_weights = class_weights
        self.random_state = random_state
        self.extra = extra

    def _planned_outputs(self) -> list[str]:
        return ["pairs", "prob"] if self.probability else ["pairs"]


class CvstKernelRidge(RRegressor):
    """CVST's kernel ridge regression. It has no intercept and does not scale, so centre y and scale X first."""

    _script, _packages = "cvst", ("CVST", "kernlab")
    _renamed = {"lam": "lambda"}

    dual_coef_ = fact("dual_coef")

    def __init__(
        self, sigma: float = 1.0, lam: float = 0.01, kernel: str = "rbfdot", extra: dict[str, Any] | None = None
    ) -> None:
        self.sigma = sigma
        self.lam = lam
        self.kernel = kernel
        self.extra = extra


class CvstSvmClassifier(RClassifier):
    """CVST's SVM learner: kernlab's nu-SVM on unscaled columns."""

    _script, _packages = "cvst", ("CVST", "kernlab")

    support_ = fact("support", whole)

    def __init__(
        self, sigma: float = 1.0, nu: float = 0.2, kernel: str = "rbfdot", extra: dict[str, Any] | None = None
    ) -> None:
        self.sigma = sigma
        self.nu = nu
        self.kernel = kernel
        self.extra = extra

    def _planned_outputs(self) -> list[str]:
        return ["pairs"]
