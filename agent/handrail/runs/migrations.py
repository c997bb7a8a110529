"""Brings the events of a format 1 journal to the current format, as they are read."""

from typing import Any

Json = dict[str, Any]


def from_format_1(event: Json) -> Json:
    """Return the event as format 2 has it. Format 1 kept no requests, so `effects.wrote` is all that tells of them."""
    if "aftermath" in event:
        event["result"] = event.pop("aftermath")
    if identity := (event.get("target") or {}).get("identity"):
        identity |= _locators(identity)
    if page := event.get("page"):  # The browser's complaint about a field was an error that is no line.
        page["invalid"] = [line for line in page.get("errors", ()) if line not in page.get("lines", ())]
    return event


def _locators(identity: Json) -> Json:
    """Format 1 counted a control's twins, and kept the texts that set it apart from them."""
    name, twins, apart = identity.get("name", ""), identity.get("twins", 0), identity.get("apart", ())
    named = {"role": identity["role"] if identity["kind"] in ("press", "other") else "", "name": name}
    tried = [named] if name and not twins else [named | {"within": text} for text in apart if name and text != name]
    if identity.get("id"):
        tried.append({"id": identity["id"], "code": identity.get("code", "") * (identity["role"] == "radio")})
    texts = identity.get("row") or (*identity.get("card", ()), *apart)
    return {
        "tried": tried,
        "tried_in_record": [named if name else {"role": identity["role"]}],
        "record": [{"text": text} for text in texts],
        "has_default_button": identity["kind"] == "text",
        "in_row": bool(identity.get("row")),
    }
