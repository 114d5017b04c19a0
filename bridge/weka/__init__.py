"""WEKA's learners as scikit-learn estimators. WEKA itself does every fit, in a child process."""

from bridge.native.weka_folds import WekaFolds as CrossValidation
from bridge.weka.bayes import NaiveBayes
from bridge.weka.commands import Classifier, Regressor
from bridge.weka.functions import SMO, Logistic, MultilayerPerceptron, MultilayerPerceptronRegressor
from bridge.weka.loading import load
from bridge.weka.meta import BestFirstWrapper, LogitBoost
from bridge.weka.trees import J48, DecisionStump, RandomForest, RandomForestRegressor

__all__ = [
    "J48",
    "SMO",
    "BestFirstWrapper",
    "Classifier",
    "CrossValidation",
    "DecisionStump",
    "Logistic",
    "LogitBoost",
    "MultilayerPerceptron",
    "MultilayerPerceptronRegressor",
    "NaiveBayes",
    "RandomForest",
    "RandomForestRegressor",
    "Regressor",
    "load",
]
