"""Measuring and printing, for every benchmark."""

import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import Any


def smoke() -> bool:
    """Whether to run tiny sizes, only to show that the benchmark works."""
    return "--smoke" in sys.argv


def best_time(work: Callable[[], Any], repeats: int = 3) -> float:
    """The shortest wall time of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(work: Callable[[], Any]) -> float:
    """The peak of Python's and NumPy's allocations in this process, in MB."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def print_table(rows: list[dict[str, Any]]) -> None:
    header = list(dict.fromkeys(name for row in rows for name in row))
    body = [[_cell(row.get(name, "")) for name in header] for row in rows]
    for line in [header, ["---"] * len(header), *body]:
        print("| " + " | ".join(line) + " |", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
