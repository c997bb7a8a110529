"""Turns a desktop's actions into steps. A target is the words around it, less any that the run itself typed."""

import re
from functools import cache, partial

from PIL import Image

from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.recording import RecordedAction, Recording
from handrail.rpa.script import steps
from handrail_drivers import actions
from handrail_drivers.imaging import PixelDiff
from handrail_drivers.keys import parse_keys
from handrail_drivers.values import Box, Point
from handrail_sandbox.extras import needs_extra

with needs_extra("vision", "Compiling a desktop run"):
    import numpy as np

    from handrail.rpa.script import patches
    from handrail.rpa.script.patches import Grey, Patch

FEWEST_WORDS, MOST_WORDS = 3, 12
REACH = 1200
_DISMISSING = ("Enter", "Space", "Escape")
SIDE = 6
"""Blank pixels kept beside a word, so that "Save" does not match the start of "Save all"."""
NARROWEST_MESSAGE = 22
"""A narrower word may be a count, which differs from row to row."""
LARGEST_TYPED_SHARE = 0.003
"""Typing that ends with Enter and changes more of the screen than this has done more than fill a field."""


class DesktopSteps:
    def __init__(self, recording: Recording, binder: Binder, prefix: str = "") -> None:
        self.images: dict[str, str] = {}
        self.origins: dict[RecordedAction, str] = {}
        self._binder = binder
        self._prefix = prefix
        self._actions = recording.actions
        self._frame = cache(lambda name: patches.decode((recording.folder / name).read_bytes()))
        self._words = cache(lambda name: patches.words(self._frame(name)))
        self._typed = [
            (recorded.frame_after, box)
            for recorded in self._actions
            if self._only_typed(recorded)
            for box in self._new_words(recorded)
        ]

    def make(self) -> list[steps.Acting]:
        made: list[steps.Acting] = []
        for recorded in self._actions:
            is_idle = (
                isinstance(recorded.action, actions.Move | actions.Scroll) and recorded.frame == recorded.frame_after
            )
            self._binder.current[0] = recorded
            if not is_idle and (step := self._step(recorded)):
                made.append(step)
                self.origins[recorded] = f"Step {len(made)} ({steps.in_words(step)})"
        self._binder.current[0] = None
        return made

    def _step(self, recorded: RecordedAction) -> steps.Acting | None:
        action = recorded.action
        match action:
            case actions.Type():
                fields = re.split(r"([\t\n])", action.text.replace("\r\n", "\n"))
                step: steps.Acting = steps.Type(
                    type="".join(text if text in "\t\n" else self._binder.entered(text) for text in fields)
                )
            case actions.KeyPress():
                keys = "+".join("Space" if key.name == " " else key.name for key in parse_keys(action.keys))
                step = steps.Press(
                    press=keys, inside=self._dismissed_message(recorded) if keys in _DISMISSING else None
                )
            case actions.Scroll():
                step = steps.Scroll(scroll=self._place(recorded, action.point), by=(action.scroll_x, action.scroll_y))
            case actions.Drag():
                step = steps.Drag(drag=self._place(recorded, action.path[0]), to=self._place(recorded, action.path[-1]))
            case actions.Move():
                step = steps.Hover(hover=self._place(recorded, action.point))
            case actions.Click(button="left" | "right" | "wheel" as button):
                step = steps.Click(click=self._place(recorded, action.point), button=button, holding=action.keys)
            case actions.DoubleClick():
                step = steps.Click(click=self._place(recorded, action.point), double=True, holding=action.keys)
            case _:
                self._binder.note("A desktop script has no back or forward button. Add a step that presses a key.")
                return None
        return step.as_commit() if steps.activates(step) else step

    def leaves_its_values(self) -> bool:
        """Whether a field that was clicked and typed in still holds the text, which the next row would add to."""
        final, clicked = self._frame(self._actions[-1].frame_after), None
        for recorded in self._actions:
            if isinstance(recorded.action, actions.Click | actions.DoubleClick):
                clicked = Box(x=recorded.action.x, y=recorded.action.y - SIDE, width=1, height=2 * SIDE)
            elif clicked and self._only_typed(recorded):
                typed = self._frame(recorded.frame_after)
                if any(
                    _overlap(box, clicked) and self._stands_in(final, typed, box) for box in self._new_words(recorded)
                ):
                    return True
        return False

    def expectation(self) -> steps.Expectation | None:
        """A message that came with the end, or the form empty again, or both."""
        last = self._actions[-1]
        message = next(filter(None, map(self._message, self._actions[::-1][:3])), None)
        image = self._keep("outcome", Patch.cut(self._frame(last.frame_after), [message])[0]) if message else ""
        cleared = self._cleared(last.frame_after)
        # An emptied form alone could also be a refusal's, but that would say something.
        quiet = not (
            image or patches.words_on_blank(self._frame(self._actions[0].frame), self._frame(last.frame_after))
        )
        return steps.Expectation(image=image, cleared=cleared, quiet=quiet) if image or cleared else None

    def _message(self, recorded: RecordedAction) -> Box | None:
        """The first word of a line that is new, unless the run typed it or it stood anywhere at the start."""
        final = self._actions[-1].frame_after
        frame, first = self._frame(final), self._frame(self._actions[0].frame)
        new = [box for box in self._words(final) if not self._stands_in(self._frame(recorded.frame), frame, box)]
        fields = [at for name, at in self._typed if name != final]
        words = [box for box in new if box.width >= NARROWEST_MESSAGE and not any(_covers(box, at) for at in fields)]
        for box in sorted(words, key=lambda box: (box.y, box.x)):
            starts_line = not any(other.x < box.x and _overlap(other, box) for other in words)
            if starts_line and not self._was_typed(frame, box) and not Patch.cut(frame, [box])[0].find(first):
                return box
        return None

    def _cleared(self, final: str) -> str:
        """An image of a place that was typed in and is blank again, with the words beside it."""
        frame = self._frame(final)
        for name, box in sorted(self._typed, key=lambda typed: typed[1].x):  # a short value fills only a field's start
            left = box.x + patches.CARET + 2
            right = min(box.x + box.width + 2 * SIDE, frame.shape[1])
            blank = Box(x=left, y=box.y, width=right - left, height=box.height)
            if np.ptp(patches.crop(frame, blank)) >= patches.EDGE:
                continue
            near = self._nearest(final, Point(x=box.x, y=box.y + box.height // 2))
            anchors = [word for word in near if self._stands_in(self._frame(name), frame, word)]
            patch = Patch.cut(frame, [blank, *anchors[:FEWEST_WORDS]])[0]
            if anchors and patch.find(frame) and not patch.find(self._frame(name)):
                return self._keep("cleared", patch)
        return ""

    def _place(self, recorded: RecordedAction, point: Point) -> steps.Selector:
        frame, final = self._frame(recorded.frame), self._frame(self._actions[-1].frame_after)
        near = self._nearest(recorded.frame, point)
        near[1:] = [box for box in near[1:] if not self._was_clicked(box)]  # a renamed button breaks only its own step
        if near and self._stands_in(final, frame, near[0]):  # a word that the run changed would differ for the next row
            near = [box for box in near if self._stands_in(final, frame, box)]
        elif near:  # as in a message box, whose later words may be a count or the row's own
            near = [near[0], *(box for box in near[1:] if self._starts_a_line(recorded.frame, box))]
        for count in range(min(FEWEST_WORDS, len(near)), min(MOST_WORDS, len(near)) + 1) if near else ():
            patch, corner = Patch.cut(frame, [_widened(frame, box) for box in near[:count]])
            at = Point(x=point.x - corner.x, y=point.y - corner.y)
            if patch.find(frame, at) == [corner]:
                return steps.Selector(image=self._keep(f"step{len(self.images) + 1}", patch), at=(at.x, at.y))
        self._binder.note(f"Nothing around {point} tells that place from others on the screen. Use a key to get there.")
        return steps.Selector(image="missing")

    def _was_clicked(self, box: Box) -> bool:
        clicks = (recorded.action for recorded in self._actions if isinstance(recorded.action, actions.Click))
        return any(patches.distance(box, click.point) == 0 for click in clicks)

    def _dismissed_message(self, recorded: RecordedAction) -> steps.Selector | None:
        """The words that start the lines of a message box. The key must not dismiss another, such as an error."""
        place = self._actions.index(recorded)
        if not place or self._only_typed(self._actions[place - 1]):
            return None
        frame, after = self._frame(recorded.frame), self._frame(recorded.frame_after)
        first = self._frame(self._actions[0].frame)
        passing = [
            box
            for box in self._new_words(self._actions[place - 1])
            if self._starts_a_line(recorded.frame, box)
            and not self._stands_in(after, frame, box)
            and not Patch.cut(frame, [box])[0].find(first)
        ]
        patch = Patch.cut(frame, passing[:FEWEST_WORDS])[0] if passing else None
        if not patch or len(patch.find(frame)) != 1:
            return None
        return steps.Selector(image=self._keep(f"step{len(self.images) + 1}", patch))

    def _starts_a_line(self, name: str, box: Box) -> bool:
        """Whether it is a word that the run did not type, with no other just before it."""
        gaps = (
            box.x - other.x - other.width for other in self._words(name) if other.x < box.x and _overlap(other, box)
        )
        is_first = all(gap > 2 * SIDE for gap in gaps)
        return is_first and box.width >= NARROWEST_MESSAGE and not self._was_typed(self._frame(name), box)

    def _nearest(self, name: str, point: Point) -> list[Box]:
        frame, distance = self._frame(name), partial(patches.distance, point=point)
        near = sorted((box for box in self._words(name) if distance(box) <= REACH), key=distance)[: 3 * MOST_WORDS]
        return [box for box in near if not self._lies_where_typed(frame, box)]

    def _only_typed(self, recorded: RecordedAction) -> bool:
        if not isinstance(recorded.action, actions.Type):
            return False
        before, after = (Image.fromarray(self._frame(name)) for name in (recorded.frame, recorded.frame_after))
        share = PixelDiff(before, after, noise=patches.EDGE).count() / (after.width * after.height)
        return "\n" not in recorded.action.text or share < LARGEST_TYPED_SHARE

    def _new_words(self, recorded: RecordedAction) -> list[Box]:
        before, after = self._frame(recorded.frame), self._frame(recorded.frame_after)
        return [box for box in self._words(recorded.frame_after) if not self._stands_in(before, after, box)]

    def _lies_where_typed(self, frame: Grey, box: Box) -> bool:
        near = any(_covers(box, at) for _, at in self._typed)
        return near and not self._stands_in(self._frame(self._actions[0].frame), frame, box)

    def _was_typed(self, frame: Grey, box: Box) -> bool:
        """Whether the word showed anywhere just after some typing, so that it is likely a value."""
        start = box.model_copy(update={"width": min(box.width, 2 * NARROWEST_MESSAGE)})
        patch = Patch.cut(frame, [start])[0]
        names = {name for name, _ in self._typed} - {self._actions[-1].frame_after}
        return any(patch.find(self._frame(name)) for name in names)

    def _stands_in(self, other: Grey, frame: Grey, box: Box) -> bool:
        return patches.same_shape(patches.crop(frame, box), patches.crop(other, box))

    def _keep(self, name: str, patch: Patch) -> str:
        self.images[self._prefix + name] = patch.dump()
        return self._prefix + name


def _overlap(one: Box, other: Box) -> bool:
    """Whether two boxes are on one line of text."""
    return one.y < other.y + other.height and other.y < one.y + one.height


def _covers(one: Box, other: Box) -> bool:
    return _overlap(one, other) and abs(one.x - other.x) < max(one.width, other.width)


def _widened(frame: Grey, box: Box) -> Box:
    wider = box.model_copy(update={"width": min(box.width + SIDE + 2, frame.shape[1] - box.x)})
    margin = patches.crop(frame, wider)[:, box.width :]
    return wider if margin.size and np.ptp(margin) < patches.EDGE // 2 else box
