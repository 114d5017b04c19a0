"""A forecast and progress on standard error: a bar on a terminal, and a few plain lines in a log."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from bridge.evaluation.scheduling import Queue

SECONDS_BEFORE_FORECAST = 5.0
LONG_FIT = 120.0
FIRST_PAUSE, LONGEST_PAUSE = 15.0, 600.0


def _console() -> Console:
    return Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def say(text: str) -> None:
    _console().print(text)


@contextmanager
def showing(queue: Queue, workers: Callable[[], int]) -> Iterator[None]:
    console = _console()
    live = console.is_terminal or console.is_jupyter
    columns = TextColumn("Fitting"), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False)
    row, began, ended = bar.add_task("", total=queue.total), time.monotonic(), threading.Event()

    def follow() -> None:
        due, pause, announced = began + FIRST_PAUSE, FIRST_PAUSE, False
        while not ended.wait(0.25):
            seconds, settled = queue.forecast(max(workers(), 1))
            left = _outlook(seconds, settled, queue.longest_running())
            bar.update(row, completed=queue.done, total=queue.total, description=left, refresh=live)
            forecast = settled and not announced and time.monotonic() > began + SECONDS_BEFORE_FORECAST
            if not forecast and (live or time.monotonic() < due):
                continue
            if forecast:
                cores = "1 core" if workers() == 1 else f"{workers()} cores"
                console.print(f"Forecast: {left} on {cores}; {queue.done:,} of {queue.total:,} tasks done.")
                announced = True
            else:
                console.print(f"{queue.done:,} of {queue.total:,} tasks done; {left}.")
            due, pause = time.monotonic() + pause, min(1.5 * pause, LONGEST_PAUSE)

    follower = threading.Thread(target=follow, daemon=True)
    with bar if live else nullcontext():
        follower.start()
        try:
            yield
        finally:
            ended.set()
            follower.join()


def _outlook(seconds: float, settled: bool, longest_running: float) -> str:
    if settled:
        return f"about {in_words(seconds)} left"
    words = f"at least {in_words(seconds)} left" if seconds > FIRST_PAUSE else "timing the first fits"
    return words + f", and one has taken {in_words(longest_running)} so far" * (longest_running > LONG_FIT)


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
