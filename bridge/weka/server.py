"""Runs in the child process that holds the JVM. A packed model has the bytes of one of WEKA's .model files."""

import json
import os
import sys
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any

import numpy as np
import wire
from jpype import JClass, JDouble, JException
from weka.core import jvm

sys.path.append(str(Path(__file__).parent))  # importing these through `bridge` would load scikit-learn

from server_details import DETAILS, field
from server_schemes import configuration, new_scheme

CLASSIFIER = "weka.classifiers.Classifier"
EMPTY_SUBSET = "only class attribute present"  # what a learner says when a search scores the set of no columns


def start() -> dict[str, Callable[..., Any]]:
    # The wrapper takes no JVM options. Serialising a network recurses through all its units, hence the deep stack.
    options = [*json.loads(os.environ["WORKER_JAVA_OPTIONS"]), "-Xss16m"]
    os.environ["JAVA_TOOL_OPTIONS"] = " ".join(f'"{option}"' for option in options)
    jvm.start()
    os.ftruncate(sys.stderr.fileno(), 0)  # or a crash would be reported with the start-up chatter as its last words
    complaints = JClass("java.io.ByteArrayOutputStream")()
    JClass("java.lang.System").setErr(JClass("java.io.PrintStream")(complaints))
    handlers: list[Callable[..., Any]] = [configuration, fit, predict, detail, margins, select, describe, versions]
    return {handler.__name__: _reporting(handler, complaints) for handler in handlers}


def fit(scheme: tuple[str, ...], header: str, x: Any, y: Any, weights: Any) -> dict[str, Any]:
    classifier, structure = new_scheme(CLASSIFIER, scheme), _structure(header)
    weighted = weights is not None and (weights != 1).any()
    if weighted and not isinstance(classifier, JClass("weka.core.WeightedInstancesHandler")):
        raise ValueError(f"{scheme[0]} would ignore sample_weight. Leave the weights out.")
    classifier.buildClassifier(_instances(structure, x, y, weights))
    packed = JClass("java.io.ByteArrayOutputStream")()
    with JClass("java.io.ObjectOutputStream")(packed) as stream:
        stream.writeObject(classifier)
        stream.writeObject(structure)
    return wire.remember((classifier, structure), memoryview(packed.toByteArray()).tobytes())


def predict(model: dict[str, Any], x: Any) -> Any:
    """One probability per class, or one column of numbers."""
    classifier, structure = wire.recall(model, _unpack)
    return np.array(classifier.distributionsForInstances(_instances(structure, x)))


def detail(model: dict[str, Any], name: str) -> Any:
    return DETAILS[name](wire.recall(model, _unpack)[0])


def margins(model: dict[str, Any], x: Any) -> Any:
    """SMO's output for each pair of classes, which it otherwise reduces to votes."""
    smo, structure = wire.recall(model, _unpack)
    rows = _instances(structure, x)
    for name in ("m_Missing", "m_NominalToBinary", "m_Filter"):
        if (step := field(smo, name)) is not None:
            rows = JClass("weka.filters.Filter").useFilter(rows, step)
    machines = [machine for row in field(smo, "m_classifiers") for machine in row if machine is not None]
    return np.array([[machine.SVMOutput(-1, row) for machine in machines] for row in rows.toArray()])


def select(evaluator: tuple[str, ...], search: tuple[str, ...], header: str, x: Any, y: Any) -> tuple[Any, float, str]:
    selection = JClass("weka.attributeSelection.AttributeSelection")()
    searcher = new_scheme("weka.attributeSelection.ASSearch", search)
    selection.setEvaluator(new_scheme("weka.attributeSelection.ASEvaluation", evaluator))
    selection.setSearch(searcher)
    selection.SelectAttributes(_instances(_structure(header), x, y))
    without_class = np.array(selection.selectedAttributes(), dtype=int)[:-1]
    return without_class, float(field(searcher, "m_bestMerit")), selection.toResultsString()


def describe(model: dict[str, Any]) -> dict[str, Any]:
    """The set-up and the attributes of a model that was trained elsewhere."""
    classifier, structure = wire.recall(model, _unpack)
    attributes = []
    for attribute in map(structure.attribute, range(structure.numAttributes())):
        if not (attribute.isNominal() or attribute.isNumeric()):
            raise ValueError(f"its attribute {attribute.name()!r} is neither numeric nor nominal")
        levels = [attribute.value(i) for i in range(attribute.numValues())] if attribute.isNominal() else None
        attributes.append((attribute.name(), levels))
    outcome = attributes.pop(structure.classIndex())
    scheme = [classifier.getClass().getName(), *filter(None, classifier.getOptions())]
    return {"scheme": scheme, "relation": structure.relationName(), "attributes": attributes, "outcome": outcome}


def versions() -> dict[str, str]:
    java = JClass("java.lang.System").getProperty("java.version")
    return {"WEKA": JClass("weka.core.Version").VERSION.strip(), "Java": java}


@lru_cache(maxsize=8)
def _structure(header: str) -> Any:
    structure = JClass("weka.core.Instances")(JClass("java.io.StringReader")(header))
    structure.setClassIndex(structure.numAttributes() - 1)
    return structure


def _instances(structure: Any, x: Any, y: Any = None, weights: Any = None) -> Any:
    instances = JClass("weka.core.Instances")(structure, len(x))
    table, at = np.empty((len(x), x.shape[1] + 1)), structure.classIndex()
    table[:, :at], table[:, at], table[:, at + 1 :] = x[:, :at], np.nan if y is None else y, x[:, at:]
    add, instance, doubles = instances.add, JClass("weka.core.DenseInstance"), JDouble[:]
    for row, weight in zip(table, [1.0] * len(x) if weights is None else weights.tolist(), strict=True):
        add(instance(weight, doubles(row)))
    return instances


def _unpack(data: bytes) -> tuple[Any, Any]:
    stored = list(JClass("weka.core.SerializationHelper").readAll(JClass("java.io.ByteArrayInputStream")(data)))
    if not stored or not isinstance(stored[0], JClass(CLASSIFIER)):
        raise ValueError("it holds no classifier")
    if len(stored) < 2 or not isinstance(stored[1], JClass("weka.core.Instances")):
        raise ValueError("it lacks the list of attributes that the Explorer and the option -d save with a classifier")
    return stored[0], stored[1]


def _reporting(handler: Callable[..., Any], complaints: Any) -> Callable[..., Any]:
    """Turns what WEKA writes to its error stream into a warning, and its exceptions into their messages."""

    # Looked up now, as that takes memory too.
    out_of_memory, heap = JClass("java.lang.OutOfMemoryError"), JClass("java.lang.Runtime").getRuntime().maxMemory()

    @wraps(handler)
    def run(**arguments: Any) -> Any:
        try:
            result = handler(**arguments)
            if complaints.size():
                for line in map(str.strip, complaints.toString().splitlines()):
                    if line and not (handler is select and EMPTY_SUBSET in line):
                        wire.warn(line)
            return result
        except out_of_memory:
            raise MemoryError(
                f"Java ran out of memory at {heap >> 20:,} MB. Set REPLIBRIDGE_JAVA_HEAP to more, such as 16g, "
                "and start Python again."
            ) from None
        except JException as error:
            raise RuntimeError(error.getMessage() or error.toString()) from None
        finally:
            complaints.reset()

    return run
