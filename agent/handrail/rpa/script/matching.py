"""Whether a request is the one that a script names, and whether it carries a row's values."""

import html
import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal
from urllib.parse import unquote, unquote_plus, urlsplit

from handrail.rpa.script.parsing import letters, read_boolean, read_date, read_number
from handrail.rpa.script.templates import Placeholder, items_of, parse, placeholders, render
from handrail.safety.request_filter import without_markup
from handrail_drivers.requests import Request

ERROR_KEY = re.compile(r"(^|\.)(user)?errors?$", re.IGNORECASE)
"""The key under which JSON-RPC, GraphQL and most other JSON APIs report a failure."""
STATUS_KEYS = ("code", "errcode", "errno", "status")
OUTCOME_KEYS = (*STATUS_KEYS, "id", "data", "result")
"""Where a JSON answer shows its outcome by being empty or not, as with `code: 0` and `id: null`."""
_NUMBER = r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*"


def is_named_by(request: Request, name: str, *, any_operation: bool = False) -> bool:
    """Return whether a request is `METHOD PATH [OPERATION]`. A variable in the path stands for any text here."""
    method, path, operation = [*name.split(" "), "", ""][:3]
    if name == "*":
        return request.may_write and request.kind != "socket"
    is_same_operation = any_operation or not operation or operation == request.operation
    return method.upper() == request.method and is_same_operation and is_at(request.url, path)


def is_at(url: str, path: str, values: Mapping[str, str] | None = None) -> bool:
    """Return whether an address has this path, below any prefix. `*` is any text within one segment."""
    parts = urlsplit(url)
    pieces = [
        "[^/]*".join(map(re.escape, unquote(part).split("*"))) if isinstance(part, str) else _segment(part, values)
        for part in parse(path)
    ]
    address = unquote(parts.path) or "/"
    address = f"//{parts.hostname}{address}" if path.startswith("//") else address
    return not path or bool(
        re.search(("" if path.strip("/*") else "^") + "".join(pieces) + "$", address, re.IGNORECASE)
    )


def _segment(placeholder: Placeholder, values: Mapping[str, str] | None) -> str:
    return ".+" if values is None else re.escape(values[placeholder.name])


def values_at(request: Request, name: str) -> list[str]:
    """Return what a request has in a field. Failing that name, a number in it may be another record's id."""
    exact = "".join(".*" if part == "*" else re.escape(part) for part in re.split(r"(\*)", name))
    for pattern in (exact, re.sub(r"\d{2,}|(?<=[-_])\d", r"\\d+", exact)):
        if found := [value for field, value in request.fields if re.fullmatch(pattern, field)]:
            return found
    return []


def carries(sent: list[str], template: str, values: Mapping[str, str], kind: str, codes: Collection[str] = ()) -> bool:
    """Return whether a field's values hold what the template gives for a row.

    Args:
        sent: The field's values. A list has several, and a field that was left out has none.
        template: What the script says of the field. A `*` beside a variable is any text.
        values: The row.
        kind: The kind of the template's variable.
        codes: The `value` attributes of the options that were chosen for that variable.
    """
    wanted = render(template, values)
    if kind == "boolean":
        return any(read_boolean(value) is not False for value in sent) == (wanted == "yes")
    if codes and all(code in sent or (not code and not sent) for code in codes):
        return True
    if template.startswith("*") and template.endswith("*"):
        parts = [render(part, values) for part in template.strip("*").split("*")]
        return any(all(_holds(value, part) for part in parts) for value in sent or [""])
    if separator := next((found.argument for found in placeholders(template) if found.filter == "list"), ""):
        items = [item for value in sent for item in (value, *re.split(r"[,;\n]", value), *value.split())]
        return all(any(is_same(one, item) for item in items) for one in items_of(wanted, separator))
    return any(is_same(wanted, value, kind) for value in sent or [""])


def is_same(wanted: str, sent: str, kind: str = "text") -> bool:
    """Return whether two texts are one value, whatever their spacing, case, markup or way of writing a number."""
    if _plain(wanted) in (_plain(sent), _plain(html.unescape(sent)), _plain(without_markup(sent))):
        return True
    if kind.startswith("date"):
        return len(dates := {*read_date(wanted).values()}) == 1 and dates == {*read_date(sent).values()}
    is_code = kind != "number" and re.match(r"0\d|\+", wanted)
    return not is_code and is_same_number(wanted, sent)


def is_same_number(wanted: str, found: str) -> bool:
    """Return whether two texts are surely one number. 1.5 is 1,50, but 1,234 may not be 1.234."""
    ours, theirs = ({mark: Decimal(plain) for mark, plain in read_number(text).items()} for text in (wanted, found))
    if len({*ours.values()}) == 1 and len({*theirs.values()}) == 1:
        return {*ours.values()} == {*theirs.values()}
    agree = [ours[mark] == theirs[mark] for mark in ours.keys() & theirs.keys()]
    return any(agree) if len({*ours.values()}) == 1 else bool(agree) and all(agree)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _holds(text: str, part: str) -> bool:
    """A value within a longer text, such as a query, may be escaped in any way. So only its letters count.

    A number must be there whole, with its sign and its point.
    """
    unescaped = re.sub(r"\\u([0-9a-fA-F]{4})|\\[nrt]", lambda found: chr(int(found[1] or "20", 16)), text)
    forms = (text, unescaped, unquote_plus(text), html.unescape(text), without_markup(text))
    if re.fullmatch(_NUMBER, part):
        return any(is_same(part, number) for form in forms for number in re.findall(_NUMBER, form))
    return any(letters(_plain(part)) in letters(_plain(form)) for form in forms)
