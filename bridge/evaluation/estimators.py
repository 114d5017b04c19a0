"""`evaluate`: the engine for any scikit-learn estimators."""

from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from bridge.base import Estimator
from bridge.errors import InputError
from bridge.evaluation.candidates import Candidate
from bridge.evaluation.execution import Execution
from bridge.evaluation.folds import make_folds
from bridge.evaluation.pipelines import AsArray, innermost_steps, is_estimator, parts_of
from bridge.evaluation.preparation import Preparation
from bridge.evaluation.run import checked_seed, claim_folder, run_candidates
from bridge.results import Result
from bridge.results.folder import Location
from bridge.results.schema import ORIGINAL, TWIN
from bridge.tables import Dataset, as_dataset
from bridge.tables.patterns import as_list

# Steps known by a word in their class's name. A ColumnTransformer picks columns by name, so it gets them as they are.
_IMPUTERS = ("Imputer", "Preparation")
_ENCODERS = ("Encoder", "ColumnTransformer", "Preparation")


def evaluate(
    models: Any,
    X: Any,
    y: Any = None,
    *,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    positive: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = -1,
    permutations: int = 0,
    out: Location | None = None,
    scheduler: Any = None,
    progress: bool = False,
    preparation: Preparation | None = None,
    keep: Any = (),
) -> Result:
    """Cross-validate one estimator, a list of them or a dict of named ones, all on the same folds.

    `X` is an array, a DataFrame or a Dataset; `y` and `groups` are values or column names. `cv` is a number of
    folds, "loo", a splitter, (train, test) pairs or a fold label per row. Missing values and categories are prepared
    inside each fold for a model that cannot take them; `preparation` asks for it always. `keep` names columns that
    look like identifiers or leaks but are features. With `out`, work is stored as it completes, the same call
    resumes it, and the Result is saved there.
    """
    named, seed = named_models(models), checked_seed(random_state)
    task = None if isinstance(X, Dataset) and y is None else task_of_models(named)
    read = partial(as_dataset, X, y, groups=groups, positive=positive, task=task)
    data, as_array = read(keep=keep), not isinstance(X, Dataset | pd.DataFrame)
    if as_array and (lost := [name for j in range(np.shape(X)[1]) if (name := f"x{j}") not in data.X]):
        data = read(keep=[*as_list(keep), *lost])  # models know an array's columns by position, so none may go
    if isinstance(cv, list | tuple | np.ndarray) and not isinstance(X, Dataset) and len(data.X) < np.shape(X)[0]:
        raise InputError("Folds given by position need an outcome in every row. Leave out the rows that lack one.")
    folds = make_folds(cv, data, repeats=repeats, random_state=seed)
    candidates = [candidate_for(name, model, data, preparation, as_array) for name, model in named.items()]
    execution = Execution(n_jobs, scheduler, progress, out)
    identity = {"data": data, "models": candidates, "folds": folds, "seed": seed, "permutations": permutations}
    with nullcontext() if out is None else claim_folder(out, identity):
        result = run_candidates(
            candidates, data, folds, execution=execution, random_state=seed, permutations=permutations
        )
        if out is not None:
            result.save(out)
    return result


def named_models(models: Any) -> dict[str, Any]:
    listed = list(models.values()) if isinstance(models, Mapping) else models
    listed = listed if isinstance(listed, list | tuple) else [listed]
    for model in listed:
        if not is_estimator(model):
            remedy = " Methods are run by name with bridge.compare." if isinstance(model, str) else ""
            raise InputError(
                f"A model must be a scikit-learn estimator, such as LogisticRegression(); got {model!r}.{remedy}"
            )
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    named, seen = {}, Counter[str]()
    for model in listed:
        name = type(innermost_steps(model)[-1]).__name__
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name}-{seen[name]}"] = model
    return named


def _task_of(model: Any) -> str | None:
    if not hasattr(model, "__sklearn_tags__"):
        return None
    return "classification" if is_classifier(model) else "regression" if is_regressor(model) else None


def task_of_models(named: dict[str, Any]) -> str | None:
    tasks = {_task_of(model) for model in named.values()} - {None}
    return tasks.pop() if len(tasks) == 1 else None


def candidate_for(
    name: str, model: Any, data: Dataset, preparation: Preparation | None, as_array: bool = False
) -> Candidate:
    if (task := _task_of(model)) not in (None, data.task):
        raise InputError(f"{name!r} is a model for {task}, but the outcome calls for {data.task}. Choose another.")
    steps = innermost_steps(model)
    front: list[tuple[str, Any]] = []
    missing, categories = _copes(steps, _takes_missing, _IMPUTERS), _copes(steps, _takes_categories, _ENCODERS)
    if preparation is not None or (data.missing_cells and not missing) or (data.categorical and not categories):
        asked = preparation or Preparation()
        keeps = {"keep_missing": missing and asked.impute is None, "keep_categories": categories}
        front.append(("prepare", clone(asked).set_params(**keeps)))
    if as_array and not isinstance(steps[0], Estimator | Preparation):
        front.append(("array", AsArray()))
    toolchain = ORIGINAL if any(hasattr(part, "tool") for part in parts_of(model)) else TWIN
    return Candidate(name, Pipeline([*front, ("model", model)]) if front else model, toolchain)


def _copes(steps: list[Any], takes: Any, menders: tuple[str, ...]) -> bool:
    """Whether every step takes such values, up to one that does away with them."""
    for step in steps:
        if any(word in type(part).__name__ for part in parts_of(step) for word in menders):
            return True
        if not takes(step):
            return False
    return True


def _takes_missing(step: Any) -> bool:
    if hasattr(step, "takes_missing"):
        return step.takes_missing
    return hasattr(step, "__sklearn_tags__") and get_tags(step).input_tags.allow_nan


def _takes_categories(step: Any) -> bool:
    if hasattr(step, "takes_categories"):
        return step.takes_categories
    if type(step).__name__ == "SimpleImputer":
        return step.strategy in ("most_frequent", "constant")
    return getattr(step, "categorical_features", None) is not None
