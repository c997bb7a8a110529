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


async def enter_whole(tab: Tab, text: str) -> bool:
    """Set such a field from a text like 2026-03-15, of which its keys would make nonsense. Says whether it did."""
    if time := _TIME.fullmatch(text):
        hour = int(time[1]) % 12 + 12 * (time[3] in "pP") if time[3] else int(time[1])
        text = f"{hour:02}{time[2]}"
    if time or _STANDARD.fullmatch(text):
        tab.has_whole_value = bool(await (await focused(tab)).call("setWholeValue", text))
        return tab.has_whole_value
    if _LOCAL_DATE.fullmatch(text) and await (await focused(tab)).call("hasParts"):
        await devices.tap(
            tab, parse_keys(["Left"] * MAX_PARTS)
        )  # A click may have focused the last part.
    return False


async def leave_whole(tab: Tab) -> None:
    """After a whole value, Tab means the next field and not the next part of this one."""
    field = await focused(tab)
    for _ in range(MAX_PARTS):
        await devices.tap(tab, [key_for("\t")])
        if not await field.call("hasFocus"):
            return
