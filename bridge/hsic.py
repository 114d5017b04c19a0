"""pyHSICLasso as a scikit-learn selector."""

import os
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted

from bridge.native.hsic_input import HSICSelector, Problem, Selection, check_memory
from bridge.runtime.worker import Launch, Worker

__all__ = ["HSICLasso"]

# pyHSICLasso holds each kernel entry in float32 and float64 at once, and the worker may copy the latter.
BYTES_PER_ENTRY = 16


def _launch(folder: Path) -> Launch:
    # One thread for sums, so that they round alike for any number of jobs.
    environment = {**os.environ, "TMPDIR": str(folder), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return Launch(Path(sys.executable), environment, [*sys.path, str(Path(__file__).parents[1])])


_worker = Worker("pyHSICLasso", Path(__file__).with_name("hsic_worker.py"), _launch)


class HSICLasso(HSICSelector):
    """HSIC Lasso, computed by pyHSICLasso in a child process.

    Parameters and results are those of `bridge.native.HSICLasso`, which is much faster.
    """

    tool = "pyHSICLasso"

    def call(self) -> str:
        """The Python that does the same by hand, on a table that needs no guard."""
        task = getattr(self, "task_", self.task)
        options = f"num_feat={self.n_features}, B={self.B}, M={self.M}, discrete_x={self.discrete_x}"
        if getattr(self, "_adjusted", False):
            options += f", covars=covariates, covars_kernel={self.covars_kernel!r}"
        note = "" if task else "  # or model.classification, for classes"
        return f"model = pyHSICLasso.HSICLasso()\nmodel.input(X, y)\nmodel.{task or 'regression'}({options}){note}"

    def summary(self) -> str:
        """pyHSICLasso's own table of the selected features and their neighbours."""
        check_is_fitted(self, "selected_")
        return self._printouts[self.n_features] if len(self.selected_) else "No feature was selected."

    def versions(self) -> dict[str, str]:
        return {"pyHSICLasso": version("pyHSICLasso")}

    def _select(self, problem: Problem, counts: list[int]) -> list[Selection]:
        columns, rows = problem.values.shape
        shuffles = self.M if rows >= 2 * problem.block_size else 1
        check_memory(
            float(BYTES_PER_ENTRY * columns * rows * problem.block_size * shuffles),
            f"pyHSICLasso with B={self.B} on {rows:,} rows of {columns:,} columns",
            "Use bridge.native.HSICLasso, which selects the same features, or smaller blocks",
        )
        names = self.columns_.names
        answers = _worker.call(
            "select",
            x=problem.values.T,
            y=problem.y,
            names=[names[j] for j in problem.sources],
            discrete=problem.discrete,
            task=self.task_,
            counts=counts,
            B=problem.block_size,
            M=self.M,
            covars=np.empty(0) if problem.covariates is None else problem.covariates.T,
            covars_kernel=self.covars_kernel,
            n_jobs=effective_n_jobs(self.n_jobs or 1),
        )
        self._adjusted = problem.covariates is not None
        self._printouts = {count: printout for count, (_, _, printout) in zip(counts, answers, strict=True)}
        return [(chosen, weights) for chosen, weights, _ in answers]
