"""Every command and code block of the manual runs, and so do the examples."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from bridge.catalog import reference

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())]
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(command, folder):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-3000:]
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run_in_order(page, tmp_path):
    blocks = BLOCK.findall(page.read_text())
    shell = "__import__('subprocess').run(['sh', '-ec', {!r}], check=True)\n"
    script = tmp_path / "page.py"
    script.write_text("".join(code if language == "python" else shell.format(code) for language, code in blocks))
    run([sys.executable, script], tmp_path)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_model_reference_is_current():
    assert (ROOT / "docs" / "models.md").read_text() == reference.page()


def test_the_workbook_example(tmp_path):
    printed = run(["sh", ROOT / "examples" / "workbook_to_report.sh"], tmp_path)
    assert "300 samples, 9 features" in printed
    assert "QUICK RUN" in (tmp_path / "study" / "report.html").read_text()
    predictions = pd.read_csv(tmp_path / "predictions.csv").query("blocks == 'all'")
    assert len(predictions) == 137
    assert (predictions["truth"] == predictions["predicted"]).mean() > 0.65


def test_the_explorer_example_gives_the_explorers_figures(tmp_path):
    printed = run([sys.executable, ROOT / "examples" / "weka_explorer.py"], tmp_path)
    assert [int(number) for number in re.findall(r"\d+", printed)] == [144, 150, 49, 1, 0, 0, 47, 3, 0, 2, 48]
