"""Breiman's random forest under the rules of R's randomForest, as Numba kernels."""

from typing import NamedTuple

import numpy as np
from numba import njit

from bridge.base import Matrix
from bridge.native.tree_table import LEAF, Table, below, goes_left, sort_ranks

_SEARCHED_LEVELS = 10  # Classification tries every subset of a factor with up to this many levels.
_RANDOM_SUBSETS = 512
_kernel = njit(nogil=True, cache=True, error_model="numpy")


class Trees(NamedTuple):
    """All trees' nodes. `value` is a leaf's prediction, a threshold, or the bits of the levels that go left."""

    roots: Matrix
    column: Matrix
    left: Matrix  # The right child follows it.
    value: Matrix


class _Work(NamedTuple):
    random: Matrix
    copies: Matrix  # How often the tree drew each row.
    total: Matrix  # copies times y.
    columns: Matrix
    bits: Matrix
    ranks: Matrix
    node_sums: Matrix  # Rows per class; for regression, the sum of y.
    left_sums: Matrix


@_kernel
def grow(table: Table, bags: Matrix, mtry: int, nodesize: int, most_leaves: int, seed: int) -> tuple[Trees, Matrix]:
    """One tree for each row of `bags`, which counts the draws of each row; and each column's fall in impurity."""
    (columns, n), sums = table.x.shape, max(table.classes, 1)
    room = 2 * np.count_nonzero(bags)
    trees = Trees(np.empty(len(bags), np.int64), np.empty(room, np.int32), np.empty(room, np.int64), np.empty(room))
    work = _Work(
        np.full(1, seed, np.uint64),
        np.empty(n),
        np.empty(n),
        np.arange(columns),
        np.zeros(n // 64 + 1, np.uint64),
        np.empty(n, np.uint32),
        np.empty(sums),
        np.empty(sums),
    )
    importance, spans, count = np.zeros(columns), np.empty((2 * n, 2), np.int64), 0
    for tree in range(len(bags)):
        for i in range(n):
            work.copies[i], work.total[i] = bags[tree, i], bags[tree, i] * table.y[i]
        rows = np.nonzero(bags[tree])[0].astype(np.uint32)
        node = root = trees.roots[tree] = count
        spans[0, 0], spans[0, 1] = 0, len(rows)
        count += 1
        while node < count:
            start, end = spans[node - root, 0], spans[node - root, 1]
            smallest = 2 * n if count - root >= 2 * most_leaves - 1 else nodesize if node > root else 0
            column, value, gain = _decide(table, work, rows[start:end], mtry, smallest)
            trees.column[node], trees.value[node], trees.left[node] = column, value, count
            node += 1
            if column != LEAF:
                importance[column] += gain
                middle = start
                for i in range(start, end):
                    row = rows[i]
                    rows[i], rows[middle] = rows[middle], row
                    middle += goes_left(table.x[column, row], value, table.levels[column])
                spans[count - root, 0], spans[count - root, 1] = start, middle
                spans[count - root + 1, 0], spans[count - root + 1, 1] = middle, end
                count += 2
    kept = Trees(trees.roots, trees.column[:count].copy(), trees.left[:count].copy(), trees.value[:count].copy())
    return kept, importance / len(bags)


@_kernel
def tally(trees: Trees, x: Matrix, levels: Matrix, classes: int, bags: Matrix) -> Matrix:
    """Votes per row and class, or the sum of predictions. If `bags` has rows, a tree skips those that it drew."""
    totals = np.zeros((len(x), max(classes, 1)))
    for tree in range(len(trees.roots)):
        for i in range(len(x)):
            if len(bags) and bags[tree, i]:
                continue
            value = _descend(trees, tree, x, levels, i, LEAF, i)
            if classes:
                totals[i, int(value)] += 1
            else:
                totals[i, 0] += value
    return totals


@_kernel
def permutation_losses(trees: Trees, table: Table, bags: Matrix, seed: int) -> Matrix:
    """Over trees, the sum and sum of squares of the rise in out-of-bag error as each column is shuffled, by class."""
    x, y, groups = table.x.T, table.y, max(table.classes, 1)
    random, losses = np.full(1, seed, np.uint64), np.zeros((2, groups, len(table.x)))
    errors, sizes, seen = np.empty((2, groups)), np.empty(groups), np.full(len(table.x), -1)
    for tree, root in enumerate(trees.roots):
        rows = np.nonzero(bags[tree] == 0)[0]
        donors, end = rows.copy(), trees.roots[tree + 1] if tree + 1 < len(bags) else len(trees.column)
        for node in range(root - 1, end):
            # The first turn shuffles nothing, and measures the tree as it is.
            shuffled, j = int(node >= root), trees.column[node] if node >= root else LEAF
            if shuffled:
                if j == LEAF or seen[j] == tree:
                    continue
                seen[j] = tree
            errors[shuffled], sizes[:] = 0, 0
            for i in range(len(rows)):
                pick = i + below(random, len(rows) - i)
                donors[i], donors[pick] = donors[pick], donors[i]
                miss = _descend(trees, tree, x, table.levels, rows[i], j, donors[i]) - y[rows[i]]
                group = int(y[rows[i]]) if table.classes else 0
                errors[shuffled, group] += miss != 0 if table.classes else miss**2
                sizes[group] += 1
            for group in range(groups * shuffled):
                rise = (errors[1, group] - errors[0, group]) / max(sizes[group], 1)
                losses[0, group, j] += rise
                losses[1, group, j] += rise**2
    return losses


@njit(inline="always")
def _descend(trees: Trees, tree: int, x: Matrix, levels: Matrix, row: int, swapped: int, donor: int) -> float:
    """A tree's prediction for a row that takes the column `swapped` from the row `donor`."""
    node = trees.roots[tree]
    while trees.column[node] != LEAF:
        j = trees.column[node]
        node = trees.left[node] + 1 - goes_left(x[donor if j == swapped else row, j], trees.value[node], levels[j])
    return trees.value[node]


@_kernel
def _decide(table: Table, work: _Work, rows: Matrix, mtry: int, nodesize: int) -> tuple[int, float, float]:
    """A node's column, value and fall in impurity."""
    y, copies, sums = table.y, work.copies, work.node_sums
    sums[:] = 0
    size, pure = 0.0, True
    for row in rows:
        size += copies[row]
        pure &= y[row] == y[rows[0]]
        if table.classes:
            sums[int(y[row])] += copies[row]
        else:
            sums[0] += work.total[row]
    if pure:
        return LEAF, y[rows[0]], 0.0
    # R measures a node in distinct rows for classes, and in draws for regression.
    if (len(rows) if table.classes else size) > nodesize:
        column, split, gain = _best_split(table, work, rows, size, mtry)
        if column != LEAF:
            return column, split, gain * (2 if table.classes == 2 else 1)
    if not table.classes:
        return LEAF, sums[0] / size, 0.0
    leaders = np.nonzero(sums == sums.max())[0]
    return LEAF, float(leaders[below(work.random, len(leaders))]), 0.0


@_kernel
def _best_split(table: Table, work: _Work, rows: Matrix, size: float, mtry: int) -> tuple[int, float, float]:
    """Gini impurity is the squared error of class indicators, so one criterion serves both tasks."""
    x, order, rank, levels, y, classes = table
    random, copies, total, columns, bits, ranks, node_sums, left_sums = work
    best_column, best_split, best = LEAF, 0.0, -1.0 if classes else 0.0
    node_total = node_sums[-1]
    for drawn in range(mtry):
        pick = drawn + below(random, len(columns) - drawn)
        columns[drawn], columns[pick] = columns[pick], columns[drawn]
        j = columns[drawn]
        if levels[j]:
            split, gain = _best_subset(table, work, rows, size, j)
            if gain > best:
                best_column, best_split, best = j, split, gain
            continue
        sort_ranks(rank, j, rows, ranks, bits)
        left_size, left_total, ties = 0.0, 0.0, 0
        if classes > 2:
            left_sums[:] = 0
        for i in range(len(rows) - 1):
            row = order[j, ranks[i]]
            left_size += copies[row]
            if classes > 2:
                left_sums[int(y[row])] += copies[row]
                spread = 0.0
                for k in range(classes):
                    spread += (left_sums[k] * size - node_sums[k] * left_size) ** 2
            else:
                left_total += total[row]
                spread = (left_total * size - node_total * left_size) ** 2
            gain = spread / (left_size * (size - left_size) * size)
            if gain < best:
                continue
            low, high = x[j, row], x[j, order[j, ranks[i + 1]]]
            if low < high:
                ties = 1 if gain > best else ties + 1
                if gain > best or (classes and below(random, ties) == 0):
                    middle = (low + high) / 2
                    best_column, best_split, best = j, middle if middle < high else low, gain
    return best_column, best_split, best


@_kernel
def _best_subset(table: Table, work: _Work, rows: Matrix, size: float, j: int) -> tuple[float, float]:
    """The best set of a factor's levels to send left, as bits, and its gain."""
    levels, classes = table.levels[j], table.classes
    sizes, sums = np.zeros(levels), np.zeros((len(work.node_sums), levels))
    for row in rows:
        level = int(table.x[j, row])
        sizes[level] += work.copies[row]
        sums[int(table.y[row]) if classes else 0, level] += work.copies[row] if classes else work.total[row]
    if classes and levels <= _SEARCHED_LEVELS:
        subsets = np.arange(1, 1 << (levels - 1))
    elif classes > 2:
        subsets = np.zeros(_RANDOM_SUBSETS, np.int64)
        for s in range(len(subsets)):
            subsets[s] = (below(work.random, 1 << 27) << 26 | below(work.random, 1 << 26)) & ((1 << levels) - 1)
    else:
        subsets = _cuts_by_mean(sums[0], sizes)
    best_subset, best = 0, -1.0
    for subset in subsets:
        left_size, spread = 0.0, 0.0
        for level in range(levels):
            left_size += sizes[level] * (subset >> level & 1)
        for k in range(classes if classes > 2 else 1):
            left_total = 0.0
            for level in range(levels):
                left_total += sums[k, level] * (subset >> level & 1)
            spread += (left_total * size - work.node_sums[k] * left_size) ** 2
        gain = spread / (left_size * (size - left_size) * size)
        if 0 < left_size < size and gain > best:
            best_subset, best = subset, gain
    return float(best_subset), best


@_kernel
def _cuts_by_mean(sums: Matrix, sizes: Matrix) -> Matrix:
    """Subsets that cut the levels midway between neighbouring means. As in R, an absent level's mean is 0."""
    means = sums / np.maximum(sizes, 1)
    cuts = np.zeros(len(means), np.int64)
    for cut in range(len(means)):
        following = np.inf
        for level in range(len(means)):
            if sizes[level] and means[cut] < means[level] < following:
                following = means[level]
        for level in range(len(means) if sizes[cut] else 0):
            cuts[cut] |= int(means[level] < (means[cut] + following) / 2) << level
    return cuts
