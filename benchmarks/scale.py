"""Each command on a small table and at ten times the papers' sizes, with the same comparison through Python."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv

import bridge
from benchmarks.studies import table
from benchmarks.timing import best_time, print_table, smoke

MODELS = ["lasso", "pls", "weka-naive-bayes"]
STUDY_BY_SHAPE = {
    (100, 30): "exhaustive-search",
    (9000, 314): "hsic-lasso --models hsic-lasso-kernel,lasso,pls",
    (900, 3000): "multi-omics --models glm,svm-rbf,gbm",
    (100, 70_000): "lasso-loocv",
    (421, 5000): "boosting-wrapper",
}
GENOTYPES = np.array(["AA", "AG", "GG"])


def command(line: str, folder: Path) -> str:
    """Its time, and the peak memory of all its processes together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "bridge", *line.split()], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            process.wait(0.2)
    assert process.returncode == 0, line
    found = f"{time.perf_counter() - start:.1f} s, {peak / 1e9:.1f} GB"
    print(line, found, file=sys.stderr, flush=True)
    return found


def measure(rows: int, columns: int, study: str) -> dict[str, Any]:
    data = table(rows, columns, 4)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cells = {"y": data.y.astype(str), **dict(zip(data.X.columns, data.X.to_numpy().round(5).T, strict=True))}
        if study == "boosting-wrapper":
            cells |= {name: GENOTYPES[np.digitize(cells[name], [-0.6, 0.8])] for name in data.X.columns[4:]}
        pyarrow.csv.write_csv(pa.table(cells), folder / "data.csv")
        lines = {
            "--help": "--help",
            "inspect": "inspect data.csv --target y",
            "compare": f"compare data.csv --target y --models {','.join(MODELS)} --out run",
            "predict": "predict run data.csv --out predictions.csv",
            "export": "export run --models pls --out scripts",
            "quick study": f"study {study} data.csv --target y --covariates clinical* --toolchain sklearn --quick",
        }
        found = {label: command(line, folder) for label, line in lines.items()}
        if rows * columns < 10_000:
            found["compare in Python"] = f"{best_time(lambda: bridge.compare(MODELS, data), 2):.2f} s"
    return {"table": f"{rows:,} x {columns:,}", **found}


if __name__ == "__main__":
    asked = ["100x30"] if smoke() else sys.argv[1:]  # such as 900x3000; by default, all
    shapes = [shape for shape in STUDY_BY_SHAPE if not asked or "{}x{}".format(*shape) in asked]
    print_table([measure(*shape, STUDY_BY_SHAPE[shape]) for shape in shapes])
