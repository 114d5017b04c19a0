"""Features that give the outcome away."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from bridge.errors import InputError, listing
from bridge.tables.frames import Array, columns_at, is_number, numbers_at

# The chance, over all columns of a table, that an innocent one is taken for a give-away.
_FALSE_ALARM = 0.02
_COPY_CORRELATION = 0.9999
_CELLS_AT_ONCE = 2_000_000


def check_leaks(X: pd.DataFrame, y: pd.Series, keep: list[str]) -> list[str]:
    """Stop at columns that restate the outcome, unless kept. Return notes on those that only look suspicious."""
    if isinstance(y.dtype, pd.CategoricalDtype):
        reason, (leaks, notes) = "determines", _class_leaks(X, y.cat.codes.to_numpy().astype(int))
    else:
        numeric = is_number(X)
        reason, notes = "is a copy of", []
        leaks = X.columns[_screen(X, numeric, y.to_numpy(), classes=False)].tolist()
        leaks += [str(c.name) for c in columns_at(X, ~numeric) if _relabels(c, y)]
    if stopping := [name for name in leaks if name not in keep]:
        names = ",".join(stopping[:8])
        subject = "Column" if len(stopping) == 1 else "Each of the columns"
        raise InputError(
            f"{subject} {listing(stopping)} {reason} the outcome {y.name!r}, which would fake a perfect result; "
            f'leave it out with --drop "{names}", or use it anyway with --keep "{names}" (in Python, keep=[...]).'
        )
    return [*notes, f"Kept as asked, though it {reason} the outcome: {listing(leaks)}."] if leaks else notes


def _class_leaks(X: pd.DataFrame, classes: Array) -> tuple[list[str], list[str]]:
    """Columns that are the classes under other names, and notes on those that come close."""
    numeric = is_number(X)
    leaks: list[str] = []
    telling: list[str] = []
    separating: list[str] = []
    categorical = columns_at(X, ~numeric)
    for column in categorical:
        levels = column.array.codes.astype(int)
        if _log_chance(levels, classes) < np.log(_FALSE_ALARM / len(categorical)):
            leaks.append(str(column.name))
        elif _nearly_determines(levels + 1, classes):
            telling.append(str(column.name))
    for column in columns_at(X, _screen(X, numeric, classes, classes=True)):
        levels = pd.factorize(column)[0]
        recoded = levels.max() <= classes.max() and _log_chance(levels, classes) < np.log(_FALSE_ALARM / X.shape[1])
        (leaks if recoded else separating).append(str(column.name))
    remarks = {
        "Tells the outcome, or one class, almost without error, so check that it belongs": telling,
        "Separates the classes perfectly, so check that it is a true measurement": separating,
    }
    return leaks, [f"{remark}: {listing(names)}." for remark, names in remarks.items() if names]


def _nearly_determines(levels: Array, classes: Array) -> bool:
    """Whether a few levels tell some sizeable class from the rest, with under a twentieth of its size in errors."""
    count = classes.max() + 1
    table = np.bincount(levels * count + classes, minlength=(levels.max() + 1) * count).reshape(-1, count)
    errors = np.minimum(table, table.sum(axis=1, keepdims=True) - table).sum(axis=0)
    sizes = np.minimum(table.sum(axis=0), len(classes) - table.sum(axis=0))
    return bool(((errors < sizes / 20) & (sizes >= 3 * len(table))).any())


def _log_chance(levels: Array, classes: Array) -> float:
    """If each level holds one class, the log of the chance of that under shuffled labels (at most); otherwise 0.

    Being missing is tried as a level too: a stage that only patients have tells them from the controls.
    """
    present = levels >= 0
    chance = _log_chance_of_purity(levels + 1, classes)
    if present.any() and not present.all():
        chance = min(chance, _log_chance_of_purity(levels[present], classes[present]))
    return chance


def _log_chance_of_purity(levels: Array, classes: Array) -> float:
    class_of_level = np.zeros(levels.max() + 1, dtype=int)
    class_of_level[levels] = classes
    if (class_of_level[levels] != classes).any():
        return 0.0
    sizes, counts = np.bincount(levels), np.bincount(classes)
    sizes, counts = sizes[sizes > 0], counts[counts > 0]
    # Labels drawn independently make every level pure with this chance; dividing by the chance of the observed class
    # sizes bounds the chance given those sizes. Counting the ways to label the levels gives a second bound.
    shares = np.log(counts / len(classes))
    arrangements = gammaln(len(classes) + 1) - gammaln(counts + 1).sum()
    independent = np.logaddexp.reduce(np.outer(sizes, shares), axis=1).sum() - arrangements - counts @ shares
    return min(independent, len(sizes) * np.log(len(counts)) - arrangements)


def _screen(X: pd.DataFrame, numeric: Array, y: Array, *, classes: bool) -> Array:
    """The numeric columns that separate the classes, or copy the numbers. A few rows rule out nearly all."""
    test = _separates if classes else _copies
    positions = np.flatnonzero(numeric)
    if len(X) < 6:
        return positions[:0]
    if classes and len(X) > 200:
        rows = np.concatenate([np.flatnonzero(y == code)[:30] for code in range(y.max() + 1)])
        positions = positions[~_overlaps(X.iloc[:, positions].take(rows).to_numpy(dtype=float), y[rows])]
    step = max(1, _CELLS_AT_ONCE // len(X))
    parts = [positions[start : start + step] for start in range(0, len(positions), step)]
    return np.concatenate([positions[:0], *(part[test(numbers_at(X, part), y)] for part in parts)])


def _overlaps(x: Array, classes: Array) -> Array:
    members = [x[classes == code] for code in range(classes.max() + 1)]
    low = np.array([np.fmin.reduce(rows) for rows in members])
    high = np.array([np.fmax.reduce(rows) for rows in members])
    order = low.argsort(axis=0)
    overlapping: Array = np.take_along_axis(low, order, 0)[1:] <= np.take_along_axis(high, order, 0)[:-1]
    return overlapping.sum(axis=0) > 0


def _separates(x: Array, classes: Array) -> Array:
    apart = ~_overlaps(x, classes)
    present = ~np.isnan(x[:, apart])
    apart[apart] = np.all([present[classes == code].mean(axis=0) >= 0.5 for code in range(classes.max() + 1)], axis=0)
    return apart


def _copies(x: Array, y: Array) -> Array:
    """Equal to the outcome but for units and rounding, or in exactly its order, as its logarithm is."""
    order = np.argsort(y, kind="stable")
    x, y = x[order], y[order]
    present = ~np.isnan(x)
    count = present.sum(axis=0)
    with np.errstate(all="ignore"):
        centred = np.where(present, x - np.nansum(x, axis=0) / count, 0)
        outcome = y - y.mean()
        spread = outcome**2 @ present - (outcome @ present) ** 2 / count
        correlation = outcome @ centred / np.sqrt(spread * np.einsum("ij,ij->j", centred, centred))
    steps = np.diff(x, axis=0)[np.diff(y) > 0]
    rising, falling = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    ordered = (np.minimum(rising, falling) == 0) & (rising + falling >= max(15, len(steps) / 2))
    return (count >= max(6, len(y) / 2)) & ((np.abs(correlation) > _COPY_CORRELATION) | ordered)


def _relabels(column: pd.Series, y: pd.Series) -> bool:
    """Whether each level of a categorical column stands for one value of a numeric outcome."""
    levels, values = pd.factorize(column)[0], pd.factorize(y)[0]
    return _log_chance(levels, values) < np.log(_FALSE_ALARM) - 20
