"""kernlab's and libsvm's kernels in scikit-learn's terms, with matrices that several models share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from bridge.base import Matrix
from bridge.errors import unknown


@dataclass(frozen=True)
class Kernel:
    kernel: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def __call__(self, a: Matrix, b: Matrix) -> Matrix:
        if self.kernel == "laplace":
            return np.exp(-self.gamma * cdist(a, b))
        if self.kernel == "rbf":
            return self._gaussian(a, b)
        if self.kernel == "linear":
            return a @ b.T
        inner = self.gamma * (a @ b.T) + self.coef0
        return inner**self.degree if self.kernel == "poly" else np.tanh(inner)

    def _gaussian(self, a: Matrix, b: Matrix) -> Matrix:
        """Two extra columns carry the squared lengths, so that one product gives the whole exponent."""
        centre = b.mean(axis=0)
        a, b = a - centre, b - centre
        left = np.column_stack([2 * a, -np.einsum("ij,ij->i", a, a), np.ones(len(a))])
        right = np.column_stack([b, np.ones(len(b)), -np.einsum("ij,ij->i", b, b)])
        exponent = (self.gamma * left) @ right.T
        # Below this floor, later products become subnormal numbers, which are slow.
        return np.exp(np.clip(exponent, -150, 0, out=exponent), out=exponent)

    def for_sklearn(self) -> dict[str, Any]:
        """The arguments of SVC. scikit-learn's "laplacian" uses another distance, so that one is a callable."""
        if self.kernel in ("laplace", "linear"):
            return {"kernel": self if self.kernel == "laplace" else "linear"}
        names = {"rbf": ["gamma"], "poly": ["gamma", "degree", "coef0"], "sigmoid": ["gamma", "coef0"]}[self.kernel]
        return {name: getattr(self, name) for name in ["kernel", *names]}

    def for_kernel_ridge(self) -> dict[str, Any]:
        """KernelRidge hands a callable two rows, where SVC hands it two matrices."""
        return {"kernel": self._between} if self.kernel == "laplace" else self.for_sklearn()

    def _between(self, a: Matrix, b: Matrix) -> float:
        return self(a[None], b[None])[0, 0]


def kernlab_kernel(name: str, sigma: float, degree: int, scale: float, offset: float) -> Kernel:
    kernels = {
        "rbfdot": Kernel("rbf", sigma),
        "laplacedot": Kernel("laplace", sigma),
        "vanilladot": Kernel("linear"),
        "polydot": Kernel("poly", scale, int(degree), offset),
        "tanhdot": Kernel("sigmoid", scale, 1, offset),
    }
    if name not in kernels:
        raise unknown("kernel with a twin", name, kernels)
    return kernels[name]


def e1071_kernel(name: str, gamma: float, degree: int, coef0: float) -> Kernel:
    names = {"radial": "rbf", "linear": "linear", "polynomial": "poly", "sigmoid": "sigmoid"}
    if name not in names:
        raise unknown("kernel", name, names)
    return Kernel(names[name], gamma, int(degree), coef0)


class KernelRows:
    """Training rows under one kernel. The last matrix against new rows is kept, as a grid's models all ask for it."""

    _MOST_KEPT = 2**18

    def __init__(self, kernel: Kernel, rows: Matrix, shared: bool) -> None:
        self.kernel, self.rows, self._shared = kernel, rows, shared
        self._last: tuple[Matrix, Matrix] | None = None

    def against(self, x: Matrix) -> Matrix:
        last = self._last
        if last is not None and np.array_equal(last[0], x):
            return last[1]
        matrix = self.kernel(x, self.rows)
        if self._shared and matrix.size <= self._MOST_KEPT:
            self._last = x.copy(), matrix
        return matrix

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_last": None}
