"""A Result for readers: a page, figures for print and a workbook, all drawn from its tables alone."""

from pathlib import Path

from bridge.report.page import render
from bridge.report.parts import Table
from bridge.report.workbook import workbook
from bridge.results import Result
from bridge.results.folder import write_whole, writing


def write(result: Result, folder: Path) -> Path:
    quick = bool(result.provenance.get("study", {}).get("quick"))
    tables = [Table(name, name, rows) for name in ("summary", "agreement") if len(rows := getattr(result, name))]
    page = render("page.html.jinja", title="Report", subtitle="", quick=quick, sections={"Results": tables})
    with writing(folder):
        write_whole(folder / "tables.xlsx", workbook(tables, quick))
        write_whole(folder / "report.html", page.encode())
    return folder / "report.html"
