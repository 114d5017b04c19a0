"""A report's files, and its figures as objects."""

from matplotlib.figure import Figure

from bridge.report import canvas
from bridge.report.contents import sections, sheets
from bridge.report.page import render
from bridge.report.parts import Chart
from bridge.report.run import Run
from bridge.report.workbook import workbook
from bridge.results import Result


def files(result: Result) -> dict[str, bytes]:
    """The content of each, by its path in the report's folder. A figure is drawn once, for both page and print."""
    run = Run(result)
    contents = sections(run)
    parts = [part for section in contents.values() for part in section]
    drawings = {part.name: canvas.svg_of(part, run.quick) for part in parts if isinstance(part, Chart)}
    paper = f"After “{run.study['paper']}”." if run.study else ""
    subtitle = " ".join([paper, *result.provenance.get("data", [])[:1]])
    page = render("page.html.jinja", drawings, title=run.title, subtitle=subtitle, quick=run.quick, sections=contents)
    return {
        **{f"figures/{name}.svg": drawing for name, drawing in drawings.items()},
        "tables.xlsx": workbook(sheets(run, parts), run.quick),
        "report.html": page.encode(),
    }


def figures(result: Result) -> dict[str, Figure]:
    run = Run(result)
    parts = [part for section in sections(run).values() for part in section]
    return {part.name: canvas.figure_of(part, run.quick) for part in parts if isinstance(part, Chart)}
