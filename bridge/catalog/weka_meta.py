"""WEKA's perceptron, LogitBoost and best-first wrapper, for which scikit-learn has no algorithm."""

from typing import Any

from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import MinMaxScaler

from bridge import native, weka
from bridge.catalog.entry import Entry, Step
from bridge.catalog.porting import by_task
from bridge.catalog.registry import entry_for
from bridge.catalog.translate import default, twin
from bridge.catalog.weka_translation import carried_over, imputing
from bridge.weka.commands import as_named

BOOSTED_NATIVELY = (weka.DecisionStump, weka.MultilayerPerceptron, weka.MultilayerPerceptronRegressor)


def _perceptron_twin(original: Any) -> Any:
    layers = original.hidden_layers
    return carried_over(
        original,
        by_task(original, native.Perceptron, native.PerceptronRegressor),
        idle=("validation_threshold",),
        hidden_layers=",".join(map(str, layers)) if isinstance(layers, list | tuple) else layers,
    )


def _perceptron_default(original: Any) -> Any:
    network = by_task(original, MLPClassifier, MLPRegressor)
    return network(
        learning_rate_init=original.learning_rate, momentum=original.momentum, max_iter=original.training_time
    )


def _perceptron_steps(original: Any, X: Any, y: Any) -> list[Step]:
    network = _perceptron_default(original)
    sigmoid = _perceptron_default(original).set_params(activation="logistic", solver="sgd", nesterovs_momentum=False)
    return [
        Step("scale inputs to [-1, 1]", imputing(MinMaxScaler((-1, 1)), network)),
        Step("sigmoid units and plain momentum", imputing(MinMaxScaler((-1, 1)), sigmoid)),
        Step("WEKA's layers, squared error, row-by-row updates and starting weights", _perceptron_twin(original)),
    ]


def _boost_default(original: Any) -> GradientBoostingClassifier:
    return GradientBoostingClassifier(n_estimators=original.num_iterations, learning_rate=original.shrinkage)


def _boost_twin(original: Any) -> Any:
    base = as_named(original.learner)
    boosted = twin(base) if original.estimator is not None and isinstance(base, BOOSTED_NATIVELY) else None
    return carried_over(original, native.LogitBoost, idle=("seed", "-O", "-E"), estimator=boosted)


def _boost_gap(original: Any, X: Any, y: Any) -> str | None:
    if isinstance(as_named(original.learner), BOOSTED_NATIVELY):
        return None
    return f"{original.learner.words()[0]} has no twin that can be boosted, so this model boosts stumps instead."


def _boost_steps(original: Any, X: Any, y: Any) -> list[Step]:
    return [
        Step("boost stumps, not trees of depth 3", _boost_default(original).set_params(max_depth=1)),
        Step("fit WEKA's base learner to a weighted working response, capped at z_max", _boost_twin(original)),
    ]


def _wrapper_twin(original: Any) -> Any:
    learner = None if original.estimator is None else twin(original.estimator)
    return carried_over(original, native.BestFirstWrapper, estimator=learner, use_groups=False)


def _wrapper_default(original: Any) -> SequentialFeatureSelector:
    backward = original.direction == "backward"
    return SequentialFeatureSelector(
        default(original.learner),
        # Left alone it would keep half of the columns, where the wrapper stops once it gains nothing.
        tol=-1e-5 if backward else 1e-5,
        direction="backward" if backward else "forward",
        cv=original.folds,
    )


def _wrapper_gap(original: Any, X: Any, y: Any) -> str | None:
    learner = entry_for(original.learner)
    if learner.match == "exact" and learner.tolerance <= Entry.tolerance:
        return None
    return f"The twin of {learner.title} is not exact to the last digit, and one changed score can turn the search."


ENTRIES = [
    Entry(
        name="perceptron",
        title="WEKA's multilayer perceptron",
        classifier=weka.MultilayerPerceptron(),
        regressor=weka.MultilayerPerceptronRegressor(),
        twin=_perceptron_twin,
        default=_perceptron_default,
        differences="MLPClassifier has other units, another loss and batches. A validation set has no twin.",
        steps=_perceptron_steps,
    ),
    Entry(
        name="logitboost",
        title="WEKA's LogitBoost",
        classifier=weka.LogitBoost(),
        twin=_boost_twin,
        default=_boost_default,
        differences=(
            "The twin is exact over stumps and perceptrons; for any other base learner it boosts stumps. "
            "Resampling and weight trimming have no twin."
        ),
        expected_gap=_boost_gap,
        steps=_boost_steps,
    ),
    Entry(
        name="best-first",
        title="WEKA's best-first wrapper selection",
        classifier=weka.BestFirstWrapper(),
        twin=_wrapper_twin,
        default=_wrapper_default,
        tolerance_reason="The same columns are selected, so whatever follows them predicts the same.",
        differences=(
            "SequentialFeatureSelector never backtracks, and cross-validates once, on other folds. WEKA's inner folds "
            "ignore groups, and so do the twin's unless `use_groups` is set."
        ),
        expected_gap=_wrapper_gap,
    ),
]
