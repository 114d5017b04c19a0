"""The commands that use a saved run."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.runs import Models, listed

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder. It holds pickles, so trust its source.")]


def export(
    run: Run, out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")], models: Models = None
) -> None:
    """Write the data, folds and plain R or WEKA scripts that repeat a run's predictions without Python."""
    from bridge import comparison

    folder = comparison.export(run, out, listed(models))
    typer.echo(f"Written to {folder}. Its README.txt says how to run it.")
