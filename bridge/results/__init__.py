"""The result of a run: its schema and its files."""

from bridge.results.result import Result, load

__all__ = ["Result", "load"]
