"""Answers in words that Handrail does not know. None of them may be taken for more than it shows."""

import pytest

from handrail.rpa.replay.verdict import Verdict
from handrail.rpa.script.steps import Expectation
from handrail_drivers.elements import PageSnapshot

VALUES = {"name": "Bob", "note": ""}


def verdict(expected, **page):
    return Verdict(PageSnapshot(), PageSnapshot(**page), [200], VALUES, Expectation(**expected))


@pytest.mark.parametrize(
    ("text", "page", "is_met"),
    [
        ("Zapisano", {"lines": ["✓ Zapisano."]}, True),
        ("Zapisano", {"lines": ["Nie zapisano"]}, False),
        ("Zapisano", {"lines": ["Zapisano, ale nie wysłano"]}, False),
        ("Factuur * opgeslagen", {"lines": ["Factuur 12 opgeslagen"]}, True),
        ("Factuur * opgeslagen", {"lines": ["Factuur 12 niet opgeslagen"]}, False),
        ("Dodano {{name}} {{note}}", {"lines": ["Dodano Bob"]}, True),
        ("{{name}}", {"lines": ["Bob w toku"], "records": ["Bob w toku"]}, True),
        ("{{name}}", {"lines": ["Bob 15 Mar 2026 EUR 4"]}, True),
        ("{{name}}", {"lines": ["Klient Bob ma blokadę"]}, False),
        ("{{name}} = *", {"lines": ["Bob = open"]}, True),
        ("{{name}}", {"gone": ["Bob"]}, False),
    ],
)
def test_a_drawn_check_holds_only_for_the_whole_line_or_a_listed_key(text, page, is_met):
    judged = verdict({"text": text, "whole": True}, **page)
    assert judged.is_met == is_met
    assert judged.failure(form_is_back=True, values_kept=True) is None


@pytest.mark.parametrize(("toast", "is_met"), [("Tallennettu", True), ("Tallennetaan…", True), ("Väärä määrä", False)])
def test_a_toast_that_the_recording_never_saw_is_no_success(toast, is_met):
    assert verdict({"accepted": True, "despite": ["Tallennettu"]}, gone=[toast]).is_met == is_met
