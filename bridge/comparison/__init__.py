"""Originals beside their twins: running both, judging whether they agree, and showing why not."""

from bridge.comparison.compare import compare
from bridge.comparison.explain import Explanation, explain
from bridge.comparison.export import export
from bridge.comparison.importing import import_predictions
from bridge.comparison.verdicts import judge

__all__ = ["Explanation", "compare", "explain", "export", "import_predictions", "judge"]
