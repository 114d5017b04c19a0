"""Public files, as their authors saved them."""

import pytest

from bridge.errors import InputError
from bridge.tables import read

CRC = "crc_metabolites.tsv crc_metadata.tsv"
COREAD = "coread_gex.csv coread_muts.csv coread_cnv.csv coread_subtypes.csv"


@pytest.mark.parametrize(
    ("files", "target", "options", "shape", "positive"),
    [
        ("GastricCancer_NMR.xlsx", "Class", {"classes": "GC,HE"}, (83, 149), "GC"),
        ("MTBLS90.xlsx", "Class", {"drop": "Sex"}, (968, 189), 1),
        ("human_cachexia.csv", "Muscle loss", {}, (77, 63), "cachexic"),
        ("lung_samples_in_columns.csv", "Class", {}, (86, 152), "Adenocarcinoma"),
        (CRC, "Study.Group", {"drop": "Stage"}, (347, 457), None),
        (COREAD, "cms_label", {}, (121, 813), "CMS3"),
        ("arabidopsis.raw arabidopsis_pheno.txt", "FT10", {}, (194, 300), None),
        ("asthma.rda", "casecontrol", {}, (1578, 56), 1),
        ("colon_discrete.csv", "class", {}, (62, 2000), 1),
        ("../arff/vote.arff", "Class", {}, (435, 16), "republican"),
        ("../arff/labor.arff", "class", {}, (57, 16), "good"),
        ("../studies/connectivity.csv.gz", "diagnosis", {}, (98, 6674), "ADHD"),
    ],
)
def test_files_load(files, target, options, shape, positive, shared):
    data = read(*(shared / "tables" / name for name in files.split()), target=target, **options)
    assert (data.X.shape, data.positive) == (shape, positive)


@pytest.mark.parametrize(
    ("files", "target", "column"), [("MTBLS90.xlsx", "Class", "Sex"), (CRC, "Study.Group", "Stage")]
)
def test_give_aways_stop(files, target, column, shared):
    with pytest.raises(InputError, match=f"'{column}' determines"):
        read(*(shared / "tables" / name for name in files.split()), target=target)
