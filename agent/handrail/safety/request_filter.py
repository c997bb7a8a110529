"""Makes a request fit to store. Bodies and addresses carry tokens and passwords, so most values are dropped."""

import html
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from handrail_drivers.elements import ElementInfo
from handrail_drivers.requests import Request, Response

HIDDEN = "*"
"""Stands for a value, or a part of one, that was not kept."""
MOST_FIELDS = 400
MOST_KNOWN = 300
SHORTEST_PART = 4

_TOKEN = re.compile(r"(?=[\w-]*\d)(?=[\w-]*[A-Za-z])(?:[A-Za-z0-9]{16,}|[0-9a-fA-F-]{32,})[\w-]*|;[^/]*")
_FLAGS = ("", "true", "false", "on", "off", "0", "1")
_OAUTH_TOKEN = re.compile(r"(?<=[?&#])(?:access|id|refresh)_token=[^&#\s]*&?")


def without_tokens(address: str) -> str:
    """Return a page's address without the tokens that an OAuth login leaves in it."""
    return _OAUTH_TOKEN.sub("", address)


def without_markup(text: str) -> str:
    """Return the text of an HTML fragment, as a rich text editor sends it."""
    return html.unescape(re.sub(r"<[^<>]*>", " ", text))


def _essence(text: str) -> str:
    """What stays the same when a page trims, cases or punctuates a value, or puts a date's parts in another order."""
    if re.fullmatch(r"[\d\W]+", text):
        number = re.sub(r"[.,]0*$", "", re.sub(r"(?<=[.,]\d)0$", "", text.strip()))
        parts = re.findall(r"\d+", number)
        return " ".join(sorted(part.lstrip("0") for part in parts)) if len(parts) == 3 else "".join(parts) or text
    return re.sub(r"[\W_]+", "", text).casefold()


class RequestFilter:
    """Keeps a request's field names, and only the values that are a variable's or that a control has shown."""

    def __init__(self, variables: Iterable[str]) -> None:
        self._variables = {_essence(value): value for value in variables if value}
        self._shown: dict[str, str] = {}
        self._choices: set[str] = set()
        self._field_names: set[str] = set()

    def note_control(self, control: ElementInfo) -> None:
        """Note what a control shows. A password field shows nothing."""
        if control.input == "password":
            return
        own = [*control.shown, *control.code.split("\n"), *[control.name] * (control.kind == "toggle")]
        self.note_shown([*own, *control.pieces, *(piece.text for piece in control.record)])
        if control.kind not in ("press", "other"):
            self._choices.update(map(_essence, own))
            self._field_names.add(control.id)

    def note_shown(self, texts: Iterable[str]) -> None:
        self._shown |= {_essence(text): text for text in texts if text.strip()}
        for oldest in list(self._shown)[:-MOST_KNOWN]:
            del self._shown[oldest]

    def request(self, request: Request, *, is_login: bool = False) -> Request:
        """Return the request as it may be stored. Of a login, only the values of variables are kept."""
        known = self._variables if is_login else self._shown | self._variables
        fields = [(self._name(name), _kept(value, known)) for name, value in request.fields]
        if len(fields) > MOST_FIELDS:
            fields = [field for field in fields if field[1] not in (HIDDEN, *_FLAGS)][:MOST_FIELDS]
        is_chosen = _essence(request.operation) in self._choices | self._variables.keys()  # as a payment's `method` is
        changes = {"url": self._address(request.url), "operation": "" if is_chosen else request.operation}
        return request.model_copy(update=changes | {"fields": tuple(fields)})

    def response(self, response: Response) -> Response:
        shape = response.shape and {_TOKEN.sub(HIDDEN, key): mark for key, mark in response.shape.items()}
        return response.model_copy(update={"redirect": self._address(response.redirect), "shape": shape})

    def _name(self, name: str) -> str:
        """Some applications send their token as a field's name."""
        return name if name in self._field_names else _TOKEN.sub(HIDDEN, name)

    def _address(self, url: str) -> str:
        parts = urlsplit(url)
        path = _TOKEN.sub(lambda found: found[0] if _essence(found[0]) in self._variables else HIDDEN, parts.path)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2], path=path, query="", fragment="").geturl()


def _kept(value: str, known: dict[str, str]) -> str:
    if value in _FLAGS or _essence(value) in known:
        return value
    if "<" in value and (text := known.get(_essence(without_markup(value)))):
        return text
    parts = [text for text in known.values() if len(text) >= SHORTEST_PART and text in value]
    return HIDDEN.join(["", *parts, ""]) if parts else HIDDEN
