import base64
import contextlib
import io

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from handrail import UsageError
from handrail.rpa.job import Job
from handrail.rpa.script import steps, templates
from handrail.rpa.script.file import load_script, save_script
from handrail.rpa.script.model import Script

TEXT = """format: 2
id: rows
variables: {amount: number}
steps:
- fill: Amount
  with: "{{amount}}"
- click: {role: button, name: Save}
- expect: Saved
"""
VALIDATOR = jsonschema.Draft202012Validator(Script.model_json_schema())

TRICKY = ["007", "no", "null", "~", "1e3", "a: b", "- c", "#d", "*e", " f ", "{{g}}", "h\ni", "\x85"]
texts = (st.sampled_from(TRICKY) | st.text(min_size=1)).map(templates.escape)
places = st.builds(steps.Selector, name=texts, role=st.sampled_from(["", "link"]), within=st.just("") | texts)
saves = st.builds(steps.Save, request=st.just("POST /a"), fields=st.dictionaries(texts, texts, max_size=2))
marks = {"save": st.lists(saves, max_size=2).map(tuple), "commit": st.none() | st.booleans(), "optional": st.booleans()}
any_step = st.one_of(
    st.builds(steps.Open, open=texts, **marks),
    st.builds(steps.Fill, fill=places, text=st.just("") | texts, append=st.booleans(), **marks),
    st.builds(steps.Select, select=places, option=texts, **marks),
    st.builds(steps.Check, check=places, to=st.sampled_from(["yes", "no"]), **marks),
    st.builds(steps.Click, click=places, holding=st.sampled_from([(), ("Shift",)]), **marks),
    st.builds(steps.Press, press=st.just("Enter"), inside=places, submits=st.none() | st.just("") | texts, **marks),
    st.builds(steps.Upload, upload=places, file=texts, **marks),
    st.builds(steps.Dialog, dialog=texts, text=st.none() | texts, **marks),
    st.builds(steps.Extract, extract=st.just("code"), inside=places),
)
checks = st.builds(steps.Expectation, text=texts, line=st.just("") | texts)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("scripts") / "script.yaml"


@given(st.lists(any_step, max_size=3), checks)
def test_any_script_survives_its_file_and_fits_the_schema(path, some, check):
    script = Script(format=2, id="any", steps=(*some, steps.Expect(expect=check)))
    save_script(script, path)
    assert load_script(path) == script
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


PIECES = [
    *"[]{}:-,&*!|>'\"%@#?\n\t \0",
    *(
        "{{",
        "}}",
        "\n- ",
        "\n  ",
        "9" * 5000,
        "!!binary ",
        "&a ",
        "*a ",
        "\n---\n",
        '"\\ud800"',
        "| date %",
        "| number",
    ),
    *(f"\n{name}: " for name in Script.model_fields),
    *(f"\n- {kind.verb}: " for kind in steps.KINDS),
    *("format: 1\n", "\n- expect: {accepted: true, despite: a, whole: [x]}", "\n  save: ", "\n  save: {request: ''}"),
    *("\nbrowser: {url: [a]}", "\nbrowser: {size: x}", "\ndesktop: {}", "\nsecrets: [a@]"),
]


@given(st.lists(st.tuples(st.integers(0, len(TEXT)), st.integers(0, 8), st.sampled_from(PIECES)), max_size=3))
def test_a_damaged_script_is_read_or_refused_in_words(path, changes):
    text = TEXT
    for start, length, piece in changes:
        text = text[:start] + piece + text[start + length :]
    path.write_text(text)
    with contextlib.suppress(UsageError):
        assert Job.read(load_script(path), {"url": "http://127.0.0.1/"}).script.steps


@given(st.binary())
def test_any_bytes_are_refused_with_the_files_name(path, data):
    path.write_bytes(data)
    with pytest.raises(UsageError, match=path.name):
        load_script(path)


def test_a_cut_image_is_refused(path):
    Image.effect_noise((20, 20), 50).save(png := io.BytesIO(), "PNG")
    cut = base64.b64encode(png.getvalue()[:-40]).decode()
    path.write_text(f"format: 1\nid: a\ndesktop: {{}}\nsteps:\n- expect: {{image: a}}\nimages:\n  a: {cut}")
    with pytest.raises(UsageError, match="line 7: this is not a PNG"):
        load_script(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("- fill:", "- fil:", "line 5: .*a step starts with one of"),
        ("with:", "whith:", "line 6: whith does not belong here. Did you mean with"),
        ('"{{amount}}"', "{{amount}}", "line 6: put a value that starts with {{ in quotes"),
        ("{{amount}}", "{{amount}}{{total}}", "line 5: {{total}} is not among the variables"),
        ("{{amount}}", "{{amount | date %d}}", "line 5: amount must be declared as a date"),
        ("{{amount}}", "{amount}", "line 3: no step uses the variable amount"),
        ("role: button", "rol: button", "line 7: rol does not belong"),
        ("- expect: Saved\n", "", "line 7: no expect step follows"),
        ("- expect", "  expect", "line 8"),
        ("format: 2", "format: 3", "line 1: it has format version 3"),
        ("format: 2", "format: " + "9" * 5000, "line 1"),
        ("expect: Saved", "expect: {command: grep 'a}", "line 8: .*quotation"),
        ("id: rows\n", "", "id is missing"),
        ("name: Save}", "name: Save", "line 8 or line 7"),
    ],
)
def test_a_script_error_names_the_line(tmp_path, old, new, cause):
    (tmp_path / "s.yaml").write_text(TEXT.replace(old, new))
    with pytest.raises(UsageError, match=cause):
        load_script(tmp_path / "s.yaml")


@given(st.text("{}|\\ a"))
def test_any_braces_can_be_written_literally(text):
    assert templates.render(templates.escape(text), {"a": "value"}) == text


def test_a_value_is_one_argument_of_a_check_command():
    words = templates.split_words("grep -F 'row {{ name }}' {{due | date %d %B}}")
    values = {"name": "'; rm x #", "due": "2026-03-04"}
    assert [templates.render(word, values) for word in words] == ["grep", "-F", "row '; rm x #", "04 March"]
