"""One row of a run's line-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bridge.errors import InputError
from bridge.evaluation.folds import Folds, require_count
from bridge.evaluation.pipelines import steps_of
from bridge.results.schema import ALL_BLOCKS, NESTED, PUBLISHED, TWIN


@dataclass(frozen=True, eq=False)
class Candidate:
    """A complete estimator, its preparation included, with the labels of its rows in the Result.

    `columns` restricts X. `folds` replaces the run's for this arm, and `repeats` keeps only the first repeats.
    `upfront` is a transformer that is fitted once on all rows, as some papers do, and whose output feeds the folds.
    """

    model: str
    estimator: Any
    toolchain: str = TWIN
    arm: str = NESTED
    blocks: str = ALL_BLOCKS
    columns: Sequence[str] | None = None
    folds: Folds | None = None
    repeats: int | None = None
    upfront: Any = None

    def __post_init__(self) -> None:
        steps = steps_of(self.estimator)
        if not steps or isinstance(steps[-1], type) or not all(hasattr(steps[-1], m) for m in ("fit", "predict")):
            raise InputError(
                f"A model must be a scikit-learn estimator with fit and predict, such as LogisticRegression(); "
                f"{self.model!r} is {self.estimator!r}."
            )
        if self.upfront is not None and self.arm != PUBLISHED:
            raise InputError(f"An upfront step sees the test rows, so it needs arm={PUBLISHED!r}; got {self.arm!r}.")
        if self.repeats is not None:
            require_count("repeats", self.repeats, 1)

    def keys(self, outcome: str) -> tuple[str, ...]:
        """Its values of the Result's key columns."""
        return self.model, self.toolchain, self.arm, outcome, self.blocks
