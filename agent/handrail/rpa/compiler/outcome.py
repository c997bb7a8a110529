"""Draws an outcome check from what the page said after a commit, in a form that holds for other rows."""

import calendar
import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from handrail.rpa import steps, wording
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.templates import Placeholder, escape, parse

LONGEST = 160
_CALENDAR = {
    name.casefold()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for name in names
}
_REFERENCE = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]{3,}")
_NAMES_REFERENCE = re.compile(r"confirm|reference|\bref\b|receipt|ticket|\bid\b|number|\bno\b|#", re.IGNORECASE)


def generalised(line: str, binder: Binder) -> str:
    """Text variables stay. Whatever else may differ from row to row, or be written otherwise, becomes `*`."""
    probe = Binder(binder.variables)  # a message is no proof that a variable was entered
    own_words = {word for value in binder.variables.values() for word in re.findall(r"\w{2,}", value.casefold())}

    def word(found: re.Match[str]) -> str:
        text = found[0]
        varies = re.search(r"\d", text) or text.casefold() in _CALENDAR or (len(text) > 3 and text.isupper())
        is_own = text.casefold() in own_words and not wording.praises(text)
        return "*" if (varies and not wording.praises(text)) or is_own else text

    pieces = []
    for part in parse(probe.within(" ".join(line.split()), shortest=2)):
        if isinstance(part, str):
            pieces.append(escape(re.sub(r"\w+(?:[-.,:/@]\w+)*", word, part)))
        else:
            is_safe = binder.kinds.get(part.name) == "text" and len(binder.variables[part.name]) <= 40
            pieces.append(str(Placeholder(part.name)) if is_safe and "\n" not in binder.variables[part.name] else "*")
    text = re.sub(
        r"(?<=\* )(\w{3,}?)s?\b(?= )",
        lambda found: f"{found[1]}*" if re.search(rf"\d {found[0]}", line) else found[0],
        "".join(pieces),
    )
    return re.sub(r"\*(?:[^\w{}]*\*)+", "*", text).strip()


def expectation(drafts: Sequence[Draft], binder: Binder) -> steps.Expectation | None:
    """From a commit and any dialogs that followed it. The best evidence is praise, and then the row's own key."""
    pages = [page for draft in drafts for page in draft.readings]
    lines = [line for page in pages for line in page.lines]
    marked = {line for page in pages for line in page.messages}
    values = binder.variables.values()
    usable = [line for line in lines if not wording.complaints(line, values) or wording.praises(line, values)]
    praise = [line for line in usable if wording.praises(line, values) and _is_sentence(line, marked)]
    for line in sorted(praise, key=lambda line: (line not in marked, not binder.mentions(line))):
        sentence = next(
            part for part in re.split(r"(?<=[.!])\s+(?=[A-Z])", line) if wording.praises(part, values) or part == line
        )
        if len(text := generalised(sentence, binder)) <= LONGEST and wording.praises(text):
            return steps.Expectation(text=text)
    url = _changed_path(drafts, binder)
    keys = [
        name for name, value in binder.variables.items() if binder.kinds.get(name) == "text" and 2 < len(value) <= 40
    ]
    for line in usable:
        text = generalised(line, binder)
        if line in marked and re.search(r"[^\W\d]{2}", text) and len(text) <= LONGEST:
            return steps.Expectation(text=text, url=url)
    for name in keys:
        if any(str(Placeholder(name)) in generalised(line, binder) for line in usable):
            return steps.Expectation(text=str(Placeholder(name)), url=url)
    for text in (generalised(line, binder) for line in usable):
        if re.search(r"[^\W\d]{2}", text) and len(text) <= LONGEST:
            return steps.Expectation(text=text, url=url)
    return steps.Expectation(url=url) if url else None


def extraction(drafts: Sequence[Draft], binder: Binder, answer: str) -> steps.Extract | None:
    """A code that the page gave, if the model's answer repeats it or the page calls it a reference."""
    for line in (line for draft in drafts for page in draft.readings for line in page.lines[:20]):
        for found in _REFERENCE.finditer(line):
            before = line[: found.start()]
            is_repeated = found[0] in _REFERENCE.findall(answer)
            if (
                is_repeated
                and not binder.mentions(found[0])
                and not any(found[0] in value for value in binder.variables.values())
            ):
                lead = generalised(before, binder).rpartition("*")[2].rpartition("}}")[2].lstrip(" .,;:)”\"'")
                if re.search(r"\w", lead) and (len(found[0]) > 4 or _NAMES_REFERENCE.search(before)):
                    tail = re.match(
                        r"\s*\S?[^\W\d]*", generalised(line[found.end() :], binder).partition("*")[0].partition("{")[0]
                    )
                    after = " " * line[found.end() :].startswith(" ") + (tail[0] if tail else "")
                    return steps.Extract(
                        extract="reference", line=f"{lead}{' ' * before.endswith(' ')}*{after}".strip()
                    )
    return None


def _is_sentence(line: str, marked: set[str]) -> bool:
    """A column headed "Created", or a link to "Recently added", is not the application speaking."""
    return line in marked or (
        len(line.split()) <= 25
        and bool(re.search(r"[.!]$|succe|thank|\bwas\b|\bbeen\b|^\W*(saved|done)\b", line, re.IGNORECASE))
    )


def _changed_path(drafts: Sequence[Draft], binder: Binder) -> str:
    before, after = (unquote(urlsplit(url).path) for url in (drafts[0].deeds[0].location, drafts[-1].location_after))
    if not after or before == after:
        return ""
    return "*" + "/".join(
        "*" if re.search(r"\d", part) or binder.mentions(part) else escape(part) for part in after.split("/")
    )
