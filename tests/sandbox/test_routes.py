"""Choosing a route opens no socket, and the resolver here is a table, so no address below is ever contacted."""

from ipaddress import ip_address

import pytest

from handrail_sandbox import routes
from handrail_sandbox.errors import UsageError
from handrail_sandbox.hosts import Endpoint, Rules
from handrail_sandbox.routes import BlockedError, Router, UnreachableError
from handrail_sandbox.upstream import Upstreams

PUBLIC, PRIVATE, LOOPBACK = map(ip_address, ["93.184.216.34", "10.0.0.5", "127.0.0.1"])
CORPORATE = {"http": "plain.test:3128", "https": "http://secure.test:3128"}
HOST = Endpoint("www.a.test", 443)


def router(*answers, allow=(), proxies=None):
    """Its resolver gives the answers in turn, and fails if asked once more."""
    remaining = list(answers)
    return Router(Rules(None, allow), Upstreams(proxies or {}), lambda host: remaining.pop(0))


async def test_a_route_holds_only_the_addresses_that_passed():
    assert (await router([PRIVATE, PUBLIC]).route(HOST, tunnel=True)).addresses == (PUBLIC,)


async def test_a_closed_name_is_not_even_looked_up():
    with pytest.raises(BlockedError, match="not among the allowed"):
        await router(allow=["b.test"]).route(HOST, tunnel=True)


async def test_an_answer_serves_many_requests_but_a_failed_lookup_is_tried_again():
    routing = router([], [PUBLIC])
    with pytest.raises(UnreachableError, match="does not resolve"):
        await routing.route(HOST, tunnel=True)
    assert await routing.route(HOST, tunnel=True) == await routing.route(HOST, tunnel=True)


@pytest.mark.parametrize("allow", [[], ["*.a.test"]])
async def test_a_public_name_that_turns_private_is_closed(allow, monkeypatch):
    monkeypatch.setattr(routes, "DNS_CACHE_SECONDS", -1)
    routing = router([PUBLIC], [LOOPBACK], allow=allow)
    await routing.route(HOST, tunnel=True)
    with pytest.raises(BlockedError, match="private address"):
        await routing.route(HOST, tunnel=True)


@pytest.mark.parametrize("answer", [[], [PRIVATE], [PUBLIC, PRIVATE]])
async def test_behind_an_upstream_proxy_a_name_not_known_to_be_public_must_be_named(answer):
    with pytest.raises(BlockedError):
        await router(answer, proxies=CORPORATE).route(HOST, tunnel=True)
    assert (await router(answer, allow=[HOST.host], proxies=CORPORATE).route(HOST, tunnel=True)).upstream


@pytest.mark.parametrize(
    ("port", "tunnel", "expected"), [(80, False, "plain.test"), (443, True, "secure.test"), (80, True, "plain.test")]
)
async def test_each_scheme_has_its_own_upstream_proxy(port, tunnel, expected):
    route = await router([PUBLIC], proxies=CORPORATE).route(Endpoint("a.test", port), tunnel=tunnel)
    assert route.upstream.endpoint == (expected, 3128)


@pytest.mark.parametrize(
    ("no_proxy", "address", "direct"),
    [
        *((entry, PRIVATE, True) for entry in ["*", "a.test", ".a.test", "*.A.test", "<local>, www.a.test:443"]),
        *((entry, PRIVATE, True) for entry in ["10.0.0.5", "10.0.0.0/8"]),
        *((entry, PRIVATE, False) for entry in ["", "ww.a.test", "a.test:80", "10.1.0.0/16", "."]),
        ("", LOOPBACK, True),
    ],
)
def test_no_proxy_and_loopback_go_direct(no_proxy, address, direct):
    assert (Upstreams({**CORPORATE, "no": no_proxy}).choose(HOST, [address], tunnel=True) is None) is direct


@pytest.mark.parametrize("url", ["socks5://ann:hunter2@proxy.test:1080", "http://ann:hunter2/x@proxy.test"])
def test_an_unusable_upstream_proxy_is_refused_without_showing_its_password(url):
    with pytest.raises(UsageError, match="HTTPS_PROXY") as caught:
        Upstreams({"https": url})
    assert "hunter2" not in str(caught.value)
