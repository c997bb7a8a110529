"""Who gets an action: the browser itself, what we have drawn over the page, or the page."""

from handrail_drivers.actions import Action, Click, DoubleClick, Drag, KeyPress, Move, Scroll, Type
from handrail_drivers.browser import input, shortcuts
from handrail_drivers.browser.settle import Settler
from handrail_drivers.browser.tab import Tab
from handrail_drivers.browser.tabs import Tabs
from handrail_drivers.browser.typist import Typist
from handrail_drivers.keys import parse_keys
from handrail_drivers.values import Point

DRAG_PAUSE_SECONDS = 0.4


async def route(action: Action, tab: Tab, tabs: Tabs, settler: Settler) -> None:
    if isinstance(action, KeyPress):
        keys = parse_keys(action.keys)
        if await shortcuts.press_reserved(tabs, keys):
            return
        if tab.overlay and not tab.is_blocked and shortcuts.is_browser_key(keys):
            await shortcuts.press(tabs, tab, keys)
            return
    match await tab.overlay.perform(action) if tab.overlay else action:
        case KeyPress() as press:
            await shortcuts.press(tabs, tab, parse_keys(press.keys))
        case Type() as typing:
            await Typist(tab, settler, typing.text).type()
        case Click() | DoubleClick() | Move() | Scroll() | Drag() as pointing:
            await _point(pointing, tab, settler)


async def _point(action: Click | DoubleClick | Move | Scroll | Drag, tab: Tab, settler: Settler) -> None:
    match action:
        case Click(button="back" | "forward"):
            await tab.step_history(-1 if action.button == "back" else 1)
        case Click():
            await input.click(tab, action.point, action.button.replace("wheel", "middle"), 1, action.keys)
        case DoubleClick():
            await input.click(tab, action.point, "left", 2, action.keys)
        case Move():
            await input.move(tab, action.point, action.keys)
        case Scroll():
            await input.scroll(tab, action.point, Point(x=action.scroll_x, y=action.scroll_y), action.keys)
        case Drag():
            await input.drag(tab, action.path, action.keys, lambda: settler.catch_up("pointer", DRAG_PAUSE_SECONDS))
