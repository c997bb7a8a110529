"""Turns a browser's drafts into steps whose values are variables."""

import re
from datetime import date
from itertools import takewhile
from pathlib import Path

from handrail.rpa.compiler import wording
from handrail.rpa.compiler.binding import Binder, is_slight
from handrail.rpa.compiler.drafts import FIELDS, Draft, last_state
from handrail.rpa.compiler.naming import Namer
from handrail.rpa.compiler.outcome import generalised
from handrail.rpa.compiler.records import key_pattern
from handrail.rpa.script import steps
from handrail.rpa.script.parsing import letters, read_date
from handrail.rpa.script.templates import Placeholder, items_of, placeholders
from handrail_drivers import actions
from handrail_drivers.elements import ElementInfo, Locator

_DATE_PARTS = (("%d", "%-d"), ("%m", "%-m", "%B", "%b"), ("%Y", "%y"))


class PageSteps:
    def __init__(self, binder: Binder, drafts: list[Draft], start_url: str) -> None:
        self.namer = Namer(binder, drafts)
        self._place = self.namer.place
        self._binder = binder
        self._drafts = drafts
        self._start_url = start_url

    def make(self) -> list[steps.Acting]:
        """Give each draft its step. Checkboxes are made last, when the other variables are known."""
        drafts, date_parts = self._drafts, self._date_parts()
        for place, draft in sorted(enumerate(drafts), key=lambda pair: _is_checkbox(pair[1])):
            self._binder.current[0] = draft.actions[0]
            if draft.verb == "edit":
                draft.made = self._edit(draft, drafts[place + 1 :], date_parts.get(place))
            else:
                draft.made = getattr(self, f"_{draft.verb}")(draft)
        self._binder.current[0] = None
        return [draft.step for draft in drafts]

    def _open(self, draft: Draft) -> steps.Acting:
        return steps.Open(open=self.namer.address(draft.text, self._start_url))

    def _edit(self, draft: Draft, later: list[Draft], date_part: str | None) -> steps.Acting:
        before, after, binder = draft.before, draft.after, self._binder
        assert before
        assert after
        if before.kind == "toggle":
            return self._toggle(draft, after)
        place = self._place(draft, before)
        if before.kind == "text" and date_part:
            return steps.Fill(fill=place, text=date_part)
        if before.kind == "text":
            return self._fill(draft, place, before, after, later)
        if not date_part and self._is_chosen_by_code(after, later):
            return steps.Select(select=place, code=binder.entered(after.code, loosely=True))
        if listed := binder.list_of(after.value.split("\n")):
            return steps.Select(select=place, option=binder.use_list(listed[0]), each=listed[1])
        return steps.Select(select=place, option=date_part or self._option(after.value), masked=draft.resets)

    def _option(self, text: str) -> str:
        """The template for an option. Beside the value, it may show data of its own, as in "DE - Germany"."""
        binder, bare = self._binder, re.sub(r"^\W+", "", text)  # A tree of options is indented with marks.
        if binder.whole(bare, loosely=True):
            return binder.entered(bare, loosely=True)
        is_asked_for = binder.is_constant(text) or not binder.mentions(text) or binder.whole(text, loosely=True)
        return binder.entered(text, loosely=True) if is_asked_for else key_pattern(text, binder)

    def _choose(self, draft: Draft) -> steps.Acting:
        """A scripted list, a tag field or a calendar: what it showed afterwards says which variable went in."""
        assert draft.before
        binder, before, place = self._binder, draft.before, self._place(draft, draft.before)
        shown = draft.after.shown if draft.after else ()
        picked = [text for pick in draft.picks for text in (pick.name, *pick.pieces)]
        days = [name for name, day in binder.dates.items() if str(day.day) in (text.lstrip("0") for text in picked)]
        if days and not any(map(binder.name_of, picked)):
            return self._day(place, shown if before.kind == "text" else (), days)
        typed = draft.text.split("\n")
        marks = {
            "create": not draft.picks
            and before.kind == "text"
            and any(map(binder.is_item, typed))
            and not (draft.after and draft.after.value)
        }
        kept = [item for item in before.items if item in shown]
        marks["append"] = bool(kept) and len(shown) > len(kept) and any(map(binder.is_item, shown))
        picked += [pick.code for pick in draft.picks if binder.name_of(pick.code) and not is_slight(pick.code)]
        if listed := binder.list_of([*shown, *picked, *typed]):
            marks["create"] |= before.kind == "text" and bool({*typed} & {*shown} - {*picked})
            marks["masked"] = not binder.list_of([item for text in shown for item in (text, *items_of(text, ","))])
            return steps.Select(select=place, option=binder.use_list(listed[0]), each=listed[1], **marks)
        new = [text for text in shown if text not in kept] or list(shown)
        whole = next((text for text in (*picked[::-1], *new) if binder.name_of(text)), "")
        text = (
            whole
            or next(filter(binder.mentions, (*picked, *new)), "")
            or (draft.picks[-1].name if draft.picks else new[-1])
        )
        if binder.whole(typed[-1]) and not binder.mentions(text):  # The list shows its one result in other words.
            return steps.Select(select=place, search=binder.entered(typed[-1]), option=steps.WILDCARD, masked=True)
        option = self._option(text)
        values = [binder.variables[found.name] for found in placeholders(option)] or [text]
        is_told = any(one.casefold() in text.casefold() or values[0].casefold() in one.casefold() for one in shown)
        marks["masked"] = not is_told
        return steps.Select(select=place, option=option, **marks)

    def _day(self, place: steps.Selector, shown: tuple[str, ...], names: list[str]) -> steps.Acting:
        """A day that was clicked is typed as the field wrote it. If that format is unknown, it is clicked again."""
        if text := next((text for text in shown if self._binder.date_in(text) in names), ""):
            return steps.Fill(fill=place, text=self._binder.entered(text))
        name = next((name for name in names if name not in self._binder.kinds), names[0])
        self._binder.kinds[name] = "date"
        return steps.Fill(fill=place, text=str(Placeholder(name)), calendar=True)

    def _is_chosen_by_code(self, chosen: ElementInfo, later: list[Draft]) -> bool:
        """An option's value is often a small number, and may be the same as some other field's by chance."""
        name = None if self._binder.name_of(chosen.value) else self._binder.name_of(chosen.code)
        is_typed_later = any(draft.after and draft.after.value == chosen.code for draft in later)
        return name is not None and name not in self._binder.kinds and not is_typed_later

    def _fill(
        self, draft: Draft, place: steps.Selector, before: ElementInfo, after: ElementInfo, later: list[Draft]
    ) -> steps.Acting:
        binder, value, typed = self._binder, after.value, draft.text
        if "{{" in typed and "{{" not in value:  # a secret, spread over boxes or hidden by the page
            return steps.Fill(fill=place, text=binder.entered(typed))
        if before.value and typed and value == before.value + typed and not binder.whole(value):
            return steps.Fill(fill=place, text=binder.entered(typed), append=True)
        if binder.whole(typed) and not binder.whole(value):
            if letters(typed).casefold() not in letters("".join(after.segments) or value).casefold():
                binder.note(
                    f"{typed!r} was typed, but the field then held {value!r}. Check what the step should enter."
                )
            return steps.Fill(fill=place, text=binder.entered(typed), masked=True)
        if not binder.whole(value) and (sought := self._sought(value, later)):
            return steps.Fill(fill=place, text=sought)
        is_masked = (
            binder.whole(typed) is not None and letters(typed) == letters(value) and typed.strip() != value.strip()
        )
        text = binder.entered(
            typed if is_masked and before.input != "date" else value, as_number=after.input == "number"
        )
        if draft.pasted and not placeholders(text):
            binder.note("It pasted text, which would be the same for every row. Give the step a variable.")
        left = last_state(before, [draft, *takewhile(lambda other: other.is_entry and not other.is_on(before), later)])
        is_rewritten = left is not None and left.value.strip() not in ("", value.strip())
        return steps.Fill(fill=place, text=text, masked=is_rewritten or (is_masked and before.input != "date"))

    def _sought(self, typed: str, later: list[Draft]) -> str | None:
        """A few letters that only brought up a variable's value in a list stand for the whole value."""
        for pick in takewhile(lambda draft: not draft.is_entry, later):
            texts = [
                *pick.activated,
                pick.after.value if pick.after else "",
                *(piece.text for piece in (pick.before.record if pick.before else ())),
            ]
            for name, value in self._binder.variables.items():
                was_picked = any(value.casefold() in text.casefold() for text in texts)
                if was_picked and typed and typed.casefold() in value.casefold():
                    self._binder.kinds.setdefault(name, "text")
                    return str(Placeholder(name))
        return None

    def _toggle(self, draft: Draft, after: ElementInfo) -> steps.Acting:
        binder = self._binder
        if listed := binder.list_of([pick.name for pick in draft.picks]):
            return steps.Check(check=steps.Selector(name=binder.use_list(listed[0])), each=listed[1])
        is_coded = after.role == "radio" and not binder.mentions(after.name)
        by_code = binder.whole(after.code, loosely=True) if is_coded else None
        if by_code and by_code.placeholder.name not in binder.kinds:
            return steps.Check(check=steps.Selector(role="radio", id=after.id, code=binder.use(by_code)))
        assert draft.before
        # An arrow key checks another radio button than the one that had the focus.
        is_other = after.role == "radio" and after.name != draft.before.name
        named = after.model_copy(update={"tried": (Locator(id=after.id, code=after.code),)})
        place = self._place(draft, named if is_other else draft.before)
        by_name = bool(placeholders(place.name))
        others = [_label_of(one.after) for one in self._drafts if one.after and one is not draft and _is_checkbox(one)]
        flag = None if after.role == "radio" or by_name else binder.flag_for(_label_of(after), after.checked, others)
        if flag:
            binder.kinds[flag] = "boolean"
        return steps.Check(check=place, to=str(Placeholder(flag)) if flag else "yes" if after.checked else "no")

    def _click(self, draft: Draft) -> steps.Acting:
        assert draft.before
        action = draft.actions[0].action
        step = steps.Click(
            click=self._place(draft, draft.before),
            expand=draft.before.expanded is False and not (draft.navigated or isinstance(action, actions.DoubleClick)),
            double=isinstance(action, actions.DoubleClick),
            holding=action.keys if isinstance(action, actions.Pointer) else (),
        )
        return step.model_copy(update={"button": action.button}) if isinstance(action, actions.Click) else step

    def _hover(self, draft: Draft) -> steps.Acting:
        assert draft.before
        return steps.Hover(hover=self._place(draft, draft.before))

    def _press(self, draft: Draft) -> steps.Acting:
        is_enter, activated = draft.text == "Enter", next(iter(draft.activated), "")
        if is_enter and not draft.wrote and self._binder.mentions(activated):
            return steps.Click(click=steps.Selector(role="option", name=self._binder.named(activated)))
        if not (draft.before and draft.before.kind in FIELDS):
            return steps.Press(press=draft.text)
        is_submit = draft.navigated or bool(wording.STORES.search(activated))
        # Only a form's own default button is sure to do what Enter did. Any other name was a guess for --confirm.
        submits = activated if is_enter and draft.wrote and draft.before.has_default_button and is_submit else None
        return steps.Press(press=draft.text, inside=self._place(draft, draft.before), submits=submits)

    def _upload(self, draft: Draft) -> steps.Acting:
        assert draft.before
        path = Path(draft.text)
        named = [name for name, value in self._binder.variables.items() if Path(value).name == path.name]
        self._binder.kinds.update(dict.fromkeys(named[:1], "file"))
        file = str(Placeholder(named[0])) if named else str(path.parent / self._binder.within(path.name))
        return steps.Upload(upload=self._place(draft, draft.before), file=file)

    def _dialog(self, draft: Draft) -> steps.Acting:
        return steps.Dialog(
            dialog=generalised(draft.text, self._binder) or "*",
            answer="accept" if draft.accepted else "dismiss",
            text=self._binder.entered(draft.reply) if draft.reply else None,
        )

    def _date_parts(self) -> dict[int, str]:
        """A date that went into three fields in a row: the template for each of them, by its draft's place."""
        values = [draft.after.value if draft.verb == "edit" and draft.after else "" for draft in self._drafts]
        for name, value in self._binder.variables.items():
            days = list(set(read_date(value).values()))
            for start in range(len(values) - 2) if len(days) == 1 else ():
                if forms := _forms_of_parts(days[0], values[start : start + 3]):
                    self._binder.kinds[name] = "date"
                    return {start + place: str(Placeholder(name, "date", form)) for place, form in forms.items()}
        return {}


def _forms_of_parts(day: date, texts: list[str]) -> dict[int, str]:
    """The format of each text, if one can only be the day, one the month and one the year."""
    found: dict[int, str] = {}
    for forms in _DATE_PARTS:
        fits = {place: form for form in forms[::-1] for place, text in enumerate(texts) if day.strftime(form) == text}
        if len(fits) != 1:
            return {}
        found |= fits
    return found if len(found) == len(texts) else {}


def _label_of(box: ElementInfo) -> str:
    return f"{box.name} {box.id}"


def _is_checkbox(draft: Draft) -> bool:
    return bool(draft.before and draft.before.kind == "toggle")
