"""Reads a request's query and body as named fields, and a JSON response as its shape."""

import contextlib
import email.parser
import email.policy
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from handrail_drivers.browser.session.addresses import without_userinfo
from handrail_drivers.requests import Request

MOST_FIELDS = 5000
MOST_KEYS = 40
SHAPE_DEPTH = 3
Field = tuple[str, str]

_OPERATION_FIELD = re.compile(r"operationName|method|_?action|(\w+_)?route|op|cmd|do")
_OPERATION = re.compile(r"[A-Za-z_/][A-Za-z_./:*-]{0,80}")
_TEXT_TYPES = re.compile(r"^$|^text/|json|xml|urlencoded|graphql|^multipart/")
_OUTCOME_KEYS = ("status", "result", "outcome", "code")
_GOOD_OUTCOMES = ("ok", "success", "200")


def read_request(
    method: str,
    url: str,
    kind: Literal["document", "script", "beacon", "socket"],
    content_type: str,
    body: bytes | None,
) -> Request:
    """Return the request with its fields. `body` is None if the browser has one that it cannot show, as for a file."""
    parts = urlsplit(without_userinfo(url))
    is_binary = body is None or bool(body and not _TEXT_TYPES.search(content_type))
    sent, has_file = ([], True) if body is None or is_binary else _body_fields(content_type, body)
    pairs = [*parse_qsl(parts.query, keep_blank_values=True), *sent]
    fields = tuple(islice((field for name, value in pairs for field in _unpacked(name, value)), MOST_FIELDS))
    fields = tuple((_printable(name), _printable(value)) for name, value in fields)
    named = (re.sub(r"(?<=/)v?\d+\b", "*", value) for name, value in fields if _OPERATION_FIELD.fullmatch(name))
    operation = next(filter(_OPERATION.fullmatch, named), "")
    address = parts._replace(query="", fragment="").geturl()
    return Request(method=method, url=address, kind=kind, operation=operation, fields=fields, has_file=has_file)


def _printable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode()


def _body_fields(content_type: str, body: bytes) -> tuple[list[Field], bool]:
    """Return the fields, and whether a file is among them. A file's value is its name."""
    if content_type.startswith("multipart/form-data"):
        head = f"Content-Type: {content_type}\r\n\r\n".encode()
        fields, has_file = [], False
        for part in email.parser.BytesParser(policy=email.policy.HTTP).parsebytes(head + body).iter_parts():
            name, file = str(part.get_param("name", "", "content-disposition")), part.get_filename()
            content = part.get_payload(decode=True)
            is_text = file is None or (file == "blob" and part.get_content_subtype() == "json")
            fields.append((name, content.decode(errors="replace") if is_text and isinstance(content, bytes) else file))
            has_file |= bool(file) and not is_text
        return [(name, value or "") for name, value in fields], has_file
    text = body.decode(errors="replace")
    if re.match(r"[\w.%\[\]$:-]+=\S*\Z", text):
        return parse_qsl(text, keep_blank_values=True), False
    return [("", text)] if text else [], False


def _unpacked(name: str, value: str) -> Iterator[Field]:
    """A value that is JSON, perhaps after the digits with which a socket library starts it, gives its own fields."""
    packed = value if name else value.lstrip("0123456789")
    if packed.startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            inner = list(_flattened(name, json.loads(packed, parse_float=str)))
            yield from [(name, value), *inner] if name else inner  # a person may have typed it
            return
    yield name, value


def _flattened(name: str, data: Any) -> Iterator[Field]:
    if isinstance(data, dict) and data:
        for key, value in data.items():
            yield from _flattened(f"{name}.{key}" if name else key, value)
    elif isinstance(data, list) and data:
        for place, value in enumerate(data):
            yield from _flattened(f"{name}.{place}".lstrip(".") if isinstance(value, dict | list) else name, value)
    elif isinstance(data, str):
        yield from _unpacked(name, data) if name else [(name, data)]
    else:
        yield name, json.dumps(data) if isinstance(data, int) else ""


def shape_of(body: bytes) -> dict[str, str] | None:
    """Return the outer keys of a JSON body and any `error` further in, with no value but a flag. None if not JSON."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        return None
    if isinstance(data, list) and len(data) == 1:  # a batch of one call
        data = data[0]
    if not isinstance(data, dict):
        return {"": _mark("", data)}
    outer = ((key, _mark(key, value)) for key, value in islice(data.items(), MOST_KEYS))
    return {_printable(key): mark for key, mark in (*outer, *_errors(data, SHAPE_DEPTH))}


def _errors(data: dict[str, Any], depth: int, path: str = "") -> Iterator[Field]:
    """JSON-RPC, GraphQL and OData all report a failure under such a key, with the status 200."""
    for key, value in islice(data.items(), MOST_KEYS):
        if re.fullmatch(r"(user)?errors?", key, re.IGNORECASE):
            yield path + key, _mark(key, value)
        elif isinstance(value, dict) and depth > 1:
            yield from _errors(value, depth - 1, f"{path}{key}.")


def _mark(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    if key in _OUTCOME_KEYS and isinstance(value, str | int) and str(value).lower() in _GOOD_OUTCOMES:
        return "ok"
    return "*" if value or (key, value) == ("id", 0) else ""
