"""WEKA's J48, stump and random forest."""

from typing import Any

from sklearn.base import is_regressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

from bridge import native, weka
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import by_task
from bridge.catalog.weka_translation import carried_over, has_gaps, pipeline_recipe

RECOUNTED_ROWS = "Where a category has a gap, WEKA's regression trees count all later rows twice; the twin does not."


def _j48_twin(original: Any) -> Any:
    return native.EntropyTree(original.min_num_obj)


def _j48_steps(original: Any, X: Any, y: Any) -> list[Step]:
    return [
        Step("split by entropy", DecisionTreeClassifier(criterion="entropy")),
        Step("keep min_num_obj rows in each leaf; the rest of the gap is C4.5 against CART", _j48_twin(original)),
    ]


def _forest_twin(original: Any) -> Any:
    kind = by_task(original, native.WekaForest, native.WekaForestRegressor)
    return carried_over(original, kind, idle=("compute_attribute_importance", "-num-slots"))


def _forest_class(original: Any) -> Any:
    return by_task(original, RandomForestClassifier, RandomForestRegressor)


def _forest_default(original: Any) -> Any:
    forest = _forest_class(original)(original.num_iterations, max_depth=original.max_depth or None)
    return forest.set_params(max_features=original.num_features) if original.num_features > 0 else forest


def _nearest_settings(original: Any) -> dict[str, Any]:
    """Those under which scikit-learn's forest follows WEKA's rules on complete numeric columns."""
    return {
        "n_estimators": original.num_iterations,
        "max_features": _forest_twin(original).columns_tried(original.n_features_in_),
        "max_depth": original.max_depth or None,
        "max_samples": original.bag_size_percent / 100 if original.bag_size_percent != 100 else None,
        "random_state": original.seed,
    } | by_task(original, {"criterion": "entropy"}, {})


def _forest_steps(original: Any, X: Any, y: Any) -> list[Step]:
    settings = _nearest_settings(original)
    tried = _forest_default(original).set_params(max_features=settings["max_features"])
    return [
        Step("try int(log2(columns)) + 1 columns at a split", tried),
        Step(by_task(original, "split by entropy", "use WEKA's other settings"), _forest_class(original)(**settings)),
        Step("branch on every level, and send a gap down every branch", _forest_twin(original)),
    ]


def _forest_recipe(original: Any) -> str | None:
    forest = _forest_class(original), _nearest_settings(original)
    return pipeline_recipe(original, [forest], by_task(original, "predict_proba", "predict"))


def _forest_gap(original: Any, X: Any, y: Any) -> str | None:
    if is_regressor(original) and original.columns_.levels and has_gaps(X.iloc[:, list(original.columns_.levels)]):
        return RECOUNTED_ROWS
    return None


ENTRIES = [
    Entry(
        name="j48",
        title="WEKA's C4.5 tree",
        classifier=weka.J48(),
        twin=_j48_twin,
        default=lambda original: DecisionTreeClassifier(min_samples_leaf=original.min_num_obj),
        match="analogue",
        tolerance_reason="Two trees with the same splits would differ only by rounding.",
        differences=(
            "CART is not C4.5, which ranks splits by gain ratio, gives each level of a category a branch, "
            "shares rows with missing values between branches, and prunes."
        ),
        steps=_j48_steps,
    ),
    Entry(
        name="stump",
        title="WEKA's tree of one split",
        classifier=weka.DecisionStump(),
        twin=lambda original: carried_over(original, native.Stump),
        default=lambda original: DecisionTreeClassifier(max_depth=1),
        differences="WEKA splits by entropy, and has a third branch for missing values.",
    ),
    Entry(
        name="weka-random-forest",
        title="WEKA's random forest",
        classifier=weka.RandomForest(),
        regressor=weka.RandomForestRegressor(),
        twin=_forest_twin,
        default=_forest_default,
        match="distribution",
        tolerance_reason="The random numbers differ, so the verdict rests on several seeds a side.",
        differences=(
            "WEKA gives each level of a category a branch, and sends a row with a missing value down every branch. "
            f"{RECOUNTED_ROWS}"
        ),
        expected_gap=_forest_gap,
        steps=_forest_steps,
        recipe=_forest_recipe,
    ),
]
