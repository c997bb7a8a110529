"""PNG made band by band, so that only the bands that changed since the last frame are compressed again.

Compressing the whole screen would be most of a step's time, and a step usually changes a few lines of it.
"""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from handrail_drivers.values import Size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
ZLIB_HEADER, LAST_BLOCK = b"\x78\x01", b"\x03\x00"
NO_FILTER = b"\0"
LEVEL = 6
ADLER_BASE = 65521


class Packed(NamedTuple):
    """One compressed band, with the Adler-32 and the length of its raw bytes."""

    deflated: bytes
    checksum: int
    length: int


class BandEncoder:
    """A PNG encoder that reuses the compressed bands of the previous image."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._known: dict[bytes, Packed] = {}

    def encode(self, bands: Sequence[bytes]) -> bytes:
        """The PNG of an image that is given as bands, each of whole rows of BGRX pixels."""
        self._known = {band: self._known.get(band) or self._pack(band) for band in set(bands)}
        parts = [self._known[band] for band in bands]
        stream = b"".join([ZLIB_HEADER, *(part.deflated for part in parts), LAST_BLOCK, _checksum(parts)])
        header = struct.pack(">IIBBBBB", *self._size, 8, 2, 0, 0, 0)
        return b"".join([SIGNATURE, _chunk(b"IHDR", header), _chunk(b"IDAT", stream), _chunk(b"IEND", b"")])

    def _pack(self, band: bytes) -> Packed:
        width = self._size.width
        rgb = Image.frombytes("RGB", (width, len(band) // 4 // width), band, "raw", "BGRX").tobytes()
        rows = b"".join(NO_FILTER + rgb[start : start + width * 3] for start in range(0, len(rgb), width * 3))
        compressor = zlib.compressobj(LEVEL, wbits=-zlib.MAX_WBITS)
        # This flush ends on a whole byte and leaves the stream open, so that bands can be joined.
        return Packed(compressor.compress(rows) + compressor.flush(zlib.Z_SYNC_FLUSH), zlib.adler32(rows), len(rows))


def _checksum(parts: Sequence[Packed]) -> bytes:
    """The Adler-32 of the whole, from those of the parts."""
    low, high = 1, 0
    for part in parts:
        high += (part.checksum >> 16) + part.length * (low - 1)
        low += (part.checksum & 0xFFFF) - 1
    return struct.pack(">HH", high % ADLER_BASE, low % ADLER_BASE)


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(content, zlib.crc32(kind)))
