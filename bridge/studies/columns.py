"""The parts that columns play in a study: clinical variables, SNPs and blocks of measurements."""

import re

import numpy as np

from bridge.errors import listing
from bridge.tables import Dataset
from bridge.tables.frames import among, is_number

CLINICAL = "clinical"
MOST_DESCRIBED = 30
_USUAL_COVARIATES = {"age", "sex", "gender", "bmi", "ethnicity"}
_GENOTYPE = re.compile(r"[ACGTDI][/|]?[ACGTDI]")


def clinical_columns(data: Dataset) -> list[str]:
    """The covariates, or else the block named "clinical", or else a guess that `clinical_note` states."""
    if named := _named_clinical(data):
        return named
    categories = set(data.categorical).difference(_genotypes(data))
    return [name for name in data.X.columns.tolist() if name in categories or str(name).lower() in _USUAL_COVARIATES]


def clinical_note(data: Dataset) -> list[str]:
    if _named_clinical(data):
        return []
    guessed = clinical_columns(data)
    found = f"{listing(guessed)} were taken as clinical" if guessed else "none is treated as clinical"
    return [f"No clinical columns were named, so {found}. Name them with --covariates."]


def measured_blocks(data: Dataset) -> dict[str, list[str]]:
    """Every column that is not clinical, by block, in the blocks' order."""
    taken, blocks = set(clinical_columns(data)), {}
    for name, columns in [*data.blocks.items(), ("other" if data.blocks else "measured", data.X.columns.tolist())]:
        if own := [column for column in columns if column not in taken]:
            blocks[f"other {name}" if name == CLINICAL else name] = own
            taken.update(own)
    return blocks


def in_table_order(data: Dataset, columns: list[str]) -> list[str]:
    """Forests and networks depend on the order of columns, so it stays the user's."""
    return data.X.columns[among(data.X.columns, columns)].tolist()


def snp_columns(data: Dataset) -> list[str]:
    """Genotypes such as "AG", and allele counts that are not named as clinical."""
    counts = data.X.iloc[:, np.flatnonzero(is_number(data.X) & ~among(data.X.columns, clinical_columns(data)))]
    values = counts.to_numpy(dtype=float)
    alleles = (np.isin(values, (0, 1, 2)) | np.isnan(values)).all(axis=0)
    # A column of 0 and 1 alone may be a rare variant or a yes-or-no answer; its name tells which.
    likely = (values == 2).any(axis=0) | counts.columns.astype(str).str.match(r"(?i)rs\d|snp|chr")
    return in_table_order(data, [*_genotypes(data), *counts.columns[alleles & likely]])


def described_columns(data: Dataset) -> list[str]:
    """The cohort table shows every column of a narrow table, and the clinical ones of a wide one."""
    everything = data.X.columns.tolist()
    return (everything if len(everything) <= MOST_DESCRIBED else clinical_columns(data)) or everything[:MOST_DESCRIBED]


def _named_clinical(data: Dataset) -> list[str]:
    return list(data.covariates or data.blocks.get(CLINICAL, []))


def _genotypes(data: Dataset) -> list[str]:
    dtypes = data.X.dtypes[data.categorical].tolist()
    distinct = {id(dtype): dtype for dtype in dtypes}
    fits = {key: all(_GENOTYPE.fullmatch(str(level)) for level in own.categories) for key, own in distinct.items()}
    return [name for name, dtype in zip(data.categorical, dtypes, strict=True) if fits[id(dtype)]]
