"""Estimators and selectors that need neither R nor Java. Each loads on first use, as some import Numba."""

from importlib import import_module
from typing import Any

_HOMES = {
    "BestFirstWrapper": "best_first",
    "ExhaustiveSearch": "exhaustive",
    "FuzzySVM": "fuzzy_svm",
    "HSICLasso": "hsic_lasso",
    "NearestNeighbours": "nearest_neighbours",
    "hsic_dependence": "hsic_lasso",
    "LogitBoost": "logit_boost",
    "Perceptron": "perceptron",
    "PerceptronRegressor": "perceptron",
    "Stump": "stump",
    "WekaFolds": "weka_folds",
    "NetworkClassifier": "dense_network",
    "NetworkRegressor": "dense_network",
    "EntropyTree": "entropy_tree",
    "WekaForest": "weka_forest",
    "WekaForestRegressor": "weka_forest",
    "WekaLogistic": "weka_logistic",
    "WekaSMO": "weka_smo",
    "WekaSMOVotes": "weka_smo",
    "WekaNaiveBayes": "weka_naive_bayes",
    "CvstKernelRidge": "kernel_ridge",
    "CvstSvmClassifier": "svm",
    "E1071Classifier": "svm",
    "FindCorrelation": "find_correlation",
    "GbmClassifier": "gbm",
    "GbmRegressor": "gbm",
    "GlmClassifier": "glm",
    "GlmnetClassifier": "glmnet",
    "GlmnetRegressor": "glmnet",
    "KsvmClassifier": "svm",
    "KsvmRegressor": "svm",
    "LmRegressor": "glm",
    "NaiveBayes": "naive_bayes",
    "PlsClassifier": "pls",
    "PlsRegressor": "pls",
    "RandomForestClassifier": "forest",
    "RandomForestRegressor": "forest",
    "SplsClassifier": "sparse_pls",
    "SplsRegressor": "sparse_pls",
    "Standardise": "standardise",
    "CaretClassifier": "caret",
    "CaretRegressor": "caret",
    "Rfe": "rfe",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"bridge.native.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'bridge.native' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
