"""From the models that a user names to the candidates of a comparison."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from bridge import catalog
from bridge.comparison.draws import SameDraws
from bridge.errors import InputError
from bridge.evaluation import Candidate, Preparation
from bridge.evaluation.estimators import candidate_for, named_models
from bridge.evaluation.pipelines import innermost_steps, steps_of
from bridge.results.schema import DEFAULT, TWIN
from bridge.tables import Dataset


def predictor_of(model: Any, task: str | None) -> Any:
    """The model that a name or estimator stands for. A selector is judged through a plain linear model."""
    model = catalog.prototype(model, task) if isinstance(model, str) else model
    if hasattr(steps_of(model)[-1], "predict"):
        return model
    linear = LogisticRegression(max_iter=1000) if task == "classification" else Ridge()
    return Pipeline([("select", model), ("code", Preparation()), ("scale", StandardScaler()), ("linear", linear)])


def by_name(models: Any) -> dict[str, Any] | None:
    if models is None:
        return None
    if not isinstance(models, Mapping):
        listed = models if isinstance(models, list | tuple) else [models]
        names = [_name_of(model) for model in listed]
        unique = [
            name if name not in names[:i] else f"{name}-{names[: i + 1].count(name)}" for i, name in enumerate(names)
        ]
        models = dict(zip(unique, listed, strict=True))
    if not models:
        raise InputError("A comparison needs at least one model; none was given.")
    named_models({name: model for name, model in models.items() if not isinstance(model, str)})  # refuses other things
    return {str(name): model for name, model in models.items()}


def _name_of(model: Any) -> str:
    if isinstance(model, str):
        return model.split()[0].rpartition(".")[2] if model.startswith("weka.") else model
    originals = catalog.originals_in(model)
    return catalog.entry_for(originals[-1]).name if originals else next(iter(named_models(model)))


def sides_of(name: str, model: Any, data: Dataset, preparation: Preparation) -> Iterator[Candidate]:
    model = predictor_of(model, data.task)
    original = candidate_for(name, model, data, preparation)
    yield original
    if not catalog.originals_in(model):
        return
    if not catalog.has_twin(model):
        warnings.warn(f"{name} has no scikit-learn twin, so it is scored but gets no verdict.", stacklevel=1)
        return
    *front, _ = original.estimator.steps
    yield replace(original, toolchain=TWIN, estimator=Pipeline([*front, ("model", SameDraws(model))]))
    if innermost_steps(model) == steps_of(model):  # a grid names the original's parameters, which a naive port lacks
        yield replace(
            candidate_for(name, catalog.default(model), data, _same_for_all(front, preparation)), toolchain=DEFAULT
        )


def _same_for_all(front: list[Any], preparation: Preparation) -> Preparation:
    """Some scikit-learn models take missing values; they still get imputed ones if the original does."""
    if front[0][1].keep_missing or preparation.impute:
        return preparation
    return Preparation(**preparation.get_params() | {"impute": "median"})
