"""Models to and from R's .rds files."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bridge.base import Columns, levels_of
from bridge.errors import InputError, listing
from bridge.r import caret, classical, glmnet, pls, session, svm, trees
from bridge.r.arguments import factors_of, plain, usable_names
from bridge.r.base import RModel
from bridge.r.fitted import Fitted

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
