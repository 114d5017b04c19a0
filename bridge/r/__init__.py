"""R's models as scikit-learn estimators. R does every fit, in a process of its own."""

from bridge.r.caret import CaretClassifier, CaretRegressor
from bridge.r.classical import GlmClassifier, LmRegressor, NaiveBayes
from bridge.r.fuzzy_svm import FuzzyKsvm
from bridge.r.glmnet import GlmnetClassifier, GlmnetRegressor
from bridge.r.knn import KnnClassifier
from bridge.r.loading import load
from bridge.r.pls import PlsClassifier, PlsRegressor, SplsClassifier, SplsRegressor
from bridge.r.selectors import FindCorrelation, Rfe
from bridge.r.svm import CvstKernelRidge, CvstSvmClassifier, E1071Classifier, KsvmClassifier, KsvmRegressor
from bridge.r.trees import GbmClassifier, RandomForestClassifier, RandomForestRegressor

__all__ = [
    "CaretClassifier",
    "CaretRegressor",
    "CvstKernelRidge",
    "CvstSvmClassifier",
    "E1071Classifier",
    "FindCorrelation",
    "FuzzyKsvm",
    "GbmClassifier",
    "GlmClassifier",
    "GlmnetClassifier",
    "GlmnetRegressor",
    "KnnClassifier",
    "KsvmClassifier",
    "KsvmRegressor",
    "LmRegressor",
    "NaiveBayes",
    "PlsClassifier",
    "PlsRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Rfe",
    "SplsClassifier",
    "SplsRegressor",
    "load",
]
