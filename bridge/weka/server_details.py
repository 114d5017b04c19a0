"""Runs beside the JVM: reads from a fitted classifier what users look at."""

from collections.abc import Callable
from typing import Any

import numpy as np


def field(owner: Any, name: str) -> Any:
    """A value for which WEKA has no getter."""
    kind = owner.getClass()
    while name not in (declared.getName() for declared in kind.getDeclaredFields()):
        kind = kind.getSuperclass()
    declared = kind.getDeclaredField(name)
    declared.setAccessible(True)
    return declared.get(owner)


def _logistic_coefficients(logistic: Any) -> tuple[list[str], Any]:
    structure = field(logistic, "m_structure")
    names = [structure.attribute(j).name() for j in range(structure.numAttributes()) if j != structure.classIndex()]
    return names, np.array(logistic.coefficients())


def _importances(forest: Any) -> Any:
    decreases = np.array(forest.computeAverageImpurityDecreasePerAttribute(None))
    return np.delete(np.nan_to_num(decreases), field(forest, "m_data").classIndex())


DETAILS: dict[str, Callable[[Any], Any]] = {
    "text": lambda classifier: classifier.toString(),
    "graph": lambda tree: tree.graph(),
    "leaves": lambda tree: int(tree.measureNumLeaves()),
    "size": lambda tree: int(tree.measureTreeSize()),
    "coefficients": _logistic_coefficients,
    "importances": _importances,
}
