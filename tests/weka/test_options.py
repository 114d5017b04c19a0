"""Parameters and pasted commands reach WEKA as they were meant, or are refused."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import weka
from bridge.errors import InputError
from bridge.runtime import toolchain
from bridge.runtime.worker import Worker
from bridge.weka.commands import CLASSIFIERS, REGRESSORS
from bridge.weka.options import Choice, config_names, join, split
from bridge.weka.scheme import WORKER
from tests.weka.by_hand import mixed

W = "weka.classifiers."
NETWORK = f"{W}functions.MultilayerPerceptron"


def as_weka_writes_it(words, kind=f"{W}Classifier"):
    return WORKER.call("configuration", kind=kind, scheme=tuple(words))


@pytest.mark.parametrize("kind", [*CLASSIFIERS, *REGRESSORS])
def test_defaults_are_the_installed_wekas(kind):
    own = as_weka_writes_it([kind.scheme])
    assert as_weka_writes_it(kind().words()) == own
    pasted = (weka.Regressor if kind in REGRESSORS else weka.Classifier)(join(own))
    assert as_weka_writes_it(pasted.named().words()) == own
    assert pasted.named().extra is None


def test_the_wrappers_defaults_are_the_installed_wekas():
    wrapper = weka.BestFirstWrapper(weka.Classifier("ZeroR"))
    for words, kind in ((wrapper._evaluator(), "ASEvaluation"), (wrapper._search(), "ASSearch")):
        kind = f"weka.attributeSelection.{kind}"
        assert as_weka_writes_it(words, kind) == as_weka_writes_it(words[:1], kind)


@pytest.mark.parametrize("name", config_names())
def test_set_ups_are_in_the_explorers_form(name):
    words = weka.Classifier(name).words()
    assert as_weka_writes_it(words) == words


@pytest.fixture(scope="module")
def probe():
    worker = Worker("WEKA", Path(__file__).with_name("property_probe.py"), toolchain.java_launch)
    yield worker
    worker.stop()


def another(option, default):
    if isinstance(option, Choice):
        return option.names[1]
    if isinstance(default, str):
        return "RBFKernel -G 0.5" if "Kernel" in default else "3"
    return {bool: not default, int: abs(int(default)) % 50 + 3, float: 0.125}[type(default)]


@pytest.mark.parametrize("kind", [*CLASSIFIERS, *REGRESSORS])
def test_each_parameter_sets_the_property_of_its_name(kind, probe):
    def properties(model):
        return probe.call("properties", classpath=toolchain.weka_classpath(), words=model.words())

    assert kind.options.keys() == kind.defaults().keys() - {"estimator", "extra"}
    usual = properties(kind())
    for name, option in kind.options.items():
        value = another(option, kind.defaults()[name])
        changed, key = properties(kind(**{name: value})), name.replace("_", "")
        assert changed[key] != usual[key]
        if not isinstance(value, str):
            assert (usual[key], changed[key]) == (kind.defaults()[name], value)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"LogitBoost -W {NETWORK} -L 0.001", "follow `--`"),
        (f"LogitBoost -W {NETWORK} -L 0.001 -M 0.01", "follow `--`"),
        (f"Bagging -W {W}meta.LogitBoost -- -W {NETWORK} -H 3", "follow `--`"),
        ("J48 -Z 3", "Illegal options: -Z 3"),
        ("J48 -M 3 -M 4", "Illegal options"),
        ("J48 -- -M 4", "Illegal options"),
        ("J48 -t data.arff", "Illegal options"),
        ("J48 -Q 5", "would ignore `-Q 5`"),
        (f"{NETWORK} -L 5", "would ignore `-L 5`"),
        (f"LogitBoost -W {NETWORK} -- -M 2", "would ignore `-M 2`"),
        (f"LogitBoost -W {W}trees.DecisionStump -- -M 2", "Illegal options"),
        (f'SMO -K "{W}functions.supportVector.RBFKernel -E 2"', "Illegal options"),
        (f'SMO -K "{W}functions.supportVector.RBFKernel', "never closed"),
        (f"{W}trees.J49", "J49"),
        ("RandomForrest", "did you mean 'RandomForest'"),
        ("logitboost-perceptrons", "did you mean 'logitboost-perceptron'"),
        ("", "command line"),
    ],
)
def test_commands_that_would_fit_another_model_are_refused(command, message):
    with pytest.raises(InputError, match=message):
        weka.Classifier(command).fit(*mixed())


@pytest.mark.parametrize(
    "model",
    [
        weka.MultilayerPerceptron(learning_rate=2),
        weka.MultilayerPerceptron(hidden_layers="many"),
        weka.J48(unpruned="no"),
        weka.J48(unpruned=True, confidence_factor=0.1),
        weka.J48(extra={"no_such_option": 1}),
        weka.SMO(filter_type="scale"),
        weka.LogitBoost("J48"),
        weka.BestFirstWrapper(evaluation_measure="f-meas"),
    ],
)
def test_parameters_that_weka_would_not_use_are_refused(model):
    with pytest.raises(InputError):
        model.fit(*mixed())


@pytest.mark.parametrize(
    "command",
    [
        f"java -Xmx1g -cp weka.jar {W}trees.J48 \\\n -M 5",
        f"Scheme:       {W}trees.J48 -M 5\n",
        "java weka.Run .J48 -M 5",
        "trees.J48 -M '5'",
    ],
)
def test_a_command_may_be_pasted_with_its_surroundings(command):
    assert weka.Classifier(command).call() == f"{W}trees.J48 -M 5"


def test_nested_commands_from_the_explorer_run():
    search = r'"weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -R first-last\""'
    command = f'{W}meta.FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 1" -S 1 -W {W}lazy.IBk'
    X, y = mixed()
    assert weka.Classifier(f"{command} -batch-size 100 -- -K 3 -W 0 -A {search}").fit(X, y).score(X, y) > 0.7


def test_the_base_learner_is_set_like_any_nested_estimator():
    model = weka.LogitBoost().set_params(estimator=weka.MultilayerPerceptron(), estimator__learning_rate=0.002)
    assert f"-W {NETWORK} -- -L 0.002 " in model.call()


@given(st.lists(st.text(max_size=8), max_size=5))
def test_words_survive_joining_and_splitting(words):
    assert split(join(words)) == words
