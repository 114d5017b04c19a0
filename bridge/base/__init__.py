"""What every estimator here shares: checking input, coding categories, and the public methods."""

from bridge.base.columns import Columns, Matrix, levels_of
from bridge.base.estimators import (
    Classifier,
    Estimator,
    Margins,
    Probabilities,
    QuickParameters,
    Regressor,
    Selector,
    Training,
    Weighted,
)

__all__ = [
    "Classifier",
    "Columns",
    "Estimator",
    "Margins",
    "Matrix",
    "Probabilities",
    "QuickParameters",
    "Regressor",
    "Selector",
    "Training",
    "Weighted",
    "levels_of",
]
