"""WEKA's MultilayerPerceptron: sigmoid units, trained row by row from the same starting weights."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bridge.base import Matrix, Regressor
from bridge.base.settings import check_between, check_count
from bridge.errors import InputError
from bridge.native.backpropagation import Lesson, train_alone
from bridge.native.lockstep import train_together, worth_lockstep
from bridge.native.network import Coding, Network, starting_point
from bridge.native.weka_learner import ClassLearner, Learner, Model, Problem, as_rows, batches

_SMALLEST_RATE = 1e-6
_LAYER = r"([aiot]|[1-9]\d*)"


class PerceptronLearner(Learner):
    """The parameters and the training that the classifier and the regressor share."""

    def __init__(
        self,
        learning_rate: float = 0.3,
        momentum: float = 0.2,
        training_time: int = 500,
        hidden_layers: str | int = "a",
        decay: bool = False,
        nominal_to_binary_filter: bool = True,
        normalize_attributes: bool = True,
        normalize_numeric_class: bool = True,
        reset: bool = True,
        seed: int = 0,
    ) -> None:
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.training_time = training_time
        self.hidden_layers = hidden_layers
        self.decay = decay
        self.nominal_to_binary_filter = nominal_to_binary_filter
        self.normalize_attributes = normalize_attributes
        self.normalize_numeric_class = normalize_numeric_class
        self.reset = reset
        self.seed = seed

    def train(self, problems: Sequence[Problem]) -> list[Model]:
        check_between(self, "learning_rate", 0, 1)
        check_between(self, "momentum", 0, 1, low_allowed=True)
        check_count(self, "training_time", 1)
        check_count(self, "seed", 0)
        lessons, networks = zip(*map(self._prepare, problems), strict=True)
        divisors = np.arange(1.0, self.training_time + 1) if self.decay else np.ones(self.training_time)
        models: dict[int, Model] = {}
        shapes = [(lesson.scale is None, *(layer.shape for layer in lesson.layers)) for lesson in lessons]
        for batch in batches(shapes):
            alike = [lessons[position] for position in batch]
            if worth_lockstep(alike):
                trained = train_together(alike, float(self.momentum), divisors)
            else:
                trained = [train_alone(lesson, float(self.momentum), divisors) for lesson in alike]
            for position, layers in zip(batch, trained, strict=True):
                models[position] = networks[position](layers=layers or self._restart(lessons[position], divisors))
        return [models[position] for position in range(len(problems))]

    def _prepare(self, problem: Problem) -> tuple[Lesson, Callable[..., Network]]:
        """What to train, and the network that lacks only its trained layers."""
        coding = Coding.learn(problem.table, bool(self.nominal_to_binary_filter), self.normalize_attributes)
        targets = problem.targets()
        inputs, outputs = len(coding.sources), targets.shape[1]
        order, layers = starting_point(self.seed, len(targets), [inputs, *self._hidden(inputs, outputs), outputs])
        centre, spread = 0.0, 1.0
        if self.normalize_numeric_class and not problem.classes:
            low, high = targets.min(), targets.max()
            centre, spread = (high + low) / 2, (high - low) / 2
        lesson = Lesson(
            layers,
            inputs=coding(problem.table.x[order]),
            targets=as_rows(targets[order]),
            rates=self.learning_rate * problem.weights[order] * (spread > 0),  # A constant needs no training.
            scale=None if problem.classes else (centre, spread or 1.0),
        )
        prior = problem.baseline() if problem.classes else None
        return lesson, partial(Network, coding, centre=centre, spread=spread, prior=prior)

    def _hidden(self, inputs: int, outputs: int) -> list[int]:
        layers = str(self.hidden_layers).replace(" ", "")
        if not re.fullmatch(rf"0|{_LAYER}(,{_LAYER})*", layers):
            raise InputError(
                "hidden_layers must be '0', or layer sizes and the letters a, i, o and t with commas between them, "
                f"such as '8,a'; got {self.hidden_layers!r}."
            )
        letters = {"a": (inputs + outputs) // 2, "i": inputs, "o": outputs, "t": inputs + outputs}
        return [letters.get(layer) or int(layer) for layer in layers.split(",") if layer != "0"]

    def _restart(self, lesson: Lesson, divisors: Matrix) -> list[Matrix]:
        """After a divergence, halve the rate until training gets through."""
        rate = self.learning_rate
        while self.reset and rate > _SMALLEST_RATE:
            rate, lesson = rate / 2, replace(lesson, rates=lesson.rates / 2)
            if layers := train_alone(lesson, float(self.momentum), divisors):
                return layers
        raise InputError(
            f"The perceptron diverged at a learning rate of {rate:g}. Lower learning_rate or momentum, "
            "and leave the normalize options on."
        )


class Perceptron(ClassLearner, PerceptronLearner):
    """WEKA's MultilayerPerceptron, with its property names. As the base of `LogitBoost` it regresses, as in WEKA.

    `hidden_layers` lists layer sizes, such as "8,4". "0" is no hidden layer; "i", "o", "t" and "a" are the number of
    inputs, of outputs, their total, and half of that. `training_time` counts epochs. `decay` divides the learning rate
    by the epoch's number. `reset` starts again at half the rate when training diverges.
    """


class PerceptronRegressor(Regressor, PerceptronLearner):
    """`Perceptron` for a numeric outcome, with a linear output unit."""

    def _predict(self, x: Matrix) -> Matrix:
        return self.model_(as_rows(x))[:, 0]
