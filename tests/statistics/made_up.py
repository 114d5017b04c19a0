"""Results built from given predictions, so that the statistics can be tested apart from any fitting."""

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

from bridge.evaluation.metrics import fold_metrics
from bridge.results.result import Result
from bridge.results.schema import FOLD_KEYS, TABLES

CLASSES = ["no", "yes"]


def key(model, blocks="all", arm="nested"):
    return (model, "sklearn", arm, "y", blocks)


def splits(y, folds=5, repeats=1):
    if folds == "loo":
        return [(0, i, np.delete(np.arange(len(y)), i), np.array([i])) for i in range(len(y))]
    kind = RepeatedKFold if y.dtype.kind == "f" else RepeatedStratifiedKFold
    parts = kind(n_splits=folds, n_repeats=repeats, random_state=0).split(y, y)
    return [(*divmod(i, folds), train, test) for i, (train, test) in enumerate(parts)]


def result_of(y, models, folds=5, repeats=1, failing=()):
    """`models` maps a key to each row's probability of "yes", or its predicted number."""
    task = "regression" if y.dtype.kind == "f" else "classification"
    parts = splits(y, folds, repeats)
    predictions, scores, messages = [], [], []
    for name, values in models.items():
        predicted = values if task == "regression" else np.where(values > 0.5, "yes", "no")
        for repeat, fold, _, test in parts:
            where = (*name, repeat, fold)
            if (name, fold) in failing:
                messages.append((*where, "error", "singular matrix\nin line 3"))
                continue
            shares = np.column_stack([1 - values[test], values[test]])
            found = fold_metrics(task, y[test], predicted[test], values[test], shares, CLASSES, "yes")
            scores += [(*where, metric, value) for metric, value in found.items()]
            predictions += [(*where, f"s{i}", y[i], predicted[i], values[i], 1 - values[i], values[i]) for i in test]
    plan = [
        (arm, "y", repeat, fold, role, position, row, f"s{row}")
        for arm in {name[2] for name in models}
        for repeat, fold, train, test in parts
        for role, rows in (("train", train), ("test", test))
        for position, row in enumerate(rows)
    ]
    return Result(
        predictions=pd.DataFrame(predictions, columns=[*TABLES["predictions"], "probability_no", "probability_yes"]),
        scores=pd.DataFrame(scores, columns=[*FOLD_KEYS, "metric", "value"]),
        messages=pd.DataFrame(messages, columns=TABLES["messages"]),
        folds=pd.DataFrame(plan, columns=TABLES["folds"]),
        provenance={"outcomes": {"y": {"task": task, "classes": CLASSES, "positive": "yes"}}},
    )
