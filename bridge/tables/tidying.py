"""Which way round each table is, and the rows and columns in it that are not data."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from bridge.errors import InputError, listing
from bridge.tables.cells import UNNAMED, Cells
from bridge.tables.formats import Table
from bridge.tables.identifiers import is_subject_name
from bridge.tables.labels import stands_for_no_number
from bridge.tables.options import Options
from bridge.tables.values import blank_cells

_FEATURE_HEADING = re.compile(
    r"(gene|probe|probeset|feature|metabolite|compound|protein|lipid|transcript|peak|#?otu|asv|taxon|snp|marker|mirna)s?"
    r"([\W_]*(id|name|symbol))?|id_ref|hugo_symbol|ensembl.*|biochemical",
    re.IGNORECASE,
)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|sd|stdev):?", re.IGNORECASE)
_PLINK_COLUMNS = ["FID", "#FID", "PAT", "MAT", "SEX", "PHENOTYPE"]


def trimmed(table: Table, notes: list[str]) -> Table:
    """Without blank rows and columns, repeats of the header, and remarks that have a row to themselves."""
    cells = table.cells
    filled = cells.is_filled
    wanted = filled.any(axis=0) | ~cells.names.str.startswith(UNNAMED)
    cells, counts = cells.columns(wanted), filled.sum(axis=1)
    if len(cells.names) < 2 and counts.any():
        raise InputError(f"A table needs at least two columns; {table.source} has one. Name its --separator.")
    if not counts.any():
        raise InputError(f"{table.source} has no samples; it needs a row of column names and a row for each sample.")
    first, last = cells.text(0), cells.words[cells.codes[:, -1]]
    remarks = (counts == 1) & (cells.codes[:, 0] > 0) & (len(cells.names) > 2)
    remarks[remarks] = [" " in text or text.startswith("#") for text in first[remarks]]
    remarks |= (first == cells.names[0]) & (last == cells.names[-1])
    for row in np.flatnonzero(counts * ~remarks)[::-1]:
        if not _SUMMARY.fullmatch(first[row]):
            break
        remarks[row] = True
    if remarks.any():
        notes.append(f"{table.source}: left out rows that are not samples, {listing(first[remarks], 3)}.")
    return replace(table, cells=cells.rows((counts > 0) & ~remarks))


def oriented(tables: list[Table], options: Options, known: Collection[str], notes: list[str]) -> list[Table]:
    """With samples in rows. `known` are names that must be columns: the outcome, or a trained model's features."""
    wanted = {str(name).casefold() for name in known}
    turn = [_is_turned(table.cells, wanted, options) for table in tables]
    if len(tables) > 1 and None in turn:
        turn = _settle_by_samples([table.cells for table in tables], turn)
    return [
        _turned(t, options, notes) if flag else _without_units(t, notes) for t, flag in zip(tables, turn, strict=True)
    ]


def without_plink_columns(table: Table, used: Collection[str], notes: list[str]) -> Table:
    """PLINK's pedigree columns are no features, and its files write -9, or 0 for a status, where a value is unknown."""
    cells = table.cells
    if cells.names[:2].tolist() not in (["FID", "IID"], ["#FID", "IID"]):
        return table
    unknown = cells.numbers == -9
    for j in np.flatnonzero(cells.names.isin(["SEX", "PHENOTYPE"])):
        if np.isin(cells.numbers[:, j], [0, 1, 2, -9]).all() and (cells.numbers[:, j] == 2).any():
            unknown[:, j] |= cells.numbers[:, j] == 0
    cells = blank_cells(cells, unknown)
    if len(set(cells.text(1))) < len(cells):
        cells = cells.with_text(1, cells.text(0) + "_" + cells.text(1))
    pedigree = _PLINK_COLUMNS if "PAT" in cells.names else _PLINK_COLUMNS[:2]
    asked = {part.strip().upper() for name in used for part in str(name).split(",")}
    unused = [name for name in pedigree if name in cells.names and name not in asked]
    notes.append(f"{table.source}: read as PLINK's, where -9 is missing; not features: {listing(unused)}.")
    return replace(table, cells=cells.without(unused))


def _is_turned(cells: Cells, wanted: set[str], options: Options) -> bool | None:
    """Whether samples are in columns; None if the table alone does not say."""
    across = len(wanted.intersection(cells.names[1:].str.casefold().tolist()))
    down = len(wanted.intersection(text.casefold() for text in cells.text(0))) if wanted else 0
    if options.samples_in:
        return options.samples_in == "columns" and not across
    if cells.names[0].casefold() in wanted or across or down:
        return down > across and cells.names[0].casefold() not in wanted
    words = cells.rows(slice(200)).is_word[:, 1:]
    if len(cells) > 3 and words.shape[1] > 3 and words[0].mean() > 0.9 and words[1:].mean() < 0.3:
        labels = np.unique(cells.codes[0, 1:])
        if cells.codes[0, 0] and 2 <= len(labels) <= words.shape[1] / 2:
            return True
    if _FEATURE_HEADING.fullmatch(cells.names[0]) and cells.is_word[:, 0].any():
        return True if words.mean() < 0.05 else None
    return False if words.mean() > 0.05 and is_subject_name(cells.names[0]) else None


def _settle_by_samples(tables: list[Cells], turn: list[bool | None]) -> list[bool | None]:
    """Turn each undecided table if its header, more than its columns, holds the samples of the others."""
    headers = [{loose_key(name) for name in cells.names[1:].tolist()} for cells in tables]
    columns = [[set(map(loose_key, cells.text(j))) for j in range(min(4, len(cells.names)))] for cells in tables]

    def shared(own: list[set[str]], i: int) -> float:
        others = [
            keys
            for k, flag in enumerate(turn)
            if k != i
            for keys in ([] if flag is False else [headers[k]]) + ([] if flag else columns[k])
        ]
        return max(len(a & b) / max(len(a | b), 1) for a in own for b in others if len(a) > 2 or a is own[0])

    return [
        shared([headers[i]], i) > shared(columns[i][:1], i) if flag is None else flag for i, flag in enumerate(turn)
    ]


def loose_key(identifier: str) -> str:
    """An identifier without what R and spreadsheets do to it: S-01 becomes S.01, 007 becomes X007 or 7."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]+", ".", identifier.casefold()))


def _turned(table: Table, options: Options, notes: list[str]) -> Table:
    cells = table.cells
    wordy = cells.is_word.mean(axis=0) > 0.5
    wordy[0] = False
    if wordy.any() and wordy.mean() < 0.5:
        notes.append(f"{table.source}: left out columns that describe the features, {listing(cells.names[wordy], 5)}.")
        cells = cells.columns(~wordy)
    notes.append(f"{table.source}: the samples are in columns.")
    return replace(table, cells=cells.turned(cells.names[0] if cells.names[0] == options.id else "sample"))


def _without_units(table: Table, notes: list[str]) -> Table:
    """A first row with no number, and with text over most columns of numbers, gives their units."""
    cells = table.cells
    if len(cells) < 3 or not np.isnan(cells.numbers[0]).all():
        return table
    numeric = (~np.isnan(cells.numbers[1:100])).mean(axis=0) > 0.5
    units = [word for word in cells.words[cells.codes[0, numeric]] if not stands_for_no_number(word)]
    if not units or len(units) < numeric.sum() / 3:
        return table
    notes.append(f"{table.source}: left out the row of units below the names, {listing(dict.fromkeys(units), 3)}.")
    return replace(table, cells=cells.rows(slice(1, None)))
