"""From a host to a connection: look the name up once, check its addresses, and connect to those same addresses."""

import asyncio
import functools
import os
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from ipaddress import ip_address

import aiohappyeyeballs

from handrail_sandbox.hosts import Address, Endpoint, Rules, fixed_addresses, is_public
from handrail_sandbox.upstream import Upstream, Upstreams

Resolver = Callable[[str], Sequence[Address]]
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

CONNECT_SECONDS = 20
DNS_CACHE_SECONDS = 30
DNS_CACHE_SIZE = 1024


class BlockedError(Exception):
    """The rules block the host. The message is the reason, in our own words."""


class UnreachableError(Exception):
    """The host is allowed but gave no answer. The message is the reason, in our own words."""


@dataclass(frozen=True, slots=True)
class Route:
    """How to reach a host: its allowed addresses, and the corporate proxy to go through, if any."""

    endpoint: Endpoint
    addresses: tuple[Address, ...]
    upstream: Upstream | None


def system_resolver(host: str) -> list[Address]:
    """The addresses of a name; empty if it does not resolve. This call blocks."""
    try:
        return [ip_address(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except OSError:
        return []


class Router:
    """Checks each request against the rules, and opens its connection."""

    def __init__(self, rules: Rules, upstreams: Upstreams, resolver: Resolver) -> None:
        self._rules = rules
        self._upstreams = upstreams
        self._resolver = resolver
        # Slow lookups must not fill the loop's own executor, which encodes frames.
        self._threads = ThreadPoolExecutor(16, "handrail-dns")
        self._dns_cache: dict[str, tuple[float, asyncio.Future[Sequence[Address]]]] = {}
        self._were_public: set[str] = set()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def route(self, endpoint: Endpoint, *, tunnel: bool) -> Route:
        """The route for one request. `tunnel` says whether it is a CONNECT.

        Raises:
            BlockedError: The rules do not allow the host, or its addresses.
            UnreachableError: Its name does not resolve.
        """
        if not self._rules.may_open(endpoint):
            raise BlockedError("it is not among the allowed hosts")
        named = self._rules.is_named(endpoint)
        found = await self._addresses(endpoint.host)
        upstream = self._upstreams.choose(endpoint, found, tunnel=tunnel)
        if not found and upstream is None:
            self._dns_cache.pop(endpoint.host, None)
            raise UnreachableError("its name does not resolve")
        if not found and not named:
            raise BlockedError("its name does not resolve on this machine, so it may be a private host")
        addresses = self._rules.open_addresses(endpoint, found, was_public=endpoint.host in self._were_public)
        # An upstream proxy picks an address itself, so all of them must be open.
        if len(addresses) < len(found) and (upstream or not addresses):
            raise BlockedError("it changed to a private address" if named else "it is a local or private address")
        if named and found and all(map(is_public, found)):
            self._were_public.add(endpoint.host)
        return Route(endpoint, addresses, upstream)

    async def connect(self, route: Route) -> Streams:
        """A connection to the host, or to its upstream proxy if it has one. Raises `UnreachableError`."""
        if (upstream := route.upstream) is None:
            return await _connect(route.addresses, route.endpoint, tls=False)
        try:
            return await _connect(await self._addresses(upstream.endpoint.host), upstream.endpoint, tls=upstream.tls)
        except UnreachableError as error:
            raise UnreachableError(f"the upstream proxy {upstream.endpoint} cannot be reached: {error}") from None

    async def _addresses(self, host: str) -> Sequence[Address]:
        if fixed := fixed_addresses(host):
            return fixed
        now = time.monotonic()
        if host not in self._dns_cache or self._dns_cache[host][0] < now:
            if len(self._dns_cache) >= DNS_CACHE_SIZE:
                self._dns_cache.clear()
            lookup = asyncio.get_running_loop().run_in_executor(self._threads, self._resolver, host)
            self._dns_cache[host] = now + DNS_CACHE_SECONDS, lookup
        return await asyncio.shield(self._dns_cache[host][1])


async def _connect(addresses: Sequence[Address], endpoint: Endpoint, *, tls: bool) -> Streams:
    if not addresses:
        raise UnreachableError("its name does not resolve")
    port, flags = endpoint.port, socket.AI_NUMERICHOST
    try:
        infos = [socket.getaddrinfo(str(each), port, type=socket.SOCK_STREAM, flags=flags)[0] for each in addresses]
        async with asyncio.timeout(CONNECT_SECONDS):
            sock = await aiohappyeyeballs.start_connection(infos, happy_eyeballs_delay=0.25)
            if tls:
                return await asyncio.open_connection(sock=sock, ssl=_tls(), server_hostname=endpoint.host)
            return await asyncio.open_connection(sock=sock)
    except TimeoutError:
        raise UnreachableError(f"it did not answer within {CONNECT_SECONDS} s") from None
    except ssl.SSLError as error:
        raise UnreachableError(f"TLS failed ({error.reason})") from None
    except OSError as error:
        raise UnreachableError(os.strerror(error.errno).lower() if error.errno else "the connection failed") from None


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
