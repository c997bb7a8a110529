"""Draws an outcome check from what the page said after a commit, in a form that holds for other rows."""

import calendar
import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from handrail.rpa.compiler.binding import Binder, is_everyday, without
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.script import steps, wording
from handrail.rpa.script.templates import Placeholder, escape, has_words, parse
from handrail_drivers.elements import PageSnapshot

LONGEST = 160
LONGEST_KEY = 40
MOST_USUAL_LINES = 10
_CALENDAR = {
    name.casefold()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for name in names
}
_WORD = re.compile(rf"{wording.LETTER}+(?:[-.,:/@_]{wording.LETTER}+)*")
_DETAIL = re.compile(
    r"(?<=\()[^(){}]*(?=\))|(?<=[“„«「])[^“”„«»「」{}]*(?=[”“»」])|(?<=\")\w[^\"{}]*(?=\")"
    r"|(?:(?<=\b(?:to|by|in|at|of) )|(?<=\bfor ))[A-Z]\w*(?: [A-Z]\w*)*"
)
"""What the application adds of its own: an aside in brackets, or a name in quotes or as in "assigned to Bob"."""
_SPEAKS = re.compile(r"[.!]$|succe|thank|\bwas\b|\bbeen\b|^\W*(saved|done)\b|\w saved\b", re.IGNORECASE)
_LATER_CLAUSES = re.compile(r"(\}\}[^{}]*?[^\W\d]{4})\*?(?:[,;] |[.!] [A-Z]).*")
"""What follows once a value has been spoken of, such as a state or a day, may differ for other rows."""
_CODE = rf"(?:{wording.LETTER}|[_-])"
_REFERENCE = re.compile(rf"(?<!{_CODE})(?={_CODE}*\d){_CODE}{{3,}}")
_NAMES_REFERENCE = re.compile(r"confirm|reference|\bref\b|receipt|ticket|\bid\b|number|\bno\b|#", re.IGNORECASE)


def generalised(line: str, binder: Binder) -> str:
    """Text variables stay. Whatever else may differ from row to row, or be written otherwise, becomes `*`."""
    probe = Binder(binder.variables)  # a message is no proof that a variable was entered
    own_words = {word for value in binder.variables.values() for word in re.findall(r"\w{2,}", value.casefold())}

    def general_word(found: re.Match[str]) -> str:
        word = found[0]
        is_code = re.search(r"\d", word) or (len(word) > 2 and word.isupper())
        varies = is_code or word.casefold() in _CALENDAR or word.casefold() in own_words
        return "*" if varies and not wording.praises(word) else word

    pieces = []
    for part in parse(probe.within(" ".join(line.split()), shortest=2)):
        if isinstance(part, str):
            pieces.append(escape(_WORD.sub(general_word, without(part, binder.details, "*"))))
        else:
            pieces.append(str(Placeholder(part.name)) if _is_shown_as_given(part.name, binder) else "*")
    text = _DETAIL.sub("*", "".join(pieces))
    for counted in re.findall(r"(?<![\w#-])\d+ ([a-z]{3,}?)s?\b", line):  # "1 item", or "2 items"
        text = re.sub(rf"(?<=\* ){counted}s?\b", f"{counted}*", text)
    return re.sub(r"\*(?:[^\w{}]*\*)+", "*", text).strip()


def _is_shown_as_given(name: str, binder: Binder) -> bool:
    """A long text may be cut short, a number may gain separators, and an everyday word may be the page's own."""
    value = binder.variables[name]
    is_quantity = re.fullmatch(r"-?[1-9]\d{0,2}", value)
    is_short_line = len(value) <= LONGEST_KEY and "\n" not in value
    return binder.kinds.get(name) == "text" and is_short_line and not (is_quantity or is_everyday(value))


def expectation(drafts: Sequence[Draft], binder: Binder) -> steps.Expectation | None:
    """From a commit and any dialogs that followed it. The best evidence is praise, and then the row's own key."""
    pages = [page for draft in drafts for page in draft.readings]
    if praise := _praise(pages, binder):
        line, text = praise
        has_more_to_say = wording.complaints(line, binder.variables.values()) - wording.complaints(text)
        return steps.Expectation(text=text, despite=(generalised(line, binder),) if has_more_to_say else ())
    text, url, usual = _other_evidence(pages, binder), _changed_path(drafts, binder), _usual_lines(pages, binder)
    if text or url:
        return steps.Expectation(text=text, whole=bool(text), url=url, despite=usual)
    passing = [generalised(line, binder) for page in pages for line in page.gone]
    usual = tuple(dict.fromkeys((*usual, *filter(has_words, passing))))
    return steps.Expectation(accepted=True, despite=usual) if drafts[0].wrote else None


def _praise(pages: list[PageSnapshot], binder: Binder) -> tuple[str, str] | None:
    """The line that best says that all went well, and the text to expect for it."""
    values = binder.variables.values()
    alerts = [" ".join(page.dialog.split()) for page in pages if page.dialog and not page.dialog.endswith("?")]
    marked = {*alerts, *(line for page in pages for line in (*page.messages, *page.gone))}
    lines = [*(line for page in pages for line in (*page.lines, *page.gone)), *alerts]
    praise = [line for line in lines if wording.praises(line, values) and _is_sentence(line, marked)]
    for line in sorted(praise, key=lambda line: (line not in marked, not binder.mentions(line))):
        sentences = re.split(r"(?<=[.!])\s+(?=[A-Z])", line)
        is_cut_in_a_value = any(value in line and all(value not in part for part in sentences) for value in values)
        sentence = line if is_cut_in_a_value else next((x for x in sentences if wording.praises(x, values)), line)
        if len(text := generalised(sentence, binder)) <= LONGEST and wording.praises(text):
            return line, text
    return None


def _other_evidence(pages: list[PageSnapshot], binder: Binder) -> str:
    """A notice, or else the row's key as in a list that has grown, or else any line that is new."""
    values = binder.variables.values()
    keys = [str(Placeholder(name)) for name, value in binder.variables.items() if len(value) > 2]
    notices: list[str] = []
    others: list[str] = []
    listed, with_key = [], []
    for page, line in [(one, line) for one in pages for line in one.lines if line not in one.errors]:
        text = _LATER_CLAUSES.sub(r"\1*", generalised(line, binder))
        shown = [key for key in keys if key in text]
        is_bare = not wording.has_own_words(line, values) and (text.startswith(tuple(keys)) or not has_words(text))
        if line in page.records or is_bare:
            listed += shown
        if len(text) <= LONGEST:
            with_key += [text] * bool(shown)
            if has_words(text) and not wording.complaints(line, values):
                (notices if line in page.messages else others).append(text)
    # On the record's own page, a word or two that is marked as a status is a state, such as "In stock".
    if (listed or with_key) and any(page.lines and not page.fields for page in pages):
        notices = [text for text in notices if text in with_key or len(text.split()) > 2]
    return next(iter([*notices, *sorted(listed, key=keys.index), *with_key, *others]), "")


def _usual_lines(pages: list[PageSnapshot], binder: Binder) -> tuple[str, ...]:
    """What would be taken for a complaint, such as "Not paid", though the recorded row went well."""
    values = binder.variables.values()
    alarming = []
    for page in pages:
        for line in (*page.lines, *page.gone):
            text = generalised(line, binder)
            hides_a_denial = wording.denials(line, values) - wording.denials(text)  # as the "No." of "(No. 12)"
            if line not in page.errors and (line in page.red or wording.complaints(line, values) or hides_a_denial):
                alarming.append(text)
    return tuple(dict.fromkeys(filter(has_words, alarming)))[:MOST_USUAL_LINES]


def extraction(drafts: Sequence[Draft], binder: Binder, answer: str) -> steps.Extract | None:
    """A code that the page gave and that the model's answer repeats."""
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
    """A `*` between the steady words on either side of a code. Empty if none lead up to it."""
    lead = re.split(r"\*|\}\}", generalised(before, binder))[-1].lstrip(" .,;:)”\"'")
    steady_after = re.split(r"\*|\{", generalised(after, binder))[0]
    tail = re.findall(r"\S?[^\W\d]*", steady_after)[0]
    gap_before, gap_after = " " * before.endswith(" "), " " * after.startswith(" ")
    return f"{lead}{gap_before}*{gap_after}{tail}".strip() if re.search(r"\w", lead) else ""


def _is_sentence(line: str, marked: set[str]) -> bool:
    """A column headed "Created", or a link to "Recently added", is not the application speaking."""
    return line in marked or (len(line.split()) <= 25 and bool(_SPEAKS.search(line)))


def _changed_path(drafts: Sequence[Draft], binder: Binder) -> str:
    before, after = (unquote(urlsplit(url).path) for url in (drafts[0].deeds[0].location, drafts[-1].location_after))
    if not after or before == after:
        return ""
    return "*" + "/".join(
        "*" if re.search(r"\d", part) or binder.mentions(part) else escape(part) for part in after.split("/")
    )
