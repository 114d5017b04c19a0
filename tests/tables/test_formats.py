"""One table, saved in many ways, is always read the same."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bridge.errors import InputError
from bridge.tables import limits, read
from tests.oracles import run_r


def csv(table, **options):
    return table.to_csv(index=False, **options)


def with_line(table, position, line):
    lines = csv(table).splitlines()
    lines.insert(position, line)
    return "\n".join(lines)


FORMS = {
    "plain": csv,
    "tabs": lambda t: csv(t, sep="\t"),
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "spaces": lambda t: csv(t, sep=" "),
    "aligned": lambda t: csv(t, sep=" ").replace(" c", "   c").replace("\n", " \n"),
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "utf-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "windows line ends": lambda t: csv(t, lineterminator="\r\n"),
    "mac line ends": lambda t: csv(t, lineterminator="\r"),
    "title": lambda t: "Plasma study, 2020\n\n" + csv(t),
    "padded title": lambda t: "Plasma study,,,,,\nExported by:,Ann,,,,\n,,,,,\n" + csv(t),
    "sep line": lambda t: "sep=;\n" + csv(t, sep=";"),
    "headings over the names": lambda t: "who,who,who,who,blood,blood\n" + csv(t),
    "units": lambda t: with_line(t, 1, ",,years,,µM,counts"),
    "blank rows": lambda t: with_line(t, 5, ",,,,,\n\n  "),
    "repeated header": lambda t: with_line(t, 9, csv(t).splitlines()[0]),
    "total and footnote": lambda t: csv(t) + "Total,,1,,2,3\nMeasured in May\n",
    "blank columns": lambda t: "\n".join(f",{line}," for line in csv(t).splitlines()),
    "stray spaces": lambda t: csv(t, sep="\t").replace("\t", " \t "),
    "thousands": lambda t: csv(t.assign(intensity=t.intensity.map("{:,}".format))),
    "row numbers": lambda t: t.to_csv(),
    "samples in columns": lambda t: t.set_index("sample").T.to_csv(),
    "label spellings": lambda t: csv(t).replace("case", " Case", 2).replace("female", "FEMALE ", 1),
}


def assert_read_as(data, table):
    expected = table.set_index("sample")
    assert data.y.tolist() == expected.pop("group").tolist()
    assert data.X.index.tolist() == expected.index.tolist()
    assert data.X.to_dict("list") == expected.to_dict("list")
    assert data.categorical == ["sex"]
    assert data.positive == "case"


@pytest.mark.parametrize("form", FORMS)
def test_text_as_saved(form, table, save):
    assert_read_as(read(save(FORMS[form](table)), target="group"), table)


def test_gzip_and_windows_encoding(table, save):
    table = table.rename(columns={"β-alanine, µM": "Größe – µM"})
    assert_read_as(read(save(gzip.compress(csv(table).encode("cp1252")), "t.csv.gz"), target="group"), table)


def test_another_encoding_can_be_named(table, save):
    table = table.rename(columns={"β-alanine, µM": "丙氨酸"})
    assert_read_as(read(save(csv(table).encode("gbk")), target="group", encoding="gbk"), table)


def test_workbook_with_a_title_on_a_later_sheet(table, tmp_path):
    table = table.round(6)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame(np.ones((50, 9))).to_excel(book, sheet_name="Calibration")
        table.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        pd.DataFrame([["A study"]]).to_excel(book, sheet_name="Data", index=False, header=False)
    assert_read_as(read(tmp_path / "book.xlsx", target="group"), table)
    with pytest.raises(InputError, match="did you mean 'Data'"):
        read(tmp_path / "book.xlsx", sheet="Dta")


def test_two_sheets_are_joined(table, tmp_path):
    table = table.round(6)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table.iloc[:, :4].to_excel(book, sheet_name="clinic", index=False)
        table.iloc[::-1, [0, 4, 5]].to_excel(book, sheet_name="blood", index=False)
    data = read(tmp_path / "book.xlsx", target="group", sheet=["clinic", "blood"])
    assert_read_as(data, table)
    assert list(data.blocks) == ["clinic", "blood"]


def test_parquet(table, tmp_path):
    table.set_index("sample").to_parquet(tmp_path / "t.parquet")
    assert_read_as(read(tmp_path / "t.parquet", target="group"), table)


def test_arff_keeps_the_order_of_levels(save):
    header = "@relation r\n@attribute size {small,large,huge}\n@attribute 'a b' numeric\n@attribute c {yes,no}\n@data\n"
    data = read(save(header + "large,1.5,no\nsmall,?,yes\n?,2,no\n", "t.arff"), target="c")
    assert data.X["size"].cat.categories.tolist() == ["small", "large", "huge"]
    assert data.classes == {"yes": 1, "no": 2}
    assert data.missing_cells == 2


def test_files_that_r_wrote(tmp_path):
    run_r(
        """d <- data.frame(y = factor(c("b", "a", "b", "a"), c("b", "a")), x = c(1.5, NA, 3, 2), n = c(4L, 2L, NA, 7L),
             dose = factor(c("low", "low", "high", NA), c("low", "high")), seen = as.Date("2020-01-01") + 0:3,
             flag = c(TRUE, NA, FALSE, FALSE), row.names = c("p1", "p2", "p3", "p4"))
           m <- matrix(c(1:11, 0.5), 3, dimnames = list(c("g1", "g2", "g3"), c("p4", "p3", "p2", "p1")))
           saveRDS(d, "d.rds"); saveRDS(m, "m.rds"); save(d, m, file = "both.RData"); write.table(d, "d.txt")""",
        tmp_path,
    )
    for name in ("d.rds", "both.RData", "d.txt"):
        data = read(tmp_path / name, tmp_path / "m.rds", target="y")
        assert data.X.columns.tolist() == ["x", "n", "dose", "flag", "g1", "g2", "g3"]
        assert data.X["g1"].to_dict() == {"p1": 10, "p2": 7, "p3": 4, "p4": 1}
        assert data.missing_cells == 4
    data = read(tmp_path / "d.rds", target="y")
    assert list(data.classes) == ["b", "a"]
    assert data.X["dose"].cat.categories.tolist() == ["low", "high"]


def test_plink_status_and_pedigree(save):
    rows = "f1 1 0 0 1 2 0 1\nf2 1 0 0 2 1 NA 2\nf3 1 0 0 1 -9 2 0\nf4 1 0 0 2 0 1 0\nf5 1 0 0 2 1 1 1\n"
    data = read(save("FID IID PAT MAT SEX PHENOTYPE rs1_A rs2_G\n" + rows, "t.raw"), target="PHENOTYPE")
    assert data.y.to_dict() == {"f1_1": 2, "f2_1": 1, "f5_1": 1}
    assert data.X.columns.tolist() == ["rs1_A", "rs2_G"]
    assert data.positive == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "\n \n", "is empty"),
        ("t.csv", "a,y\n", "has no samples"),
        ("t.csv", "y\n1\n2\n", "at least two columns"),
        ("t.csv", "a,b,y\n1,2,u\n3,v\n4,5,v\n", "line 3 of t.csv has 2"),
        ("t.csv", 'a,b,y\n1,2,u\n"3,4,v\n4,5,v\n', "quotation mark"),
        ("t.csv", "a,y\n1,u\n-Inf,v\n", "'a' is infinite"),
        ("t.csv", "a,y\n1,u\n2,u\n", "only one class"),
        ("t.csv", "a,yy\n1,u\n2,v\n", "did you mean 'yy'"),
        ("t.csv", 'a,y\n"1,234",u\n"2,345",v\n', "--decimal"),
        ("t.csv", "a;y\n1.234;u\n987;v\n", "--decimal"),
        ("t.csv", bytes(range(256)), "is not text"),
        ("t.xlsx", "a,y\n", "could not be read as a workbook"),
        ("t.rds", "a,y\n", "could not be read as an R file"),
    ],
)
def test_unusable_files_name_the_cause(name, content, message, save):
    with pytest.raises(InputError, match=message):
        read(save(content, name), target="y")


@pytest.mark.parametrize(("decimal", "value"), [("point", 1234), ("comma", 1.234)])
def test_the_decimal_mark_settles_ambiguity(decimal, value, save):
    assert read(save('a,y\n"1,234",u\n"2,345",v\n'), target="y", decimal=decimal).X["a"].iloc[0] == value


def test_size_limit(table, save, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 100)
    with pytest.raises(InputError, match="past the limit"):
        read(save(table))


def test_workbook_with_merged_labels_and_numbers_typed_as_text(tmp_path):
    book = openpyxl.Workbook()
    for row in [["y", "a", "b"], ["u", 1.234, "2,5"], [None, 3, "1.234"], ["v", 2, "0,5"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "t.xlsx")
    data = read(tmp_path / "t.xlsx", target="y")
    assert data.y.tolist() == ["u", "u", "v"]
    assert data.X.to_dict("list") == {"a": [1.234, 3, 2], "b": [2.5, 1234, 0.5]}
