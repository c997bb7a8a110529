"""A whole job in LibreOffice Calc, with no sleep and no wait."""

import xml.etree.ElementTree as ElementTree
import zipfile

import pytest

from handrail_drivers.actions import Drag, KeyPress, Type
from handrail_drivers.desktop.driver import Desktop
from handrail_drivers.values import Point
from support.desktop import rounds, run_batch

A1, D2 = Point(x=80, y=189), Point(x=330, y=206)


def rows(path):
    table = ElementTree.fromstring(zipfile.ZipFile(path).read("content.xml")).find(".//{*}table")
    cells = [["".join(cell.itertext()) for cell in row] for row in table.findall("{*}table-row")]
    return [[text for text in row if text] for row in cells if any(row)]


@pytest.mark.parametrize("round_", range(rounds(1)))
async def test_calc_saves_what_was_typed_and_dragged(tmp_path, round_):
    path = tmp_path / "Bilan été.ods"
    async with Desktop("soffice --calc", share=tmp_path) as desktop:
        batch = [
            Type(text='Zoë 東京\t12\t30\t=IF(B1<C1;"élevé <ok>";"bas")\n'),
            Drag(path=(A1, D2)),
            KeyPress(keys=("ctrl", "d")),  # fills the selection down from its first row
            KeyPress(keys=("ctrl", "s")),
            KeyPress(keys=("ctrl", "a")),
            Type(text=f"{path.name}\n"),  # the dialog opens in the shared folder
        ]
        assert await run_batch(desktop, *batch) == len(batch)
        assert (await desktop.observe()).location == f"{path.name} - LibreOffice Calc"
        assert rows(path) == [["Zoë 東京", "12", "30", "élevé <ok>"]] * 2
    assert list(tmp_path.iterdir()) == [path]  # a lock file would make the next run read-only
