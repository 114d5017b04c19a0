"""Nearest neighbours, from R's class package."""

from typing import Any

from bridge.r.models import RClassifier


class KnnClassifier(RClassifier):
    """class::knn. Probabilities are shares of the vote; `predict` breaks tied votes at random, as R does."""

    _script, _packages = "class", ("class",)

    def __init__(self, k: int = 1, random_state: Any = None, extra: dict[str, Any] | None = None) -> None:
        self.k = k
        self.random_state = random_state
        self.extra = extra
