"""Brings a format 1 script to the current format, as it is read. The file itself stays as it is."""

from typing import Any

from handrail.rpa.script.templates import is_lone_placeholder

Json = dict[str, Any]
_ACTIVATING = ("click", "press", "dialog")
_TRUE = ("true", "yes", "on", "y", "t", "1")


def migrated(script: Json) -> Json:
    """Return a script's data in format 2. What makes no sense is passed on, for validation to name."""
    if str(script.get("format")) != "1":
        return script
    migrated = script | {"format": 2}
    for section in ("setup", "steps"):
        if isinstance(steps := script.get(section), list) and all(isinstance(step, dict) for step in steps):
            migrated[section] = _steps(steps)
    return migrated


def _steps(old: list[Json]) -> list[Json]:
    new: list[Json] = []
    for step in map(dict, old):
        if isinstance(step.get("expect"), dict):
            marked = [other for other in new if _is_set(other.get("commit"))]
            activating = [other for other in new if other.keys() & _ACTIVATING]
            commit = (marked or activating or new or [{}])[-1]
            if activating and not any(other is activating[-1] for other in marked):
                commit = commit if _is_followed_by_activation(old, len(new)) else activating[-1]
            step["expect"] = _expectation(dict(step["expect"]), commit)
            if step == {"expect": {}} and "save" in commit:
                continue
        new.append(step)
    return new


def _is_followed_by_activation(steps: list[Json], place: int) -> bool:
    return any(step.keys() & _ACTIVATING for step in steps[place:])


def _expectation(expected: Json, commit: Json) -> Json:
    """The flags that told what a rejection looks like move to the commit, as what became of its form and request."""
    whole, accepted, leaves, keeps = (
        _is_set(expected.pop(name, "")) for name in ("whole", "accepted", "leaves", "keeps")
    )
    usual, text = expected.pop("despite", ()), expected.get("text")
    if leaves or keeps:
        commit["form"] = "gone" if leaves else "kept"
    if whole and isinstance(text, str):
        expected["record" if is_lone_placeholder(text) else "line"] = expected.pop("text")
    if accepted:
        commit["save"] = {"request": "*"}
        if isinstance(usual, list) and usual and not text:  # A good row says this, so it must not count as unforeseen.
            expected["text"] = usual[-1]
    return expected


def _is_set(flag: object) -> bool:
    return str(flag).lower() in _TRUE
