"""Random trees under WEKA's rules, as Numba kernels.

A category gets a branch for each level. A row that lacks the value goes down every branch, with its weight shared out
as the other rows' is.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.tree_table import LEAF, Table, below, sort_ranks

_LEAST_GAIN = 1e-6
_LEAST_WEIGHT = 2.0
_LEAST_VARIANCE = 1e-3  # as a share of the root's
_ROUNDING = 1e-12
_kernel = njit(nogil=True, cache=True, error_model="numpy")


class Nodes(NamedTuple):
    """A node's branches are the nodes from `first` to before `end`. `share` is its part of its parent's weight."""

    column: Matrix
    threshold: Matrix
    first: Matrix
    end: Matrix
    share: Matrix
    output: Matrix


class _Work(NamedTuple):
    """`sizes` and `sums` hold the weight, and the weighted class counts or sum of y, of each branch of one split."""

    random: Matrix
    columns: Matrix
    weight: Matrix
    bits: Matrix
    ranks: Matrix
    sizes: Matrix
    sums: Matrix


@_kernel
def grow(table: Table, bag: Matrix, tried: int, depth: int, first_wins: bool, seed: int) -> tuple[Nodes, Matrix]:
    """A tree on the rows that `bag` counts, and each node's gain. With `first_wins`, a tie goes to the first column."""
    (columns, n), width, branches = table.x.shape, max(table.classes, 1), max(table.levels.max(), 2)
    work = _Work(
        np.full(1, seed, np.uint64),
        np.arange(columns),
        np.empty(n),
        np.zeros(n // 64 + 1, np.uint64),
        np.empty(n, np.uint32),
        np.empty(branches),
        np.empty((branches, width)),
    )
    drawn = np.nonzero(bag)[0].astype(np.uint32)
    # Each node's rows and their weights, its depth, its share, and the output of its parent.
    nodes = [(drawn, bag[drawn].astype(np.float64), 0, 1.0, np.zeros(width))]
    splits, outputs, least_variance = [(LEAF, 0.0, 0, 0, 0.0)][:0], [np.zeros(width)][:0], 0.0
    while len(splits) < len(nodes):
        rows, weights, level, share, output = nodes[len(splits)]
        nodes[len(splits)] = rows[:0].copy(), weights[:0].copy(), level, share, output
        column, threshold, gain, first = LEAF, 0.0, 0.0, len(nodes)
        if len(rows):
            output, size, variance = _describe(table, work, rows, weights)
            least_variance = least_variance if level else _LEAST_VARIANCE * variance
            pure = size * (1 - output.max()) < _LEAST_GAIN if table.classes else variance < least_variance
            if size >= _LEAST_WEIGHT and not pure and not 0 < depth <= level:
                column, threshold, gain = _best_split(table, work, rows, tried, first_wins)
        if column != LEAF:
            for own, own_weights, own_share in _divide(table, rows, weights, column, threshold):
                nodes.append((own, own_weights, level + 1, own_share, output))
        splits.append((column, threshold, first, len(nodes), gain))
        outputs.append(output)
    count = len(nodes)
    tree = Nodes(
        np.empty(count, np.int32),
        np.empty(count),
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        np.empty(count),
        np.empty((count, width)),
    )
    gains = np.empty(count)
    for i in range(count):
        tree.column[i], tree.threshold[i], tree.first[i], tree.end[i], gains[i] = splits[i]
        tree.share[i] = nodes[i][3]
        for k in range(width):
            tree.output[i, k] = outputs[i][k]
    return tree, gains


@_kernel
def add_outputs(tree: Nodes, x: Matrix, levels: Matrix, totals: Matrix) -> None:
    """Add each row's class shares, or its number, to `totals`."""
    waiting, parts = np.empty(len(tree.column), np.int64), np.empty(len(tree.column))
    for row in range(len(x)):
        waiting[0], parts[0], count = 0, 1.0, 1
        while count:
            count -= 1
            node, part = waiting[count], parts[count]
            j = tree.column[node]
            while j != LEAF and not np.isnan(x[row, j]):
                node = tree.first[node] + _branch(x[row, j], tree.threshold[node], levels[j])
                j = tree.column[node]
            for branch in range(tree.first[node], tree.end[node]):
                waiting[count], parts[count] = branch, part * tree.share[branch]
                count += 1
            for k in range(totals.shape[1] if j == LEAF else 0):
                totals[row, k] += part * tree.output[node, k]


@njit(inline="always")
def _branch(value: float, threshold: float, levels: int) -> int:
    return int(value) if levels else int(value >= threshold)


@njit(inline="always")
def _count(table: Table, work: _Work, branch: int, row: int, weight: float) -> None:
    work.sizes[branch] += weight
    if table.classes:
        work.sums[branch, int(table.y[row])] += weight
    else:
        work.sums[branch, 0] += weight * table.y[row]


@njit(inline="always")
def _merit(size: float, sums: Matrix, branch: int, classes: int) -> float:
    """Minus a branch's entropy or squared error, up to a term that no split changes."""
    if size <= 0:
        return 0.0
    if not classes:
        return sums[branch, 0] ** 2 / size
    merit = 0.0
    for k in range(classes):
        if 0 < sums[branch, k] < size:
            merit += sums[branch, k] * np.log2(sums[branch, k] / size)
    return merit


@_kernel
def _describe(table: Table, work: _Work, rows: Matrix, weights: Matrix) -> tuple[Matrix, float, float]:
    """A node's output, weight and variance. It also leaves the rows' weights in `work`."""
    work.sizes[0], work.sums[0], squares = 0, 0, 0.0
    for i, row in enumerate(rows):
        work.weight[row] = weights[i]
        _count(table, work, 0, row, weights[i])
        squares += weights[i] * table.y[row] ** 2
    output = work.sums[0] / work.sizes[0]
    return output, work.sizes[0], squares / work.sizes[0] - output[0] ** 2


@_kernel
def _best_split(table: Table, work: _Work, rows: Matrix, tried: int, first_wins: bool) -> tuple[int, float, float]:
    """Columns are drawn beyond `tried` until one of them gains something."""
    columns = work.columns
    best_column, best_threshold, best = LEAF, 0.0, _LEAST_GAIN
    for drawn in range(len(columns)):
        if drawn >= tried and best_column != LEAF:
            break
        pick = drawn + below(work.random, len(columns) - drawn)
        columns[drawn], columns[pick] = columns[pick], columns[drawn]
        j = columns[drawn]
        threshold = 0.0 if table.levels[j] else _best_threshold(table, work, rows, j)
        gain = 0.0 if np.isnan(threshold) else _gain(table, work, rows, j, threshold)
        if gain > best * (1 + _ROUNDING) or (first_wins and j < best_column and gain >= best * (1 - _ROUNDING)):
            best_column, best_threshold, best = j, threshold, gain
    return best_column, best_threshold, best


@_kernel
def _best_threshold(table: Table, work: _Work, rows: Matrix, j: int) -> float:
    """Judged on the rows that have a value; NaN if those are all equal."""
    x, order, sizes, sums = table.x[j], table.order[j], work.sizes, work.sums
    sort_ranks(table.rank, j, rows, work.ranks, work.bits)
    sizes[:2], sums[:2], known = 0, 0, 0
    for row in rows:
        if not np.isnan(x[row]):
            _count(table, work, 1, row, work.weight[row])
            known += 1
    threshold, best = np.nan, -np.inf
    for i in range(known - 1):
        row = order[work.ranks[i]]
        _count(table, work, 0, row, work.weight[row])
        _count(table, work, 1, row, -work.weight[row])
        low, high = x[row], x[order[work.ranks[i + 1]]]
        if low < high:
            merit = _merit(sizes[0], sums, 0, table.classes) + _merit(sizes[1], sums, 1, table.classes)
            if merit > best:
                middle = (low + high) / 2
                threshold, best = middle if middle > low else high, merit
    return threshold


@_kernel
def _gain(table: Table, work: _Work, rows: Matrix, j: int, threshold: float) -> float:
    """The fall in mean entropy, or in total squared error."""
    x, branches, sizes, sums = table.x[j], table.levels[j] or 2, work.sizes, work.sums
    sizes[:branches], sums[:branches], known, gaps = 0, 0, 0.0, False
    for row in rows:
        if np.isnan(x[row]):
            gaps = True
        else:
            _count(table, work, _branch(x[row], threshold, table.levels[j]), row, work.weight[row])
            known += work.weight[row]
    if not known:
        return 0.0
    for branch in range(branches if gaps else 0):
        share = sizes[branch] / known
        for row in rows:
            if np.isnan(x[row]):
                _count(table, work, branch, row, share * work.weight[row])
    gain = _merit(sizes[0], sums, 0, table.classes)
    for branch in range(1, branches):
        gain += _merit(sizes[branch], sums, branch, table.classes)
        sizes[0] += sizes[branch]
        for k in range(sums.shape[1]):
            sums[0, k] += sums[branch, k]
    gain -= _merit(sizes[0], sums, 0, table.classes)
    return gain / sizes[0] if table.classes else gain


@_kernel
def _divide(
    table: Table, rows: Matrix, weights: Matrix, j: int, threshold: float
) -> list[tuple[Matrix, Matrix, float]]:
    """Each branch's rows, their weights, and its share."""
    x, levels = table.x[j], table.levels[j]
    sizes, counts, gaps = np.zeros(levels or 2), np.zeros(levels or 2, np.int64), 0
    for i, row in enumerate(rows):
        if np.isnan(x[row]):
            gaps += 1
        else:
            sizes[_branch(x[row], threshold, levels)] += weights[i]
            counts[_branch(x[row], threshold, levels)] += 1
    parts, known = [], sizes.sum()
    for branch, count in enumerate(counts):
        own, own_weights = np.empty(count and count + gaps, np.uint32), np.empty(count and count + gaps)
        share, filled = sizes[branch] / known, 0
        for i in range(len(rows) if count else 0):
            gap = np.isnan(x[rows[i]])
            if gap or _branch(x[rows[i]], threshold, levels) == branch:
                own[filled], own_weights[filled] = rows[i], weights[i] * (share if gap else 1)
                filled += 1
        parts.append((own, own_weights, share))
    return parts
