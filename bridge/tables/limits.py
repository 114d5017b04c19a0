"""The largest tables that are accepted."""

from bridge.errors import InputError

MOST_SAMPLES = 2_000_000
MOST_FEATURES = 2_000_000
MOST_CELLS = 500_000_000
MOST_BYTES = 5_000_000_000


def check_size(rows: int, columns: int, source: str) -> None:
    if rows > MOST_SAMPLES or columns > MOST_FEATURES or rows * columns > MOST_CELLS:
        raise InputError(
            f"{source} has at least {rows:,} rows and {columns:,} columns, past the limit of {MOST_SAMPLES:,} samples, "
            f"{MOST_FEATURES:,} features and {MOST_CELLS:,} cells; filter it first."
        )


def check_bytes(size: int, source: str) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{source} holds more than the limit of {MOST_BYTES / 1e9:g} GB; filter it first.")
