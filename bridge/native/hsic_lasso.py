"""HSIC Lasso without pyHSICLasso's matrix of all kernels, and the HSIC between columns."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from bridge.base import Matrix
from bridge.native.hsic_blocks import NORM_FLOOR, Blocks
from bridge.native.hsic_factors import Factors
from bridge.native.hsic_input import HSICSelector, Problem, Selection, check_memory
from bridge.native.hsic_path import selections


class HSICLasso(HSICSelector):
    """Selects columns on which y depends, linearly or not, and which do not repeat each other.

    It gives pyHSICLasso's features in pyHSICLasso's order, near-ties apart.

    n_features: how many to select; the path can run out before that.
    B, M: kernels are taken on blocks of B rows, over M fixed shuffles. B=0 is exact: one block of all rows.
    discrete_x: treat every column as categories. Text and categorical columns always are.
    task: "classification" or "regression"; by default it is read from y.
    covars_kernel: "Gaussian", or "Delta" for covariates that are categories, such as batch.

    After `fit`, `selected_` holds column positions, best first, and `weights_` their coefficients.
    """

    def _select(self, problem: Problem, counts: list[int]) -> list[Selection]:
        layout = _layout(len(problem.y), problem.block_size, self.M)
        kernels = _Kernels(layout, problem.values, problem.discrete, self.n_jobs)
        outcome = _Kernels(layout, problem.y[None], np.array([problem.classes]))
        relevance = kernels.products(outcome[0])
        if problem.covariates is not None:
            relevance -= self._explained(problem.covariates, kernels, outcome)
        path = list(islice(selections(relevance, lambda j: kernels.products(kernels[j])), max(counts)))
        return [path[min(count, len(path)) - 1] for count in counts]

    def _explained(self, covariates: Matrix, kernels: "_Kernels", outcome: "_Kernels") -> Matrix:
        """Each column's HSIC with the projection of the outcome's kernel on the covariates' kernel."""
        if len(covariates) > 1:
            points = covariates / (covariates.std() * np.sqrt(len(covariates)))
            products = kernels.layout.joint_products([*kernels.chunks, *outcome.chunks], points)
            return products[:-1] * products[-1]
        single = _Kernels(kernels.layout, covariates, np.array([self.covars_kernel == "Delta"]))
        share = outcome.products(single[0]) / max(single.products(single[0])[0], NORM_FLOOR)
        return share * kernels.products(single[0])


def hsic_dependence(X: Any, y: Any, *, task: str | None = None, discrete_x: bool = False) -> pd.DataFrame:
    """Exact normalised HSIC between the outcome (first) and all columns of X: near 0 if independent, 1 if the same."""
    reader = HSICLasso(task=task, discrete_x=discrete_x)
    values, discrete, outcome = reader._variables(X, y)
    discrete = np.append(reader.task_ == "classification", discrete)
    kernels = _Kernels(Factors(np.arange(len(outcome))), np.vstack([outcome, values]), discrete)
    matrix = np.array([kernels.products(kernels[j]) for j in range(len(discrete))])
    name = getattr(y, "name", None)
    names = ["outcome" if name is None else str(name), *reader.columns_.names]
    return pd.DataFrame(np.clip((matrix + matrix.T) / 2, 0, 1), index=names, columns=names)


def _layout(rows: int, size: int, shuffles: int) -> Blocks | Factors:
    """pyHSICLasso's blocks: shuffle m reorders the one before it, with seed m; rows left over are not used."""
    order, used = np.arange(rows), rows - rows % size
    blocks = []
    for seed in range(shuffles if used > size else 1):
        order = np.random.RandomState(seed).permutation(order)
        blocks.append(order[:used].reshape(-1, size))
    return Blocks(np.concatenate(blocks).T.copy()) if used > size else Factors(np.sort(order[:used]))


class _Kernels:
    """The kernels of many variables, in chunks whose size does not depend on the number of jobs."""

    def __init__(self, layout: Any, values: Matrix, discrete: Matrix, n_jobs: int | None = None) -> None:
        what = f"HSIC on {values.shape[1]:,} rows of {len(values):,} columns"
        check_memory(layout.bytes_needed(values, discrete), what, "Use small blocks (B=20), or fewer columns")
        self.layout, self._jobs = layout, effective_n_jobs(n_jobs or 1)

        def build(part: slice) -> Any:
            spread = values[part].std(axis=1, keepdims=True)
            return layout.kernels(values[part] / np.where(spread > 0, spread, 1), discrete[part])

        size = layout.chunk_size
        self.chunks = self._map(build, [slice(start, start + size) for start in range(0, len(values), size)])

    def __getitem__(self, j: int) -> Any:
        chunk, position = divmod(j, self.layout.chunk_size)
        return self.layout.member(self.chunks[chunk], position)

    def products(self, single: Any) -> Matrix:
        return np.concatenate(self._map(lambda chunk: self.layout.products(chunk, single), self.chunks))

    def _map(self, work: Callable[[Any], Any], items: list[Any]) -> list[Any]:
        if self._jobs == 1 or len(items) == 1:
            return list(map(work, items))
        # These calls last about a millisecond, and joblib polls for results every ten.
        with ThreadPoolExecutor(self._jobs) as pool:
            return list(pool.map(work, items))
