"""A request that cannot be read would stay paused, and hang its page."""

import json

from hypothesis import given
from hypothesis import strategies as st

from handrail_drivers.browser.network.bodies import read_request, shape_of

TYPES = ["", "text/plain", "application/json", "multipart/form-data; boundary=b", "multipart/form-data", "image/png"]
PIECES = [
    b"--b\r\n",
    b"--b--",
    b"Content-Disposition: form-data; name=",
    b'"a"; filename=',
    b"\r\n",
    b"a=",
    b"&",
    b"42",
]
bodies = st.lists(st.sampled_from([*PIECES, b'{"\\ud800":', b'"\\ud800"', b"[", b"}"]) | st.binary(max_size=4)).map(
    b"".join
)


def fields(content_type, body):
    return read_request("POST", "http://127.0.0.1/a?q=1", "script", content_type, body).fields[1:]


@given(st.sampled_from(TYPES), bodies)
def test_any_body_can_be_read_and_stored(content_type, body):
    stored = read_request("POST", "http://127.0.0.1/a?q=1", "script", content_type, body).model_dump_json()
    assert json.loads(stored)["fields"][0] == ["q", "1"]
    assert json.dumps(shape_of(body), ensure_ascii=False).encode()


def test_fields_are_named_alike_in_a_form_in_json_and_in_parts():
    parts = b'--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n\xc3\xa9\r\n--b--\r\n'
    assert (
        fields(TYPES[3], parts) == fields("", b"a=%C3%A9") == fields(TYPES[2], '{"a": "é"}'.encode()) == (("a", "é"),)
    )
    nested = b'{"lines": [{"price": 1.50}], "tags": ["x", "y"], "paid": true, "note": null}'
    expected = (("lines.0.price", "1.50"), ("tags", "x"), ("tags", "y"), ("paid", "true"), ("note", ""))
    assert fields(TYPES[2], nested) == expected
