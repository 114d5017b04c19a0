"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import sys
import warnings

import typer

from bridge.cli.inspect import inspect
from bridge.cli.runs import compare, demo, study
from bridge.cli.saved import export, predict
from bridge.cli.tools import doctor, models, setup
from bridge.errors import BridgeError

app = typer.Typer(
    help="Run R and WEKA models beside their scikit-learn twins, and rerun biomarker papers' protocols on your table.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
for command in (demo, compare, study, predict, export, inspect, models, setup, doctor):
    app.command()(command)


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app(prog_name="replibridge")
    except (BridgeError, OSError) as error:
        sys.exit(f"Error: {error}")
