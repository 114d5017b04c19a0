"""Any of WEKA's classifiers and regressors, from a pasted command line."""

from typing import Any

from bridge.weka.bayes import NaiveBayes
from bridge.weka.functions import SMO, Logistic, MultilayerPerceptron, MultilayerPerceptronRegressor
from bridge.weka.meta import LogitBoost
from bridge.weka.options import Choice, full_name, join, read_command
from bridge.weka.scheme import ClassModel, Model, NumberModel
from bridge.weka.trees import J48, DecisionStump, RandomForest, RandomForestRegressor
from bridge.weka.words import GENERAL, options_in, partition

CLASSIFIERS = (J48, DecisionStump, RandomForest, NaiveBayes, Logistic, SMO, MultilayerPerceptron, LogitBoost)
REGRESSORS = (RandomForestRegressor, MultilayerPerceptronRegressor)


class _Command(Model):
    command: str

    def words(self) -> list[str]:
        return read_command(self.command)

    def named(self) -> Model | None:
        """The same set-up as one of the classes with named parameters, if there is one for it."""
        return _named(self.words(), CLASSIFIERS if isinstance(self, ClassModel) else REGRESSORS)


class Classifier(_Command, ClassModel):
    """`command` is what the Explorer's "Copy configuration" gives, or the name of a file in weka_configs/."""

    def __init__(self, command: str = "naive-bayes") -> None:
        self.command = command


class Regressor(_Command, NumberModel):
    """`command` is what the Explorer's "Copy configuration" gives, or the name of a file in weka_configs/."""

    def __init__(self, command: str = "perceptron") -> None:
        self.command = command


def as_named(model: Any) -> Any:
    """A pasted command as its class with named parameters, where it has one; anything else as it is."""
    return (model.named() or model) if isinstance(model, _Command) else model


def _named(words: list[str], kinds: tuple[type[Model], ...]) -> Model | None:
    kind = next((kind for kind in kinds if kind.scheme == full_name(words[0])), None)
    if kind is None:
        return None
    own, passed_on = partition(words[1:])
    try:
        settings = _settings(kind, own)
    except (ValueError, IndexError):
        return None
    if kind is LogitBoost and "-W" in settings["extra"]:
        base = [settings["extra"].pop("-W"), *passed_on]
        settings["estimator"] = _named(base, CLASSIFIERS) or Regressor(join(base))
    elif passed_on:
        return None
    settings["extra"] = settings["extra"] or None
    return kind(**settings)


def _settings(kind: type[Model], words: list[str]) -> dict[str, Any]:
    """Options as parameters. Those that have none go to `extra`, unless they leave the model as it is."""
    parameters = {getattr(option, "flag", option): name for name, option in kind.options.items()}
    settings: dict[str, Any] = {"extra": {}}
    for _, flag, value in options_in(words):
        if flag not in parameters:
            if flag not in GENERAL and (flag, value) not in kind.idle_options:
                settings["extra"][flag] = value or True
            continue
        name = parameters[flag]
        option, default = kind.options[name], kind.defaults()[name]
        if isinstance(option, Choice):
            settings[name] = option.read(value)
        else:
            settings[name] = not default if isinstance(default, bool) else type(default)(value)
    return settings
