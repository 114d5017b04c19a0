"""Reading a clean CSV file, beside pandas' own reader."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import best_time, print_table, smoke
from bridge.tables import read


def write_table(path: Path, rows: int, columns: int) -> None:
    """Rows are drawn from one pool of numbers, as formatting 30 million of them would take longer than the rest."""
    rng = np.random.default_rng(0)
    pool = np.array([f"{value:.6g}" for value in rng.lognormal(3, 2, 100_000)], dtype=object)
    with path.open("w") as file:
        print("sample,group", *(f"m{j}" for j in range(columns)), sep=",", file=file)
        for i in range(rows):
            print(f"s{i}", "case" if i % 2 else "control", ",".join(rng.choice(pool, columns)), sep=",", file=file)


def measure(path: Path, rows: int, columns: int) -> dict[str, Any]:
    write_table(path, rows, columns)
    tables = {}
    theirs = best_time(lambda: tables.update(pandas=pd.read_csv(path)), 2)
    ours = best_time(lambda: tables.update(bridge=read(path, target="group").X), 2)
    np.testing.assert_allclose(tables["bridge"], tables["pandas"].iloc[:, 2:], rtol=1e-14)
    size = f"{rows:,} x {columns:,}"
    return {"table": size, "pandas (s)": theirs, "bridge.read (s)": ours, "ratio": ours / theirs, "target": "at most 2"}


def main() -> None:
    shapes = [(30, 700), (500, 30)] if smoke() else [(100, 70_000), (10_000, 3_000)]
    with TemporaryDirectory() as folder:
        print_table([measure(Path(folder) / "table.csv", *shape) for shape in shapes])


if __name__ == "__main__":
    main()
