"""The JavaScript that runs in pages, joined from the files in js/."""

from pathlib import Path


def _join(folder: str, *names: str) -> str:
    root = Path(__file__).parents[1] / "js" / folder
    return "\n".join((root / f"{name}.js").read_text(encoding="utf-8") for name in names)


_TRACKER_KEY = "Symbol.for('handrail')"
_TRACKER = _join("tracker", "causes", "timers", "requests", "messages", "motion", "handoffs", "settle")

TRACKER = f"window[{_TRACKER_KEY}] ? window[{_TRACKER_KEY}].adopt() : (() => {{ 'use strict';\n{_TRACKER}\n}})()"
"""The script that follows a page's work. It runs in the page's world, so it is trusted only for how long we wait."""

_ISOLATED = _join(
    "isolated",
    *("tree", "describe", "native", "secrets"),
    *("controls", "regions", "finding", "recording", "operate", "lists", "page"),
)

INSTALL = (
    f"function (key) {{ 'use strict'; if (globalThis[key]) return; const api = globalThis[key] = {{}};\n{_ISOLATED}\n}}"
)
"""The function that defines js/isolated in our world, which shares the page's elements and none of its scripts."""
CALL = "function (key, name, ...args) { return globalThis[key][name](this, ...args); }"


def tracker_call(name: str, argument_json: str) -> str:
    return f"window[{_TRACKER_KEY}]?.{name}({argument_json})"
