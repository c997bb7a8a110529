"""The rules are pure: the names and addresses here are strings that nothing looks up or connects to."""

import contextlib
from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_sandbox.errors import UsageError
from handrail_sandbox.hosts import Endpoint, Rules, canonical_host, endpoint_of, fixed_addresses, is_public

PUBLIC, PRIVATE = ip_address("93.184.216.34"), ip_address("10.0.0.5")
CLOSED_RANGES = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3"
labels = st.from_regex(r"[a-z][a-z0-9]{0,8}", fullmatch=True)
odd_text = st.text() | st.text("0123456789abx.:*[]/%ßé。", max_size=12)


def opens(rules, url, *answer):
    endpoint = endpoint_of(url)
    return bool(rules.open_addresses(endpoint, fixed_addresses(endpoint.host) or answer or [PUBLIC]))


@pytest.mark.parametrize(
    ("pattern", "url", "expected"),
    [
        ("example.com", "https://example.com/", True),
        ("example.com", "https://example.com:8443/", True),
        ("example.com", "https://EXAMPLE.com./", True),
        ("Example.COM.", "https://example.com/", True),
        ("example.com", "https://evil.test@example.com/", True),
        ("example.com", "https://example.com@evil.test/", False),
        ("example.com", "https://example.com:443@evil.test/", False),
        ("example.com", "https://evil.test\\@example.com/", False),
        ("example.com", "https://evil.test/example.com", False),
        ("example.com", "https://evil.test#@example.com", False),
        ("example.com", "https://example.com.evil.test/", False),
        ("example.com", "https://notexample.com/", False),
        ("example.com", "https://www.example.com/", False),
        ("example.com", "https://ex%61mple.com/", True),
        ("example.com", "https://exаmple.com/", False),
        ("example.com:443", "wss://example.com/", True),
        ("example.com:443", "http://example.com/", False),
        ("example.com:*", "http://example.com:81/", True),
        ("*.example.com", "https://a.b.example.com/", True),
        ("*.example.com", "https://example.com/", False),
        ("*.example.com", "https://badexample.com/", False),
        ("*.example.com:8443", "https://a.example.com/", False),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
        ("*.xn--bcher-kva.example", "https://www。BÜCHER.example/", True),
        ("straße.example", "https://strasse.example/", False),
        ("10.0.0.5:81", "http://0xa.5:81/", True),
        ("10.0.0.5", "http://[::ffff:10.0.0.5]/", True),
        ("10.0.0.5", "http://10.0.0.50/", False),
        ("10.0.*", "http://10.0.7.5/", True),
        ("10.0.*.*:81", "http://10.1.7.5:81/", False),
        ("10.0.0.*", "http://10.0.0.evil.test/", False),
        ("10.0.0.0/24", "http://10.0.0.200/", True),
        ("fd00::/8", "http://[fd00::1]/", True),
        ("[fd00::1]:81", "http://[FD00:0::0001]:81/", True),
        ("::1", "http://[::1]:81/", True),
        ("*.localhost", "http://app.localhost/", True),
        ("127.0.0.1", "http://localhost/", False),
        ("127.*", "http://localhost/", False),
        ("public", "https://example.com/", True),
        ("public", "http://localhost/", False),
    ],
)
def test_the_real_host_decides(pattern, url, expected):
    assert opens(Rules(None, [pattern]), url) is expected


@pytest.mark.parametrize(
    "pattern",
    [
        *["", " ", "*", "*.", "*example.com", "example.*", "a.*.com", "*.*.com", "a b", "a,b", "a..b", ".a.com"],
        *["https://example.com", "example.com/path", "user@example.com", "example.com:", ":80", "a" * 300],
        *["a.com:0", "a.com:65536", "a.com:http", "a.com:-1", "a.com:80:80", "a.com:٨٠", "[::1", "[a.com]"],
        *["8080", "010.0.0.1", "1.2.3.256", "1.2.3.4.5", "*.0.0.1", "300.*", "10.0.0.1/8", "fe80::1%eth0"],
    ],
)
def test_a_malformed_pattern_is_refused_at_once(pattern):
    with pytest.raises(UsageError, match="malformed"):
        Rules("https://example.com", [pattern])


@pytest.mark.parametrize("url", ["http://", "http://a b/", "http://a.test:99999/", "http://[::1/", "http://1.2.3.999/"])
def test_a_malformed_start_url_is_refused(url):
    with pytest.raises(UsageError, match="start URL"):
        Rules(url, [])


def test_by_default_the_start_origin_and_public_hosts_are_open():
    rules = Rules("http://127.0.0.1:8000/app", [])
    assert opens(rules, "ws://127.0.0.1:8000/")
    assert opens(rules, "https://example.com/")
    assert not opens(rules, "http://127.0.0.1:8001/")
    assert not opens(rules, "http://wiki.example/", PRIVATE)


def test_naming_a_host_closes_the_public_ones_unless_they_are_named_too():
    assert not Rules("https://a.example", ["b.example"]).may_open(Endpoint("c.example", 443))
    assert opens(Rules("https://a.example", ["b.example"]), "https://a.example/", PRIVATE)
    assert opens(Rules("https://a.example", ["b.example"]), "https://b.example/", PRIVATE)
    assert opens(Rules("https://a.example", ["b.example", "public"]), "https://c.example/")


def test_a_plain_start_url_may_redirect_to_https():
    assert opens(Rules("http://a.example", ["b.example"]), "https://a.example/")
    assert not opens(Rules("http://a.example:8000", ["b.example"]), "https://a.example/")


@pytest.mark.parametrize("url", [None, "about:blank", "data:text/html,x", "file://localhost/etc"])
def test_a_start_url_with_no_web_origin_opens_nothing_private(url):
    assert not opens(Rules(url, []), "http://localhost/")


def test_of_mixed_answers_only_the_public_ones_are_open():
    assert Rules(None, []).open_addresses(Endpoint("a.example", 80), [PRIVATE, PUBLIC]) == (PUBLIC,)


@pytest.mark.parametrize(
    "host",
    [
        *["0", "0.0.0.0", "127.1", "0x7f.1", "0177.0.0.1", "2130706433", "0x7F000001", "127.0.0.1.", "１２７.0.0.1"],
        *["localhost", "LOCALHOST.", "a.b.localhost", "100.100.100.200", "168.63.129.16", "192.0.0.192", "198.18.0.1"],
        *["[::]", "[::1]", "[::7f00:1]", "[fe80::1]", "[fec0::1]", "[fd00:ec2::254]", "[ff0e::1]", "[2001:db8::1]"],
        *["[64:ff9b:1::a00:1]", "[::ffff:0:a00:1]", "[2001:0:4136:e378:8000:63bf:f5ff:fffe]", "255.255.255.255"],
    ],
)
def test_local_and_special_addresses_are_closed_in_any_spelling(host):
    assert not opens(Rules(None, []), f"http://{host}/")


@pytest.mark.parametrize("host", ["93.184.216.34", "[2606:2800:220:1::1]", "[64:ff9b::5db8:d822]", "localhost.example"])
def test_public_addresses_are_open(host):
    assert opens(Rules(None, []), f"http://{host}/")


@given(st.one_of(*(st.ip_addresses(network=network) for network in CLOSED_RANGES.split())), st.data())
def test_no_spelling_opens_a_private_address(address, data):
    number, parts = int(address), address.packed
    spellings = [str(address), str(number), hex(number), ".".join(f"0{part:o}" for part in parts)]
    spellings += [f"{parts[0]}.{number & 0xFFFFFF}", f"[::ffff:{address}]", f"[64:ff9b::{address}]"]
    spellings += [f"[{IPv6Address(0x2002 << 112 | number << 80 | 1)}]"]
    assert not opens(Rules(None, []), f"http://{data.draw(st.sampled_from(spellings))}/")


@given(st.ip_addresses(v=4))
def test_a_mapped_address_is_judged_as_the_address_itself(address):
    assert is_public(ip_address(f"::ffff:{address}")) == is_public(address)


@given(labels, labels, labels)
def test_a_wildcard_covers_subdomains_and_no_look_alike(sub, name, other):
    rules = Rules(None, [f"*.{name}.example"])
    assert opens(rules, f"https://{sub.upper()}.{name}.example./")
    for host in (f"{sub}{name}.example", f"{sub}.{name}.example.{other}.test", f"{sub}.{name}.example@{other}.test"):
        assert not opens(rules, f"https://{host}/")


@given(odd_text)
def test_any_text_is_a_pattern_or_a_usage_error(text):
    with contextlib.suppress(UsageError):
        assert not Rules(None, [text]).is_named(Endpoint("never.named.example", 80))


@given(odd_text)
def test_a_canonical_host_stays_as_it_is(text):
    try:
        host = canonical_host(text)
    except ValueError:
        return
    assert canonical_host(host) == host
