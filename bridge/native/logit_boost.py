"""WEKA's LogitBoost: additive logistic regression by repeated weighted least squares."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.base.settings import check_between, check_count
from bridge.errors import InputError
from bridge.native.java_exp import exp_of_negative
from bridge.native.perceptron import PerceptronLearner
from bridge.native.stump import Stump
from bridge.native.weka_learner import ClassLearner, Learner, Model, Problem


class LogitBoost(ClassLearner):
    """Boosts a `Stump` (the default) or a `Perceptron`, with WEKA's property names.

    `z_max` caps the working response. Boosting stops early once a round changes the mean log-likelihood by less than
    `likelihood_threshold`. `use_estimated_priors` starts from the class shares, and not from equal probabilities.
    """

    def __init__(
        self,
        estimator: Learner | None = None,
        num_iterations: int = 10,
        shrinkage: float = 1.0,
        z_max: float = 3.0,
        likelihood_threshold: float = -sys.float_info.max,
        use_estimated_priors: bool = False,
    ) -> None:
        self.estimator = estimator
        self.num_iterations = num_iterations
        self.shrinkage = shrinkage
        self.z_max = z_max
        self.likelihood_threshold = likelihood_threshold
        self.use_estimated_priors = use_estimated_priors

    def train(self, problems: Sequence[Problem]) -> list[Model]:
        check_count(self, "num_iterations", 0)
        check_between(self, "shrinkage", 0)
        check_between(self, "z_max", 0)
        check_between(self, "likelihood_threshold", -math.inf, low_allowed=True)
        base = Stump() if self.estimator is None else self.estimator
        if not isinstance(base, Stump | PerceptronLearner):
            raise InputError(
                f"The native LogitBoost boosts a native Stump or Perceptron; got {type(base).__name__}. "
                "For WEKA's other learners, use bridge.weka.LogitBoost."
            )
        fits = [_Boosting(problem, Committee(self._start(problem), self.shrinkage)) for problem in problems]
        running = fits
        for _ in range(self.num_iterations):
            regressions = [fit.regressions(float(self.z_max)) for fit in running]
            models = iter(base.train([problem for wanted in regressions for problem in wanted]))
            for fit, wanted in zip(running, regressions, strict=True):
                fit.add([next(models) for _ in wanted])
            running = [fit for fit in running if not fit.settled(self.likelihood_threshold)]
            if not running:
                break
        return [fit.committee for fit in fits]

    def _start(self, problem: Problem) -> Matrix:
        if not self.use_estimated_priors:
            return np.zeros(problem.classes)
        logs = np.array([math.log(share) for share in problem.baseline()])
        return logs - logs.mean()


@dataclass(frozen=True)
class Committee:
    """Each round has a model for each class. Of two classes only the first has one, as the other's is its negative."""

    start: Matrix
    shrinkage: float
    rounds: list[list[Model]] = field(default_factory=list)

    def __call__(self, x: Matrix) -> Matrix:
        scores = np.tile(self.start, (len(x), 1))
        for models in self.rounds:
            scores += self.step(models, x)
        return _softmax(scores)

    def step(self, models: list[Model], x: Matrix) -> Matrix:
        outputs = [self.shrinkage * model(x) for model in models]
        classes = len(self.start)
        if classes == 2:
            return outputs[0] * (0.5, -0.5)
        return (np.hstack(outputs) - sum(outputs) / classes) * (classes - 1) / classes


class _Boosting:
    """One fit in progress."""

    def __init__(self, problem: Problem, committee: Committee) -> None:
        self.problem, self.committee = problem, committee
        self.scores = np.tile(committee.start, (len(problem.y), 1))
        self.probabilities = self.previous = _softmax(self.scores)

    def regressions(self, z_max: float) -> list[Problem]:
        problem = self.problem
        return [
            Problem(problem.table, *_working_response(self.probabilities, problem.y, label, problem.weights, z_max))
            for label in range(problem.classes if problem.classes > 2 else 1)
        ]

    def add(self, models: list[Model]) -> None:
        self.committee.rounds.append(models)
        self.scores += self.committee.step(models, self.problem.table.x)
        self.previous, self.probabilities = self.probabilities, _softmax(self.scores)

    def settled(self, threshold: float) -> bool:
        if threshold <= 0:
            return False
        truth = np.arange(len(self.problem.y)), self.problem.y
        with np.errstate(all="ignore"):
            gains = np.log(self.probabilities[truth] / self.previous[truth])
            return abs(np.average(gains, weights=self.problem.weights)) < threshold


@njit(nogil=True, cache=True, error_model="numpy")
def _working_response(
    probabilities: Matrix, y: Matrix, label: int, weights: Matrix, z_max: float
) -> tuple[Matrix, Matrix]:
    """The response and its weights, which use the capped response and keep their original total."""
    response, working = np.empty(len(y)), np.empty(len(y))
    for row in range(len(y)):
        p, member = probabilities[row, label], y[row] == label
        response[row] = min(1 / p, z_max) if member else max(-1 / (1 - p), -z_max)
        working[row] = weights[row] * ((member - p) / response[row])
    scale = weights.sum() / working.sum()
    # Once separable classes are fitted to the last bit, the weights have all but vanished.
    return response, working * scale if np.isfinite(scale) else weights.copy()


@njit(nogil=True, cache=True, error_model="numpy")
def _softmax(scores: Matrix) -> Matrix:
    shares = np.empty_like(scores)
    for row in range(len(scores)):
        largest, total = scores[row].max(), 0.0
        for label in range(scores.shape[1]):
            shares[row, label] = exp_of_negative(scores[row, label] - largest)
            total += shares[row, label]
        for label in range(scores.shape[1]):
            shares[row, label] /= total
    return shares
