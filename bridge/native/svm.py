"""Twins of kernlab's ksvm, CVST's nu-SVM and e1071's svm, with the parameters of their namesakes in `bridge.r`."""

from typing import Any

import numpy as np
from sklearn.svm import NuSVC

from bridge.base import Matrix
from bridge.errors import InputError
from bridge.native.kernels import Kernel, e1071_kernel, kernlab_kernel
from bridge.native.r_random import RRandom
from bridge.native.svm_machine import Machine, MachineClassifier, MachineRegressor


def automatic_sigma(z: Matrix, random: RRandom) -> float:
    """kernlab's `sigest`: from the squared distances of random pairs of rows."""
    first, second = (random.sample(len(z), len(z) // 2, replace=True) for _ in range(2))
    distances = np.square(z[first] - z[second]).sum(axis=1)
    if not distances.any():
        raise InputError(f"An automatic sigma needs rows that differ; these {len(z)} sample(s) gave none. Set sigma.")
    return float(np.mean(1 / np.quantile(distances[distances > 0], [0.9, 0.1])))


class _Ksvm(Machine):
    _swept = ("C", "nu", "epsilon")

    def __init__(
        self,
        kernel: str,
        sigma: float | None,
        C: float,
        degree: int,
        scale: float,
        offset: float,
        scaled: bool,
        type: str | None,
        nu: float,
        tol: float,
        random_state: Any,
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
        self.random_state = random_state

    def _scales(self) -> bool:
        return self.scaled

    def _kernel(self, z: Matrix) -> Kernel:
        self.sigma_ = self.sigma
        if self.sigma is None and self.kernel in ("rbfdot", "laplacedot"):
            self.sigma_ = self.tuned_["sigma"] = automatic_sigma(z, RRandom(self.random_state))
        return kernlab_kernel(self.kernel, self.sigma_ or 0.0, self.degree, self.scale, self.offset)


class KsvmClassifier(MachineClassifier, _Ksvm):
    """SVC with gamma = sigma, on columns scaled by their 1/(n-1) standard deviation."""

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
    ) -> None:
        super().__init__(kernel, sigma, C, degree, scale, offset, scaled, type, nu, tol, random_state)
        self.prob_model = prob_model
        self.class_weights = class_weights

    def _calibrates(self) -> bool:
        return self.prob_model

    def _machine(self) -> Any:
        return self._classification(self.type, ("C-svc", "nu-svc"), self.nu, self.C, self.tol, self.class_weights)


class KsvmRegressor(MachineRegressor, _Ksvm):
    """SVR with gamma = sigma. The outcome is scaled too, so epsilon is in its standard deviations."""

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
        epsilon: float = 0.1,
        random_state: Any = None,
    ) -> None:
        super().__init__(kernel, sigma, C, degree, scale, offset, scaled, type, nu, tol, random_state)
        self.epsilon = epsilon

    def _machine(self) -> Any:
        return self._regression(self.type, ("eps-svr", "nu-svr"), self.nu, self.epsilon, C=self.C, tol=self.tol)


class CvstSvmClassifier(MachineClassifier):
    """NuSVC on unscaled columns."""

    takes_categories = False
    _swept = ("nu",)

    def __init__(
        self,
        sigma: float = 1.0,
        nu: float = 0.2,
        kernel: str = "rbfdot",
        degree: int = 1,
        scale: float = 1,
        offset: float = 1,
    ) -> None:
        self.sigma = sigma
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.scale = scale
        self.offset = offset

    def _scales(self) -> bool:
        return False

    def _kernel(self, z: Matrix) -> Kernel:
        return kernlab_kernel(self.kernel, self.sigma, self.degree, self.scale, self.offset)

    def _machine(self) -> Any:
        return NuSVC(nu=self.nu)


class E1071Classifier(MachineClassifier):
    """SVC with gamma = 1 / columns, on columns scaled by their 1/(n-1) standard deviation."""

    _swept = ("cost", "nu")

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

    def _scales(self) -> bool:
        return self.scale

    def _calibrates(self) -> bool:
        return self.probability

    def _kernel(self, z: Matrix) -> Kernel:
        self.gamma_ = 1 / z.shape[1] if self.gamma is None else self.gamma
        return e1071_kernel(self.kernel, self.gamma_, self.degree, self.coef0)

    def _machine(self) -> Any:
        kinds = "C-classification", "nu-classification"
        return self._classification(self.type, kinds, self.nu, self.cost, self.tolerance, self.class_weights)
