"""`compare`: each original, its twin and the naive port, on the same folds."""

from contextlib import nullcontext
from typing import Any

from bridge import catalog
from bridge.comparison.explain import explanation_tables
from bridge.comparison.importing import import_predictions, read_predictions
from bridge.comparison.line_up import by_name, sides_of
from bridge.comparison.verdicts import judge
from bridge.evaluation import Execution, Preparation, claim_folder, make_folds, run_candidates
from bridge.evaluation.estimators import task_of_models
from bridge.evaluation.pipelines import is_estimator
from bridge.evaluation.run import checked_seed
from bridge.native.weka_folds import WekaFolds
from bridge.results import Result
from bridge.results.folder import Location
from bridge.tables import Dataset, as_dataset

USUAL_MODELS = ("lasso", "svm", "kernel-ridge", "pls", "random-forest", "weka-naive-bayes", "j48", "hsic-lasso")


def compare(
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
    explain: bool = False,
    imported: Any = None,
    out: Location | None = None,
    scheduler: Any = None,
    progress: bool = False,
    preparation: Preparation | None = None,
    keep: Any = (),
) -> Result:
    """Cross-validate originals beside their twins and naive ports; `agreement` holds the verdicts.

    `models` is a list, or a dict by name, of catalog names and estimators; None runs a usual few. `explain` adds
    the translation steps to `details`. `imported` is a table or file of predictions made elsewhere, whose folds
    then replace `cv`. The other arguments are those of `evaluate`.
    """
    given, seed = by_name(models), checked_seed(random_state)
    estimators = {name: model for name, model in (given or {}).items() if is_estimator(model)}
    task = None if isinstance(X, Dataset) and y is None else task_of_models(estimators)
    data = as_dataset(X, y, groups=groups, positive=positive, task=task, keep=keep)
    if imported is not None:
        imported = read_predictions(imported, data)
        cv, repeats = imported.splits(), 1
    folds = make_folds(cv, data, repeats=repeats, random_state=seed)
    given = given or {name: name for name in USUAL_MODELS if catalog.entry_named(name).for_task(data.task) is not None}
    # WEKA's folds are asked for to get the Explorer's figures, and the Explorer keeps every column.
    usual = Preparation(max_missing=1, keep_constant=True) if isinstance(cv, WekaFolds) else Preparation()
    prepare = preparation or usual
    candidates = [side for name, model in given.items() for side in sides_of(name, model, data, prepare)]
    execution = Execution(n_jobs, scheduler, progress, out)
    identity = {"data": data, "models": candidates, "folds": folds.key, "seed": seed, "permutations": permutations}
    with nullcontext() if out is None else claim_folder(out, identity):
        result = run_candidates(
            candidates, data, folds, execution=execution, random_state=seed, permutations=permutations
        )
        result.agreement = judge(result, execution)
        if explain:
            result.details |= explanation_tables(result, execution)
        if imported is not None:
            result = import_predictions(result, imported)
        if out is not None:
            result.save(out)
            result.report(out)
    return result
