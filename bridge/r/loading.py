"""An .rds file as a fitted estimator."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.base import Columns
from bridge.errors import InputError
from bridge.r import caret, classical, glmnet, pls, session, svm, trees
from bridge.r.fitted import Fitted
from bridge.r.foreign_columns import ForeignColumns
from bridge.r.models import RModel
from bridge.r.notes import read_note

# The classifier and the regressor for each family that a script's `recognise` names.
FAMILIES: dict[str, tuple[Any, Any]] = {
    "Caret": (caret.CaretClassifier, caret.CaretRegressor),
    "Cvst": (svm.CvstSvmClassifier, svm.CvstKernelRidge),
    "E1071": (svm.E1071Classifier, None),
    "Gbm": (trees.GbmClassifier, None),
    "Glmnet": (glmnet.GlmnetClassifier, glmnet.GlmnetRegressor),
    "Ksvm": (svm.KsvmClassifier, svm.KsvmRegressor),
    "NaiveBayes": (classical.NaiveBayes, None),
    "Pls": (pls.PlsClassifier, pls.PlsRegressor),
    "RandomForest": (trees.RandomForestClassifier, trees.RandomForestRegressor),
    "Spls": (pls.SplsClassifier, pls.SplsRegressor),
    "Stats": (classical.GlmClassifier, classical.LmRegressor),
}
ESTIMATORS = {kind.__name__: kind for pair in FAMILIES.values() for kind in pair if kind}


def load(path: str | Path, **point: Any) -> RModel:
    """A model that R's saveRDS() wrote. Like a pickle, such a file can run code: open only those you trust.

    `point` picks a place on the model's path: `s` or `lam` for glmnet, `ncomp` for PLS.
    """
    path = Path(path).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give the path of an .rds file.")
    (reply,) = session.ask("load", path=str(path))
    known = reply["known"]
    if known.get("note"):
        model, foreign = _ours(known["note"][0]), None
    else:
        foreign = ForeignColumns(known["columns"], known.get("levels") or {})
        model = _theirs(known, foreign)
    movable = {"s": {"s", "lam"}, "ncomp": {"ncomp"}}.get(model._path_argument, set())
    if fixed := sorted(point.keys() - movable):
        raise InputError(f"{fixed[0]} was fixed when this model was fitted. Only a point on its path can be picked.")
    layout = {**model._layout(), "frame": bool(known.get("frame")) and foreign is not None}
    seed = getattr(model, "random_state", None)
    model._fitted = Fitted(reply["model"], reply["outputs"], layout, seed, [None], loaded=True, conform=foreign)
    return model.set_params(**point)


def _ours(text: str) -> Any:
    note, columns = read_note(text)
    model = ESTIMATORS[note["estimator"]](**note["parameters"])
    return _restored(model, columns, note["classes"], note["several"])


def _theirs(known: dict[str, Any], foreign: ForeignColumns) -> Any:
    family, classes = known["family"][0], known.get("classes")
    kind = FAMILIES[family][classes is None]
    if kind is None:
        raise InputError(f"Only {family} classifiers can be loaded; this model is a regression.")
    settings = {name: np.asarray(value).item() for name, value in known["settings"].items() if value is not None}
    names = {kind._r_name(name): name for name in kind._setting_names()}
    model = kind(**{names[name]: _whole(value) for name, value in settings.items() if name in names})
    model.takes_categories = bool(known.get("frame") or known.get("levels"))
    columns = foreign.columns(known.get("ordered") or [])
    return _restored(model, columns, classes and _typed(classes), known.get("responses", 1) > 1)


def _restored(model: Any, columns: Columns, classes: list[Any] | None, several: Any) -> Any:
    model.columns_, model.n_features_in_, model._several = columns, columns.count, bool(several)
    if columns.labels is not None and columns.labels.inferred_type == "string":
        model.feature_names_in_ = columns.labels.to_numpy(dtype=object)
    if classes:
        model._learn_classes(pd.Categorical(classes, classes))
    return model


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _typed(labels: list[str]) -> list[Any]:
    """R's labels are all text. Give back what pandas would have read from the same table."""
    if set(labels) == {"FALSE", "TRUE"}:
        return [label == "TRUE" for label in labels]
    return [int(label) for label in labels] if all(re.fullmatch(r"0|-?[1-9]\d*", label) for label in labels) else labels
