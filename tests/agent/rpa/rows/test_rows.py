import datetime
import sqlite3

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail import UsageError
from handrail.rpa.batch.ledger import LEDGER, Keying, Ledger
from handrail.rpa.options import DataOptions
from handrail.rpa.rows.rows import make_rows
from handrail.rpa.rows.tables import read_table
from handrail.rpa.script.model import Script
from handrail.rpa.script.parsing import read_number, write_number

KINDS = {"account_no": "text", "name": "text", "amount": "number", "due": "date", "paid": "boolean"}
SCRIPT = Script(format=2, id="rows", variables=KINDS, steps=[{"expect": "Saved"}])
CLEAN = 'account_no,name,amount,due,paid\n007,"Müller, Zoë",1234.50,2026-03-04,yes\n010,Hélios €,-5.00,2026-12-31,no\n'
RIGHT = [
    {"account_no": "007", "name": "Müller, Zoë", "amount": "1234.50", "due": "2026-03-04", "paid": "yes"},
    {"account_no": "010", "name": "Hélios €", "amount": "-5.00", "due": "2026-12-31", "paid": "no"},
]
GERMAN = "Paid;Account No;NAME; Amount ;Due;Extra\r\n"
GERMAN += "x;007;Müller, Zoë;1.234,50 €;04.03.2026;a\r\n;010;Hélios €;-5,00;31.12.26;\r\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "rows"
        content.save(path) if isinstance(content, openpyxl.Workbook) else path.write_bytes(content)
        table = read_table(path, SCRIPT.variables, sheet=options.get("sheet"))
        return make_rows(table, SCRIPT, {}, DataOptions(**options), "", ())

    return read


def workbook(amount=1234.5):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("March")
    for line in (
        ["Invoices"],
        [],
        list(SCRIPT.variables),
        [7, "Müller, Zoë", amount, datetime.date(2026, 3, 4), True],
        [],
    ):
        sheet.append(line)
    sheet.append(["010", "Hélios €", -5, "31 Dec 2026", False])
    sheet["A4"].number_format, sheet["C4"].number_format, sheet["C6"].number_format = "000", "#,##0.00", "0.00"
    return book


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        GERMAN.encode("cp1252"),
        GERMAN.replace(";", "\t").encode("utf-16"),
        f"sep=;\nInvoices, March;;;;;\n\n{GERMAN};;;;;\n\n".encode(),
        CLEAN.replace("2026-03-04", "3/4/2026").replace("2026-12-31", "12/31/2026 00:00:00").encode(),
        CLEAN.replace("2026-03-04", "04/03/2026").replace("2026-12-31", "31/12/2026").replace("\n", "\r").encode(),
        CLEAN.replace("2026-03-04", '"March 4th, 2026"')
        .replace("1234.50", '"$1,234.50"')
        .replace("-5.00", "(5.00)")
        .encode(),
        workbook(),
    ],
)
def test_files_as_people_save_them_give_the_same_rows(read, content):
    rows = read(content)
    assert [row.values for row in rows] == RIGHT
    assert [row.key for row in rows] == [row.key for row in read(CLEAN.replace(".50", ".5").encode())]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            CLEAN.replace("2026-03-04", "03/04/2026").encode(),
            "line 2 .* 2026-03-04 or 2026-04-03. Say which with --date-order",
        ),
        (GERMAN.replace("1.234,50", "1.234").replace("-5,00", "5").encode(), "1.234 or 1234. Say which with --decimal"),
        (CLEAN.replace("2026-12-31", "2026-02-30").encode(), "line 3 .* is not a date"),
        (CLEAN.replace("yes", "maybe").encode(), "is not yes or no"),
        (CLEAN.replace('"', "").encode(), "line 2: it has 6 cells"),
        (CLEAN.replace('Zoë"', "Zoë").encode(), "line 2: .* quotation marks"),
        (CLEAN.replace(",no", "").encode(), "line 3 .* is missing"),
        (CLEAN.replace("due", "date").encode(), "no column due. Found: account_no, name, amount, date, paid"),
        (CLEAN.replace("paid\n", "paid,Name\n").encode(), "name is given twice"),
        (f"{CLEAN}Total,,1229.50,,\n".encode(), "row of totals"),
        (CLEAN.partition("\n")[0].encode(), "no rows"),
        (b"", "is empty"),
        (b"PK\x03\x04 torn", "not an XLSX"),
        (workbook("=1+1"), "never calculated|all that the workbook holds"),
        (workbook("#N/A"), "#N/A"),
    ],
)
def test_what_is_ambiguous_or_broken_names_its_cause(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_an_option_settles_an_ambiguity_and_a_key_column_identifies_rows(read):
    content = CLEAN.replace("2026-03-04", "03/04/2026").encode()
    assert read(content, date_order="mdy")[0].values["due"] == "2026-03-04"
    keys = [read(text.encode(), key="account_no")[0].key for text in (CLEAN, CLEAN.replace("1234", "99"))]
    assert keys[0] == keys[1]


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["1,234.00", "1.234,00", "1 234,00", "1234.00"]))
def test_a_number_is_read_back_from_any_format(number, example):
    assert set(read_number(write_number(f"{number:f}", example)).values()) == {f"{number:f}"}


def test_only_one_owner_may_commit_a_row_and_a_newer_ledger_is_refused(read, tmp_path):
    with Ledger(tmp_path) as one, Ledger(tmp_path) as other:
        one.enrol(Keying("job", "rows"), rows := read(CLEAN.encode()))
        assert (one.grant(rows[0].key, "one"), other.grant(rows[0].key, "other")) == (True, False)
    with sqlite3.connect(tmp_path / LEDGER) as database:
        database.execute("PRAGMA user_version = 7")
    with pytest.raises(UsageError, match="format version 7"):
        Ledger(tmp_path)
