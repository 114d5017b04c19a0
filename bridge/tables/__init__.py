"""Users' files and tables in, one Dataset out."""

from bridge.tables.assembly import as_dataset
from bridge.tables.dataset import Dataset
from bridge.tables.reader import read, read_cohort

__all__ = ["Dataset", "as_dataset", "read", "read_cohort"]
