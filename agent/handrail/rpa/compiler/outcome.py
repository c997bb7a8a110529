"""Draws an outcome check from what the page said after a save, in a form that holds for other rows."""

import calendar
import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from handrail.rpa.compiler import wording
from handrail.rpa.compiler.binding import Binder, is_everyday, without
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.script import steps
from handrail.rpa.script.templates import ANY_NUMBER, LETTER, Placeholder, escape, has_words, parse, placeholders
from handrail_drivers.elements import PageSnapshot

LONGEST = 200
LONGEST_KEY = 60
A_FEW_LINES = 12
MOST_MESSAGES = 4
_CALENDAR = {
    name.casefold()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for name in names
}
_WORD = re.compile(rf"{LETTER}+(?:[-.,:/@_]{LETTER}+)*")
_DETAIL = re.compile(
    r"(?<=\()[^(){}]*(?=\))|(?<=[“„«「])[^“”„«»「」{}]*(?=[”“»」])|(?<=\")\w[^\"{}]*(?=\")|(?<=\s')\w[^'{}]*(?=')"
    r"|(?:(?<=\b(?:to|by|in|at|of) )|(?<=\bfor ))[A-Z]\w*(?: [A-Z]\w*)*"
)
"""What the application adds of its own: an aside in brackets, or a name in quotes or as in "assigned to Bob"."""
_SENTENCE = re.compile(r"[.!。]$|succe|thank|\bwas\b|\bbeen\b|^\W*(saved|done)\b|\w saved\b", re.IGNORECASE)
_LATER_CLAUSES = re.compile(r"(\}\}[^{}]*?[^\W\d]{4})\*?(?:[,;] |[.!] [A-Z]).*")
"""What follows once a value has been spoken of, such as a state or a day, may differ for other rows."""
_CODE = rf"(?:{LETTER}|[_-])"
_REFERENCE = re.compile(rf"(?<!{_CODE})(?={_CODE}*\d){_CODE}{{3,}}")
_NAMES_REFERENCE = re.compile(r"confirm|reference|\bref\b|receipt|ticket|\bid\b|number|\bno\b|#", re.IGNORECASE)


def generalised(line: str, binder: Binder) -> str:
    """Return a line as a template. Text variables and counts stay, ids become `{{#}}`, and other data becomes `*`."""
    probe = Binder(binder.variables)  # a message is no proof that a variable was entered
    own_words = {word for value in binder.variables.values() for word in re.findall(r"\w{3,}", value.casefold())}

    def general_word(found: re.Match[str]) -> str:
        word = found[0]
        if word.isdecimal():
            return word if _is_count(found) else ANY_NUMBER
        if serial := re.fullmatch(r"([A-Za-z]+[-_/]?)\d+", word):
            return serial[1] + ANY_NUMBER if word.casefold() not in own_words else "*"
        is_own = word.casefold() in own_words and found.start() > 0
        is_data = word[0].isupper() and (word.casefold() in _CALENDAR or is_own)
        return "*" if re.search(r"\d", word) or (is_data and not wording.praises(word)) else word

    pieces = []
    for part in parse(probe.within(" ".join(line.split()), shortest=2)):
        if isinstance(part, str):
            pieces.append(_WORD.sub(general_word, escape(without(part, binder.details, "*"))))
        else:
            pieces.append(str(Placeholder(part.name)) if _is_shown_as_given(part.name, binder) else "*")
    text = _DETAIL.sub("*", "".join(pieces).replace(f"({ANY_NUMBER})", "(*)"))
    for counted in re.findall(r"(?:\*|#\}\}) ([a-z]{3,}?)s?\b", text):  # "1 item", or "2 items"
        text = re.sub(rf"(?<=[*}}] ){counted}s?\b", f"{counted}*", text) if wording.COUNTED.match(counted) else text
    text = re.sub(r"(#\}\} [^\W\d]{3,})s\b", r"\1*", text)  # Any other plural after a number.
    return re.sub(r"\*(?:[^\w{}]*\*)+", "*", text).strip()


def _is_count(number: re.Match[str]) -> bool:
    """A small number that leads the line or a counted word, or that follows a colon, says how much was stored."""
    before, after = number.string[: number.start()], number.string[number.end() :]
    if int(number[0]) > 9 or wording.NAMES_AN_ID.search(before):
        return number[0] == "0"
    is_counting = bool(wording.COUNTED.match(after.lstrip())) or (not before.strip() and after.startswith(" "))
    return is_counting or number[0] == "0" or (number[0] == "1" and before.rstrip().endswith(":"))


def _is_shown_as_given(name: str, binder: Binder) -> bool:
    """A long text may be cut, a number may gain separators, and an everyday word may be the page's own."""
    value = binder.variables[name]
    is_short_line = len(value) <= LONGEST_KEY and "\n" not in value
    return (
        binder.kinds.get(name) == "text"
        and is_short_line
        and not (re.fullmatch(r"-?[1-9]\d{0,2}", value) or is_everyday(value))
    )


def expectation(drafts: Sequence[Draft], binder: Binder) -> steps.Expectation | None:
    """Return the check for a commit and any dialogs that followed it, or None if the page gave nothing to go by.

    A message comes first. Failing that, a save whose answer says that it worked needs no more than its key in a list.
    """
    pages, saves = [page for draft in drafts for page in draft.readings], drafts[0].step.save
    is_answer_telling = bool(saves) and all(save.status != 200 or save.answer is not None for save in saves)
    stays = not drafts[0].navigated
    if texts := _messages(pages, binder, is_needed=not is_answer_telling, is_same_page=stays):
        return steps.Expectation(line=texts if len(texts) > 1 else texts[0])
    keys = [str(Placeholder(name)) for name, value in binder.variables.items() if len(value) > 2]
    lines = [
        (page, line, generalised(line, binder)) for page in pages for line in page.lines if line not in page.errors
    ]
    listed = [
        key
        for key in keys
        for page, line, text in lines
        if key in text and (line in page.records or not has_words(text))
    ]
    if listed or is_answer_telling:
        return steps.Expectation(record=listed[0]) if listed else None
    said = [(line in page.headings, text) for page, line, text in lines if line not in page.records and _is_fit(text)]
    best = sorted(said, key=lambda pair: (not placeholders(pair[1]), not pair[0]))
    url = _changed_path(drafts, binder)
    return (
        steps.Expectation(line=_LATER_CLAUSES.sub(r"\1*", best[0][1]) if best else "", url=url) if best or url else None
    )


def is_silent(drafts: Sequence[Draft], binder: Binder) -> bool:
    """Return whether a commit brought no message and, if it led back to its own page, no new words at all."""
    pages = [page for draft in drafts for page in draft.readings]
    if any(page.messages or page.errors or page.gone or page.dialog for page in pages):
        return False
    words = (has_words(generalised(line, binder)) for page in pages for line in page.lines if line not in page.records)
    return not drafts[0].navigated or bool(_changed_path(drafts, binder)) or not any(words)


def _is_fit(text: str) -> bool:
    return len(text) <= LONGEST and has_words(text) and not re.fullmatch(r"[a-z]+(_[a-z]+)+", text)  # an icon's name


def _messages(pages: list[PageSnapshot], binder: Binder, *, is_needed: bool, is_same_page: bool) -> tuple[str, ...]:
    """Return the lines in which the application best says that all went well. Of several, a row may get only some."""
    values = binder.variables.values()
    alerts = [" ".join(page.dialog.split()) for page in pages if page.dialog and not page.dialog.endswith("?")]
    errors = {line for page in pages for line in page.errors} - {line for page in pages for line in page.successes}
    good = {*alerts, *(line for page in pages for line in page.successes)}
    marked = {*good, *(line for page in pages for line in (*page.messages, *page.gone))}
    staying = {*alerts, *(line for page in pages for line in page.lines)}
    records = {line for page in pages for line in page.records} - marked
    lines, ranked = list(dict.fromkeys([*(line for page in pages for line in (*page.lines, *page.gone)), *alerts])), []
    for line in lines:
        text, is_sentence = _LATER_CLAUSES.sub(r"\1*", generalised(line, binder)), bool(_SENTENCE.search(line))
        is_praise = wording.praises(line, values) and (line in marked or is_sentence)
        # On a record's own page, a few words that are marked as a status are its state, such as "In stock".
        is_remark = (
            is_sentence or (is_same_page and is_needed) or ((is_same_page or is_needed) and len(line.split()) > 1)
        )
        # A line of the record's history tells of this row's changes. Where the answer says enough, it is not risked.
        is_history = text.count("*") + text.count(ANY_NUMBER) > 3 or (
            line not in marked
            and len(lines) > A_FEW_LINES
            and (binder.mentions(line) or lines.index(line) > A_FEW_LINES)
        )
        is_history |= line not in staying and not (is_praise or is_sentence)  # such as a spinner's or an editor's text
        is_usable = _is_fit(text) and line not in errors | records and not wording.UNDER_WAY.search(line)
        if is_usable and (is_praise or (line in marked and is_remark)) and (is_needed or not is_history):
            varies = len(placeholders(text)) > 1 or text.count("*") > 1
            ranked.append(((line not in marked, not is_praise, line not in good, varies), text))
    best = min((rank for rank, _ in ranked), default=None)
    texts = tuple(dict.fromkeys(text for rank, text in ranked if rank == best))
    return texts[:MOST_MESSAGES] if best and not any(best[:2]) else texts[:1]


def extraction(drafts: Sequence[Draft], binder: Binder, answer: str) -> steps.Extract | None:
    """Return the step for a code that the page gave and that the model's answer repeats."""
    repeated = set(_REFERENCE.findall(answer))
    for line in (line for draft in drafts for page in draft.readings for line in page.lines[:20]):
        for found in _REFERENCE.finditer(line):
            code, before, after = found[0], line[: found.start()], line[found.end() :]
            is_own = binder.mentions(code) or any(code in value for value in binder.variables.values())
            is_reference = len(code) > 4 or _NAMES_REFERENCE.search(before)
            if code in repeated and is_reference and not is_own and (text := _around(before, after, binder)):
                return steps.Extract(extract="reference", line=text)
    return None


def _around(before: str, after: str, binder: Binder) -> str:
    """Return a `*` between the steady words on either side of a code, or nothing if none lead up to it."""
    lead = re.split(r"\*|\}\}", generalised(before, binder))[-1].lstrip(" .,;:)”\"'")
    steady_after = re.split(r"\*|\{", generalised(after, binder))[0]
    tail = re.findall(r"\S?[^\W\d]*", steady_after)[0]
    gap_before, gap_after = " " * before.endswith(" "), " " * after.startswith(" ")
    return f"{lead}{gap_before}*{gap_after}{tail}".strip() if re.search(r"\w", lead) else ""


def _changed_path(drafts: Sequence[Draft], binder: Binder) -> str:
    before, after = (unquote(urlsplit(url).path) for url in (drafts[0].actions[0].location, drafts[-1].location_after))
    if not after or before == after:
        return ""
    return "*" + "/".join(
        "*" if re.search(r"\d", part) or binder.mentions(part) else escape(part) for part in after.split("/")
    )
