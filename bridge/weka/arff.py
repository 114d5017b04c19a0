"""Tables in WEKA's own file format."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from bridge.base import Columns, Matrix
from bridge.weka.options import quote

# ARFF has only text labels. This relation name tells `load` that the classes were numbers or booleans.
LITERAL_CLASSES = "replibridge-literal-classes"

Levels = tuple[str, ...]


def header(columns: Columns, outcome: str, classes: Matrix | None) -> str:
    """Everything down to the `@data` line. The outcome comes last, and is numeric if there are no classes."""
    literal = classes is not None and not any(isinstance(label, str) for label in classes)
    relation = LITERAL_CLASSES if literal else "replibridge"
    return _header(relation, (*columns.names, outcome), tuple(_nominal(columns, classes).items()))


def rows(columns: Columns, classes: Matrix | None, x: Matrix, y: Matrix, weights: Matrix | None) -> Iterator[str]:
    """The data lines, with every number at full precision."""
    labels = {j: [quote(level) for level in levels] for j, levels in _nominal(columns, classes).items()}
    for i, row in enumerate(np.column_stack([x, y]).tolist()):
        cells = ["?" if v != v else labels[j][int(v)] if j in labels else repr(v) for j, v in enumerate(row)]
        yield ",".join(cells) + ("\n" if weights is None else f",{{{weights[i]}}}\n")


def distinct(names: Iterable[Any]) -> Levels:
    """As text. WEKA refuses repeats, which 1 and "1" would be, so a later one gets underscores."""
    seen: dict[str, None] = {}
    for name in map(str, names):
        while name in seen:
            name += "_"
        seen[name] = None
    return tuple(seen)


def _nominal(columns: Columns, classes: Matrix | None) -> dict[int, Levels]:
    levels = columns.levels if classes is None else {**columns.levels, columns.count: classes}
    return {j: distinct(values.tolist()) for j, values in levels.items()}


@lru_cache(maxsize=8)
def _header(relation: str, names: Levels, nominal: tuple[tuple[int, Levels], ...]) -> str:
    kinds = {j: "{" + ",".join(map(quote, levels)) + "}" for j, levels in nominal}
    lines = [f"@attribute {quote(name)} {kinds.get(j, 'numeric')}\n" for j, name in enumerate(distinct(names))]
    return f"@relation {relation}\n{''.join(lines)}@data\n"
