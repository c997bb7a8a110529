import pytest

from handrail.core.task import Task
from handrail.options import SecretOptions
from handrail.safety.placeholders import find_placeholders, replace_placeholders
from handrail.safety.secrets import Secrets


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ due date }}", [("due date", "", "")]),
        ("{{due | date %d %b }} {{{a}}}", [("due", "date", "%d %b"), ("a", "", "")]),
        ("{{a|}} {a} {{a}", []),
        pytest.param("{{" + " " * 100_000, [], id="unclosed and long"),
    ],
)
def test_names_filters_and_arguments_are_read(text, expected):
    assert [found[1:] for found in find_placeholders(text)] == expected
    assert replace_placeholders(text, lambda found: found.source) == text


def test_a_backslash_escapes_nothing_in_a_task_or_in_typed_text(monkeypatch):
    monkeypatch.setenv("LOGIN", "ada.l")
    secrets = Secrets(SecretOptions(secret="LOGIN"))
    assert list(secrets.split(r"CORP\{{LOGIN}} {{other}}!")) == ["CORP\\", secrets.all["LOGIN"], " {{other}}!"]
    assert Task.read(r"Open C:\{{ dir }} {{dir|upper}}", {"dir": "x"}, secrets).text == r"Open C:\x {{dir|upper}}"
