"""Fitting many settings from shared work."""

import pickle
from collections import defaultdict
from typing import Any, ClassVar, Self

from sklearn.base import clone

from bridge.base import Estimator, Training
from bridge.errors import unknown


class SharedGrid(Estimator):
    """Subclasses write `_fit_together`, for models that differ only in the parameters named in `_swept`."""

    _swept: ClassVar[tuple[str, ...]]

    def fit_grid(self, X: Any, y: Any, settings: list[dict[str, Any]], **per_row: Any) -> list[Self]:
        """One fitted copy for each setting, equal to `clone(self).set_params(**setting).fit(X, y)`."""
        template = clone(self)
        parameters = template.get_params()
        for name in {name for setting in settings for name in setting} - parameters.keys():
            raise unknown(f"parameter of {type(self).__name__}", name, parameters)
        data = template._training(X, y, **per_row)
        models, families = [], defaultdict(list)
        for setting in settings:
            model = object.__new__(type(self))
            model.__dict__.update(vars(template), **setting)
            models.append(model)
            families[pickle.dumps([item for item in setting.items() if item[0] not in self._swept])].append(model)
        for family in families.values():
            family[0]._fit_together(data, family)
        return models

    def _fit(self, data: Training) -> None:
        self._fit_together(data, [self])

    def _fit_together(self, data: Training, models: list[Self]) -> None:
        raise NotImplementedError
