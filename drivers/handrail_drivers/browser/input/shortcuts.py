"""Emulates the browser's shortcuts for the address bar, history and tabs, since CDP input reaches only the page."""

from collections.abc import Sequence

from handrail_drivers.browser.options import BLANK
from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.addresses import typed_address, without_userinfo
from handrail_drivers.browser.session.tab import Tab
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.browser.ui.panel import Panel
from handrail_drivers.keys import Key
from handrail_sandbox.errors import ActionError

_SWITCH = {"Control+Tab": 1, "Control+PageDown": 1, "Control+Shift+Tab": -1, "Control+PageUp": -1}
_HISTORY = {"Alt+ArrowLeft": -1, "Alt+ArrowRight": 1, "Control+[": -1, "Control+]": 1}
_RELOAD = ("F5", "Control+r", "Control+F5", "Shift+F5", "Control+Shift+R")
_ADDRESS = ("Control+l", "Alt+d")
_NUMBERED = {f"Control+{number}": number - 1 for number in range(1, 9)} | {"Control+9": 1_000}
_MISSING = ("Control+f", "Control+p", "Control+Shift+T", "Control+=", "Control++", "Control+-")


def chord_of(keys: Sequence[Key]) -> str:
    """The canonical name of a key combination, such as `Control+Shift+Tab`. Cmd counts as Ctrl."""
    held = sorted({key.name.replace("Meta", "Control") for key in keys if key.is_modifier})
    return "+".join([*held, *(key.name for key in keys if not key.is_modifier)])


async def press(tabs: Tabs, tab: Tab, keys: Sequence[Key]) -> None:
    """Send keys to the page, then run the browser shortcut that they name unless the page prevented the default."""
    chord = chord_of(keys)
    is_ours = chord in (*_HISTORY, *_RELOAD, *_ADDRESS, *_NUMBERED, *_MISSING)
    if not (is_ours and (tab.navigating or tab.overlay)):
        await devices.press(tab, keys)
        if not is_ours or any(await tab.call_tracker("keptKey")):
            return
    if tab.overlay:
        await tab.overlay.close()
    if chord in _HISTORY:
        await tab.step_history(_HISTORY[chord])
    elif chord in _RELOAD:
        await _reload(tab, ignore_cache=chord not in _RELOAD[:2])
    elif chord in _ADDRESS:
        _open_address_bar(tab)
    elif chord in _NUMBERED:
        tabs.switch(to=_NUMBERED[chord])
    else:
        tab.activity.note("hint", "This browser has no find bar, printing, zoom or list of closed tabs.")


def is_browser_key(keys: Sequence[Key]) -> bool:
    return chord_of(keys) in (*_HISTORY, *_RELOAD, *_ADDRESS)


async def press_reserved(tabs: Tabs, keys: Sequence[Key]) -> bool:
    """Run a shortcut that pages never receive, such as Ctrl+T. Returns whether the keys were one."""
    chord = chord_of(keys)
    if chord in _SWITCH:
        tabs.switch(_SWITCH[chord])
    elif chord in ("Control+t", "Control+n"):
        _open_address_bar(await tabs.open())
        tabs.activity.interruption = None  # What follows was planned for the new tab.
    elif chord in ("Control+w", "Control+F4"):
        await tabs.close_shown()
    else:
        return False
    return True


async def _reload(tab: Tab, *, ignore_cache: bool) -> None:
    if not tab.loaded_by_post:
        tab.navigate("Page.reload", ignoreCache=ignore_cache)
        return

    async def answer(button: str, _: str) -> None:
        if button != "Cancel":
            tab.navigate("Page.reload", ignoreCache=ignore_cache)

    # Over CDP, Chromium would send the form again without asking.
    message = "Reloading this page sends its form again, which may repeat what the form did."
    tab.overlay = Panel(tab, "Send the form again?", answer, buttons=("Cancel", "Resend"), message=message)
    tab.activity.interrupt("dialog")
    tab.activity.note("dialog", f"{message} Enter or Resend does so; Escape or Cancel does not.")


def _open_address_bar(tab: Tab) -> None:
    async def answer(button: str, text: str) -> None:
        if button == "Cancel" or not text.strip():
            return
        if url := BLANK if text.strip() == BLANK else typed_address(text):
            tab.navigate("Page.navigate", url=url, transitionType="typed")
            return
        tab.activity.note("blocked", "{} was not opened: only web addresses are.", without_userinfo(text))
        raise ActionError("The address bar takes only http and https addresses, and does not search.")

    text = "" if tab.url == BLANK else tab.url
    tab.overlay = Panel(tab, "Address", answer, buttons=("Cancel", "Go"), text=text, modal=False, outlives_page=True)
