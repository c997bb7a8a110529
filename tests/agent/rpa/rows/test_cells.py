from datetime import date, datetime, time, timedelta

import pytest

from handrail import UsageError

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
PHONE = r"[<=9999999]###\-####;\(###\)\ ###\-####"


@pytest.mark.parametrize(
    ("value", "style", "text", "number"),
    [
        (19, '0"%"', "19%", "19"),
        (19, r"0\%", "19%", "19"),
        (0.19, "0%", "19%", "19"),
        (0.075, "0.00%", "7.50%", "7.50"),
        (-0.1234, "0.0%", "-12.3%", "-12.3"),
        (123, '"INV-"0000', "INV-0123", "123"),
        (123, '"R"0000', "R0123", "123"),
        (123, r"0000\/00", "0001/23", "123"),
        (7, '"No. "General', "No. 7", "7"),
        (23.7881, "0.00", "23.79", "23.79"),
        (2.675, "0.00", "2.68", "2.68"),
        (2.5, "0", "3", "3"),
        (-0.001, "0.00", "0.00", "0.00"),
        (1.5, "0.0##", "1.5", "1.5"),
        (0.1 + 0.2, "General", "0.3", "0.3"),
        (4006381333931, "General", "4006381333931", "4006381333931"),
        (4006381333931, "0.00E+00", "4006381333931", "4006381333931"),
        (1234.5, "#,##0.00 [$€-407]", "1234.50", "1234.50"),
        (1234.5, '# ##0.00 "kr"', "1234.50", "1234.50"),
        (-1234.5, ACCOUNTING, "-1234.50", "-1234.50"),
        (0, ACCOUNTING, "0.00", "0.00"),
        (-5, "0.00;[Red]0.00", "-5.00", "-5.00"),
        (-5, '0.00 "DR";0.00 "CR"', "5.00 CR", "-5.00"),
        (12.5, '0.0 "kg"', "12.5 kg", "12.5"),
        (12345678, "00000-0000", "01234-5678", "12345678"),
        (2125551234, PHONE, "(212) 555-1234", "2125551234"),
        (5551234, PHONE, "555-1234", "5551234"),
        (4930123, "+0", "+4930123", "4930123"),
        (0, '"Yes";;"No"', "No", "0"),
    ],
)
def test_a_number_is_what_its_format_shows(book, values, value, style, text, number):
    assert values(book(["a", "b"], [(value, style)] * 2), a="text", b="number") == [(text, number)]


@pytest.mark.parametrize(
    ("value", "style", "kind", "entered"),
    [
        (datetime(2026, 3, 4, 10, 30), "dd.mm.yyyy", "date", "2026-03-04"),
        (datetime(2026, 3, 4, 10, 30), "dd.mm.yyyy hh:mm", "text", "2026-03-04 10:30:00"),
        (date(2026, 3, 1), "mmm-yy", "date", "2026-03-01"),
        (time(9, 30), "hh:mm", "text", "09:30"),
        (time(21, 5), "h:mm AM/PM", "text", "9:05 PM"),
        (timedelta(hours=255, minutes=10), "[h]:mm", "text", "255:10"),
        (True, "General", "text", "TRUE"),
        ("7a", '"ID-"@', "text", "ID-7a"),
        ("one_x000D_\ntwo", "General", "text", "one\ntwo"),
        (1.5, "# ?/?", "number", "1.5"),
    ],
)
def test_dates_times_and_text_follow_their_format(book, values, value, style, kind, entered):
    assert values(book(["a"], [(value, style)]), a=kind) == [(entered,)]


@pytest.mark.parametrize(
    ("value", "style", "kind", "cause"),
    [
        (1234567, '#,##0,"k"', "number", "is not a number"),
        (5, ";;;", "number", "hidden by the format"),
        (1.5, "# ?/?", "text", "fraction"),
        (4.11111111111111e17, "0", "text", "lost all but 15 digits"),
        (date(2026, 1, 2), "d-mmm", "text", "shows a part"),
        (1e12, "yyyy-mm-dd", "date", "is none"),
        ("#DIV/0!", "General", "text", "is an error"),
        ("=A2*2", "General", "text", "never calculated"),
    ],
)
def test_an_unclear_cell_is_refused_by_its_name(book, values, value, style, kind, cause):
    with pytest.raises(UsageError, match=f"cell B2 .*{cause}"):
        values(book(["other", "a"], [1, (value, style)]), a=kind)


@pytest.mark.parametrize(
    ("value", "style", "written"),
    [
        (0.075, "0.00%", "7.5%"),
        (1234.5, '"$"#,##0.00', "1234.50"),
        (7, "000", "007"),
        (5, '0 "EUR"', "5"),
        (42.5, "0.00E+00", "42.50"),
        (time(9, 30), "h:mm", "09:30:00"),
        (True, "General", "True"),
    ],
)
def test_a_key_does_not_depend_on_how_the_same_value_is_shown(book, load, value, style, written):
    (_, (stored,)), (_, (text,)) = (
        load(data, {"a": "text"}) for data in (book(["a"], [(value, style)]), f"a\n{written}")
    )
    assert stored.key == text.key


def test_a_stored_number_does_not_settle_a_text_that_looks_the_same(book, load):
    _, rows = load(book(["a"], [1.234], ["1.234"]), {"a": "number"}, decimal=",")
    assert [row.values["a"] for row in rows] == ["1.234", "1234"]
