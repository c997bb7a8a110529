"""The pattern by which a text that holds one row's key is found for any other row, and for no longer key."""

import re

from handrail.rpa.compiler.binding import Binder, is_proper_name, without
from handrail.rpa.script.steps import WILDCARD
from handrail.rpa.script.templates import ANY_NUMBER, Placeholder, escape, parse

_NUMBER = re.compile(r"(?<!\w)\d+(?:[.,]\d+)*(?!\w)")
_LEAD = re.compile(r"(?P<rest>.*?)(?P<number>(?<!\w)#?\d+)?(?P<mark>\s*[^\w\s]+(?:\s*[^\w\s]+)*\s*)")
_TAIL = re.compile(r"(?P<mark>\s*[^\w\s]+\s*)(?P<rest>.*)")


def key_pattern(text: str, binder: Binder) -> str:
    """Return the template for a name such as "Bug #21 (New): PO-17", which is `**): {{order}}`.

    The marks that set the key off stay, and so do plain words beside it. What lies beyond a mark is the record's own.
    """
    parts = list(parse(binder.named(text)))
    keys = [part for part in parts if isinstance(part, Placeholder)]
    if not keys:
        return escape(text)
    lead, *middle, tail = (part if isinstance(part, Placeholder) else _with_any_number(part) for part in parts)
    is_one_word = " " not in binder.variables[keys[-1].name].strip()
    return "".join(map(str, (_lead(str(parts[0]), str(lead), binder), *middle, _tail(str(tail), binder, is_one_word))))


def _with_any_number(text: str) -> str:
    return _NUMBER.sub(ANY_NUMBER, escape(text))


def _lead(text: str, general: str, binder: Binder) -> str:
    if (found := _LEAD.fullmatch(text)) and re.search(r"\w", text):
        number = _with_any_number(found["number"] or "")
        return WILDCARD * bool(found["rest"].strip()) + number + found["mark"]
    return f"{WILDCARD} " if is_proper_name(text) else without(general, binder.details, WILDCARD)


def _tail(text: str, binder: Binder, is_one_word: bool) -> str:
    if text.lstrip().startswith(ANY_NUMBER) and text.strip() == ANY_NUMBER:
        return text
    if (found := _TAIL.fullmatch(text)) and re.search(r"[\w#]", found["rest"]) and "{" not in found["mark"]:
        return found["mark"] + WILDCARD
    is_data = bool(re.match(r" +([A-Z\u00c0-\u00de]|\{\{#)", text)) and len(text.split()) > 1
    return f" {WILDCARD}" if is_data and is_one_word else without(text, binder.details, WILDCARD)
