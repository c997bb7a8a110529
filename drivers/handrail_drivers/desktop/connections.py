"""Which TCP connections a program has used, and when, from Linux's socket diagnostics: see sock_diag(7)."""

import contextlib
import os
import socket
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, DUMP, INET_DIAG_INFO = 4, 20, 0x301, 2
ESTABLISHED, SYN_SENT, LISTEN = 1, 2, 10
STATES = 1 << ESTABLISHED | 1 << SYN_SENT | 1 << LISTEN
REQUEST = struct.Struct("=IHH8xBBBxI48x")
HEADER = struct.Struct("=IH10x")
SOCKET = struct.Struct("=xB2x2s2s16x16s28xI")
ATTRIBUTE = struct.Struct("=HH")
TCP_INFO = struct.Struct("=44xI4xI72xQ")


@dataclass(frozen=True, slots=True)
class TcpConnection:
    """One connection of the application, and when it last carried data."""

    peer: bytes
    """The address and port of the other end."""
    sent: float
    """The seconds since it last sent."""
    received: float
    """The seconds since it last received; infinite if it never has."""


def used_within(seconds: float, processes: Iterable[int]) -> list[TcpConnection]:
    """The connections that these processes opened, and on which they have sent something in the last seconds."""
    found: dict[int, tuple[bytes, TcpConnection]] = {}
    served = set()
    for family in (socket.AF_INET, socket.AF_INET6):
        with contextlib.suppress(OSError):  # not every kernel has the diagnostics, or IPv6
            for message in _dump(family):
                state, own_port, port, address, inode = SOCKET.unpack_from(message)
                if state == LISTEN:
                    served.add(own_port)
                elif (link := _link(address + port, state, message)) and link.sent <= seconds:
                    found[inode] = own_port, link
    links = {f"socket:[{inode}]": link for inode, (port, link) in found.items() if port not in served}
    return [links[name] for name in _open_files(processes) if name in links] if links else []


def _link(peer: bytes, state: int, message: bytes) -> TcpConnection | None:
    if state == SYN_SENT:  # it has no times yet
        return TcpConnection(peer, 0, float("inf"))
    offset = SOCKET.size
    while offset < len(message):
        length, kind = ATTRIBUTE.unpack_from(message, offset)
        if kind == INET_DIAG_INFO and length >= ATTRIBUTE.size + TCP_INFO.size:
            sent, received, bytes_received = TCP_INFO.unpack_from(message, offset + ATTRIBUTE.size)
            return TcpConnection(peer, sent / 1000, received / 1000 if bytes_received else float("inf"))
        offset += length + -length % 4
    return None


def _dump(family: int) -> Iterator[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel:
        wanted = (family, socket.IPPROTO_TCP, 1 << INET_DIAG_INFO - 1, STATES)
        kernel.send(REQUEST.pack(REQUEST.size, SOCK_DIAG_BY_FAMILY, DUMP, *wanted))
        while True:
            data, offset = kernel.recv(65536), 0
            while offset < len(data):
                length, kind = HEADER.unpack_from(data, offset)
                if kind != SOCK_DIAG_BY_FAMILY:  # the end, or an error
                    return
                yield data[offset + HEADER.size : offset + length]
                offset += length + -length % 4


def _open_files(processes: Iterable[int]) -> Iterator[str]:
    for pid in processes:
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    yield os.readlink(descriptor)  # noqa: PTH115
