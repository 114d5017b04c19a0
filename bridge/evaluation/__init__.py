"""Nested cross-validation for any scikit-learn estimator: folds, tuning, statistics, resuming and clusters."""

from bridge.evaluation.candidates import Candidate
from bridge.evaluation.estimators import evaluate
from bridge.evaluation.execution import Execution
from bridge.evaluation.fitting import fit_shared
from bridge.evaluation.folds import Fold, Folds, make_folds
from bridge.evaluation.predicting import Predictions, predict
from bridge.evaluation.preparation import Preparation
from bridge.evaluation.run import claim_folder, run_candidates
from bridge.evaluation.significance import compare_results
from bridge.evaluation.tuning import Tuned

__all__ = [
    "Candidate",
    "Execution",
    "Fold",
    "Folds",
    "Predictions",
    "Preparation",
    "Tuned",
    "claim_folder",
    "compare_results",
    "evaluate",
    "fit_shared",
    "make_folds",
    "predict",
    "run_candidates",
]
