import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_drivers.keys import keys_for, parse_keys
from handrail_sandbox.errors import ActionError


@pytest.mark.parametrize(
    ("names", "meant"),
    [
        (["CTRL", "A"], ["Control", "a"]),
        (["ctrl+s"], ["Control", "s"]),
        (["Ctrl + Shift + t"], ["Control", "Shift", "T"]),
        (["a", "ctrl"], ["Control", "a"]),
        (["ctrl++"], ["Control", "+"]),
        (["+"], ["+"]),
        (["RETURN"], ["Enter"]),
        (["Page_Down"], ["PageDown"]),
        (["SPACE"], [" "]),
        (["CMD"], ["Meta"]),
        (["f12"], ["F12"]),
        (["É"], ["é"]),
    ],
)
def test_names_in_any_spelling_give_the_key_meant(names, meant):
    assert [key.name for key in parse_keys(names)] == meant


@pytest.mark.parametrize("name", ["NOSUCHKEY", "", "ctrl+nope", "F25", "\x00"])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(ActionError, match="is not a key"):
        parse_keys([name])


def test_line_endings_are_one_enter_each():
    assert [key.name for key in keys_for("a\r\nb\n\t")] == ["a", "Enter", "b", "Enter", "Tab"]


@given(st.lists(st.text(max_size=12), min_size=1, max_size=4))
def test_any_names_are_refused_or_read_the_same_way_again(names):
    with contextlib.suppress(ActionError):
        keys = parse_keys(names)
        assert parse_keys(key.name for key in keys) == keys
