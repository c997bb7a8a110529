"""The numbers in a column of numbers, which may also have a currency, a percent sign or an exponent."""

import re
import unicodedata
from decimal import Decimal

from handrail.rpa.script.parsing import DecimalMark, locale_words, read_number

LONGEST_NUMBER = 200
_SCIENTIFIC = re.compile(r"[+-]?\d+(?P<mark>[.,]?)\d*[Ee][+-]?0?\d\d?", re.ASCII)
_UNIT = re.compile(r"(?:[^\W\d]+[$£¥/]?|%)\.?")
_NO_CENTS = re.compile(r"(?<=\d)([.,])[-–—]{1,2}(?!\d)")


def read_quantity(text: str) -> dict[DecimalMark, str]:
    """As `read_number`, for a text that is known to be a number. On a page, `12E3` or `TOP 10` need not be one."""
    if len(text) > LONGEST_NUMBER:
        return {}
    if found := read_number(text):
        return found
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    if parts := _SCIENTIFIC.fullmatch(text):
        marks: tuple[DecimalMark, ...] = (".", ",")
        return {mark: f"{Decimal(text.replace(',', '.')):f}" for mark in marks if parts["mark"] in ("", mark)}
    text = _NO_CENTS.sub(r"\g<1>00", text)
    if unit := _UNIT.search(text):
        before, after = text[: unit.start()], text[unit.end() :]
        is_inside = re.search(r"\d", before) and re.search(r"\d", after)
        if is_inside or not (unit[0] == "%" or is_currency(unit[0])):
            return {}
        text = before + after
    return read_number(text)


def is_currency(text: str) -> bool:
    """Whether the text is a currency's sign or code, such as `€`, `kr.` or `SEK`."""
    sign, known = text.rstrip("."), locale_words().currencies
    return sign in known or sign.lower() in known or (len(sign) == 1 and unicodedata.category(sign) == "Sc")
