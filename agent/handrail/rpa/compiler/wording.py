"""Words that hint at what a recorded message, button or request was for. They only shape a draft: replay reads none."""

import re
from collections.abc import Iterable

from handrail.rpa.script.templates import EDGE


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({words})\b", re.IGNORECASE)


_COMPLAINT = _any_word(
    r"not|never|cannot|\w+n['’]t|unable|fail\w*|(?<!no )(?<!\b0 )errors?|invalid\w*|incorrect|reject\w*|denied"
    r"|refus\w+|declined|required|already|duplicate|must|(?<!no )problems?|wrong|missing|expired|unsuccessful\w*"
    r"|exceeds?|too|exists|forbidden|nothing|sorry|please (enter|select|choose|correct|fix|fill|provide)"
    r"|nicht|fehler\w*|ungültig\w*|erreur|pas|échec|obligatoire|inválid[oa]|no se"
)
_PRAISE = _any_word(
    r"success\w*|saved|added|created|updated|submitted|sent|received|recorded|registered|stored|filed|booked|placed"
    r"|confirmed|completed?|done|accepted|approved|deleted|removed|uploaded|imported|posted|published|changed|thanks?"
    r"|inserted|erfolgreich|gespeichert|angelegt|erstellt|geändert|danke|enregistrée?|ajoutée?|créée?|succès|merci"
    r"|guardad[oa]|cread[oa]|éxito|gracias"
)
_NEXT_CLAUSE = re.compile(r"[.,;:!(—–]| - |\b(but|however|although|with|and|aber|mais|pero)\b", re.IGNORECASE)

UNDER_WAY = re.compile(r"(…|\.\.\.|中)$|^(\w+ing|please wait)\b", re.IGNORECASE)
COUNTED = _any_word(
    r"(record|row|item|change|line|file|result|zeile|ligne|enregistrement|registro|fila)[sn]?|entr\w+|datens\w+"
)
NAMES_AN_ID = re.compile(r"(#|\b(id|no|nr|n°|num\w*|ref\w*)\b[^\d]{0,30})\s*$", re.IGNORECASE)
STORES = _any_word(
    r"save|submit|send|apply|approve|reject|confirm|publish|delete|remove|archive|pay|assign|speichern|senden|löschen"
    r"|enregistrer|envoyer|supprimer|valider|guardar|enviar|salva|opslaan"
)
SEARCHES = re.compile(r"(search|find|filter|look ?up|suchen?|rechercher|buscar)\b(?!.*(\band\b|&))", re.IGNORECASE)
DISMISSES = re.compile(
    r"cookie|^(accept|agree|allow|reject|dismiss|got it|no,? thanks|i agree|i understand|close)\b|^[×✕x]$",
    re.IGNORECASE,
)
LOGS_IN = re.compile(r"\b(log|sign) ?[io]n\b|anmelden|connexion|iniciar", re.IGNORECASE)
READING_REQUEST = re.compile(
    r"(^|[\W_])(search|read|get|list|find|query|look_?up|suggest|auto_?complete|preview|validat|check|on_?change|count)",
    re.IGNORECASE,
)
HOUSEKEEPING_REQUEST = re.compile(
    r"(^|[\W_])(analytics?|telemetry|metrics|collect|beacon|rum|track|heartbeat|keep-?alive|ping|autosave)($|[\W_])",
    re.IGNORECASE,
)


def complains(line: str, values: Iterable[str] = ()) -> bool:
    """Return whether a line has a word of complaint. A row's own values may hold such words, and do not count."""
    return bool(_COMPLAINT.search(_without(line, values)))


def praises(line: str, values: Iterable[str] = ()) -> bool:
    """Return True for "Saved, but not sent", and False for "Not saved" and "The date you submitted is invalid"."""
    line = _without(line, values)
    if not (praise := _PRAISE.search(line)):
        return False
    clause_end = _NEXT_CLAUSE.search(line, praise.end())
    return not _COMPLAINT.search(line, 0, clause_end.start() if clause_end else len(line))


def _without(line: str, values: Iterable[str]) -> str:
    for value in sorted(filter(None, values), key=len, reverse=True):
        if (shown := " ".join(value.split())).casefold() in line.casefold():
            line = re.sub(EDGE + re.escape(shown) + EDGE, " ", line, flags=re.IGNORECASE)
    return line
