"""Giving both toolchains what a tool drew at random: ksvm's sigma, cv.glmnet's folds, tuneRF's mtry."""

from typing import Any, Self

from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags

from bridge import catalog
from bridge.evaluation.answers import BaseRate
from bridge.evaluation.fingerprint import fingerprint
from bridge.evaluation.fitting import Step, fit_pipeline, noting
from bridge.evaluation.pipelines import steps_of
from bridge.evaluation.rows import Rows


def pinned(model: Any) -> Any:
    """An unfitted copy of a fitted model, with whatever its tools drew now fixed as parameters."""
    return catalog.replace_originals(model, _pin)


def _pin(original: Any) -> Any:
    fresh = clone(original)
    if not catalog.has_twin(original):
        return fresh
    own, after, before = (m.get_params(deep=False) for m in (fresh, catalog.twin(original), catalog.twin(fresh)))
    drawn = [name for name in after if name in own and fingerprint(after[name]) != fingerprint(before.get(name))]
    return fresh.set_params(**{name: after[name] for name in drawn})


class SameDraws(BaseEstimator):
    """The twin of `original` as fitted on the same rows. Within a run, that fit is the original's own."""

    def __init__(self, original: Any) -> None:
        self.original = original

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        return self.fit_rows(Rows.of(X, y, groups))

    def fit_rows(self, rows: Rows) -> Self:
        with noting():  # its warnings belong to the original's rows
            fitted = fit_pipeline(self.original, Step.all_of(self.original), rows)[0]
        twin = catalog.twin(self.original if isinstance(steps_of(fitted)[-1], BaseRate) else fitted)
        self.best_estimator_ = fit_pipeline(twin, Step.all_of(twin), rows)[0]
        own = _tuned(self.best_estimator_)
        self.tuned_ = {name: value for name, value in _tuned(fitted).items() if name not in own}
        return self

    def predict(self, X: Any) -> Any:
        return self.best_estimator_.predict(X)

    def __getattr__(self, name: str) -> Any:
        if name in ("predict_proba", "decision_function", "classes_") and "best_estimator_" in vars(self):
            return getattr(self.best_estimator_, name)
        raise AttributeError(name)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.original)


def _tuned(fitted: Any) -> dict[str, Any]:
    return {name: value for step in steps_of(fitted) for name, value in getattr(step, "tuned_", {}).items()}
