from pathlib import Path

import pytest

from handrail import UsageError
from handrail.rpa.batch.ledger import Ledger
from handrail.runs.journal import Journal, write_private
from handrail_sandbox.errors import StorageError


@pytest.mark.parametrize("open_in", [Journal.create, Ledger])
def test_a_runs_folder_that_cannot_be_written_is_refused_with_the_cause(tmp_path, open_in):
    (tmp_path / "file").touch()
    causes = {
        tmp_path / "file": "It is a file",
        tmp_path / "file/runs": "Not a directory",
        Path("/proc"): "",  # which not even root can write in
    }
    for folder, cause in causes.items():
        with pytest.raises(UsageError, match=f"{folder}: {cause}.*--runs-dir"):
            open_in(folder)


def test_only_a_full_disk_is_blamed_on_room(tmp_path):
    (tmp_path / "run/frame").mkdir(parents=True)
    with pytest.raises(StorageError, match=r"Is a directory.*Make the folder writable"):
        write_private(tmp_path / "run/frame", b"")
