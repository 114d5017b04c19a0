"""The fuzzy rule over ksvm's pairwise machines."""

from itertools import combinations
from typing import Any

from bridge.base import Matrix
from bridge.native.fuzzy_svm import memberships, winners
from bridge.r.models import RClassifier


class FuzzyKsvm(RClassifier):
    """A linear, unscaled ksvm for each pair of classes, joined as in `native.FuzzySVM`."""

    _script, _packages = "kernlab", ("kernlab",)

    def __init__(self, C: float = 100, tol: float = 1e-3, extra: dict[str, Any] | None = None) -> None:
        self.C = C
        self.tol = tol
        self.extra = extra

    def decision_function(self, X: Any) -> Matrix:
        """For two classes, positive favours `classes_[1]`. For more, each class's membership."""
        x = self._matrix(X)
        return self._by_class(self._values(x, "pairs")[:, 0] if len(self.classes_) == 2 else self._memberships(x).T)

    def _predict(self, x: Matrix) -> Matrix:
        return self._level_of_class[winners(self._by_class(self._memberships(x), axis=0))]

    def _memberships(self, x: Matrix) -> Matrix:
        count = len(self.classes_)
        return memberships(dict(zip(combinations(range(count), 2), -self._values(x, "pairs").T, strict=True)), count)

    def _arguments(self) -> dict[str, Any]:
        return {"kernel": "vanilladot", "scaled": False, **super()._arguments()}

    def _planned_outputs(self) -> list[str]:
        return ["pairs"]
