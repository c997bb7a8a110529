"""Plays steps on a desktop, where a target is an image patch and nothing can be read back."""

import asyncio
from functools import lru_cache

from PIL import Image

from handrail.rpa.replay.player import Player, ReplayContext, click_action, tries, typed_parts
from handrail.rpa.rows.outcomes import Attempt, NoMatch, StepFailed
from handrail.rpa.script import steps
from handrail_drivers import actions
from handrail_drivers.imaging import PixelDiff
from handrail_drivers.values import Box, Point
from handrail_sandbox.extras import needs_extra

with needs_extra("vision", "Replaying a desktop script"):
    from handrail.rpa.script import patches

LINE_WIDTH = 400
LEFTOVER_SHARE = 0.1
"""Of the pixels that typing changed. A caret and a focus ring may stay."""
_load = lru_cache(maxsize=256)(patches.Patch.load)


class DesktopPlayer(Player):
    def __init__(self, context: ReplayContext, attempt: Attempt) -> None:
        super().__init__(context, attempt)
        self._before: bytes | None = None
        self._earlier: list[bytes] = []
        """The screen before each commit of the row."""
        self._filled: bytes | None = None
        """The screen between a commit's typed text and its closing Enter."""

    async def begin(self, first: steps.Step, *, is_fresh: bool) -> None:
        """A row starts where the last one ended. If its first target is not there, the worker starts afresh."""

    async def shows(self, step: steps.Step) -> bool:
        return bool(step.place and await self._points(step.place))

    async def play(self, step: steps.Step) -> None:
        match step:
            case steps.Click():
                await self._click(step)
            case steps.Hover():
                await self._hover(step)
            case steps.Scroll():
                await self._scroll(step)
            case steps.Drag():
                await self._drag(step)
            case steps.Press():
                await self._press(step)
            case steps.Type():
                await self._type(step)
            case steps.Expect():
                await self._expect(step)
            case _:
                raise StepFailed(f"A desktop script has no {step.verb} step.")

    async def finish(self) -> None:
        """An expect step has followed the last commit."""

    def shut(self) -> None:
        """A desktop's writes cannot be held."""

    async def hand_over(self, step: steps.Acting) -> None:
        await self.before_commit(step)
        await self._attempt.commit()

    async def before_commit(self, step: steps.Acting) -> None:
        self._before, self._filled = (await self._context.screen.capture(reuse=True)).data, None
        self._earlier.append(self._before)

    async def _click(self, step: steps.Click) -> None:
        await self._act(step, click_action(step, await self._find(step.click)))

    async def _hover(self, step: steps.Hover) -> None:
        point = await self._find(step.hover)
        await self._act(step, actions.Move(x=point.x, y=point.y))

    async def _scroll(self, step: steps.Scroll) -> None:
        point = await self._find(step.scroll)
        await self._act(step, actions.Scroll(x=point.x, y=point.y, scroll_x=step.by[0], scroll_y=step.by[1]))

    async def _drag(self, step: steps.Drag) -> None:
        await self._act(step, actions.Drag(path=(await self._find(step.drag), await self._find(step.to))))

    async def _press(self, step: steps.Press) -> None:
        if step.inside:
            await self._find(step.inside)
        await self._act(step, actions.KeyPress(keys=(step.press,)))

    async def _type(self, step: steps.Type) -> None:
        if step.inside:
            await self._find(step.inside)
        await self._allow(step, actions.Type(text=self._render(step.type)))
        text = step.type.removesuffix("\n")
        await self._send(*typed_parts(text, self._context, self._attempt.values))
        if text != step.type:
            self._filled = await self._frame()
            self._earlier.append(self._filled)
            await self._send(actions.Type(text="\n"))

    async def _act(self, step: steps.Acting, action: actions.Action) -> None:
        await self._allow(step, action)
        await self._send(action)

    async def _expect(self, step: steps.Expect) -> None:
        expected = step.expect
        looks = expected.image or expected.cleared or expected.quiet
        async for is_last in tries(self._context.timeout):
            if not looks or await self._is_met(expected, await self._frame()):
                break
            if is_last:
                raise StepFailed("The screen does not show the expected outcome. See the row's last frame.")
        await self._confirm(expected)

    async def _is_met(self, expected: steps.Expectation, frame: bytes) -> bool:
        if expected.cleared and not await self._was_cleared(expected.cleared, frame):
            return False
        if expected.quiet and self._earlier:
            first, now = patches.decode(self._earlier[0]), patches.decode(frame)
            if await asyncio.to_thread(patches.words_on_blank, first, now):
                return False
        found = await self._places(expected.image, frame) if expected.image else []
        if expected.cleared or not self._before:
            return bool(found) or not expected.image
        # The last row's "Saved" may still be there. It counts if its line has changed, or the form took the text.
        height, width = _load(self._context.script.images[expected.image]).image.shape
        before = _grey(self._before)
        difference = PixelDiff(before, _grey(frame), noise=patches.EDGE)
        lines = (Box(x=corner.x, y=corner.y, width=width + LINE_WIDTH, height=height) for corner in found)
        if any(difference.count_columns(line) > patches.CARET for line in lines):
            return True
        if not (found and self._filled):
            return False
        typed = PixelDiff(before, _grey(self._filled), noise=patches.EDGE)
        return typed.count(also_in=difference) < typed.count() * LEFTOVER_SHARE

    async def _was_cleared(self, image: str, frame: bytes) -> bool:
        """A place that stayed blank all along proves nothing."""
        if not await self._places(image, frame):
            return False
        for earlier in reversed(self._earlier):
            if not await self._places(image, earlier):
                return True
        return not self._earlier

    async def _find(self, place: steps.Selector) -> Point:
        async for is_last in tries(self._context.timeout):
            if (found := await self._points(place)) or is_last:
                break
        if len(found) != 1:
            raise NoMatch(f"The image {place.image} is {'shown more than once' if found else 'not on the screen'}.")
        return found[0]

    async def _points(self, place: steps.Selector) -> list[Point]:
        height, width = _load(self._context.script.images[place.image]).image.shape
        x, y = place.at or (width // 2, height // 2)
        corners = await self._places(place.image, await self._frame(), Point(x=x, y=y))
        return [Point(x=corner.x + x, y=corner.y + y) for corner in corners]

    async def _frame(self) -> bytes:
        return (await self._context.screen.capture()).data

    async def _places(self, image: str, frame: bytes, at: Point | None = None) -> list[Point]:
        patch = _load(self._context.script.images[image])
        return await asyncio.to_thread(lambda: patch.find(patches.decode(frame), at))


def _grey(frame: bytes) -> Image.Image:
    return Image.fromarray(patches.decode(frame))
