import io
import zipfile

import pytest
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.table import Table

from handrail import UsageError

KINDS = {"name": "text", "amount": "number"}
LINES = [["name", "amount"], ["Ada", 10], ["Bo", 20]]
RIGHT = [("Ada", "10"), ("Bo", "20")]


def rewritten(workbook, changes):
    """The workbook as another program would write it, with these replacements in its parts and their names."""
    workbook.save(usual := io.BytesIO())
    with zipfile.ZipFile(usual) as source, zipfile.ZipFile(other := io.BytesIO(), "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            for old, new in changes.items():
                name, text = name.replace(old, new), text.replace(old, new)
            target.writestr(name, text)
    return other.getvalue()


@pytest.mark.parametrize(
    "changes",
    [
        {
            "schemas.openxmlformats.org/spreadsheetml/2006/main": "purl.oclc.org/ooxml/spreadsheetml/main",
            "schemas.openxmlformats.org/officeDocument/2006/relationships": "purl.oclc.org/ooxml/officeDocument/relationships",  # noqa: E501
        },
        {'<c r="A2"': '<c r="A2" s=""'},
        {"xl/": ""},
        {' r="A2"': "", ' r="B2"': "", '<row r="2"': "<row"},
        {'<dimension ref="A1:B3"': '<dimension ref="A1"'},
    ],
    ids=["strict", "empty style", "no folders", "no positions", "wrong size"],
)
def test_workbooks_of_other_programs_are_read(book, values, changes):
    assert values(rewritten(book(*LINES), changes), **KINDS) == RIGHT


@pytest.mark.parametrize("changes", [{"</sheetData>": ""}, {"<v>10</v>": "<v>ten</v>"}, {"_rels/.rels": "other"}])
def test_a_damaged_workbook_is_refused(book, values, changes):
    with pytest.raises(UsageError, match="damaged"):
        values(rewritten(book(*LINES), changes), **KINDS)


def test_a_formula_gives_the_value_that_is_shown(book, values):
    workbook = book(["net", "gross"], [19.99, ("=A2*1.19", "0.00")])
    calculated = rewritten(workbook, {"<v></v>": "<v>23.7881</v>", "<v />": "<v>23.7881</v>"})
    assert values(calculated, gross="number") == [("23.79",)]


def test_dates_count_from_1904_where_the_workbook_says_so(book, values):
    workbook = book(["due"], [(1, "yyyy-mm-dd")])
    workbook.epoch = MAC_EPOCH
    assert values(workbook, due="date") == [("1904-01-02",)]


def test_hidden_rows_are_left_out_and_reported(book, values, caplog):
    workbook = book(*LINES, ["Paid", "not a number"], ["Cy", 5])
    workbook.active.row_dimensions[4].hidden = True
    assert values(workbook, **KINDS) == [*RIGHT, ("Cy", "5")]
    assert "hidden or filtered out: row 4 of" in caplog.text


def test_a_row_below_its_hidden_twin_is_refused(book, values):
    workbook = book(*LINES, ["Bo", 20])
    workbook.active.row_dimensions[3].hidden = True
    with pytest.raises(UsageError, match=r"cell A4.* hidden row 3"):
        values(workbook, **KINDS)


def test_a_cell_merged_down_belongs_to_each_row_below_a_header_of_two_rows(book, values):
    workbook = book(["name", "amount", "more"], [None, None, "note"], ["Ada", 10], [None, 20])
    for area in ("A1:A2", "B1:B2", "A3:A4"):
        workbook.active.merge_cells(area)
    assert values(workbook, **KINDS) == [("Ada", "10"), ("Ada", "20")]


@pytest.mark.parametrize(
    ("line", "areas", "cause"),
    [
        (["North"], ["A4:B4"], "cell A4 .* across columns"),
        (["Cy", 5], ["A1:A2"], "cell B2 is beside a merged header"),
        (["Cy"], ["B3:B4"], "cell B4 .* for each or for all"),
        ([None, None, "more"], ["A3:A4", "B3:B4"], "cell A4 is merged with the row above"),
    ],
)
def test_an_unclear_merge_is_refused(book, values, line, areas, cause):
    workbook = book(*LINES, line)
    for area in areas:
        workbook.active.merge_cells(area)
    with pytest.raises(UsageError, match=cause):
        values(workbook, **KINDS)


@pytest.mark.parametrize("line", [["Total", "=SUM(B2:B3)"], [None, "=SUBTOTAL(9,$B$2:$B$3)"]])
def test_a_row_that_sums_its_column_is_left_out_and_reported(book, values, caplog, line):
    assert values(book(*LINES, line, ["Cy", 5]), **KINDS) == [*RIGHT, ("Cy", "5")]
    assert "as totals: row 4 of" in caplog.text


def test_the_totals_of_a_table_are_left_out(book, values):
    workbook = book(*LINES, ["All", 30])
    workbook.active.add_table(Table(displayName="Sales", ref="A1:B4", totalsRowCount=1))
    assert values(workbook, **KINDS) == RIGHT


@pytest.mark.parametrize(
    "lines",
    [
        [["Total", 30]],
        [["Summe:", 30], ["Cy", 5]],
        [["North total", 30]],
        [["Subtotal", None], ["Cy", 5]],
        [[None, 30]],
        [["All", "=SUM(B2:B3)"]],
    ],
)
def test_a_row_that_may_be_a_total_is_refused(book, values, lines):
    with pytest.raises(UsageError, match=r"cell [AB]4 (looks like a row of totals|sums up)"):
        values(book(*LINES, *lines), **KINDS)


@pytest.mark.parametrize("line", [["Total", 75], ["Total Energies", 75], ["Cy", 30]])
def test_a_name_or_a_sum_alone_makes_no_total(book, values, line):
    assert values(book(*LINES, line), **KINDS) == [*RIGHT, (line[0], str(line[1]))]


def test_a_numbered_row_is_no_total_because_one_and_two_make_three(book, values):
    lines = [["no", "name", "amount"], [1, "Ada", 10], [2, "Bo", 20], [3, "Total", 75]]
    assert values(book(*lines), **KINDS) == [*RIGHT, ("Total", "75")]


def test_notes_beside_the_table_change_no_row(book, values):
    workbook = book([*LINES[0], None, None, "Note"], [*LINES[1], None, 1], [*LINES[2], None, "=SUM(D2:D2)"])
    workbook.active.merge_cells("E1:E3")
    assert values(workbook, **KINDS) == RIGHT


def test_a_hidden_column_that_the_script_needs_is_read_and_reported(book, values, caplog):
    workbook = book(*LINES)
    workbook.active.column_dimensions["B"].hidden = True
    assert values(workbook, **KINDS) == RIGHT
    assert "The column amount of" in caplog.text
