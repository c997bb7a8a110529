"""Turns a browser's drafts into steps, with targets that can be found again and values that are variables."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit, urlunsplit

from handrail.rpa import steps
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.compiler.outcome import generalised
from handrail.rpa.form import letters
from handrail.rpa.spellings import read_date
from handrail.rpa.templates import Placeholder, escape, placeholders
from handrail_drivers import actions
from handrail_drivers.browser.addresses import origin_of
from handrail_drivers.identities import Identity

_DISMISSES = re.compile(
    r"cookie|^(accept|agree|allow|reject|dismiss|got it|no,? thanks|i agree|i understand|close)\b|^[×✕x]$",
    re.IGNORECASE,
)
_DATE_PARTS = (("%d", "%-d"), ("%m", "%-m", "%B", "%b"), ("%Y", "%y"))


class PageSteps:
    def __init__(self, binder: Binder, start_url: str) -> None:
        self._binder = binder
        self._start_url = start_url

    def of(self, drafts: list[Draft]) -> list[steps.Acting]:
        """One step for each draft. Checkboxes come last, when the other variables are known."""
        parts = self._date_parts(drafts)
        made: dict[int, steps.Acting] = {}
        for place in sorted(range(len(drafts)), key=lambda place: _is_checkbox(drafts[place])):
            draft = drafts[place]
            step = (
                getattr(self, f"_{draft.verb}")(draft)
                if draft.verb != "edit"
                else self._edit(draft, drafts[place + 1 :], parts.get(place))
            )
            made[place] = step.model_copy(update={"commit": True}) if draft.wrote else step
        return [made[place] for place in range(len(drafts))]

    def address(self, url: str) -> str:
        """Relative to the start URL where it can be, so that --url moves the whole script."""
        parts, start = urlsplit(url), urlsplit(self._start_url)
        if origin_of(url) != origin_of(self._start_url):
            base, path = f"{parts.scheme}://{parts.netloc}", parts.path
        else:
            base = ""
            path = posixpath.relpath(
                parts.path or "/", posixpath.dirname(start.path) or "/"
            ) + "/" * parts.path.endswith("/")
            path = f"./{path}" if ":" in path.partition("/")[0] else path
        rest = urlunsplit(("", "", path, parts.query, parts.fragment))
        spelled = unquote(rest.replace("+", " "))
        return base + (self._binder.within(spelled, in_url=True) if self._binder.mentions(spelled) else escape(rest))

    def _open(self, draft: Draft) -> steps.Acting:
        return steps.Open(open=self.address(draft.text))

    def _edit(self, draft: Draft, later: list[Draft], date_part: str | None) -> steps.Acting:
        before, after, binder = draft.before, draft.after, self._binder
        assert before
        assert after
        if before.kind == "toggle":
            return self._toggle(draft, after)
        place = self._place(draft, before)
        if before.kind == "text":
            return (
                steps.Fill(fill=place, text=date_part) if date_part else self._fill(draft, place, before, after, later)
            )
        if (
            not date_part
            and not binder.whole(after.value, loosely=True)
            and binder.whole(after.code, loosely=True)
            and not self._is_taken(after, later)
        ):
            return steps.Select(select=place, code=binder.entered(after.code, loosely=True))
        return steps.Select(select=place, option=date_part or binder.entered(after.value, loosely=True))

    def _is_taken(self, chosen: Identity, later: list[Draft]) -> bool:
        """An option's value is often a small number, and may be the same as some variable's by chance."""
        spelling = self._binder.whole(chosen.code, loosely=True)
        typed_later = any(draft.after and draft.after.value == chosen.code for draft in later)
        return typed_later or bool(spelling and spelling.placeholder.name in self._binder.kinds)

    def _fill(
        self, draft: Draft, place: steps.Place, before: Identity, after: Identity, later: list[Draft]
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
        for draft in later:
            if draft.verb not in ("press", "click"):
                break
            target = draft.deeds[0].target
            for name in (
                *(target.activates if target else ()),
                draft.after.value if draft.after else "",
                *(draft.before.row if draft.before else ()),
            ):
                for variable, value in self._binder.variables.items():
                    if typed and typed.casefold() in value.casefold() and value.casefold() in name.casefold():
                        self._binder.kinds.setdefault(variable, "text")
                        return str(Placeholder(variable))
        return None

    def _toggle(self, draft: Draft, after: Identity) -> steps.Acting:
        binder = self._binder
        is_coded = after.role == "radio" and not binder.mentions(after.name)
        by_code = binder.whole(after.code, loosely=True) if is_coded else None
        if by_code and by_code.placeholder.name not in binder.kinds:
            return steps.Check(check=steps.Place(role="radio", id=after.id, code=binder.use(by_code)))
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
        return steps.Click(
            click=self._place(draft, draft.before),
            button=action.button
            if isinstance(action, actions.Click) and action.button in ("right", "wheel")
            else "left",
            double=isinstance(action, actions.DoubleClick),
            holding=action.keys if isinstance(action, actions.Pointer) else (),
        )

    def _hover(self, draft: Draft) -> steps.Acting:
        assert draft.before
        return steps.Hover(hover=self._place(draft, draft.before))

    def _press(self, draft: Draft) -> steps.Acting:
        target, before = draft.deeds[0].target, draft.before
        names = target.activates if target else ()
        if draft.text == "Enter" and not draft.wrote and names and self._binder.mentions(names[0]):
            return steps.Click(click=steps.Place(role="option", name=self._binder.named(names[0])))
        in_field = before and before.kind in ("text", "select", "toggle")
        return steps.Press(
            press=draft.text,
            inside=self._place(draft, before) if before and in_field else None,
            submits=(names[0] if names else "") if draft.text == "Enter" and in_field and draft.wrote else None,
        )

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

    def _place(self, draft: Draft, identity: Identity) -> steps.Place:
        binder, is_field = self._binder, identity.kind in ("text", "select")
        record = next((piece for piece in identity.row if binder.whole(piece, loosely=True)), None)
        if not record:
            record = next((piece for piece in identity.apart if binder.whole(piece, loosely=True)), None)
        if record and identity.role == "text" and not identity.clickable:  # any cell of a record's row opens it
            return steps.Place(role="text", name=binder.named(record))
        is_own_label = is_field and binder.whole(identity.name, loosely=True)
        name = escape(identity.name) if is_own_label else binder.named(identity.name)
        role = identity.role if identity.kind in ("press", "other") or draft.verb == "click" else ""
        if record and not placeholders(name):
            return steps.Place(role=role or identity.role * (not name), name=name, within=binder.named(record))
        if name and not identity.twins:
            return steps.Place(role=role, name=name)
        steady = [piece for piece in identity.apart if not binder.mentions(piece) and piece != identity.name]
        if name and steady and (not identity.id or not is_field or not re.search(r"\d", steady[0])):
            return steps.Place(role=role, name=name, within=escape(steady[0]))
        if identity.id:
            return steps.Place(role=role, name=name, id=binder.within(identity.id))
        what = (
            f"it is one of {identity.twins + 1} alike named {identity.name!r}"
            if name
            else "it has no name, label or id"
        )
        raise draft.deeds[0].refuse(f"its target cannot be found again, since {what}.")

    def _date_parts(self, drafts: list[Draft]) -> dict[int, str]:
        """A date that went into three fields in a row: the template for each of them."""
        values = [draft.after.value if draft.verb == "edit" and draft.after else "" for draft in drafts]
        for name, value in self._binder.variables.items():
            for day in days if len(days := set(read_date(value).values())) == 1 else ():
                for start in range(len(values) - 2):
                    fits = [
                        [
                            (place, form)
                            for place in range(start, start + 3)
                            for form in forms
                            if day.strftime(form) == values[place]
                        ]
                        for forms in _DATE_PARTS
                    ]
                    if (
                        all(len({place for place, _ in fit}) == 1 for fit in fits)
                        and len({fit[0][0] for fit in fits}) == 3
                    ):
                        self._binder.kinds[name] = "date"
                        return {fit[0][0]: str(Placeholder(name, "date", fit[0][1])) for fit in fits}
        return {}


def dismisses_banner(step: steps.Step) -> bool:
    return isinstance(step, steps.Click) and bool(_DISMISSES.search(step.click.name))


def _is_checkbox(draft: Draft) -> bool:
    return bool(draft.before and draft.before.kind == "toggle")
