"""Mouse and keyboard input over CDP.

A press and its release are posted together, so neither a cancellation nor a dialog can leave anything down.
"""

import asyncio
import contextlib
import itertools
import math
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence

from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.keys import Key, parse_keys
from handrail_drivers.values import Point

PagePoint = tuple[float, float]

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_COMMANDS = {"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo", "Z": "redo", "y": "redo"}
_ALT, _CONTROL, _META, _SHIFT = _MODIFIER_BITS.values()

DRAG_STEP = 12
DRAG_MOVES = 24
"""About the most moves for one straight stretch: the page takes one in each frame."""


async def click(tab: Tab, point: Point, button: str, numbers: Sequence[int], held: Sequence[str]) -> None:
    """Click once for each of `numbers`, which are the events' click counts: [1, 2] is a double click."""
    spot = tab.to_page(point)
    async with _holding(tab, held) as modifiers:
        sent = [_mouse(tab, "mouseMoved", spot, modifiers)]
        for number in numbers:
            press = {"button": button, "clickCount": number}
            sent.append(_mouse(tab, "mousePressed", spot, modifiers, buttons=_BUTTON_BITS[button], force=0.5, **press))
            sent.append(_mouse(tab, "mouseReleased", spot, modifiers, **press))
        await _handled(tab, sent)


async def move(tab: Tab, point: Point, held: Sequence[str]) -> None:
    async with _holding(tab, held) as modifiers:
        await _handled(tab, [_mouse(tab, "mouseMoved", tab.to_page(point), modifiers)])


async def scroll(tab: Tab, point: Point, amount: Point, held: Sequence[str]) -> None:
    spot = tab.to_page(point)
    async with _holding(tab, held) as modifiers:
        moved = _mouse(tab, "mouseMoved", spot, modifiers)
        await _handled(tab, [moved, _mouse(tab, "mouseWheel", spot, modifiers, deltaX=amount.x, deltaY=amount.y)])


async def drag(tab: Tab, path: Sequence[Point], held: Sequence[str], pause: Callable[[], Awaitable[object]]) -> None:
    """Drag along a path. `pause` is awaited where the page may need time: as the drag starts, and before the drop."""
    spots = [tab.to_page(point) for point in path]
    spot, held_button = spots[0], {"button": "left", "buttons": 1, "force": 0.5}
    async with _holding(tab, held) as modifiers:
        sent = [
            _mouse(tab, "mouseMoved", spot, modifiers),
            _mouse(tab, "mousePressed", spot, modifiers, clickCount=1, **held_button),
        ]
        try:
            await _handled(tab, sent)
            await pause()
            for number, spot in enumerate(_between(spots)):
                await _handled(tab, [_mouse(tab, "mouseMoved", spot, modifiers, **held_button)])
                if number == 1:
                    await pause()
            await pause()
            # A drop counts only where a dragover has followed the dragenter.
            await _handled(tab, [_mouse(tab, "mouseMoved", spot, modifiers, **held_button)])
        finally:
            released = _mouse(tab, "mouseReleased", spot, modifiers, button="left", clickCount=1)
        await _handled(tab, [released])


def _between(spots: Sequence[PagePoint]) -> Iterator[PagePoint]:
    most = max(1, min(DRAG_MOVES, 4 * DRAG_MOVES // (len(spots) - 1)))
    for (x, y), (to_x, to_y) in itertools.pairwise(spots):
        length = math.hypot(to_x - x, to_y - y)
        moves = min(most, max(math.ceil(length / DRAG_STEP), 6 if len(spots) == 2 else 1))
        for step in range(1, moves + 1):
            yield x + (to_x - x) * step / moves, y + (to_y - y) * step / moves


async def press(tab: Tab, keys: Sequence[Key]) -> None:
    """Press a combination: the keys go down in order, then up in reverse."""
    modifiers, sent = 0, []
    for key in keys:
        modifiers |= _MODIFIER_BITS.get(key.name, 0)
        sent.append(_key(tab, key, modifiers, down=True))
    for key in reversed(keys):
        modifiers &= ~_MODIFIER_BITS.get(key.name, 0)
        sent.append(_key(tab, key, modifiers, down=False))
    await _handled(tab, sent)


async def tap(tab: Tab, keys: Iterable[Key]) -> None:
    """Press and release keys one after the other, with no wait between them."""
    await _handled(tab, [_key(tab, key, 0, down=down) for key in keys for down in (True, False)])


@contextlib.asynccontextmanager
async def _holding(tab: Tab, names: Sequence[str]) -> AsyncIterator[int]:
    keys, modifiers, sent = parse_keys(names), 0, []
    for key in keys:
        modifiers |= _MODIFIER_BITS.get(key.name, 0)
        sent.append(_key(tab, key, modifiers, down=True))
    try:
        await _handled(tab, sent)
        yield modifiers
    finally:
        for key in reversed(keys):
            modifiers &= ~_MODIFIER_BITS.get(key.name, 0)
            sent.append(_key(tab, key, modifiers, down=False))
    await _handled(tab, sent)


async def _handled(tab: Tab, sent: Sequence[asyncio.Future[Json]]) -> None:
    """Wait until the page has handled the events. Raises `PageUnavailableError` if it stops answering."""
    if sent:
        await tab.wait_for(asyncio.wait(sent), tab.timeout * 0.6)
        if tab.page.is_closed():
            raise PageUnavailableError


def _mouse(tab: Tab, kind: str, spot: PagePoint, modifiers: int, **details: object) -> asyncio.Future[Json]:
    return tab.post("Input.dispatchMouseEvent", type=kind, x=spot[0], y=spot[1], modifiers=modifiers, **details)


def _key(tab: Tab, key: Key, modifiers: int, *, down: bool) -> asyncio.Future[Json]:
    event: Json = {"type": "keyUp", "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.key_code}
    event["modifiers"] = modifiers | (_SHIFT if key.shifted else 0)
    if key.is_modifier:
        event["location"] = 1
    if down:
        text = "\r" if key.name == "Enter" else key.name if len(key.name) == 1 else ""
        is_shortcut = modifiers & (_ALT | _CONTROL | _META)
        event |= {"type": "keyDown", "text": text} if text and not is_shortcut else {"type": "rawKeyDown"}
        if text and modifiers & _ALT and not modifiers & (_CONTROL | _META):
            event |= {"type": "keyDown", "unmodifiedText": text}  # An access key is matched by this.
        # Models write Cmd+A as readily as Ctrl+A, and Chromium binds only one of them on each system.
        if key.name in _COMMANDS and modifiers & (_META | (_CONTROL if sys.platform == "darwin" else 0)):
            event["commands"] = [_COMMANDS[key.name]]
    return tab.post("Input.dispatchKeyEvent", **event)
