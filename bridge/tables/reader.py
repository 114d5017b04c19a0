"""Users' files in, one Dataset out."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bridge.errors import InputError, listing
from bridge.tables.assembly import as_dataset, check_features, without_outcome
from bridge.tables.cells import Cells
from bridge.tables.dataset import Dataset
from bridge.tables.derivation import Outcome, derive_outcome, whole_labels
from bridge.tables.formats import Table, open_tables
from bridge.tables.frames import Array, among, distinct_names
from bridge.tables.identifiers import counts_rows, own_group_where_missing
from bridge.tables.joining import Joined, join
from bridge.tables.leaks import check_leaks
from bridge.tables.options import Options
from bridge.tables.outcome import DECLARED, typed_outcome
from bridge.tables.patterns import find_column, find_columns
from bridge.tables.tidying import oriented, trimmed, without_plink_columns
from bridge.tables.values import ColumnReader, blank_missing

File = str | Path
# What a new cohort takes over from a run. The layout of its files is its own.
_INHERITED = ("target", "positive", "classes", "cutoff", "fall", "task", "categorical", "missing", "not_missing")


def read(*files: File, target: str | None = None, **options: Any) -> Dataset:
    """Read one or more tables, joined on the sample identifier, with `target` as the outcome.

    The outcome: `positive`, `classes`, `cutoff`, `fall`, `task`.
    Columns, by name or pattern: `groups`, `drop`, `keep`, `categorical`, `covariates`, `blocks`.
    The layout, where the files do not make it plain: `id`, `samples_in`, `sheet`, `header_row`, `separator`,
    `decimal`, `encoding`, `missing`, `not_missing`. docs/input-files.md describes each.
    """
    chosen = Options.of({"target": target, **options})
    notes: list[str] = []
    tables = _load(files, chosen, chosen.outcome_columns, notes)
    joined = join(tables, chosen, [*chosen.outcome_columns, *chosen.keep], notes)
    cells, names = joined.cells, joined.cells.names
    reader = ColumnReader(cells, _samples(joined))
    outcome = derive_outcome(reader, chosen, notes) if chosen.outcome_columns else None
    rows = _rows_with(outcome, len(cells), notes)
    groups = _groups(joined, chosen, rows)
    keep, categorical = find_columns(chosen.keep, names), find_columns(chosen.categorical, names)
    covariates = find_columns(chosen.covariates, names)
    unused = [*find_columns(chosen.drop, names), *(outcome.spent if outcome else [])]
    unused += [name for name in (joined.id, None if groups is None else groups.name) if name and name not in keep]
    # Row numbers are plainest before a join or a choice of classes has taken rows out.
    counters = [name for table in tables for name in table.cells.names[counts_rows(table.cells.numbers)]]
    if counters := [name for name in dict.fromkeys(counters) if name in names and name not in {*unused, *keep}]:
        notes.append(f"Not features, as they number the rows: {listing(counters)}.")
    reader.cells, reader.samples = cells.without(unused + counters).rows(rows), reader.samples[rows]
    X = reader.features(set(categorical), set(keep))
    keep = [name for name in keep if name in X.columns]
    y = None if outcome is None else whole_labels(typed_outcome(outcome.values[rows], outcome.task))
    from_arff = any(".arff" in Path(file).name.lower() for file in files)
    if y is not None and from_arff and y.name in cells.levels and not chosen.classes:
        y.attrs = {DECLARED: tuple(cells.levels[y.name])}
    data = as_dataset(
        X,
        y,
        groups=None if groups is None else groups.set_axis(X.index),
        positive=None if outcome is None else outcome.positive,
        task=None if outcome is None else outcome.task,
        blocks={name: X.columns[among(X.columns, columns)] for name, columns in _blocks(joined, chosen).items()},
        covariates=[name for name in covariates if name in X.columns],
        keep=keep,
    )
    if outcome is not None and outcome.score is not None:
        notes += check_leaks(data.X, outcome.score[rows], keep)
    repeatable = chosen.given() | {
        "task": data.task,
        "categorical": list(dict.fromkeys(categorical + data.categorical)),
    }
    return replace(data, notes=(*notes, *reader.notes(), *data.notes), options=repeatable)


def read_cohort(*files: File, options: Mapping[str, Any], features: Iterable[str], **layout: Any) -> Dataset:
    """Read new samples for a trained model: every row, and those of its `features` that the files have.

    `options` are the training Dataset's. If the files hold the outcome, it is derived in the same way, and is missing
    where it is unknown.
    """
    chosen = Options.of({name: options.get(name) for name in _INHERITED} | layout)
    features = list(features)
    notes: list[str] = []
    known = [*features, *chosen.outcome_columns]
    tables = _load(files, chosen, known, notes)
    if chosen.id is None and any(options.get("id") in table.cells.names for table in tables):
        chosen = replace(chosen, id=options["id"])
    joined = join(tables, chosen, known, notes)
    cells = joined.cells
    reader = ColumnReader(cells, _samples(joined))
    y = None
    if chosen.outcome_columns and all(find_columns(n, cells.names, required=False) for n in chosen.outcome_columns):
        outcome = derive_outcome(reader, chosen, notes=[], strict=False)
        if outcome.values.notna().any():
            y = whole_labels(typed_outcome(outcome.values.dropna(), outcome.task)).reindex(reader.samples)
    reader.cells = cells.columns(among(cells.names, features))
    if reader.cells.names.empty:
        raise InputError(f"The table needs the columns that the model was trained on; it lacks {listing(features)}.")
    X = reader.features(set(chosen.categorical), keep=set(features))
    check_features(X)
    return Dataset(X, y, notes=(*notes, *reader.notes()), options=chosen.given())


def _load(files: Collection[File], options: Options, known: list[str], notes: list[str]) -> list[Table]:
    if not files or not all(isinstance(file, str | Path) for file in files):
        raise InputError('read takes the paths of one or more files, as in read("a.csv", "b.csv", target="class").')
    tables = [table for file in files for table in open_tables(Path(file).expanduser(), options, notes)]
    tables = [trimmed(replace(table, cells=blank_missing(table.cells, options)), notes) for table in tables]
    tables = oriented(tables, options, known, notes)
    used = [*known, *options.keep, *options.covariates, *options.categorical, *options.drop, options.groups or ""]
    tables = [without_plink_columns(table, used, notes) for table in tables]
    for table in tables:
        if repeats := _numbered_repeats(table.cells):
            notes.append(f"{table.source}: repeated names are numbered, {listing(repeats, 5)}.")
    return tables


def _numbered_repeats(cells: Cells) -> list[str]:
    numbered = cells.names[cells.names.str.endswith(".1")]
    return numbered[among(numbered.str.removesuffix(".1"), cells.names)].tolist()


def _samples(joined: Joined) -> pd.Index:
    """The identifiers as written, made distinct; without any, the rows are numbered from 1."""
    if joined.id is None:
        return pd.RangeIndex(1, len(joined.cells) + 1, name="sample")
    written = joined.cells.text(joined.cells.names.get_loc(joined.id))
    return pd.Index(distinct_names(text or f"row {i}" for i, text in enumerate(written, 1)), name="sample")


def _rows_with(outcome: Outcome | None, count: int, notes: list[str]) -> Array:
    if outcome is None:
        return np.ones(count, dtype=bool)
    known = outcome.values.notna()
    if not known.any():
        raise InputError(
            f"The outcome {outcome.values.name!r} is missing for every sample; name another with --target."
        )
    if len(lost := known.index[~known & ~outcome.excluded]):
        notes.append(without_outcome(lost))
    return known.to_numpy()


def _groups(joined: Joined, options: Options, rows: Array) -> pd.Series | None:
    """The column asked for; else the identifiers, if some occur twice."""
    cells = joined.cells
    name = joined.id if options.groups is None else find_column(options.groups, cells.names)
    if name is None:
        return None
    written = pd.Series(cells.text(cells.names.get_loc(name))[rows], name=name).replace("", None)
    if options.groups is not None:
        return written.groupby(written.str.casefold()).transform("first").rename(name)
    return own_group_where_missing(written) if written.dropna().duplicated().any() else None


def _blocks(joined: Joined, options: Options) -> dict[str, list[str]]:
    """The user's blocks; what is left of each file is a block too."""
    named = {name: find_columns(columns, joined.cells.names) for name, columns in options.blocks.items()}
    taken = {column for columns in named.values() for column in columns}
    return {name: [c for c in columns if c not in taken] for name, columns in joined.blocks.items()} | named
