"""A Result for readers: a page, figures for print and a workbook, all drawn from its tables alone.

Matplotlib loads only when a figure is wanted, so that the terminal and notebooks do not wait for it.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from bridge.results import Result
from bridge.results.folder import write_whole, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write(result: Result, folder: Path) -> Path:
    from bridge.report.outputs import files

    for name, content in files(result).items():
        with writing(folder):
            (folder / name).parent.mkdir(exist_ok=True)
            write_whole(folder / name, content)
    return folder / "report.html"


def figures(result: Result) -> dict[str, "Figure"]:
    from bridge.report.outputs import figures

    return figures(result)


def notebook_html(result: Result) -> str:
    from bridge.report.notebook import html

    return html(result)
