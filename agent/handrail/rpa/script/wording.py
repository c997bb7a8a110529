"""Tells an application's praise from its complaints by their words. English first, with a few from other languages."""

import re
from collections.abc import Iterable

LETTER = r"(?-i:(?=\w)[0-9A-Za-z\u00c0-\u0dff\u1e00-\u1eff])"
"""A character that carries a word on: a digit, or a letter of the alphabets from Latin to Sinhala.

Chinese, Japanese, Korean and Thai put no space between a name and the rest. Patterns are compiled for each row, and
naming those scripts, or folding the case of a range, would cost tens of milliseconds.
"""
EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
"""A place that is not inside a word."""

_COMPLAINT = re.compile(
    r"\b(not|never|cannot|\w+n['’]t|unable|fail\w*|(?<!no )(?<!\b0 )errors?|invalid\w*|incorrect|reject\w*|denied"
    r"|refus\w+|declined|required|already|duplicate|must|(?<!no )problems?|wrong|missing|expired|unsuccessful\w*"
    r"|exceeds?|too|exists|forbidden|nothing|sorry|please (enter|select|choose|correct|fix|fill|provide)"
    r"|nicht|fehler\w*|ungültig\w*|erreur|pas|échec|obligatoire|inválid[oa]|no se)\b",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    r"\b(success\w*|saved|added|created|updated|submitted|sent|received|recorded|registered|stored|filed|booked|placed"
    r"|confirmed|completed?|done|accepted|approved|deleted|removed|uploaded|imported|posted|changed|thanks?"
    r"|erfolgreich|gespeichert|angelegt|danke|enregistrée?|ajoutée?|succès|merci|guardad[oa]|éxito|gracias)\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(no|non|não|ne|niet|geen|kein\w*|nie|ei|ej|ikke|inte|nem|nu|не|нет|δεν|değil|tidak|không|لم|לא)\b"
    r"|[不未没沒無无않못]|失[败敗]|ません|ไม่",
    re.IGNORECASE,
)
_UNDER_WAY = re.compile(r"(…|\.\.\.|中)$|^(\w+ing|please wait)\b", re.IGNORECASE)
_NEXT_CLAUSE = re.compile(r"[.,;:!(—–]| - |\b(but|however|although|with|and|aber|mais|pero)\b", re.IGNORECASE)
_DOUBT = re.compile(r"\b(timed? ?out|(may|might) (not )?have|could not (be )?confirm\w*|gateway)\b", re.IGNORECASE)


def complaints(line: str, values: Iterable[str] = ()) -> set[str]:
    """The words of complaint in a line. A row's own values may hold such words, and do not count."""
    return {found[0].lower() for found in _COMPLAINT.finditer(_without(line, values))}


def praises(line: str, values: Iterable[str] = ()) -> bool:
    """True of "Saved, but not sent". False of "Not saved", and of "The date you submitted is invalid"."""
    line = _without(line, values)
    if not (praise := _PRAISE.search(line)):
        return False
    clause_end = _NEXT_CLAUSE.search(line, praise.end())
    return not _COMPLAINT.search(line, 0, clause_end.start() if clause_end else len(line))


def denials(line: str, values: Iterable[str] = ()) -> set[str]:
    """The words that may turn a message into its opposite. They are too common to prove a refusal."""
    return {found[0].lower() for found in _DENIAL.finditer(_without(line, values))}


def is_under_way(line: str) -> bool:
    """True of "Saving…"."""
    return bool(_UNDER_WAY.search(line))


def has_own_words(line: str, values: Iterable[str]) -> bool:
    """Whether it says more than a record does: capitals, codes and units do not count."""
    return any(not word[0].isupper() for word in re.findall(r"\b[^\W\d]{3,}\b", _without(line, values)))


def mentions(line: str, values: Iterable[str]) -> bool:
    """Whether the line holds one of the values that are too long to be there by chance."""
    return _without(line, [value for value in values if len(value) > 2]) != line


def doubts(line: str) -> bool:
    """Whether the application itself does not know what became of the write."""
    return bool(_DOUBT.search(line))


def _without(line: str, values: Iterable[str]) -> str:
    for value in sorted(filter(None, values), key=len, reverse=True):
        if (shown := " ".join(value.split())).casefold() in line.casefold():
            line = re.sub(EDGE + re.escape(shown) + EDGE, " ", line, flags=re.IGNORECASE)
    return line
