"""Turns a browser's drafts into steps whose values are variables."""

from datetime import date
from itertools import takewhile
from pathlib import Path

from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import FIELDS, Draft
from handrail.rpa.compiler.naming import Namer
from handrail.rpa.compiler.outcome import generalised
from handrail.rpa.script import steps
from handrail.rpa.script.parsing import letters, read_date
from handrail.rpa.script.templates import Placeholder, placeholders
from handrail_drivers import actions
from handrail_drivers.elements import ElementInfo

_DATE_PARTS = (("%d", "%-d"), ("%m", "%-m", "%B", "%b"), ("%Y", "%y"))


class PageSteps:
    def __init__(self, binder: Binder, drafts: list[Draft], start_url: str) -> None:
        self.namer = Namer(binder, drafts)
        self._place = self.namer.place
        self._binder = binder
        self._drafts = drafts
        self._start_url = start_url

    def make(self) -> list[steps.Acting]:
        """One step for each draft. Checkboxes are made last, when the other variables are known."""
        drafts, date_parts = self._drafts, self._date_parts()
        made: dict[int, steps.Acting] = {}
        for place, draft in sorted(enumerate(drafts), key=lambda pair: _is_checkbox(pair[1])):
            if draft.verb == "edit":
                step = self._edit(draft, drafts[place + 1 :], date_parts.get(place))
            else:
                step = getattr(self, f"_{draft.verb}")(draft)
            made[place] = step.as_commit() if draft.wrote else step
        return [made[place] for place in range(len(drafts))]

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
        return steps.Select(select=place, option=date_part or binder.entered(after.value, loosely=True))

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
            if letters(typed) != letters(value):
                raise draft.deeds[0].refuse(f"{typed!r} was typed, but the field then held {value!r}.")
            return steps.Fill(fill=place, text=binder.entered(typed), masked=True)
        if not binder.whole(value) and (sought := self._sought(value, later)):
            return steps.Fill(fill=place, text=sought)
        text = binder.entered(value, as_number=after.input == "number")
        if draft.pasted and not placeholders(text):
            raise draft.deeds[0].refuse(
                "it pasted text, which would be the same for every row. Type a variable instead."
            )
        return steps.Fill(fill=place, text=text)

    def _sought(self, typed: str, later: list[Draft]) -> str | None:
        """A few letters that only brought up a variable's value in a list stand for the whole value."""
        for pick in takewhile(lambda draft: draft.is_activation, later):
            texts = [*pick.activated, pick.after.value if pick.after else "", *(pick.before.row if pick.before else ())]
            for name, value in self._binder.variables.items():
                was_picked = any(value.casefold() in text.casefold() for text in texts)
                if was_picked and typed and typed.casefold() in value.casefold():
                    self._binder.kinds.setdefault(name, "text")
                    return str(Placeholder(name))
        return None

    def _toggle(self, draft: Draft, after: ElementInfo) -> steps.Acting:
        binder = self._binder
        is_coded = after.role == "radio" and not binder.mentions(after.name)
        by_code = binder.whole(after.code, loosely=True) if is_coded else None
        if by_code and by_code.placeholder.name not in binder.kinds:
            return steps.Check(check=steps.Selector(role="radio", id=after.id, code=binder.use(by_code)))
        assert draft.before
        place = self._place(draft, draft.before)
        by_name = any(map(placeholders, place.texts()))
        if by_name and after.input == "radio":  # another row's choice may have a namesake in another group
            place = place.model_copy(update={"id": after.id})
        flag = None if after.role == "radio" or by_name else binder.flag_for(f"{after.name} {after.id}", after.checked)
        if flag:
            binder.kinds[flag] = "boolean"
        return steps.Check(check=place, to=str(Placeholder(flag)) if flag else "yes" if after.checked else "no")

    def _click(self, draft: Draft) -> steps.Acting:
        assert draft.before
        action = draft.deeds[0].action
        step = steps.Click(
            click=self._place(draft, draft.before),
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
        submits = activated if is_enter and draft.wrote else None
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


def _is_checkbox(draft: Draft) -> bool:
    return bool(draft.before and draft.before.kind == "toggle")
