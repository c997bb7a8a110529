"""Sends an action to its receiver: the browser's shortcuts, an overlay that we drew, or the page."""

from handrail_drivers.actions import Action, Click, DoubleClick, Drag, KeyPress, Move, Scroll, Type
from handrail_drivers.browser.input import shortcuts
from handrail_drivers.browser.input.typist import Typist
from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.tab import Tab
from handrail_drivers.browser.settle.settler import PageSettler
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.browser.ui.panel import DIALOG_IS_OPEN
from handrail_drivers.keys import key_for, parse_keys
from handrail_drivers.values import Point
from handrail_sandbox.errors import ActionError

DRAG_PAUSE_SECONDS = 0.4


async def route(action: Action, tab: Tab, tabs: Tabs, settler: PageSettler) -> None:
    """Send the input of one action. Raises `ActionError` if an overlay refuses it or typing is cut short."""
    if tab.has_whole_value and isinstance(action, KeyPress) and parse_keys(action.keys) == (key_for("\t"),):
        action = Type(text="\t")
    tab.has_whole_value &= isinstance(action, Type)
    if not isinstance(action, Click):
        tab.double_clicked = None
    if isinstance(action, KeyPress):
        keys = parse_keys(action.keys)
        if await shortcuts.press_reserved(tabs, keys):
            return
        if tab.overlay and shortcuts.is_browser_key(keys):
            if tab.is_blocked:
                raise ActionError(DIALOG_IS_OPEN)
            await shortcuts.press(tabs, tab, keys)
            return
    match await tab.overlay.perform(action) if tab.overlay else action:
        case KeyPress() as press:
            await shortcuts.press(tabs, tab, parse_keys(press.keys))
        case Type() as typing:
            await Typist(tab, settler, typing.text).type()
        case Click() | DoubleClick() | Move() | Scroll() | Drag() as pointing:
            await _point(pointing, tab, settler)


async def _point(action: Click | DoubleClick | Move | Scroll | Drag, tab: Tab, settler: PageSettler) -> None:
    match action:
        case Click(button="back" | "forward"):
            await tab.step_history(-1 if action.button == "back" else 1)
        case Click():
            # Models have no triple click, and write one as a double click and a click.
            number = 3 if tab.double_clicked == action.point and action.button == "left" else 1
            tab.double_clicked = None
            await devices.click(tab, action.point, action.button.replace("wheel", "middle"), [number], action.keys)
        case DoubleClick():
            await devices.click(tab, action.point, "left", [1, 2], action.keys)
            tab.double_clicked = action.point
        case Move():
            await devices.move(tab, action.point, action.keys)
        case Scroll():
            await devices.scroll(tab, action.point, Point(x=action.scroll_x, y=action.scroll_y), action.keys)
        case Drag():
            await devices.drag(
                tab, action.path, action.keys, lambda: settler.wait_until_ready("pointer", DRAG_PAUSE_SECONDS)
            )
