"""WEKA's logistic regression, SVM and perceptron. Parameters are WEKA's properties in snake case, with its defaults."""

import numpy as np
import pandas as pd

from bridge.base import Margins, Matrix
from bridge.native.one_versus_one import class_margins
from bridge.native.weka_filters import binary_names
from bridge.native.weka_smo import FILTER_TYPES, LINEAR_KERNEL
from bridge.weka import arff
from bridge.weka.options import Choice, Extra
from bridge.weka.scheme import ClassModel, Model, NumberModel


class Logistic(ClassModel):
    """Logistic regression with a ridge penalty on standardised columns."""

    scheme = "weka.classifiers.functions.Logistic"
    options = {
        "ridge": "-R",
        "max_its": "-M",
        "use_conjugate_gradient_descent": "-C",
        "do_not_standardize_attributes": "-S",
    }

    def __init__(
        self,
        ridge: float = 1e-8,
        max_its: int = -1,
        use_conjugate_gradient_descent: bool = False,
        do_not_standardize_attributes: bool = False,
        extra: Extra = None,
    ) -> None:
        self.ridge = ridge
        self.max_its = max_its
        self.use_conjugate_gradient_descent = use_conjugate_gradient_descent
        self.do_not_standardize_attributes = do_not_standardize_attributes
        self.extra = extra

    @property
    def coefficients_(self) -> pd.DataFrame:
        """As WEKA prints them: the log-odds of each class against the last. Columns that it drops get 0."""
        names, values = self._detail("coefficients")
        slopes = pd.DataFrame(values[1:], names).reindex(arff.distinct(binary_names(self.columns_)), fill_value=0.0)
        return pd.DataFrame(np.vstack([slopes, values[0]]), [*slopes.index, "Intercept"], self.levels_[:-1])

    @property
    def coef_(self) -> Matrix:
        """With scikit-learn's shape and signs, for the rows of `coefficients_`."""
        return self._log_odds()[:, :-1]

    @property
    def intercept_(self) -> Matrix:
        return self._log_odds()[:, -1]

    def _log_odds(self) -> Matrix:
        against_last = self.coefficients_.to_numpy().T
        if len(against_last) == 1:
            return self._by_class(-against_last, axis=0)
        return self._by_class(np.pad(against_last, [(0, 1), (0, 0)]), axis=0)


class SMO(ClassModel, Margins):
    """A support vector machine. `kernel` is one of WEKA's with its options, such as "RBFKernel -G 0.1".

    Its probabilities are shares of votes, so 0 or 1 for two classes, unless `build_calibration_models` is set.
    """

    score_method = "decision_function"
    scheme = "weka.classifiers.functions.SMO"
    options = {
        "c": "-C",
        "kernel": "-K",
        "filter_type": Choice("-N", FILTER_TYPES),
        "tolerance_parameter": "-L",
        "epsilon": "-P",
        "build_calibration_models": "-M",
        "num_folds": "-V",
        "random_seed": "-W",
    }
    idle_options = {("-calibrator", "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4")}

    def __init__(
        self,
        c: float = 1.0,
        kernel: str = LINEAR_KERNEL,
        filter_type: str = "normalize",
        tolerance_parameter: float = 0.001,
        epsilon: float = 1e-12,
        build_calibration_models: bool = False,
        num_folds: int = -1,
        random_seed: int = 1,
        extra: Extra = None,
    ) -> None:
        self.c = c
        self.kernel = kernel
        self.filter_type = filter_type
        self.tolerance_parameter = tolerance_parameter
        self.epsilon = epsilon
        self.build_calibration_models = build_calibration_models
        self.num_folds = num_folds
        self.random_seed = random_seed
        self.extra = extra

    def words(self) -> list[str]:
        words = super().words()
        if not str(self.kernel).startswith("weka."):
            words[words.index("-K") + 1] = f"weka.classifiers.functions.supportVector.{self.kernel}"
        return words

    def _decision_function(self, x: Matrix) -> Matrix:
        return class_margins(self._ask("margins", x=x), len(self.levels_))


class _Perceptron(Model):
    """`hidden_layers` gives the units of each layer, such as "8,4"; "a" is half of the inputs and outputs."""

    scheme = "weka.classifiers.functions.MultilayerPerceptron"
    options = {
        "learning_rate": "-L",
        "momentum": "-M",
        "training_time": "-N",
        "hidden_layers": "-H",
        "validation_set_size": "-V",
        "validation_threshold": "-E",
        "decay": "-D",
        "nominal_to_binary_filter": "-B",
        "normalize_attributes": "-I",
        "normalize_numeric_class": "-C",
        "reset": "-R",
        "seed": "-S",
    }

    def __init__(
        self,
        learning_rate: float = 0.3,
        momentum: float = 0.2,
        training_time: int = 500,
        hidden_layers: str = "a",
        validation_set_size: int = 0,
        validation_threshold: int = 20,
        decay: bool = False,
        nominal_to_binary_filter: bool = True,
        normalize_attributes: bool = True,
        normalize_numeric_class: bool = True,
        reset: bool = True,
        seed: int = 0,
        extra: Extra = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.training_time = training_time
        self.hidden_layers = hidden_layers
        self.validation_set_size = validation_set_size
        self.validation_threshold = validation_threshold
        self.decay = decay
        self.nominal_to_binary_filter = nominal_to_binary_filter
        self.normalize_attributes = normalize_attributes
        self.normalize_numeric_class = normalize_numeric_class
        self.reset = reset
        self.seed = seed
        self.extra = extra


class MultilayerPerceptron(_Perceptron, ClassModel):
    """WEKA's neural network, for classes. As LogitBoost's base learner it regresses."""


class MultilayerPerceptronRegressor(_Perceptron, NumberModel):
    """WEKA's neural network, for numbers."""
