"""The commands that use a saved run."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli.reading import Files, Layout, shared_options
from bridge.cli.runs import Models, listed

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder. It holds pickles, so trust its source.")]


def _pick(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"Use only this {what}.", show_default=False)


@shared_options
def predict(
    run: Run,
    files: Files,
    layout: Layout,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .csv or .xlsx file.")],
    model: Annotated[str | None, _pick("model")] = None,
    toolchain: Annotated[str | None, _pick("toolchain")] = None,
    arm: Annotated[str | None, _pick("arm; by default, nested")] = None,
    outcome: Annotated[str | None, _pick("outcome")] = None,
    blocks: Annotated[str | None, _pick("set of blocks")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The outcome, if it has another name here.")
    ] = None,
) -> None:
    """Apply a run's final models to a new cohort. They are scored if its outcome is there."""
    from bridge import evaluation
    from bridge.report.new_cohort import check_free, print_scores, save_predictions

    check_free(out)
    options = layout.options() | ({"target": target} if target else {})
    found = evaluation.predict(
        run, *files, model=model, toolchain=toolchain, arm=arm, outcome=outcome, blocks=blocks, **options
    )
    save_predictions(found, out)
    print_scores(found)
    typer.echo(f"Predictions for {found.predictions['sample'].nunique():,} samples are in {out}.")


def export(
    run: Run, out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")], models: Models = None
) -> None:
    """Write plain R and WEKA scripts that repeat a run. They come with its data and folds, and need no Python."""
    from bridge import comparison

    folder = comparison.export(run, out, listed(models))
    typer.echo(f"Written to {folder}. Its README.txt says how to run it.")
