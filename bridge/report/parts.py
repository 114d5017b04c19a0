"""What a report is made of. The page, the workbook and the figure files are three renderings of these parts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUICK = "QUICK RUN: fewer repeats and smaller grids than the protocol's"


@dataclass(frozen=True)
class Words:
    kind: ClassVar[str] = "words"
    text: str
    lead: str = ""


@dataclass(frozen=True)
class Code:
    kind: ClassVar[str] = "code"
    title: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """`name` names its sheet. A `folded` table opens on a click."""

    kind: ClassVar[str] = "table"
    name: str
    title: str
    rows: pd.DataFrame
    caption: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Chart:
    """`name` names its file. Nothing is drawn until `draw` is called."""

    kind: ClassVar[str] = "chart"
    name: str
    title: str
    draw: Callable[[], "Figure"]
    caption: str = ""


Part = Words | Code | Table | Chart
Sections = dict[str, list[Part]]


def without_empty(parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if not (isinstance(part, Table) and part.rows.empty)]
