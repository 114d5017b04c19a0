"""Users' files in, one Dataset out."""

from pathlib import Path
from typing import Any

import pandas as pd

from bridge.tables.assembly import as_dataset
from bridge.tables.dataset import Dataset


def read(file: str | Path, *, target: str | None = None, **options: Any) -> Dataset:
    """Read a CSV file."""
    table = pd.read_csv(file)
    return as_dataset(table.set_index("sample") if "sample" in table else table, target, **options)
