"""One fit in R, as the estimators that share it hold it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bridge.base import Matrix
from bridge.r import session


@dataclass(eq=False)
class Fitted:
    """`points` are the places on the fit's path that estimators use; [None] where there is no path."""

    model: dict[str, Any]
    outputs: list[str]
    layout: dict[str, Any]
    seed: int | None
    points: list[Any]
    loaded: bool = False
    conform: Callable[[Any], Any] | None = None
    _facts: dict[Any, dict[str, Any]] = field(default_factory=dict)
    _latest: dict[str, tuple[Matrix, Matrix]] = field(default_factory=dict)

    def ask(self, operation: str, **arguments: Any) -> Any:
        return session.ask(operation, self.model, **arguments)

    def facts(self, at: Any) -> dict[str, Any]:
        if at not in self._facts:
            self._facts[at] = self.ask("describe", at=at)
        return self._facts[at]

    def predict(self, x: Matrix, kind: str, at: Any) -> Matrix:
        """A tuner asks each point about the same rows, so the first question answers for all."""
        if len(self.points) == 1:
            return self._predict_at(x, kind, [at])[:, :, 0]
        latest = self._latest.get(kind)
        if latest is None or not np.array_equal(latest[0], x):
            latest = self._latest[kind] = x.copy(), self._predict_at(x, kind, self.points)
        return latest[1][:, :, self.points.index(at)].copy()

    def _predict_at(self, x: Matrix, kind: str, points: list[Any]) -> Matrix:
        at = None if points == [None] else points
        values = self.ask("predict", x={"values": x, **self.layout}, type=kind, at=at)
        return values.reshape((len(x), -1, len(points)), order="F")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_facts": {}, "_latest": {}}
