"""Options that several commands share: how to read the tables, and how to prepare them in each fold."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from bridge.evaluation.preparation import Preparation
    from bridge.tables import Dataset

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="CSV, TSV, Excel, Parquet, ARFF, R or PLINK tables; joined on the sample."),
]


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@dataclass(frozen=True)
class Layout:
    """How the files are laid out. A new cohort needs these alone."""

    id: Annotated[str | None, _option("COLUMN", "The column that identifies the samples.")] = None
    samples_in: Annotated[str | None, _option("rows|columns", "Where the samples are, if that is not plain.")] = None
    sheet: Annotated[list[str] | None, _option("NAME", "A workbook's sheet, or an object in an R file.")] = None
    header_row: Annotated[int | None, _option("N", "The row that holds the names, counted from 1.")] = None
    separator: Annotated[str | None, _option("CHARACTER", "What is between the values; 'tab' for a tab.")] = None
    decimal: Annotated[str | None, _option("point|comma", "The decimal mark, where 1,234 is ambiguous.")] = None
    encoding: Annotated[str | None, _option("NAME", "A text encoding other than Unicode or Western Windows.")] = None
    missing: Annotated[list[str] | None, _option("VALUE", "A further spelling of missing, such as -999.")] = None
    not_missing: Annotated[list[str] | None, _option("LABEL", "A true label that looks missing, such as NA.")] = None

    def options(self) -> dict[str, Any]:
        """The options that were given, as arguments of `bridge.read`."""
        return {name: value for name, value in asdict(self).items() if value not in (None, [])}


@dataclass(frozen=True)
class _Roles:
    target: Annotated[str | None, _option("COLUMN", "The outcome to predict.")] = None
    positive: Annotated[str | None, _option("LABEL", "The class that counts as a case.")] = None
    classes: Annotated[list[str] | None, _option("A,B", "Keep only the samples with these labels.")] = None
    cutoff: Annotated[str | None, _option("VALUE", "Make two classes of a score: 16 (and over), or '<=7'.")] = None
    fall: Annotated[
        str | None, _option("BEFORE,AFTER", "Response as a fall between two columns, of --cutoff percent (50).")
    ] = None
    task: Annotated[str | None, _option("classification|regression", "What a numeric outcome stands for.")] = None
    groups: Annotated[str | None, _option("COLUMN", "Subjects whose samples must stay in one fold.")] = None
    drop: Annotated[list[str] | None, _option("COLUMNS", "Leave out columns: a,b or 'QC_*' or first:last.")] = None
    keep: Annotated[list[str] | None, _option("COLUMNS", "Use columns that look like identifiers or leaks.")] = None
    categorical: Annotated[list[str] | None, _option("COLUMNS", "Columns whose numbers are category codes.")] = None
    covariates: Annotated[list[str] | None, _option("COLUMNS", "Clinical columns, such as age,sex.")] = None
    blocks: Annotated[
        list[str] | None,
        typer.Option("--block", "--blocks", metavar="NAME=COLUMNS", help="Name a block of columns; may be repeated."),
    ] = None


@dataclass(frozen=True)
class Reading(Layout, _Roles):
    """The layout of the files, and what their columns are for."""

    def read(self, files: list[Path]) -> "Dataset":
        from bridge.tables import read

        return read(*files, **self.options())


@dataclass(frozen=True)
class Preparing:
    """What is done to the features inside each training fold."""

    impute: Annotated[
        str | None, _option("METHOD", "median (the default, where a model needs it), mean, half-minimum or knn.")
    ] = None
    log: Annotated[bool, typer.Option("--log", help="Take logarithms of the numeric features.")] = False
    max_missing: Annotated[
        float, typer.Option(metavar="SHARE", min=0, max=1, help="Leave out columns with more than this missing.")
    ] = 0.5

    def preparation(self) -> "Preparation | None":
        from bridge.evaluation.preparation import Preparation

        return None if self == Preparing() else Preparation(**asdict(self))


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show each dataclass parameter of a command to Typer as its fields, and hand the command the filled dataclass."""
    own = inspect.signature(command).parameters
    bundles: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}

    @wraps(command)
    def expanded(**given: Any) -> None:
        filled = {name: bundles[name](**{field: given.pop(field) for field in fields[name]}) for name in bundles}
        command(**given, **filled)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for name in own for p in fields.get(name, {name: own[name]}).values()]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {p.name: p.annotation for p in parameters}
    return expanded
