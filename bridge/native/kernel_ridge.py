"""The twin of CVST's kernel ridge regression."""

from typing import Self

import numpy as np
from scipy.linalg.lapack import dposv
from sklearn.kernel_ridge import KernelRidge

from bridge.base import Matrix, Regressor, Training
from bridge.errors import InputError
from bridge.native.kernels import KernelRows, kernlab_kernel
from bridge.native.shared_grid import SharedGrid


class CvstKernelRidge(Regressor, SharedGrid):
    """scikit-learn's KernelRidge with alpha = n * lam. Nothing is centred or scaled, and there is no intercept."""

    _swept = ("lam",)

    def __init__(
        self,
        sigma: float = 1.0,
        lam: float = 0.01,
        kernel: str = "rbfdot",
        degree: int = 1,
        scale: float = 1,
        offset: float = 1,
    ) -> None:
        self.sigma = sigma
        self.lam = lam
        self.kernel = kernel
        self.degree = degree
        self.scale = scale
        self.offset = offset

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        kernel = kernlab_kernel(self.kernel, self.sigma, self.degree, self.scale, self.offset)
        rows = KernelRows(kernel, data.x.copy(), shared=len(models) > 1)
        gram = kernel(data.x, data.x)
        system = np.empty_like(gram)
        for model in models:
            model._rows, model.dual_coef_ = rows, _solve(gram, len(gram) * model.lam, data.y, system)

    def _predict(self, x: Matrix) -> Matrix:
        return self._rows.against(x) @ self.dual_coef_

    @property
    def estimator_(self) -> KernelRidge:
        """The same model as scikit-learn holds it. Its own `fit` spends most of a small problem's time on checks."""
        x, kernel = self._rows.rows, self._rows.kernel
        model = KernelRidge(alpha=len(x) * self.lam, **kernel.for_kernel_ridge())
        model.X_fit_, model.dual_coef_, model.n_features_in_ = x, self.dual_coef_, x.shape[1]
        return model


def _solve(gram: Matrix, ridge: float, y: Matrix, system: Matrix) -> Matrix:
    """By Cholesky in the workspace `system`, or by elimination for a kernel that is not positive definite."""
    system[:] = gram
    system.flat[:: len(y) + 1] += ridge
    _, solution, failed = dposv(system.T, y, lower=True, overwrite_a=True)
    if not failed:
        return solution
    try:
        return np.linalg.solve(gram + ridge * np.eye(len(y)), y)
    except np.linalg.LinAlgError:
        raise InputError(f"The kernel matrix is singular at lam={ridge / len(y):g}. Raise lam.") from None
