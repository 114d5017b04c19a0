"""What a finished exhaustive search can tell. Nothing here is computed until it is asked for."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bridge.base import Columns, Matrix
from bridge.errors import InputError
from bridge.native.subset_predictors import Predictor
from bridge.native.subsets import SubsetScores

# The paper looks at about this many of the best subsets, and at all that reach this accuracy.
BEST_SUBSETS = 290
GOOD_ACCURACY = 0.85
SUBSETS_LISTED = 20
# Up to here `scores_` is a plain array, of at most 32 MB.
MOST_COLUMNS_IN_ARRAY = 22
SUBSETS_AT_ONCE = 1 << 14


class SubsetReports:
    """Where a method takes `top` and `threshold`, it covers the subsets whose accuracy is at least `threshold`, if
    that is given, and otherwise the `top` best. Among equals, smaller subsets rank first, then earlier columns.
    """

    columns_: Columns
    classes_: Matrix
    _scores: SubsetScores
    _predictor: Predictor

    @property
    def scores_(self) -> Any:
        """`scores_[mask]` is the accuracy of the subset whose bit j means column j, or NaN if it was not searched."""
        scores = self._fitted_scores()
        return scores.by_mask if scores.subsets.columns <= MOST_COLUMNS_IN_ARRAY else scores

    @property
    def details_(self) -> dict[str, pd.DataFrame]:
        """The tables that the study reports. `among` says which subsets a row covers."""
        best, good = f"best {BEST_SUBSETS} subsets", f"subsets at {GOOD_ACCURACY:.0%} or more"
        confusions = {"best subset": self.confusion(), best: self.confusion(BEST_SUBSETS)}
        frequencies = {best: self.feature_frequency(), good: self.feature_frequency(threshold=GOOD_ACCURACY)}
        frequencies = {among: table for among, table in frequencies.items() if table["subsets"].any()}
        return {
            "subset_confusion": pd.concat(confusions, names=["among"]).stack().reset_index(name="count"),
            "subset_frequency": pd.concat(frequencies, names=["among"]).reset_index(0).reset_index(drop=True),
            "top_subsets": self.top_subsets(SUBSETS_LISTED),
            "single_features": self.single_features(),
            "subset_histogram": self.histogram(),
            "best_by_size": self.best_by_size(),
        }

    def single_features(self) -> pd.DataFrame:
        """The accuracy of each column alone, whatever sizes were searched."""
        scores, names = self._fitted_scores(), self.columns_.names
        if scores.subsets.sizes[0] == 1:
            correct = scores.correct[: len(names)]
        else:
            correct = (self._predictor.predict(np.arange(len(names))[:, None]) == self._predictor.truth).sum(axis=1)
        return pd.DataFrame({"feature": names, "accuracy": correct / scores.predictions})

    def histogram(self) -> pd.DataFrame:
        """How many subsets reached each accuracy."""
        scores = self._fitted_scores()
        counts = np.bincount(scores.correct)
        reached = np.flatnonzero(counts)
        return pd.DataFrame({"accuracy": reached / scores.predictions, "subsets": counts[reached]})

    def best_by_size(self) -> pd.DataFrame:
        scores = self._fitted_scores()
        starts = scores.subsets.starts
        best = [part.argmax() for part in np.split(scores.correct, starts[1:-1])]
        return self._table(starts[:-1] + best)

    def top_subsets(self, top: int = BEST_SUBSETS, threshold: float | None = None) -> pd.DataFrame:
        return self._table(self._best(top, threshold))

    def confusion(self, top: int = 1, threshold: float | None = None) -> pd.DataFrame:
        """Counts of truth (rows) by prediction (columns), averaged over subsets; by default, the best one's."""
        places, count = self._best(top, threshold), len(self.classes_)
        cells = np.zeros(count * count)
        for subsets in self._subsets(places, self._predictor.batch_length):
            pairs = self._predictor.truth * count + self._predictor.predict(subsets)
            cells += np.bincount(pairs.ravel(), minlength=len(cells))
        truth, predicted = (pd.Index(self.classes_, name=name) for name in ("truth", "predicted"))
        return pd.DataFrame(cells.reshape(count, count), truth, predicted) / len(places)

    def feature_frequency(self, top: int = BEST_SUBSETS, threshold: float | None = None) -> pd.DataFrame:
        """In how many of the subsets, and in what share of them, each column appears."""
        places, names = self._best(top, threshold), self.columns_.names
        counts = np.zeros(len(names), dtype=int)
        for subsets in self._subsets(places, SUBSETS_AT_ONCE):
            counts += np.bincount(subsets[subsets >= 0], minlength=len(names))
        return pd.DataFrame({"feature": names, "subsets": counts, "frequency": counts / max(len(places), 1)})

    def _fitted_scores(self) -> SubsetScores:
        check_is_fitted(self, "selected_")
        return self._scores

    def _best(self, top: int, threshold: float | None) -> Matrix:
        """Places, best first."""
        scores = self._fitted_scores()
        if threshold is None:
            if top < 1:
                raise InputError(f"top is a number of subsets, 1 or more; got {top!r}.")
            least = np.partition(scores.correct, position := max(len(scores.correct) - top, 0))[position]
        elif 0 <= threshold <= 1:
            least = np.searchsorted(np.arange(scores.predictions + 1) / scores.predictions, threshold)
        else:
            raise InputError(f"threshold is an accuracy between 0 and 1, such as 0.85; got {threshold!r}.")
        places = np.flatnonzero(scores.correct >= least)
        places = places[np.argsort(scores.predictions - scores.correct[places], kind="stable")]
        return places[:top] if threshold is None else places

    def _subsets(self, places: Matrix, length: int) -> Iterator[Matrix]:
        for start in range(0, len(places), length):
            yield self._scores.subsets.at(places[start : start + length])

    def _table(self, places: Matrix) -> pd.DataFrame:
        names = self.columns_.names
        members = [[names[j] for j in row if j >= 0] for row in self._scores.subsets.at(places).tolist()]
        accuracy = self._scores.correct[places] / self._scores.predictions
        return pd.DataFrame({"size": list(map(len, members)), "accuracy": accuracy, "features": members})
