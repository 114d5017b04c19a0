"""A Result in a notebook: the answer, and the scores."""

from bridge.report.answer import answer, headline_tables
from bridge.report.page import render
from bridge.report.parts import without_empty
from bridge.report.run import Run
from bridge.results import Result


def html(result: Result) -> str:
    run = Run(result)
    parts = without_empty([*answer(run), *headline_tables(run)])
    return render("notebook.html.jinja", title=run.title, quick=run.quick, parts=parts)
