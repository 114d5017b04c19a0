"""Tree ensembles: R's randomForest and gbm."""

from typing import Any

from sklearn.base import is_classifier
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from bridge import r
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import arguments, by_task, namesake, recipe_text


def _forest_twin(original: Any) -> Any:
    return namesake(original, mtry=getattr(original, "mtry_", "tune") if original.mtry == "tune" else original.mtry)


def _forest_default(original: Any) -> Any:
    given = {"max_features": original.mtry, "min_samples_leaf": original.nodesize, "max_leaf_nodes": original.maxnodes}
    settings = {name: int(value) for name, value in given.items() if value not in (None, "tune")}
    kind = by_task(original, RandomForestClassifier, RandomForestRegressor)
    return kind(original.ntree, bootstrap=original.replace, random_state=original.random_state, **settings)


def _node_rule(original: Any) -> dict[str, int]:
    return {"min_samples_leaf": 1, "min_samples_split": int(original.nodesize or by_task(original, 1, 5)) + 1}


def _forest_steps(original: Any, X: Any, y: Any) -> list[Step]:
    mtry = {"max_features": int(original.mtry_)}
    return [
        Step(f"try {original.mtry_} columns at each split", _forest_default(original).set_params(**mtry)),
        Step(
            "nodesize limits the node that is split, not its leaves",
            _forest_default(original).set_params(**mtry, **_node_rule(original)),
        ),
        Step("count rows and votes as R does, and split factors on subsets", _forest_twin(original)),
    ]


def _forest_recipe(original: Any) -> str | None:
    """scikit-learn counts a node's rows and averages its leaves as R does only in fully grown classification trees."""
    grown = is_classifier(original) and original.nodesize in (None, 1) and original.maxnodes is None
    if not grown or not original.replace or original.columns_.levels:
        return None
    settings = arguments({"n_estimators": original.ntree, "max_features": int(original.mtry_), "random_state": 0})
    body = f"""
        model = RandomForestClassifier({settings})  # other random numbers than R's
        prediction = model.fit(np.asarray(X), y).predict_proba(np.asarray(X_new))
    """
    return recipe_text(["from sklearn.ensemble import RandomForestClassifier"], body)


def _forest_gap(original: Any, X: Any, y: Any) -> str | None:
    if original.columns_.levels.keys() - original.columns_.ordered:
        return "R's forest splits factors on subsets of levels, and rounding decides between its many tied splits."
    return None


def _gbm_default(original: Any) -> Any:
    return by_task(original, GradientBoostingClassifier, GradientBoostingRegressor)(
        n_estimators=original.n_trees,
        max_depth=original.interaction_depth,
        min_samples_leaf=original.n_minobsinnode,
        learning_rate=original.shrinkage,
        subsample=original.bag_fraction,
        random_state=original.random_state,
    )


def _gbm_steps(original: Any, X: Any, y: Any) -> list[Step]:
    best_first = _gbm_default(original).set_params(max_depth=None, max_leaf_nodes=original.interaction_depth + 1)
    return [
        Step("interaction depth counts splits, best first", best_first),
        Step("draw R's subsamples, and treat factors and missing values as gbm does", namesake(original)),
    ]


ENTRIES = [
    Entry(
        name="random-forest",
        title="Random forest (randomForest)",
        classifier=r.RandomForestClassifier(),
        regressor=r.RandomForestRegressor(),
        twin=_forest_twin,
        default=_forest_default,
        match="distribution",
        tolerance_reason="The two draw different random numbers, so they are compared over several seeds.",
        differences=(
            "R tries a third of the columns in regression, where scikit-learn tries all. Its nodesize stops a node "
            "from being split, and is no minimum for leaves. It splits factors on subsets of levels, and reports "
            "shares of votes. The twin follows R in each."
        ),
        expected_gap=_forest_gap,
        steps=_forest_steps,
        recipe=_forest_recipe,
    ),
    Entry(
        name="gbm",
        title="Gradient boosting (gbm)",
        classifier=r.GbmClassifier(n_minobsinnode=5),  # R's 10 refuses tables of up to 42 rows.
        twin=namesake,
        default=_gbm_default,
        tolerance_reason="With the same seed the twin draws R's subsamples and grows the same trees.",
        differences=(
            "gbm's interaction depth counts splits, not levels. Each split has a third branch for missing values, and "
            "factors split on subsets of levels. scikit-learn draws other subsamples, so no plain recipe exists."
        ),
        steps=_gbm_steps,
    ),
]
