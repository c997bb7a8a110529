"""What an action would hit, and which controls it would activate."""

import re

from handrail_drivers.actions import Action, Click, DoubleClick, Drag, KeyPress, Type, points
from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.isolated import World, element_at, worlds
from handrail_drivers.browser.session.overlay import keystrokes
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.targets import Target
from handrail_drivers.values import Point


async def describe(tab: Tab, action: Action) -> Target | None:
    """The element that the action would hit, or None if that cannot be known now."""
    if tab.overlay and not tab.overlay.lets_through(action):
        return tab.overlay.describe(action)
    if tab.navigating:
        return None
    try:
        if isinstance(action, Type | KeyPress):
            return await _describe_keys(tab, action)
        if aimed_at := points(action):
            presses = isinstance(action, DoubleClick | Drag) or (
                isinstance(action, Click) and action.button in ("left", "wheel")
            )
            target = await _target(tab, aimed_at[0], {"click": presses})
            if target and len(aimed_at) > 1:
                end = await _target(tab, aimed_at[-1], {"click": True})
                return _with_names(target, end.activates) if end else None
            return target
    except PageUnavailableError:
        return None
    return Target(role="document")


async def _describe_keys(tab: Tab, action: Type | KeyPress) -> Target | None:
    keys, held = keystrokes(action)
    names = "".join({"Tab": "\t", "Enter": "\n", " ": " "}.get(key.name, "x") for key in keys)
    if re.search(r"\t.*?[ \n]", names, re.DOTALL):
        return None  # It activates whatever has the focus by then, which cannot be known now.
    details = {
        "keys": sorted({key.name for key in keys}),
        "text": action.text[:100] if isinstance(action, Type) else "",
    }
    target = await _target(tab, None, details | {"shortcut": bool(held - {"Shift"})})
    if target and "Alt" in held:
        for world in await worlds(tab):
            target = _with_names(target, await world.call("accessKeyNames", details["keys"]))
    return target


async def _target(tab: Tab, point: Point | None, details: Json) -> Target | None:
    world = await World.of(tab)
    if not (found := await world.call("describeLeaf", point and world.locate(point), details)):
        node = await element_at(tab, point)
        world, found = node.world, await node.call("describe", details)
    if found and found.pop("needsHover") and point:  # The click would bring the pointer there first, so look again.
        await devices.move(tab, point, ())
        return await _target(tab, point, details | {"hovered": True})
    return Target(box=world.box(found.pop("rect")), **found) if found else None


def _with_names(target: Target, names: tuple[str, ...]) -> Target:
    return target.model_copy(update={"activates": tuple(dict.fromkeys((*target.activates, *names)))})
