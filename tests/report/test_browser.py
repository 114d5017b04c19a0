"""The page in headless Chromium, inside a frame of the width under test, so that a script outside can measure it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --enable-logging=stderr --dump-dom"
)
PROBE = """<!DOCTYPE html>
<script>
function measure(frame) {
  const page = frame.contentDocument, root = page.documentElement;
  page.querySelectorAll("details").forEach(each => each.open = true);
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: root.scrollWidth - root.clientWidth,
    title: page.title,
    scripts: page.scripts.length,
    images: [...page.images].map(image => image.naturalWidth > 0 && image.width),
    links: [...page.querySelectorAll("[src], [href]")].map(tag => tag.getAttribute("src") ?? tag.getAttribute("href")),
    requests: frame.contentWindow.performance.getEntriesByType("resource").map(entry => entry.name),
    text: page.body.innerText,
  });
}
</script>
<pre></pre>
<iframe src="PAGE" width="WIDTH" height="800" onload="measure(this)"></iframe>
"""


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_works_offline_and_runs_nothing(awkward_page, tmp_path, width):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "This test needs Chromium on PATH."
    alone, probe = tmp_path / "alone.html", tmp_path / "probe.html"
    shutil.copy(awkward_page, alone)
    probe.write_text(PROBE.replace("PAGE", alone.name).replace("WIDTH", str(width)))
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [chromium, *FLAGS.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", probe.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    seen = json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", done.stdout, re.DOTALL)[1]))

    assert seen["overflow"] == 0
    assert (seen["title"], seen["scripts"]) == ("Cross-validated models", 0)
    assert "<script>document.title='ran'</script>" in seen["text"]
    assert len(seen["images"]) == len(list(awkward_page.parent.glob("figures/*"))) > 0
    assert min(seen["images"]) >= 500  # on a phone a figure scrolls, as it would be illegible if it shrank
    assert seen["requests"] == []
    assert all(link.startswith(("data:", "#")) for link in seen["links"])
    assert "Content Security Policy" not in done.stderr  # nothing tried to load and was blocked
