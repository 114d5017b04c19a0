"""The commands that run models."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bridge.cli.reading import Files, Preparing, Reading, shared_options
from bridge.errors import FolderTaken, InputError

if TYPE_CHECKING:
    from bridge.results import Result
    from bridge.tables import Dataset

Models = Annotated[list[str] | None, typer.Option(metavar="A,B", help="The models to run.", show_default=False)]
DEMO_MODELS = ["lasso", "svm", "pls", "random-forest", "weka-naive-bayes", "j48", "hsic-lasso"]


@dataclass(frozen=True)
class Running:
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder; the same command resumes it.")] = (
        None
    )
    seed: Annotated[int, typer.Option(help="Fixes the folds and every random draw.")] = 0
    jobs: Annotated[int, typer.Option(help="Processes to use; -1 is every core.")] = -1
    permutations: Annotated[int, typer.Option(min=0, help="Test against chance by this many reruns.")] = 0
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None

    def run(self, name: str, data: "Dataset", work: Callable[..., "Result"]) -> "Result":
        """Without --out, the first folder of that name which is free, or holds this same run."""
        from bridge.report.terminal import print_lines, print_result

        print_lines(data.describe())
        options = {"random_state": self.seed, "n_jobs": self.jobs, "permutations": self.permutations}
        for number in count(1):
            out = self.out or Path(f"replibridge-{name}" + f"-{number}" * (number > 1))
            try:
                result = work(**options, scheduler=self.scheduler, progress=True, out=out)
                break
            except FolderTaken:
                if self.out:
                    raise
            except KeyboardInterrupt:
                typer.echo(f"Stopped. Finished work is kept in {out}, and the same command goes on from it.", err=True)
                raise
        print_result(result)
        print_lines(["", f"Saved in {out}. Open {out / 'report.html'}"])
        if result.predictions.empty:
            raise InputError("Every model failed; the reasons are above.")
        return result


@shared_options
def demo(running: Running) -> None:
    """Compare R, WEKA and pyHSICLasso with their twins on real data."""
    from bridge import comparison
    from bridge.studies.examples import breast_cancer

    data = breast_cancer(rows=250)
    running.run("demo", data, lambda **options: comparison.compare(DEMO_MODELS, data, **options))


@shared_options
def compare(
    files: Files,
    reading: Reading,
    preparing: Preparing,
    running: Running,
    models: Models = None,
    cv: Annotated[
        str, typer.Option("--cv", "--folds", metavar="N|loo|weka", help="Folds; leave-one-out; the Explorer's 10.")
    ] = "5",
    repeats: Annotated[int, typer.Option(help="Repeats of the folds.")] = 1,
    explain: Annotated[bool, typer.Option("--explain", help="Show why a naive port differs, step by step.")] = False,
    imported: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE", help="Predictions made elsewhere: sample, fold, prediction."),
    ] = None,
) -> None:
    """Run models in their own tools and in scikit-learn. Say whether the twin, and a naive port, agree."""
    from bridge import comparison, weka
    from bridge.report.terminal import print_as_explorer

    data, names = _with_outcome(reading.read(files)), listed(models)
    settings: dict[str, Any] = {"cv": int(cv) if cv.isdigit() else cv, "repeats": repeats, "explain": explain}
    settings |= {"imported": imported, "preparation": preparing.preparation()}
    if cv == "weka":
        settings |= {"cv": weka.CrossValidation(10, repeats), "repeats": 1}
    result = running.run("compare", data, lambda **options: comparison.compare(names, data, **settings, **options))
    if cv == "weka":
        print_as_explorer(result)


@shared_options
def study(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="hsic-lasso, boosting-wrapper, exhaustive-search, multi-omics, lasso-loocv, or your own .py file.",
        ),
    ],
    reading: Reading,
    preparing: Preparing,
    running: Running,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="With none, an example runs.")] = None,
    toolchain: Annotated[
        str, typer.Option(metavar="both|original|sklearn", help="sklearn needs no R or Java.")
    ] = "both",
    quick: Annotated[bool, typer.Option("--quick", help="Fewer repeats and smaller grids, for a first look.")] = False,
    models: Models = None,
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting.")] = None,
    describe: Annotated[bool, typer.Option("--settings", help="List the study's settings, and stop.")] = False,
) -> None:
    """Run a paper's whole protocol on your table. A leak-free estimate stands beside the paper's."""
    from bridge import studies
    from bridge.studies.registry import study_named

    kind, settings = study_named(name), dict(_setting(change) for change in changes or ())
    protocol = kind.configured(settings, quick)
    if describe:
        typer.echo(f"{kind.paper}\n\n{kind.method}\n")
        for each in fields(kind):
            value = getattr(protocol, each.name)
            shown = ",".join(map(str, value)) if isinstance(value, tuple) else value
            typer.echo(f"--set {each.name}={shown}\n    {each.metadata.get('meaning', '')}")
        return
    if not files and reading.options():
        raise InputError("Options for reading a table need a file. Give one, or leave them out to run the example.")
    data = _with_outcome(reading.read(files)) if files else protocol.example()
    chosen: dict[str, Any] = {"toolchain": toolchain, "quick": quick, "models": listed(models), **settings}
    chosen["preparation"] = preparing.preparation()
    running.run(kind.name, data, lambda **options: studies.study(kind, data, **chosen, **options))


def listed(values: list[str] | None) -> list[str] | None:
    """Names with commas between. A WEKA command may hold commas, so it stays whole."""
    parts = [part for value in values or () for part in ([value] if value.startswith("weka.") else value.split(","))]
    return [part.strip() for part in parts if part.strip()] or None


def _with_outcome(data: "Dataset") -> "Dataset":
    if data.y is None:
        raise InputError("A run needs an outcome. Name its column with --target; `replibridge inspect` lists them.")
    return data


def _setting(change: str) -> tuple[str, str]:
    name, equals, value = change.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as repeats=3; got {change!r}.")
    return name.strip().replace("-", "_"), value.strip()
