"""The regression tree of R's gbm: grown best split first, with a third branch for missing values.

Sums are taken in gbm's order, because early residuals take few values and rounding then decides between splits.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.tree_table import LEAF, Table, goes_left, sort_ranks

_kernel = njit(nogil=True, cache=True, error_model="numpy")


class Tree(NamedTuple):
    """`value` is a leaf's prediction or a split. The children are `left` and the next two: right, then missing."""

    column: Matrix
    left: Matrix
    value: Matrix
    gain: Matrix


@_kernel
def draw_bag(uniforms: Matrix, size: int) -> Matrix:
    """Selection sampling, which spends one random number on each row."""
    rows, taken = np.empty(size, np.uint32), 0
    for i in range(len(uniforms)):
        if uniforms[i] * (len(uniforms) - i) < size - taken:
            rows[taken] = i
            taken += 1
    return rows


@_kernel
def class_residuals(targets: Matrix, scores: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
    """The weighted slope and curvature of the log-likelihood. A single row of scores holds log-odds."""
    pull, stiffness = np.empty(scores.shape), np.empty(scores.shape)
    for i in range(len(weights)):
        total = 0.0
        for k in range(len(scores)):
            total += weights[i] * np.exp(scores[k, i])
        for k in range(len(scores)):
            if len(scores) == 1:
                residual = targets[k, i] - 1 / (1 + np.exp(-scores[k, i]))
                stiffness[k, i] = weights[i] * (targets[k, i] - residual) * (1 - targets[k, i] + residual)
            else:
                residual = targets[k, i] - weights[i] * np.exp(scores[k, i]) / (total if total > 0 else 1e-8)
                stiffness[k, i] = weights[i] * abs(residual) * (1 - abs(residual))
            pull[k, i] = weights[i] * residual
    return pull, stiffness


@_kernel
def grow(
    table: Table, bag: Matrix, pull: Matrix, weights: Matrix, stiffness: Matrix, splits: int, least: int, rate: float
) -> Tree:
    """A tree on the residuals times weights, `pull`. A leaf predicts `rate` times pull over stiffness."""
    room = 3 * splits + 1
    tree = Tree(np.full(room, LEAF), np.zeros(room, np.int64), np.zeros(room), np.zeros(room))
    members, leaves, searched = [bag], [0], 0
    totals, best, branches = np.zeros((room, 2)), np.zeros((room, 3)), np.zeros((room, 3, 2))
    for row in bag:
        totals[0, 0] += pull[row]
        totals[0, 1] += weights[row]
    for _ in range(splits):
        for node in range(searched, len(members)):
            if len(members[node]) >= 2 * least:
                _search(table, members[node], pull, weights, least, totals[node], best[node], branches[node])
        searched, place = len(members), 0
        for other in range(len(leaves)):
            place = other if best[leaves[other], 0] > best[leaves[place], 0] else place
        node = leaves[place]
        if not best[node, 0]:
            break
        j, rows = int(best[node, 1]), members[node]
        tree.gain[node], tree.column[node], tree.value[node], tree.left[node] = (
            best[node, 0],
            j,
            best[node, 2],
            searched,
        )
        sides = np.empty(len(rows), np.int64)
        for i, row in enumerate(rows):
            sides[i] = _branch(table.x[j, row], tree.value[node], table.levels[j])
        for side in range(3):
            members.append(rows[sides == side])
            totals[searched + side, 0], totals[searched + side, 1] = branches[node, side, 0], branches[node, side, 1]
        leaves[place] = searched
        leaves.append(searched + 1)
        leaves.append(searched + 2)
    means = np.zeros(room)
    for node in range(len(members) - 1, -1, -1):
        if tree.column[node] == LEAF:
            above, below = 0.0, 0.0
            for row in members[node]:
                above, below = above + pull[row], below + stiffness[row]
            means[node] = above / below if below else 0.0
            tree.value[node] = rate * means[node]
            continue
        # Too few rows with a missing value get the average of the other two branches.
        first = tree.left[node]
        sparse = tree.column[first + 2] == LEAF and len(members[first + 2]) < least
        above, below = 0.0, 0.0
        for child in range(first, first + 3 - sparse):
            above, below = above + totals[child, 1] * means[child], below + totals[child, 1]
        means[node] = above / below
        if sparse:
            tree.value[first + 2] = rate * means[node]
    return tree


@_kernel
def add_predictions(column: Matrix, left: Matrix, value: Matrix, x: Matrix, levels: Matrix, out: Matrix) -> None:
    """Add to `out` the predictions of trees stacked one per row. `x` holds one column per row."""
    for tree in range(len(column)):
        for i in range(len(out)):
            node = 0
            while column[tree, node] != LEAF:
                j = column[tree, node]
                node = left[tree, node] + _branch(x[j, i], value[tree, node], levels[j])
            out[i] += value[tree, node]


@_kernel
def _branch(x: float, split: float, levels: int) -> int:
    if np.isnan(x):
        return 2
    return 1 - goes_left(x, split, levels) if levels else int(x >= split)


@_kernel
def _search(
    table: Table, rows: Matrix, pull: Matrix, weights: Matrix, least: int, total: Matrix, best: Matrix, branches: Matrix
) -> None:
    """Leave the best split's gain, column and value in `best`, and its branches' pull and weight in `branches`."""
    x, order, rank, levels = table.x, table.order, table.rank, table.levels
    ranks, bits = np.empty(len(rows), np.uint32), np.zeros(len(pull) // 64 + 1, np.uint64)
    # A block is a row, or all rows of one level: its value or level, pull, weight and number of rows.
    blocks = np.empty((max(len(rows), levels.max()), 4))
    for j in range(len(x)):
        sort_ranks(rank, j, rows, ranks, bits)
        count, right, right_weight, missing, missing_weight = 0, total[0], total[1], 0.0, 0.0
        for i in range(len(rows)):
            row = order[j, ranks[i]]
            if np.isnan(x[j, row]):
                missing, missing_weight = missing + pull[row], missing_weight + weights[row]
                right, right_weight = right - pull[row], right_weight - weights[row]
            else:
                blocks[i, 0], blocks[i, 1], blocks[i, 2], blocks[i, 3] = x[j, row], pull[row], weights[row], 1
                count += 1
        known, left, left_weight, left_rows, subset = count, 0.0, 0.0, 0.0, 0
        if levels[j]:
            count = _merge_levels(blocks, count, levels[j])
        for i in range(count - 1):
            left, left_weight, left_rows = left + blocks[i, 1], left_weight + blocks[i, 2], left_rows + blocks[i, 3]
            right, right_weight = right - blocks[i, 1], right_weight - blocks[i, 2]
            if levels[j]:
                subset |= 1 << int(blocks[i, 0])
            if least <= left_rows <= known - least and blocks[i, 0] != blocks[i + 1, 0]:
                spread = _spread(left, left_weight, right, right_weight)
                if missing_weight:
                    spread += _spread(left, left_weight, missing, missing_weight)
                    spread += _spread(right, right_weight, missing, missing_weight)
                gain = spread / (left_weight + right_weight + missing_weight)
                if gain > best[0]:
                    best[0], best[1] = gain, j
                    best[2] = subset if levels[j] else 0.5 * (blocks[i, 0] + blocks[i + 1, 0])
                    branches[0, 0], branches[1, 0], branches[2, 0] = left, right, missing
                    branches[0, 1], branches[1, 1], branches[2, 1] = left_weight, right_weight, missing_weight


@_kernel
def _spread(first: float, first_weight: float, second: float, second_weight: float) -> float:
    gap = first / first_weight - second / second_weight
    return first_weight * second_weight * gap * gap


@_kernel
def _merge_levels(blocks: Matrix, count: int, levels: int) -> int:
    """Replace the rows' blocks by one for each level that occurs, by rising mean; return how many there are."""
    merged, means = np.zeros((levels, 4)), np.full(levels, np.inf)
    for i in range(count):
        level = int(blocks[i, 0])
        merged[level, 0] = level
        for field in range(1, 4):
            merged[level, field] += blocks[i, field]
        if merged[level, 2]:
            means[level] = merged[level, 1] / merged[level, 2]
    for place in range(levels):
        level = int(means.argmin())
        if means[level] == np.inf:
            return place
        means[level] = np.inf
        for field in range(4):
            blocks[place, field] = merged[level, field]
    return levels
