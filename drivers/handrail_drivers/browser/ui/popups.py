"""Replaces native popups, which are separate windows that input sent to the page cannot reach.

A select's list is drawn again as an element, and operated from here. A picker gives way to a note on how to type.
"""

import contextlib
from dataclasses import dataclass

from handrail_drivers.actions import Action, Click, DoubleClick, Drag, KeyPress, Pointer, Scroll, Type
from handrail_drivers.browser.session.isolated import Node, World, focused
from handrail_drivers.browser.session.overlay import Overlay, contains, keystrokes, remaining_text
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.keys import Key
from handrail_drivers.targets import Target
from handrail_drivers.values import Box

MAX_ROWS = 20
_EXAMPLES = {
    "date": "2026-03-15",
    "datetime-local": "2026-03-15T14:30",
    "month": "2026-03",
    "week": "2026-W11",
    "time": "14:30",
    "color": "#ff8800",
}


async def take_over_popup(tab: Tab) -> None:
    """Close the focused control's native popup, and show our list or a note in its place."""
    with contextlib.suppress(PageUnavailableError):
        node = await focused(tab)
        if not (popup := await node.call("readPopup")):
            return
        # An open popup takes the keys, so the page hears nothing of this one.
        await tab.send("Input.dispatchKeyEvent", type="rawKeyDown", key="Escape", windowsVirtualKeyCode=27)
        if example := _EXAMPLES.get(popup["type"]):
            advice = f"The field has the focus: type the whole value in the form {example}."
            tab.activity.note("hint", f"This {popup['type']} field's picker cannot be clicked. {advice}")
        elif popup.get("options"):
            tab.overlay = options = OptionList(node, await World.of(tab), popup)
            await options.draw()


@dataclass(frozen=True, slots=True)
class OptionRow:
    label: str
    index: int
    """Its place among the select's options; negative for a heading or a disabled option."""


class OptionList(Overlay):
    """The open list of a `<select>`."""

    def __init__(self, select: Node, top: World, popup: Json) -> None:
        self._select, self._top, self._popup = select, top, popup
        self._rows = [OptionRow(option["label"], option["index"]) for option in popup["options"]]
        self._current = next((place for place, row in enumerate(self._rows) if row.index == popup["selected"] >= 0), -1)
        self._typed = ""
        left, control_top, width, height = select.world.in_page(popup["rect"])
        screen, self._row_height = top.tab.viewport, popup["rowHeight"]
        above, below = control_top, screen.height - control_top - height
        wanted = min(len(self._rows), MAX_ROWS)
        goes_up = below < wanted * self._row_height + 2 and above > below
        self._shown = max(1, min(wanted, int(((above if goes_up else below) - 2) // self._row_height)))
        self._width = min(max(width, popup["textWidth"] + 36), screen.width)
        self._left = max(0, min(left, screen.width - self._width))
        self._y = control_top - self._shown * self._row_height - 1 if goes_up else control_top + height + 1
        self._first = 0
        self._scroll_to_current()

    async def draw(self) -> None:
        rows = self._popup["options"][self._first : self._first + self._shown]
        place = {"left": self._left, "top": self._y - 1, "width": self._width, "rowHeight": self._row_height}
        scroll = {"first": self._first, "total": len(self._rows), "current": self._current - self._first}
        await self._top.call("drawList", {"rows": rows, "font": self._popup["font"], **place, **scroll})

    async def perform(self, action: Action) -> Action | None:
        if isinstance(action, Type | KeyPress):
            return await self._type(action)
        place = self._place_of(action)
        if isinstance(action, Scroll) and place is not None:
            rows = round(action.scroll_y / self._row_height) or (action.scroll_y > 0) - (action.scroll_y < 0)
            self._first = max(0, min(self._first + rows, len(self._rows) - self._shown))
        elif isinstance(action, Click | DoubleClick | Drag | Scroll):
            if place is None:  # As in a real browser, a click beside the list only closes it.
                await self.close()
                return action if isinstance(action, Scroll) else None
            if self._rows[place].index >= 0:
                await self.close(place)
                return None
        elif place is not None and self._rows[place].index >= 0:
            self._current = place
        await self.draw()
        return None

    async def _type(self, action: Type | KeyPress) -> Action | None:
        keys, held = keystrokes(action)
        self._typed = ""
        for done, key in enumerate(keys, 1):
            if self._closes_list(key, held):
                await self.close(None if key.name == "Escape" else self._current)
                if key.name == "Tab":
                    return remaining_text(action, done - 1) or action
                return remaining_text(action, done)
            self._move_highlight(key)
        self._scroll_to_current()
        await self.draw()
        return None

    def _closes_list(self, key: Key, held: set[str]) -> bool:
        return key.name in ("Enter", "Tab", "Escape") or "Alt" in held or (key.name == " " and not self._typed)

    def _move_highlight(self, key: Key) -> None:
        usable = [place for place, row in enumerate(self._rows) if row.index >= 0]
        later, earlier = [p for p in usable if p > self._current], [p for p in usable if p < self._current]
        if len(key.name) == 1:
            self._typed += key.name.casefold()
            order = [*later, *usable] if len(self._typed) == 1 else usable
            labels = {place: self._rows[place].label.casefold() for place in order}
            exact = [place for place, label in labels.items() if label == self._typed]
            choices = exact or [place for place, label in labels.items() if label.startswith(self._typed)]
        else:
            choices = {
                "ArrowDown": later,
                "ArrowUp": earlier[::-1],
                "PageDown": later[: self._shown][::-1],
                "PageUp": earlier[-self._shown :],
                "Home": usable,
                "End": usable[::-1],
            }.get(key.name, [])
        self._current = choices[0] if choices else self._current

    def _scroll_to_current(self) -> None:
        self._first = max(0, min(self._first, self._current), self._current - self._shown + 1)

    async def close(self, place: int | None = None) -> None:
        self._top.tab.overlay = None
        await self._top.call("drawList", None)
        if place is not None and place >= 0:
            row = self._rows[place]
            if not await self._select.call("chooseOption", row.index, row.label):
                self._top.tab.activity.note("hint", "The list changed, and {} is no longer in it.", row.label)

    def describe(self, action: Action) -> Target:
        place, chooses = self._place_of(action), isinstance(action, Click | DoubleClick | Drag)
        if isinstance(action, Type | KeyPress):
            keys, held = keystrokes(action)
            before, self._typed = self._current, ""
            for key in keys:
                if self._closes_list(key, held):
                    chooses = key.name != "Escape"
                    break
                self._move_highlight(key)
            place, self._current = self._current, before
        origin = self._popup["origin"]
        if place is None or place < 0:
            return Target(role="listbox", name=self._popup["name"], origin=origin)
        row = self._rows[place]
        names = (row.label,) if chooses and row.index >= 0 else ()
        return Target(role="option", name=row.label, box=self._box(place), origin=origin, activates=names)

    def _box(self, place: int) -> Box:
        top = self._y + (place - self._first) * self._row_height
        return self._top.box([self._left, top, self._width, self._row_height])

    def _place_of(self, action: Action) -> int | None:
        point = action.path[-1] if isinstance(action, Drag) else action.point if isinstance(action, Pointer) else None
        places = range(self._first, self._first + self._shown)
        return next((place for place in reversed(places) if point and contains(self._box(place), point)), None)
