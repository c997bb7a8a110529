"""Tells an application's praise from its complaints by their words. English first, with a few from other languages."""

import re
from collections.abc import Iterable

_COMPLAINT = re.compile(
    r"\b(not|never|cannot|\w+n['’]t|unable|fail\w*|(?<!no )errors?|invalid\w*|incorrect|reject\w*|denied|refus\w+"
    r"|declined|required|already|duplicate|must|(?<!no )problems?|wrong|missing|expired|unsuccessful\w*|exceeds?|too"
    r"|nothing|sorry|please (enter|select|choose|correct|fix|fill|provide)"
    r"|nicht|fehler\w*|ungültig\w*|erreur|pas|échec|obligatoire|inválid[oa]|no se)\b",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    r"\b(success\w*|saved|added|created|updated|submitted|sent|received|recorded|registered|stored|filed|booked|placed"
    r"|confirmed|completed?|done|accepted|approved|deleted|removed|uploaded|imported|posted|changed|thanks?"
    r"|erfolgreich|gespeichert|angelegt|danke|enregistrée?|ajoutée?|succès|merci|guardad[oa]|éxito|gracias)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(timed? ?out|(may|might) (not )?have|could not (be )?confirm\w*|gateway)\b", re.IGNORECASE)


def complaints(line: str, values: Iterable[str] = ()) -> set[str]:
    """The words of complaint in a line. A row's own values may hold such words, and do not count."""
    return {found[0].lower() for found in _COMPLAINT.finditer(_without(line, values))}


def praises(line: str, values: Iterable[str] = ()) -> bool:
    line = _without(line, values)
    praise = _PRAISE.search(line)
    return bool(praise and not _COMPLAINT.search(line, 0, praise.start()))


def doubts(line: str) -> bool:
    """Whether the application itself does not know what became of the write."""
    return bool(_DOUBT.search(line))


def _without(line: str, values: Iterable[str]) -> str:
    for value in sorted(filter(None, values), key=len, reverse=True):
        line = re.sub(rf"(?<!\w){re.escape(' '.join(value.split()))}(?!\w)", " ", line, flags=re.IGNORECASE)
    return line
