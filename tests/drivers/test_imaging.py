import time

import pytest
from PIL import Image

from handrail_drivers.imaging import NOISE, AnimatedRegions, PixelDiff
from handrail_drivers.values import Box

SIZE = (100, 70)


def painted(*boxes, colour="white"):
    image = Image.new("RGB", SIZE)
    for box in boxes:
        image.paste(colour, box)
    return image


@pytest.mark.parametrize("mode", ["RGB", "RGBX"])
@pytest.mark.parametrize("size", [16, 24, 48])
def test_one_faint_pixel_in_the_last_corner_is_found(mode, size):
    after = painted((99, 69, 100, 70), colour=(0, 0, 1))
    diff = PixelDiff(painted().convert(mode), after.convert(mode), noise=0)
    assert diff.cells(size) == {(99 // size, 69 // size): range(99, 100)}


@pytest.mark.parametrize(("level", "count"), [(0, 0), (NOISE, 0), (NOISE + 1, 6)])
def test_only_a_channel_above_the_noise_counts(level, count):
    assert PixelDiff(painted(), painted((5, 5, 8, 7), colour=(0, 0, level))).count() == count


def test_a_change_is_split_at_the_edges_of_cells():
    diff = PixelDiff(painted(), painted((14, 20, 35, 22)))
    assert diff.cells(16) == {(0, 1): range(14, 16), (1, 1): range(16, 32), (2, 1): range(32, 35)}
    assert diff.count_columns(Box(x=30, y=21, width=400, height=5)) == 5
    assert diff.count(also_in=PixelDiff(painted(), painted((0, 0, 15, 70)))) == 2


def test_an_ignored_box_does_not_widen_a_change():
    diff = PixelDiff(painted(), painted((10, 10, 12, 30), (80, 0, 100, 20)))
    assert diff.width() == 90
    diff.ignore([Box(x=80, y=-5, width=40, height=25)])
    assert diff.width() == 2


def test_a_cell_is_animated_after_enough_changes_and_is_followed_into_its_margin():
    regions = AnimatedRegions(changes=2, margin=(1, 0))
    regions.record({(5, 5)})
    assert not regions.cells
    regions.record({(5, 5)})
    assert regions.cells == {(4, 5), (5, 5), (6, 5)}
    regions.record({(6, 5), (9, 9)}, weight=0)
    assert (7, 5) not in regions.cells
    regions.record({(6, 5)}, weight=0)
    assert (7, 5) in regions.cells


def test_a_region_that_stands_still_is_forgotten():
    regions = AnimatedRegions(changes=1, margin=(0, 0), memory=0.01)
    regions.record({(1, 1)})
    assert regions.cells == {(1, 1)}
    time.sleep(0.02)
    regions.record(set())
    assert not regions.cells
