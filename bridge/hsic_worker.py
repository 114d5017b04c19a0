"""Runs pyHSICLasso in a child process, where its printing and its reseeding of NumPy do no harm."""

import io
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Any
from unittest.mock import Mock, patch

import numpy as np
import wire

from bridge.native.hsic_copies import first_of_each

# `dump` lists this many neighbours of each feature, and fails with fewer.
NEIGHBOURS_SHOWN = 5
COPY_DISTANCE = 1e-6
# The squared norm that rounding can give to a column that is constant within every block.
EMPTY_KERNEL = 1e-6


def start() -> dict[str, Callable[..., Any]]:
    sys.modules["pyHSICLasso.plot_figure"] = Mock()  # it would load pyplot and seaborn, which takes seconds
    return {"select": select}


def select(x: Any, y: Any, names: list[str], discrete: Any, task: str, counts: list[int], **options: Any) -> list[Any]:
    """pyHSICLasso builds the kernels once, and then runs its solver for each number of features."""
    from pyHSICLasso import api

    model = api.HSICLasso()
    model.input(x, y)
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        patch.object(api, "hsic_lasso", partial(_kernels_by_kind, api.hsic_lasso, discrete)),
        patch.object(api, "nlars", return_value=[None] * 6),
    ):
        getattr(model, task)(**options)
    for warning in caught:
        wire.warn(str(warning.message))
    if not np.isfinite(model.Xty).all():
        raise ValueError("the covariates do not vary within any block. Use B=0.")
    kept = _make_solvable(model, max(*counts, NEIGHBOURS_SHOWN))
    model.featname = [names[j] for j in kept] + ["-"] * (len(model.Xty) - len(kept))
    answers = []
    for count in counts:
        solution = api.nlars(model.X, model.Xty, count, model.max_neighbors)
        model.path, model.beta, chosen, model.lam, model.A_neighbors, model.A_neighbors_score = solution
        model.A = [j for j in chosen if j < len(kept)]
        with redirect_stdout(io.StringIO()) as printed:
            if model.beta.any():
                model.dump()
        answers.append((kept[model.A], model.get_index_score().astype(float), printed.getvalue()))
    return answers


def _kernels_by_kind(build: Any, discrete: Any, x: Any, y: Any, y_kernel: str, _: str, **options: Any) -> Any:
    """pyHSICLasso gives all columns one kind of kernel, so a mixed table takes a call for each kind."""
    if discrete.all() or not discrete.any():
        return build(x, y, y_kernel, "Delta" if discrete.any() else "Gaussian", **options)
    numbers = build(x[~discrete], y, y_kernel, "Gaussian", **options)
    categories = build(x[discrete], y, y_kernel, "Delta", **options)
    back = np.argsort(np.argsort(discrete, kind="stable"))
    return np.hstack([numbers[0], categories[0]])[:, back], np.vstack([numbers[1], categories[1]])[back], numbers[2]


def _make_solvable(model: Any, most: int) -> Any:
    """Returns the columns kept. The solver fails on empty or equal kernels, and when it runs out of columns.

    Distinct columns can have equal kernels: sparse ones, or ones that differ only in rows that no block uses.
    """
    kept = first_of_each(model.X.T, COPY_DISTANCE)
    kept = kept[np.einsum("ij,ij->j", model.X, model.X)[kept] > EMPTY_KERNEL]
    if len(kept) < len(model.Xty) or len(kept) <= most:
        # Zero columns that correlate negatively, so that every real column comes before them.
        padding = NEIGHBOURS_SHOWN + 1
        model.X = np.pad(model.X[:, kept], [(0, 0), (0, padding)])
        model.Xty = np.pad(model.Xty[kept], [(0, padding), (0, 0)], constant_values=-1)
    return kept
