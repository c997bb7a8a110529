"""Applies a spreadsheet's number format, such as `0.00` or `"INV-"0000`, to a number or a text."""

import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

from handrail.rpa.rows.quantities import is_currency

SHORTEST_CODE = 8
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|E[+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DIGITS = ("0", "#", "?")
_LITERAL = "'"


@dataclass(frozen=True, slots=True)
class Formatted:
    """A number as its format shows it."""

    text: str
    """Empty if the format hides it. An amount has no currency or thousands separator, which depend on the viewer."""
    number: str
    """The plain number that is shown. Empty if the format shows it in thousands or millions."""
    is_percentage: bool = False
    is_fraction: bool = False


@dataclass(frozen=True)
class _Section:
    """One of the parts between a format's semicolons."""

    codes: str
    """A letter for each token: itself, `G` for General, `E` for an exponent, or `_LITERAL`."""
    texts: tuple[str, ...]
    condition: tuple[str, Decimal] | None

    def literals(self, start: int = 0, end: int | None = None) -> str:
        tokens = zip(self.codes[start:end], self.texts[start:end], strict=True)
        return "".join(text for code, text in tokens if code == _LITERAL)

    def applies_to(self, number: Decimal) -> bool:
        return not self.condition or bool(_COMPARE.get(self.condition[0], operator.ne)(number, self.condition[1]))


def format_text(text: str, style: str) -> str:
    section = next((section for section in _sections(style) if "@" in section.codes), None)
    if not (section and text):
        return text
    return "".join(text if code == "@" else part for code, part in zip(section.codes, section.texts, strict=True))


def format_number(number: Decimal, style: str) -> Formatted:
    sections = [section for section in _sections(style)[:3] if "@" not in section.codes]
    full = f"{number:f}"
    if style == "General" or not sections:
        return Formatted(full, full)
    section, shows_sign = _choose(sections, number)
    sign = "-" * (number < 0 and not shows_sign)
    if "/" in section.codes:
        return Formatted(full, full, is_fraction=True)
    if "E" in section.codes:
        return Formatted(_without_exponent(number, section), full)
    if "G" in section.codes:
        place = section.codes.index("G")
        before, after = section.literals(0, place), section.literals(place)
        unit = (before + after).strip(" -()")
        is_bare = not unit or (is_currency(unit) and not before.strip().isalpha())
        return Formatted(full if is_bare else f"{sign}{before}{abs(number):f}{after}".strip(), full)
    if not re.search("[0#?]", section.codes):
        return Formatted(section.literals().strip(), full)
    return _format_digits(number, section, sign, has_sections=len(sections) > 1)


def _without_exponent(number: Decimal, section: _Section) -> str:
    """A scientific format rounds to fit a column, so all digits are kept. A long whole number is a code."""
    whole, _, part = f"{number:f}".partition(".")
    if part or number.adjusted() < SHORTEST_CODE - 1:
        part = part.ljust(section.codes.partition("E")[0].partition(".")[2].count("0"), "0")
    return f"{whole}.{part}" if part else whole


def _choose(sections: list[_Section], number: Decimal) -> tuple[_Section, bool]:
    """Return the section for a number, and whether it has its own way to show a minus."""
    if any(section.condition for section in sections):
        section = next((section for section in sections if section.applies_to(number)), sections[-1])
        return section, "-" in section.literals()[:1]
    if number < 0 and len(sections) > 1:
        return sections[1], True
    if number == 0 and len(sections) > 2:
        words = sections[2].literals().strip(" -–—")
        is_dash = not re.search("[0#G]", sections[2].codes) and (not words or is_currency(words))
        return sections[0 if is_dash else 2], False
    return sections[0], False


def _format_digits(number: Decimal, section: _Section, sign: str, *, has_sections: bool) -> Formatted:
    codes = section.codes
    whole_codes, _, part_codes = codes.partition(".")
    thousands = sum(map(len, re.findall(r"(?<=[0#?]),+(?![0#?,])", codes)))
    with localcontext(rounding=ROUND_HALF_UP):
        scaled = abs(number).scaleb(2 * codes.count("%") - 3 * thousands)
        whole, _, part = f"{scaled:.{sum(map(part_codes.count, _DIGITS))}f}".partition(".")
    part = part.rstrip("0").ljust(part_codes.count("0"), "0")
    decimals = f".{part}" if part else ""
    minus = "-" * (number < 0 and bool((whole + part).strip("0")))
    plain = "" if thousands else minus + whole + decimals
    whole = whole.zfill(whole_codes.count("0"))
    if not thousands and "%" not in codes and _is_amount(section, has_sections=has_sections):
        return Formatted(minus + whole + decimals, plain)
    if re.search("[0#?],[0#?]", whole_codes):
        whole = f"{int(whole):,}"
    text = _fill(section, whole, part).strip()
    return Formatted((sign and minus) + text, plain, is_percentage="%" in codes)


def _is_amount(section: _Section, *, has_sections: bool) -> bool:
    """Whether all that the section adds to the digits is a sign, a currency and thousands separators."""
    places = [place for place, code in enumerate(section.codes) if code in _DIGITS]
    inside = section.literals(places[0], places[-1])
    pattern = section.codes.replace(_LITERAL, "")
    if inside and (inside.strip(" \xa0\u202f,.'’") or not re.search(r"##0(?!0)", pattern)):
        return False
    around = section.literals(0, places[0]) + section.literals(places[-1])
    unit = re.sub(r"[\s()+-]" if has_sections else r"\s", "", around)
    is_code = section.literals(0, places[0]).isalpha() and not re.search("[,.]", pattern)  # as in "R"0000
    return not unit or (is_currency(unit) and not is_code)


def _fill(section: _Section, whole: str, part: str) -> str:
    """Put digits in the placeholders, outwards from the decimal point. The leftmost takes all that are left."""
    texts = ["" if code == "," else text for code, text in zip(section.codes, section.texts, strict=True)]
    point = len(section.codes.partition(".")[0])
    places = [place for place, code in enumerate(section.codes) if code in _DIGITS]
    left = [place for place in places if place < point]
    for place in reversed(left):
        texts[place], whole = (whole, "") if place == left[0] else (whole[-1:], whole[:-1])
    for index, place in enumerate(places[len(left) :]):
        texts[place] = part[index : index + 1]
    if point < len(texts):
        texts[point] = whole + "." * bool(part)
    return "".join(texts)


@lru_cache(maxsize=1024)
def _sections(style: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(style):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = []
    for tokens in parts:
        read = list(map(_read_token, tokens))
        found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        codes = "".join(code for code, _ in read)
        if "?" not in codes and "#/" not in codes:  # a slash between zeros, as in 0000/00, is no fraction
            codes = codes.replace("/", _LITERAL)
        sections.append(_Section(codes, tuple(text for _, text in read), found and (found[1], Decimal(found[2]))))
    return sections


def _read_token(token: str) -> tuple[str, str]:
    """Return a token's code, and the text that it shows."""
    if len(token) == 1:
        return token if token in "0#?.,%@/" else _LITERAL, token
    if token[0] in "GgEe":
        return token[0].upper(), ""
    if token.startswith("[$"):  # a currency and a locale
        return _LITERAL, token[2:-1].partition("-")[0]
    return _LITERAL, {'"': token[1:-1], "\\": token[1]}.get(token[0], "")  # the rest are colours and padding
