"""Tells an application's praise from its complaints by their words. English first, with a few from other languages."""

import re
from collections.abc import Iterable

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


def mentions(line: str, values: Iterable[str]) -> bool:
    """Whether the line holds one of the values that are too long to be there by chance."""
    return _without(line, [value for value in values if len(value) > 2]) != line


def doubts(line: str) -> bool:
    """Whether the application itself does not know what became of the write."""
    return bool(_DOUBT.search(line))


def _without(line: str, values: Iterable[str]) -> str:
    for value in sorted(filter(None, values), key=len, reverse=True):
        line = re.sub(rf"(?<!\w){re.escape(' '.join(value.split()))}(?!\w)", " ", line, flags=re.IGNORECASE)
    return line
