"""Each table's sample identifiers, and several tables side by side."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing
from bridge.tables.cells import UNNAMED, Cells
from bridge.tables.dataset import counted
from bridge.tables.formats import Table
from bridge.tables.frames import Array, among, distinct_names
from bridge.tables.identifiers import identifies, is_identifier_name, is_row_counter_name
from bridge.tables.labels import label_key
from bridge.tables.limits import check_size
from bridge.tables.options import Options
from bridge.tables.patterns import find_column
from bridge.tables.tidying import loose_key


@dataclass(frozen=True)
class Joined:
    """`id` is the column of identifiers, if there is one; `blocks` hold each table's columns."""

    cells: Cells
    id: str | None
    blocks: dict[str, list[str]]


@dataclass(frozen=True)
class _Key:
    """A column that may identify the samples."""

    name: str
    values: Array
    is_counter: bool

    @property
    def distinct(self) -> int:
        return len(set(self.values) - {""})


def join(tables: list[Table], options: Options, measured: Collection[str], notes: list[str]) -> Joined:
    """Keep the samples that every table has, in the first one's order. `measured` columns are never identifiers."""
    if options.id is not None:
        find_column(options.id, pd.Index([name for table in tables for name in table.cells.names]).unique())
    blocks = distinct_names(table.block for table in tables)
    measured = {str(name).casefold() for name in measured}
    keys = [_keys(table.cells, options, measured) for table in tables]
    # A table with a row per sample leads one with a row per subject.
    longer = [len(table.cells) > len(tables[0].cells) for table in tables]
    lead = next((i for i, own in enumerate(keys) if _has_repeated_subjects(own) and (i == 0 or longer[i])), 0)
    cells, own = tables[lead].cells, keys[lead]
    columns = {blocks[lead]: cells.names.tolist()}
    rows = np.arange(len(cells))
    for i, table in enumerate(tables):
        if i != lead:
            left, right, where = _match(tables[lead], own, table, keys[i], notes)
            found = where[rows] >= 0
            rows = rows[found]
            cells, other = cells.rows(found), table.cells.rows(where[rows]).without([right.name])
            other = other.without(_repeated_columns(cells, other, table.source, options))
            cells = cells.beside(other)
            columns[blocks[i]] = cells.names[len(cells.names) - len(other.names) :].tolist()
            own = sorted(own, key=lambda key: (-key.distinct, key is not left))
            if renamed := [name for name in columns[blocks[i]] if name not in other.names]:
                notes.append(f"{table.source}: names that an earlier file has are numbered, {listing(renamed, 3)}.")
    if not len(cells):
        raise InputError(f"No sample is in all of {listing(table.source for table in tables)}; leave a file out.")
    check_size(len(cells), len(cells.names) - 1, "The table")
    if own and not own[0].name.startswith(UNNAMED):
        notes.append(f"Samples are identified by {own[0].name!r}.")
    return Joined(cells, own[0].name if own else None, {name: columns[name] for name in blocks})


def _keys(cells: Cells, options: Options, measured: Collection[str]) -> list[_Key]:
    """The columns that could identify the samples, likeliest first."""
    folded = cells.names.str.casefold()
    if options.id is not None and options.id.casefold() in folded:
        name = find_column(options.id, cells.names)
        return [_Key(name, cells.text(cells.names.get_loc(name)), is_counter=False)]
    keys = []
    for j in np.flatnonzero(cells.codes.any(axis=0) | (np.arange(len(folded)) < 4)).tolist():
        name = cells.names[j]
        named = is_identifier_name(name)
        if (named or j < 4) and folded[j] not in measured and _could_identify(cells, j, named):
            counting = is_row_counter_name(name) and (np.diff(cells.numbers[:, j]) == 1).all()
            keys.append(_Key(name, cells.text(j), bool(counting)))
    return sorted(keys, key=lambda key: (key.is_counter, not is_identifier_name(key.name), -key.distinct))


def _could_identify(cells: Cells, j: int, named: bool) -> bool:
    numbers, text = cells.numbers[:, j], cells.text(j)
    distinct = len(set(text) - {""})
    numeric = not np.isnan(numbers).all() and not (np.isnan(numbers) & (text != "")).any()
    if named:
        return identifies(pd.Series(numbers if numeric else text[text != ""], name=cells.names[j]))
    if distinct < len(text):
        return False
    if not numeric:
        return j == 0 and not any(
            re.match(r"[<>]?[\d.,]+( |$)", word) for word in text[:20] if "." in word or " " in word
        )
    padded = any(re.fullmatch(r"0\d+", word) for word in text)
    serial = len(text) >= 20 and (numbers == np.floor(numbers)).all() and (np.diff(numbers) > 0).all()
    return j == 0 and (padded or bool(serial))


def _has_repeated_subjects(keys: list[_Key]) -> bool:
    return any(key.distinct < (key.values != "").sum() for key in keys)


def _match(lead: Table, own: list[_Key], table: Table, keys: list[_Key], notes: list[str]) -> tuple[_Key, _Key, Array]:
    """The pair of identifier columns that share most samples, and each of the lead's rows in the other table."""
    lefts, rights = _join_keys(lead, own, table), _join_keys(table, keys, lead)
    pairs = [(left, right, *_comparable(left, right)) for left in lefts for right in rights]
    left, right, a, b = max(pairs, key=lambda pair: len(set(pair[2]) & set(pair[3]) - {""}))
    matched = a.isin(b) & (a != "")
    if not matched.any():
        raise InputError(
            f"Files are joined on the sample identifier, but {lead.source} ({listing(left.values, 3)}) and "
            f"{table.source} ({listing(right.values, 3)}) share none; name its column with --id."
        )
    if (twice := b.duplicated() & b.isin(a[matched])).any():
        raise InputError(
            f"A sample must have one row to be joined, but {table.source} repeats {listing(right.values[twice], 5)} "
            f"in {right.name!r}; remove the repeats, or name another column with --id."
        )
    where = pd.Series(np.arange(len(b)), b)[~b.duplicated()].reindex(a, fill_value=-1).to_numpy()
    loosely = "" if set(left.values[matched]) <= set(right.values) else ", ignoring case, punctuation and leading zeros"
    column = "its first column" if right.name.startswith(UNNAMED) else repr(right.name)
    notes.append(f"{table.source}: {matched.sum():,} samples matched on {column}{loosely}.")
    for lost, has, lacks in ((left.values[~matched], lead, table), (right.values[~b.isin(a[matched])], table, lead)):
        if len(lost):
            notes.append(
                f"Left out {counted(len(lost), 'sample')} of {has.source} not in {lacks.source}: {listing(lost)}."
            )
    return left, right, np.where(matched, where, -1)


def _join_keys(table: Table, keys: list[_Key], other: Table) -> list[_Key]:
    """Row counters would join on row order. A first column that both tables name alike is a key too."""
    keys = [key for key in keys if not key.is_counter]
    first = table.cells.names[0]
    if not keys and first in other.cells.names and not is_row_counter_name(first):
        key = _Key(first, table.cells.text(0), is_counter=False)
        keys = [key] if key.distinct == len(key.values) else []
    if not keys:
        raise InputError(
            f"Files are joined on the sample identifier, never on row order, and {table.source} seems to have none; "
            "add one, or name its column with --id."
        )
    return keys


def _comparable(left: _Key, right: _Key) -> tuple[pd.Index, pd.Index]:
    """Identifiers as written; or loosely, where that matches more samples and confuses none."""
    exact = pd.Index(left.values, dtype=object), pd.Index(right.values, dtype=object)
    if exact[0].isin(exact[1]).all():
        return exact
    loose = exact[0].map(loose_key).astype(object), exact[1].map(loose_key).astype(object)
    distinct = all(a.nunique() == b.nunique() for a, b in zip(exact, loose, strict=True))
    return loose if distinct and loose[0].isin(loose[1]).sum() > exact[0].isin(exact[1]).sum() else exact


def _repeated_columns(cells: Cells, other: Cells, source: str, options: Options) -> list[str]:
    """Columns that both tables have with the same values. The outcome must not differ between them."""
    outcome = {str(name).casefold() for name in options.outcome_columns}
    shared = other.names[among(other.names, cells.names)]
    repeated = [name for name in shared if name.startswith(UNNAMED) and name == other.names[0]]
    for name, i, j in zip(shared, cells.names.get_indexer(shared), other.names.get_indexer(shared), strict=True):
        same = np.array_equal(cells.numbers[:, i], other.numbers[:, j], equal_nan=True)
        if same and list(map(label_key, cells.text(i))) == list(map(label_key, other.text(j))):
            repeated.append(name)
        elif name.casefold() in outcome:
            raise InputError(f"The outcome {name!r} in {source} differs from that in an earlier file; keep it in one.")
    return repeated
