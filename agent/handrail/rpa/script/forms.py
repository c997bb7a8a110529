"""What became of a form, by one rule for the recording and for each replayed row."""

from collections.abc import Sequence

from handrail.rpa.script.steps import Acting, FormState
from handrail.rpa.script.templates import placeholders
from handrail_drivers.elements import ElementInfo, PageSnapshot


def form_state(entered: Sequence[ElementInfo], page: PageSnapshot) -> FormState | None:
    """Return whether the entered fields are gone from a page, empty again or still filled. None if that is not known.

    One namesake, such as a list's filter, is not the form come back. But a form with tabs shows only some.
    """
    known = [field for field in entered if field.id or field.name]
    if not known or page.dialog is not None:
        return None
    back = [field for field in known if field.id in page.fields or field.name in page.fields]
    if len(back) < min(2, len(known)):
        return "gone"
    typed = [field for field in known if field.kind == "text" and field.value and field.input != "password"]
    is_filled = [field.id in page.filled or field.name in page.filled for field in typed if field in back]
    return "kept" if all(is_filled) and (is_filled or not typed) else "empty"


def starts_a_form(step: Acting) -> bool:
    """Return whether what is entered after a step is another form: it saved, or it picked a record by a value."""
    place = step.place
    is_pick = place is not None and (place.within or place.role in ("link", "text", "option"))
    return bool(step.commit or (place and is_pick and any(map(placeholders, place.texts()))))
