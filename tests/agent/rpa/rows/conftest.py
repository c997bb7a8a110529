import openpyxl
import pytest

from handrail.rpa.job import Job
from handrail.rpa.rows.inputs import read_rows
from handrail.rpa.script.model import Script


@pytest.fixture
def load(tmp_path):
    """Reads text, bytes or a workbook as `replay` does, for variables of these kinds. Gives the table and the rows."""

    def load(content, kinds, **options):
        path = tmp_path / "rows"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        browser = {"url": "http://127.0.0.1:1/"}
        script = Script(format=2, id="rows", browser=browser, variables=kinds, steps=[{"expect": "Saved"}])
        return read_rows(Job.read(script, options), path, {})

    return load


@pytest.fixture
def values(load):
    def values(content, **kinds):
        return [tuple(row.values.values()) for row in load(content, kinds)[1]]

    return values


@pytest.fixture
def book():
    """Builds a workbook from rows. A cell is a value, or a value and its format."""

    def book(*lines):
        made = openpyxl.Workbook()
        for number, cells in enumerate(lines, 1):
            for column, cell in enumerate(cells, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, "General")
                made.active.cell(number, column, value).number_format = style
        return made

    return book
