import io
import random
import zlib

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from handrail_drivers.desktop.png import BandEncoder
from handrail_drivers.values import Size


@given(st.integers(1, 300), st.lists(st.integers(1, 16), min_size=1, max_size=6), st.integers())
def test_every_frame_decodes_to_its_pixels_whichever_bands_changed(width, heights, seed):
    chance, size = random.Random(seed), Size(width, sum(heights))
    encoder, bands = BandEncoder(size), [b"\xff" * (width * height * 4) for height in heights]
    for _ in range(3):
        data = encoder.encode(bands)
        assert (
            Image.open(io.BytesIO(data)).tobytes()
            == Image.frombytes("RGB", size, b"".join(bands), "raw", "BGRX").tobytes()
        )
        assert zlib.decompress(data[41:-16])  # unlike Pillow, this checks the stream's checksum
        bands = [chance.choice([band, chance.randbytes(len(band))]) for band in bands]
