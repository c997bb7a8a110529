import json
import runpy
from pathlib import Path

import pytest

from handrail import UsageError
from handrail.rpa.script.parsing import LOCALE_WORDS, read_date, read_number


@pytest.mark.parametrize(
    "cell",
    [
        "15. März 2026",
        "15. MÄRZ 2026",
        "15-Mrz-26",
        "Sonntag, 15. März 2026",
        "dim. 15 mars 2026",
        "15 de marzo de 2026",
        "15 de março de 2026",
        "15 mrt. 2026",
        "15 marca 2026 r.",
        "15. maaliskuuta 2026",
        "15 марта 2026 г.",
        "2026. március 15.",
        "2026年3月15日",
        "Sun, March 15th, 2026",
    ],
)
def test_a_date_is_read_in_many_languages(values, cell):
    assert values(f'a\n"{cell}"', a="date") == [("2026-03-15",)]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1 234,50 kr", "1234.50"),
        ("kr. 1.234,50", "1234.50"),
        ("-1\u202f234,50\xa0zł", "-1234.50"),
        ("R$ 1.234,50", "1234.50"),
        ("SEK -12,50", "-12.50"),
        ("Fr. 1'234.–", "1234.00"),
        ("1.234,- Kč", "1234.00"),
        ("(US$1,234.50)", "-1234.50"),
        ("4.250E+01", "42.50"),
        ("-4,25e-02", "-0.0425"),
        ("19%", "19"),
        ("7,5 %", "7.5"),
    ],
)
def test_a_number_may_have_a_currency_an_exponent_or_a_percent_sign(values, cell, number):
    assert values(f"a;b\n{cell};x", a="number") == [(number,)]


@pytest.mark.parametrize(
    ("cell", "kind", "cause"),
    [
        ("4.00638E+12", "text", "4.00638E.12.* rounded"),
        ("4,00638E+12", "number", "rounded"),
        ("#N/A", "text", "error"),
        ("5K", "number", "not a number"),
        ("5 kg", "number", "not a number"),
        ("5.00 CR", "number", "not a number"),
        ("1 kr 5", "number", "not a number"),
        ("1E999999", "number", "not a number"),
        ("19%;x\n0,19", "number", "among percentages"),
        ("15 listopada 2026", "date", "not a date"),
    ],
)
def test_a_value_that_is_spoiled_or_unclear_is_refused(values, cell, kind, cause):
    with pytest.raises(UsageError, match=cause):
        values(f"a;b\n{cell};x", a=kind)


def test_a_rounded_key_is_refused_and_a_code_with_an_e_is_not(load, values):
    with pytest.raises(UsageError, match=r"column id: '4\.00638E\+12'"):
        load("id,a\n4.00638E+12,x", {"a": "text"}, key="id")
    assert values("a\n12E3\n4.250E+01", a="text") == [("12E3",), ("4.250E+01",)]


@pytest.mark.parametrize("text", ["12E3", "TOP 10", "R100", "15 items 2026", " " * 100_000 + "x"], ids=lambda t: t[-9:])
def test_words_on_a_page_are_no_numbers_or_dates(text):
    assert (read_number(text), read_date(text)) == ({}, {})


def test_the_locale_words_are_those_of_babel():
    words = runpy.run_path(Path(__file__).parents[4] / "scripts/write_locale_words.py")["words"]()
    assert json.loads(LOCALE_WORDS.read_bytes())["months"] == words["months"], "Run scripts/write_locale_words.py."
