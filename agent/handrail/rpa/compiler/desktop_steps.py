"""Turns a desktop's deeds into steps. A target is the words around it, less any that the run itself typed."""

import re
from functools import cache, partial

import numpy as np

from handrail.rpa import patches, steps
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.recording import Deed, Recording
from handrail.rpa.patches import Grey, Patch
from handrail_drivers import actions
from handrail_drivers.keys import parse_keys
from handrail_drivers.values import Box, Point

FEWEST_WORDS, MOST_WORDS = 3, 12
REACH = 1200
SIDE = 6
"""Blank pixels kept beside a word, so that "Save" does not match the start of "Save all"."""
NARROWEST_MESSAGE = 22
"""A narrower word may be a count, which differs from row to row."""
LARGEST_TYPED_SHARE = 0.03


class DesktopSteps:
    def __init__(self, recording: Recording, binder: Binder, prefix: str = "") -> None:
        self.images: dict[str, str] = {}
        self._binder = binder
        self._prefix = prefix
        self._deeds = recording.deeds
        self._frame = cache(lambda name: patches.decode((recording.folder / name).read_bytes()))
        self._words = cache(lambda name: patches.words(self._frame(name)))
        self._typed = [
            (deed.frame_after, box) for deed in self._deeds if self._only_typed(deed) for box in self._new_words(deed)
        ]

    def of_deeds(self) -> list[steps.Acting]:
        made: list[steps.Acting] = []
        for place, deed in enumerate(self._deeds):
            is_idle = isinstance(deed.action, actions.Move | actions.Scroll) and deed.frame == deed.frame_after
            if not is_idle:
                made.append(self._step(deed, is_first=place == 0))
        return made

    def _step(self, deed: Deed, *, is_first: bool) -> steps.Acting:
        action = deed.action
        match action:
            case actions.Type():
                fields = re.split(r"([\t\n])", action.text.replace("\r\n", "\n"))
                step: steps.Acting = steps.Type(
                    type="".join(text if text in "\t\n" else self._binder.entered(text) for text in fields)
                )
            case actions.KeyPress():
                step = steps.Press(
                    press="+".join("Space" if key.name == " " else key.name for key in parse_keys(action.keys))
                )
            case actions.Scroll():
                step = steps.Scroll(scroll=self._place(deed, action.point), by=(action.scroll_x, action.scroll_y))
            case actions.Drag():
                step = steps.Drag(drag=self._place(deed, action.path[0]), to=self._place(deed, action.path[-1]))
            case actions.Move():
                step = steps.Hover(hover=self._place(deed, action.point))
            case actions.Click(button="left" | "right" | "wheel" as button):
                step = steps.Click(click=self._place(deed, action.point), button=button, holding=action.keys)
            case actions.DoubleClick():
                step = steps.Click(click=self._place(deed, action.point), double=True, holding=action.keys)
            case _:
                raise deed.refuse("a desktop script has no back or forward button.")
        return step.model_copy(update={"commit": True}) if steps.activates(step) else step

    def expectation(self) -> steps.Expectation | None:
        """A message that came with the end, or the form empty again, or both."""
        last = self._deeds[-1]
        message = next(filter(None, map(self._message, self._deeds[::-1][:3])), None)
        image = self._keep("outcome", Patch.cut(self._frame(last.frame_after), [message])[0]) if message else ""
        cleared = self._cleared(last.frame_after)
        return steps.Expectation(image=image, cleared=cleared) if image or cleared else None

    def _message(self, deed: Deed) -> Box | None:
        """The first word of a line that is new, unless the run typed it or it stood anywhere at the start."""
        final = self._deeds[-1].frame_after
        frame, first = self._frame(final), self._frame(self._deeds[0].frame)
        new = [box for box in self._words(final) if not self._stands_in(self._frame(deed.frame), frame, box)]
        for box in sorted(new, key=lambda box: (box.y, box.x)):
            starts_line = not any(other.x < box.x and _overlap(other, box) for other in new)
            is_word = starts_line and box.width >= NARROWEST_MESSAGE
            if is_word and not self._was_typed(frame, box) and not Patch.cut(frame, [box])[0].find(first):
                return box
        return None

    def _cleared(self, final: str) -> str:
        frame = self._frame(final)
        for name, box in self._typed:
            blank = box.model_copy(update={"width": min(box.width + 2 * SIDE, frame.shape[1] - box.x)})
            if np.ptp(patches.crop(frame, blank)[:, patches.CARET + 2 :]) < patches.EDGE:
                centre = Point(x=box.x, y=box.y + box.height // 2)
                anchors = [
                    word for word in self._nearest(final, centre) if self._stands_in(self._frame(name), frame, word)
                ]
                blank = blank.model_copy(
                    update={"x": blank.x + patches.CARET + 2, "width": blank.width - patches.CARET - 2}
                )
                patch = Patch.cut(frame, [blank, *anchors[:FEWEST_WORDS]])[0]
                if anchors and patch.find(frame) and not patch.find(self._frame(name)):
                    return self._keep("cleared", patch)
        return ""

    def _place(self, deed: Deed, point: Point) -> steps.Place:
        frame, final = self._frame(deed.frame), self._frame(self._deeds[-1].frame_after)
        near = self._nearest(deed.frame, point)
        if near and self._stands_in(final, frame, near[0]):  # a word that the run changed would differ for the next row
            near = [box for box in near if self._stands_in(final, frame, box)]
        for count in range(min(FEWEST_WORDS, len(near)), min(MOST_WORDS, len(near)) + 1) if near else ():
            patch, corner = Patch.cut(frame, [_widened(frame, box) for box in near[:count]])
            at = Point(x=point.x - corner.x, y=point.y - corner.y)
            if patch.find(frame, at) == [corner]:
                return steps.Place(image=self._keep(f"step{len(self.images) + 1}", patch), at=(at.x, at.y))
        raise deed.refuse(f"nothing around {point} tells that place from others on the screen.")

    def _nearest(self, name: str, point: Point) -> list[Box]:
        frame, distance = self._frame(name), partial(patches.distance, point=point)
        near = sorted((box for box in self._words(name) if distance(box) <= REACH), key=distance)[: 3 * MOST_WORDS]
        return [box for box in near if not self._was_typed(frame, box, in_place=True)]

    def _only_typed(self, deed: Deed) -> bool:
        if not isinstance(deed.action, actions.Type):
            return False
        difference = patches.changed(self._frame(deed.frame), self._frame(deed.frame_after))
        return "\n" not in deed.action.text or bool(difference.mean() < LARGEST_TYPED_SHARE / 10)

    def _new_words(self, deed: Deed) -> list[Box]:
        before, after = self._frame(deed.frame), self._frame(deed.frame_after)
        return [box for box in self._words(deed.frame_after) if not self._stands_in(before, after, box)]

    def _was_typed(self, frame: Grey, box: Box, *, in_place: bool = False) -> bool:
        if in_place:
            return any(
                _overlap(box, typed)
                and abs(box.x - typed.x) < max(box.width, typed.width)
                and not self._stands_in(self._frame(self._deeds[0].frame), frame, box)
                for _, typed in self._typed
            )
        inner = box.model_copy(update={"width": min(box.width, 2 * NARROWEST_MESSAGE)})
        patch = Patch.cut(frame, [inner])[0]
        return any(
            patch.find(self._frame(name))
            for name in {name for name, _ in self._typed if name != self._deeds[-1].frame_after}
        )

    def _stands_in(self, other: Grey, frame: Grey, box: Box) -> bool:
        return patches.same_shape(patches.crop(frame, box), patches.crop(other, box))

    def _keep(self, name: str, patch: Patch) -> str:
        self.images[self._prefix + name] = patch.dump()
        return self._prefix + name


def _overlap(one: Box, other: Box) -> bool:
    """Whether two boxes are on one line of text."""
    return one.y < other.y + other.height and other.y < one.y + one.height


def _widened(frame: Grey, box: Box) -> Box:
    wider = box.model_copy(update={"width": min(box.width + SIDE + 2, frame.shape[1] - box.x)})
    margin = patches.crop(frame, wider)[:, box.width :]
    return wider if margin.size and np.ptp(margin) < patches.EDGE // 2 else box
