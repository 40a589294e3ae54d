import csv
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.workbench.csv_table import Dialect, read

TABLES = Path(__file__).with_name("tables")
CLEAN = "name,length,weight\nÜnal,5.5,1200.5\nbee,-3,1310\ncow,0.25,98\n"
VALUES = [[5.5, 1200.5], [-3, 1310], [0.25, 98]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "table.csv"

    def from_text(text, **dialect):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path, Dialect(**dialect))

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *[CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", "  ")],
        CLEAN.replace("\n", ",\n,,,\n \n"),
        "sep=;\n" + GERMAN,
        GERMAN.replace("1200,5", "1.200,5").replace("1310", "1.310"),
        GERMAN.replace("1200,5", "1\u202f200,5"),
        CLEAN.replace("1200.5", '"$1,200.5"').replace("0.25", "25%").replace("-3", "(3)"),
        CLEAN.replace("5.5", "５.５").replace("-3", "−3").replace("98", "9.8E+01"),
        "Animals of 2024, measured\n\n" + CLEAN,
        "Animals,,\nRows:,3,\n,,\n" + CLEAN + "Total,2.75,2608.5\nSource: the farm,,\n",
        ",size,\n" + CLEAN.replace("weight\n", "weight\n,cm,kg\n"),
        CLEAN.replace("weight\n", "weight\n,-,-\n"),
        CLEAN.replace("weight\n", "weight\n,,-\n"),
        "# " + CLEAN.replace(",", " "),
        GERMAN.replace("\n", ";2.1.2024\n").replace("2.1.2024", "day", 1),
        CLEAN.replace("cow", "name,length,weight\ncow"),
        ",name,length,weight,ID\n0,Ünal,5.5,1200.5,7\n1,bee,-3,1310,8\n2,cow,0.25,98,9\n",
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(table, text):
    found = table(text)
    assert found.values.tolist() == VALUES
    assert (found.names, found.labels) == (["length", "weight"], ["Ünal", "bee", "cow"])


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(",\t|"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from([[], [["a", "b, c", "d;e"]]]),
)
def test_numbers_come_back_exactly(table, rows, separator, quoting, header):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(header + rows)
    assert table(text.getvalue()).values.tolist() == rows


@pytest.mark.parametrize(
    ("text", "cause", "remedy", "values"),
    [
        (
            CLEAN.replace("-3", ""),
            "line 3 has nothing for 'length'",
            {"skip_incomplete": True},
            VALUES[::2],
        ),
        (
            CLEAN.replace("5.5", "#REF!"),
            "line 2 has '#REF!'",
            {"ignore": ["LENGTH"]},
            [[1200.5], [1310], [98]],
        ),
        (CLEAN.replace("98", "inf"), "line 4 has 'inf'", {"columns": ["2"]}, [[5.5], [-3], [0.25]]),
        (CLEAN.encode("cp1252"), "not utf-8 text", {"encoding": "cp1252"}, VALUES),
        (
            "a;b\n1.234;5\n",
            "line 2 has 1.234, which is 1.234 or 1234",
            {"decimal": ","},
            [[1234, 5]],
        ),
        ('a,b\n"1,234",5\n', "which is 1234 or 1.234", {"decimal": "."}, [[1234, 5]]),
        ("x\n1,5\n2,5\n", "one number or two", {"separator": ";"}, [[1.5], [2.5]]),
        ("land,2019,2020\nx,5,6\ny,7,8\n", "header or data", {"header": True}, [[5, 6], [7, 8]]),
        (
            "Survey 2024 results\na b c\n5 6 7\n8 9 9\n",
            "--skip 1",
            {"skip": 1},
            [[5, 6, 7], [8, 9, 9]],
        ),
        (CLEAN + "Mean,0.92,869.5\n", "line 5 .Mean. may be a total", {"footer": 1}, VALUES),
        (CLEAN + "average,1,2\n", "--footer 0", {"footer": 0}, [*VALUES, [1, 2]]),
        ("ID,x\n2.5,1\n3.5,4\n", "'ID' .* --keep 1", {"keep": ["id"]}, [[2.5, 1], [3.5, 4]]),
        (",x\n7,1\n3,4\n", "'column 1' .* --ignore 1", {"ignore": ["1"]}, [[1], [4]]),
        ("x y\n7.5 1 2\n3 4 5\n", "--ignore 1", {"ignore": ["1"]}, [[1, 2], [4, 5]]),
        (
            "x,dose\n" + "".join(f"0.5,{n}\n" for n in range(1, 6)),
            "'dose' .* --keep 2",
            {"keep": ["2"]},
            [[0.5, n] for n in range(1, 6)],
        ),
        (
            "x,y\n1,lost\n5,lost\n2,7\n3,lost\n",
            "line 2 has 'lost'",
            {"skip_incomplete": True},
            [[2, 7]],
        ),
        ("0,1,2\n5,6,9\n", "header or data", {"header": False}, [[0, 1, 2], [5, 6, 9]]),
    ],
)
def test_what_is_doubtful_is_refused_until_the_user_says(table, text, cause, remedy, values):
    with pytest.raises(AtronError, match=cause):
        table(text)
    assert table(text, **remedy).values.tolist() == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows of numbers"),
        (CLEAN.replace("1310", "1,310"), "line 3 has 4 values for 3 columns"),
        (CLEAN.replace("Ünal,5.5,1200.5", "Ünal,NA,NA"), "line 2 has 'NA'"),
        (CLEAN.replace("Ünal,5.5,1200.5", "Ünal,,"), "line 2 has nothing"),
        (CLEAN.replace("bee", '"bee'), "quote"),
        ("a,b\n5.1 cm,1\n4.9 cm,2\n", "line 2 has '5.1 cm' for 'a'"),
        ("1100\n11\n1000\n", "leading zeros"),
    ],
)
def test_a_broken_file_is_named(table, text, cause):
    with pytest.raises(AtronError, match=cause):
        table(text)


@pytest.mark.parametrize(
    "text",
    ["110\n001\n", "1 1 0\n0 0 1\n", "a,b,c\nTRUE,True,FALSE\nno,no,yes\n", "n,p\nx,110\ny,001"],
)
def test_bits_can_be_written_in_several_ways(table, text):
    assert table(text).values.tolist() == [[1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("file", "rows", "names", "first", "label", "note"),
    [
        ("rated_average.csv", 7, "length width", [5.1, 3.5], "good", "Columns left out: rating."),
        ("gas_named_no.csv", 4, "NO SO2 O3", [12.5, 3.1, 40.2], None, None),
        ("camel_id.csv", 8, "Age Spend", [20, 80], "1", "Left out as identifiers: CustomerID."),
        (
            "row_numbers_no_header.csv",
            6,
            "2 3",
            [1.5, 13.6],
            "1",
            "Left out as identifiers: column 1.",
        ),
        ("doubled_tabs.txt", 6, "1 2 3 4", [15.2, 14.8, 0.87, 1], None, None),
        ("blanks_and_tab.data", 3, "1 2 3", [18, 8, 307], "red van", "Columns left out: column 4."),
        (
            "r_write_table.txt",
            3,
            "height mass",
            [11.5, 7.5],
            "ash",
            "Columns left out: column 1, site.",
        ),
        ("plants.arff", 10, "height width mass", [5.1, 3.5, 1.4], "a", "Columns left out: kind."),
        ("som_pak.dat", 4, "1 2 3", [1.5, 2.5, 0.1], "ash", "Columns left out: column 4."),
        ("excel_unicode.txt", 2, "height mass", [1.5, 2.5], "ash", "Columns left out: name."),
    ],
)
def test_files_of_other_programs_are_read_whole(file, rows, names, first, label, note):
    found = read(TABLES / file, Dialect())
    assert [name.removeprefix("column ") for name in found.names] == names.split()
    assert (len(found.values), found.values[0].tolist()) == (rows, first)
    assert ((found.labels or [None])[0], (found.notes or [None])[-1]) == (label, note)


def test_sample_numbers_are_neither_used_nor_dropped_until_the_user_says():
    file = TABLES / "sample_numbers.data"
    with pytest.raises(AtronError, match=r"'column 1' \(730913, .* --ignore 1 or --keep 1"):
        read(file, Dialect())
    assert read(file, Dialect(ignore=["1"])).values[0].tolist() == [6, 1, 2]
    assert read(file, Dialect(keep=["1"])).values[0].tolist() == [730913, 6, 1, 2]


@given(
    st.integers(0, 10**6),
    st.lists(
        st.sampled_from(["NO", "index", "row", "mean", "id", "total", "no"]),
        min_size=2,
        max_size=4,
        unique=True,
    ),
    st.lists(st.sampled_from(["average", "Total", "sum", "good"]), min_size=1, max_size=6),
    st.sampled_from(",\t| "),
)
def test_measurements_are_never_dropped_whatever_they_are_called(
    table, seed, names, labels, separator
):
    values = np.random.default_rng(seed).random((len(labels), len(names))).tolist()
    rows = [["kind", *names], *([label, *row] for label, row in zip(labels, values, strict=True))]
    text, said = "\n".join(separator.join(map(str, row)) for row in rows), {}
    if len(labels) > 1 and labels[-1] not in ["good", *labels[:-1]]:
        with pytest.raises(AtronError, match="--footer 0"):
            table(text)
        said["footer"] = 0
    if "id" in names:
        with pytest.raises(AtronError, match="--keep"):
            table(text, **said)
        said["keep"] = ["id"]
    assert table(text, **said).values.tolist() == values


def test_a_full_first_row_is_no_title_though_its_label_ends_in_a_colon(table):
    assert table("a:,1.5,2\nb,3,4\n").values.tolist() == [[1.5, 2], [3, 4]]


def test_a_constant_column_is_standardised_to_zero(table):
    assert np.allclose(table("a,b\n0.1,1\n0.1,2\n0.1,3\n").standardised()[:, 0], 0)
