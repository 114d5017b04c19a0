"""The commands about the tools themselves."""

import json
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TOOL_NAMES = {"r": "R", "weka": "WEKA", "hsic": "pyHSICLasso"}


def models(as_json: AsJson = False) -> None:
    """List the methods that `compare` knows, and the studies."""
    from bridge.catalog.reference import overview
    from bridge.report.terminal import print_table
    from bridge.studies import STUDIES

    if as_json:
        typer.echo(overview().to_json(orient="records", indent=2))
        return
    print_table(overview(), wraps="method")
    typer.echo(f"Studies: {', '.join(STUDIES)}. `replibridge study NAME --settings` describes one.")


def setup(
    add: Annotated[list[str] | None, typer.Option(metavar="PACKAGE", help="Add an R package from conda-forge.")] = None,
) -> None:
    """Install R, and Java if the machine has none. Otherwise this happens on first use."""
    from bridge.runtime import toolchain

    if add:
        toolchain.add_r_packages(add)
    typer.echo(f"R is ready: {toolchain.rscript()}")
    typer.echo(f"Java is ready: {toolchain.java()}")


def doctor(as_json: AsJson = False) -> None:
    """Show each tool's version and place, and run one fit in each."""
    from bridge.comparison.health import check_tools

    found = check_tools()
    if as_json:
        typer.echo(json.dumps(found, indent=2))
    else:
        typer.echo(f"Tools are installed in {found['home']}")
        for key, name in TOOL_NAMES.items():
            facts = dict(found[key])
            typer.echo(f"\n{name}: {'works' if facts.pop('ok') else 'DOES NOT WORK'}")
            facts["versions"] = ", ".join(f"{tool} {version}" for tool, version in facts.get("versions", {}).items())
            for label, fact in facts.items():
                typer.echo(f"  {label:10} {fact}".replace("\n", "; "))
    if not all(found[key]["ok"] for key in TOOL_NAMES):
        raise typer.Exit(1)
