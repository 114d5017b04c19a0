"""`replibridge inspect`: how the files were understood."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bridge.cli.reading import Files, Reading, shared_options
from bridge.errors import listing

if TYPE_CHECKING:
    from bridge.tables import Dataset


@shared_options
def inspect(
    files: Files,
    reading: Reading,
    as_json: Annotated[bool, typer.Option("--json", help="Print the same for a script to read.")] = False,
) -> None:
    """Show how your files are understood, without fitting anything."""
    data = reading.read(files)
    typer.echo(json.dumps(_facts(data), indent=2) if as_json else "\n".join(_lines(data)))


def _facts(data: "Dataset") -> dict[str, Any]:
    return {
        "samples": len(data.X),
        "features": data.X.shape[1],
        "target": None if data.y is None else data.y.name,
        "task": data.task,
        "classes": {str(label): count for label, count in data.classes.items()},
        "positive": None if data.positive is None else str(data.positive),
        "missing": data.missing_cells,
        "groups": None if data.groups is None else data.groups.nunique(),
        "blocks": {name: len(columns) for name, columns in data.blocks.items()},
        "covariates": data.covariates,
        "categorical": data.categorical,
        "notes": list(data.notes),
        "fingerprint": data.fingerprint,
    }


def _lines(data: "Dataset") -> list[str]:
    lines = [*data.describe(), "", f"Samples: {listing(data.X.index, 5)}.", f"Features: {listing(data.X.columns)}."]
    lines += [f"Levels of {name!r}: {listing(data.X[name].cat.categories)}." for name in data.categorical[:10]]
    if data.y is None:
        lines.append("No outcome was named; choose its column with --target.")
    return lines
