"""Pages in words that Handrail does not know. None of them may be taken for more than it shows."""

import pytest

from handrail.rpa.replay.verdict import Verdict
from handrail.rpa.script.steps import Expectation
from handrail_drivers.elements import PageSnapshot
from handrail_drivers.requests import Response

VALUES = {"name": "Bob", "note": "", "title": "A title that a message cuts short"}


def confirms(expected, **page):
    verdict = Verdict(PageSnapshot(), PageSnapshot(**page), VALUES, responses=[Response(status=200)])
    return verdict.confirms(expected and Expectation(**expected))


@pytest.mark.parametrize(
    ("expected", "page", "is_met"),
    [
        ({"line": "Zapisano"}, {"lines": ["✓ Zapisano."]}, True),
        ({"line": "Zapisano"}, {"lines": ["Nie zapisano"]}, False),
        ({"line": "Zapisano"}, {"lines": ["Zapisano, ale nie wysłano"]}, False),
        ({"line": "Factuur {{#}} opgeslagen"}, {"lines": ["Factuur 12 opgeslagen"]}, True),
        ({"line": "Factuur {{#}} opgeslagen"}, {"lines": ["Factuur 12 niet opgeslagen"]}, False),
        ({"line": "Päivitetty {{#}}"}, {"lines": ["Päivitetty 0"]}, False),
        ({"line": "Dodano {{name}} {{note}}"}, {"lines": ["Dodano Bob"]}, True),
        ({"line": "Dodano {{title}}"}, {"lines": ["Dodano A title that a mess…"]}, True),
        ({"text": "Changes were saved."}, {"lines": ["Done. Changes were saved. Go on."]}, True),
        ({"text": "Changes were saved."}, {"lines": ["No changes were saved."]}, False),
        ({"text": "Saved"}, {"lines": ["Not saved"]}, False),
        ({"record": "{{name}}"}, {"lines": ["Bob w toku"], "records": ["Bob w toku"]}, True),
        ({"record": "{{name}}"}, {"lines": ["Bob 15 Mar 2026 EUR 4"]}, True),
        ({"record": "{{name}}"}, {"lines": ["Klient Bob ma blokadę"]}, False),
        (None, {}, True),
        (None, {"gone": ["Väärä määrä"]}, False),
    ],
)
def test_a_check_holds_only_for_the_whole_line_the_whole_sentence_or_a_listed_key(expected, page, is_met):
    assert confirms(expected, **page) == is_met
