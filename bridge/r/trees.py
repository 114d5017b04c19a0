"""Random forests and gradient boosting."""

from typing import Any

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bridge.base import Matrix, Weighted
from bridge.r.attributes import fact, number
from bridge.r.models import RClassifier, RModel, RRegressor


class _RandomForest(Weighted, RModel):
    """`mtry="tune"` runs tuneRF with `ntree_try`, `step_factor` and `improve`, then grows `ntree` trees."""

    _script, _packages = "random_forest", ("randomForest",)
    _renamed = {"ntree_try": "ntreeTry", "step_factor": "stepFactor"}
    takes_categories = True

    mtry_ = fact("mtry", lambda values: int(values.item()))
    oob_error_ = fact("oob_error", number)

    def __init__(
        self,
        ntree: int = 500,
        mtry: int | str | None = None,
        nodesize: int | None = None,
        maxnodes: int | None = None,
        replace: bool = True,
        importance: bool = False,
        ntree_try: int = 50,
        step_factor: float = 2,
        improve: float = 0.05,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxnodes = maxnodes
        self.replace = replace
        self.importance = importance
        self.ntree_try = ntree_try
        self.step_factor = step_factor
        self.improve = improve
        self.random_state = random_state
        self.extra = extra

    @property
    def feature_importances_(self) -> Matrix:
        """The mean decrease in node impurity, as R gives it: it does not sum to 1."""
        return self._fact("importance")[:, -1]

    @property
    def importance_(self) -> pd.DataFrame:
        """R's whole table, which has the permutation measures if `importance` is set."""
        return pd.DataFrame(self._fact("importance"), index=self.columns_.labels, columns=self._fact("measures"))

    @property
    def tuned_(self) -> dict[str, int]:
        check_is_fitted(self)
        return {"mtry": self.mtry_} if self.mtry == "tune" else {}


class RandomForestClassifier(_RandomForest, RClassifier):
    """R's randomForest. A tied vote goes to the first level, where R would draw lots."""


class RandomForestRegressor(_RandomForest, RRegressor):
    """R's randomForest for regression."""


class GbmClassifier(Weighted, RClassifier):
    """R's gbm: bernoulli for two classes, multinomial for more. Importances are percentages."""

    _script, _packages = "gbm", ("gbm",)
    takes_categories = True
    takes_missing = True

    feature_importances_ = fact("feature_importances")

    def __init__(
        self,
        n_trees: int = 100,
        interaction_depth: int = 1,
        n_minobsinnode: int = 10,
        shrinkage: float = 0.1,
        bag_fraction: float = 0.5,
        random_state: Any = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.n_trees = n_trees
        self.interaction_depth = interaction_depth
        self.n_minobsinnode = n_minobsinnode
        self.shrinkage = shrinkage
        self.bag_fraction = bag_fraction
        self.random_state = random_state
        self.extra = extra
