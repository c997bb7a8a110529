"""Date, time and colour fields, which take keys part by part in the order of the locale."""

import re

from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.isolated import focused
from handrail_drivers.browser.session.tab import Tab
from handrail_drivers.keys import key_for, parse_keys

MAX_PARTS = 8

_STANDARD = re.compile(r"\d{4}-(\d\d(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?|W\d\d)|#[0-9a-fA-F]{6}")
_TIME = re.compile(r"(\d\d?)(:\d\d(?::\d\d)?)\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_LOCAL_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{4}|\d{8}")


async def set_whole_value(tab: Tab, text: str) -> bool:
    """Set a focused date, time or colour field from a text like 2026-03-15. Returns whether it did.

    Typed key by key, such a text would land in the wrong parts of the field.
    """
    if time := _TIME.fullmatch(text):
        hour = int(time[1]) % 12 + 12 * (time[3] in "pP") if time[3] else int(time[1])
        text = f"{hour:02}{time[2]}"
    if time or _STANDARD.fullmatch(text):
        tab.has_whole_value = bool(await (await focused(tab)).call("setWholeValue", text))
        return tab.has_whole_value
    if _LOCAL_DATE.fullmatch(text) and await (await focused(tab)).call("hasParts"):
        # A click may have focused the last part.
        await devices.tap(tab, parse_keys(["Left"] * MAX_PARTS))
    return False


async def tab_out(tab: Tab) -> None:
    """Press Tab until the focus leaves the field, since one Tab only moves to the field's next part."""
    field = await focused(tab)
    for _ in range(MAX_PARTS):
        await devices.tap(tab, [key_for("\t")])
        if not await field.call("hasFocus"):
            return
