"""WEKA's schemes that are built around another learner."""

import sys
from typing import Any

from sklearn.utils.validation import check_is_fitted

from bridge.base import Matrix, Regressor, Selector, Training
from bridge.errors import InputError
from bridge.weka.bayes import NaiveBayes
from bridge.weka.options import Choice, Extra, join
from bridge.weka.scheme import WORKER, ClassModel, Scheme, base_learner, checked
from bridge.weka.trees import DecisionStump

MEASURES = ("default", "acc", "rmse", "mae", "f-meas", "auc", "auprc", "corr-coeff")


class LogitBoost(ClassModel):
    """Additive logistic regression over `estimator`: any WEKA learner that can regress, by default a stump."""

    scheme = "weka.classifiers.meta.LogitBoost"
    options = {
        "num_iterations": "-I",
        "shrinkage": "-H",
        "z_max": "-Z",
        "weight_threshold": "-P",
        "likelihood_threshold": "-L",
        "use_resampling": "-Q",
        "use_estimated_priors": "-use-estimated-priors",
        "seed": "-S",
    }
    exclusive = {"weight_threshold": "use_resampling"}
    idle_options = {("-O", "1"), ("-E", "1")}

    def __init__(
        self,
        estimator: Any = None,
        num_iterations: int = 10,
        shrinkage: float = 1.0,
        z_max: float = 3.0,
        weight_threshold: int = 100,
        likelihood_threshold: float = -sys.float_info.max,
        use_resampling: bool = False,
        use_estimated_priors: bool = False,
        seed: int = 1,
        extra: Extra = None,
    ) -> None:
        self.estimator = estimator
        self.num_iterations = num_iterations
        self.shrinkage = shrinkage
        self.z_max = z_max
        self.weight_threshold = weight_threshold
        self.likelihood_threshold = likelihood_threshold
        self.use_resampling = use_resampling
        self.use_estimated_priors = use_estimated_priors
        self.seed = seed
        self.extra = extra

    @property
    def learner(self) -> Any:
        return DecisionStump() if self.estimator is None else self.estimator

    def words(self) -> list[str]:
        return [*super().words(), *base_learner(self.learner, "-W")]


class BestFirstWrapper(Scheme, Selector):
    """Searches for the columns on which `estimator`, by default NaiveBayes, cross-validates best.

    `selected_` holds their positions in ascending order, and may be empty. `merit_` is their score in the search.
    """

    scheme = "weka.attributeSelection.WrapperSubsetEval"
    options = {
        "folds": "-F",
        "threshold": "-T",
        "seed": "-R",
        "evaluation_measure": Choice("-E", MEASURES, by_position=False),
    }
    search_options: dict[str, str | Choice] = {
        "direction": Choice("-D", ("backward", "forward", "bi-directional")),
        "search_termination": "-N",
    }

    def __init__(
        self,
        estimator: Any = None,
        direction: str = "forward",
        search_termination: int = 5,
        folds: int = 5,
        threshold: float = 0.01,
        seed: int = 1,
        evaluation_measure: str = "default",
        extra: Extra = None,
    ) -> None:
        self.estimator = estimator
        self.direction = direction
        self.search_termination = search_termination
        self.folds = folds
        self.threshold = threshold
        self.seed = seed
        self.evaluation_measure = evaluation_measure
        self.extra = extra

    @property
    def learner(self) -> Any:
        return NaiveBayes() if self.estimator is None else self.estimator

    def words(self) -> list[str]:
        return [self.scheme, "-s", join(self._search()), *self._evaluator()[1:]]

    def summary(self) -> str:
        """The search's report, as WEKA prints it."""
        check_is_fitted(self, "selected_")
        return self._report

    def _evaluator(self) -> tuple[str, ...]:
        return *super().words(), *base_learner(self.learner, "-B")

    def _search(self) -> tuple[str, ...]:
        return "weka.attributeSelection.BestFirst", *self._written(self.search_options)

    def _outcome(self, y: Any) -> Matrix:
        self.__dict__.pop("levels_", None)
        return self._learn_numbers(y) if isinstance(self.learner, Regressor) else self._learn_classes(y)

    def _fit(self, data: Training) -> None:
        if self.evaluation_measure == "f-meas" and self.direction != "backward":
            raise InputError(
                "The F-measure is undefined for the empty set where this search starts, so WEKA would select nothing. "
                "Use evaluation_measure='auprc', or direction='backward'."
            )
        self.selected_, self.merit_, self._report = WORKER.call(
            "select",
            evaluator=checked("weka.attributeSelection.ASEvaluation", self._evaluator()),
            search=checked("weka.attributeSelection.ASSearch", self._search()),
            header=self._header(),
            x=data.x,
            y=data.y,
        )
