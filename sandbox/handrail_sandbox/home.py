"""The throwaway home of a private desktop."""

import os
import re
import shutil
from pathlib import Path

SETTINGS = Path(__file__).with_name("settings")


def create_home(home: Path, documents: Path) -> None:
    """Make a home folder with our settings for toolkits. Programs will offer to save in `documents`."""
    config = home / ".config"
    shutil.copytree(SETTINGS, config, copy_function=shutil.copyfile)
    (config / "Xdefaults").rename(home / ".Xdefaults")
    for name in (".run", ".tmp"):
        (home / name).mkdir(0o700)
    quoted = re.sub(r'[\\"$`]', r"\\\g<0>", str(documents))
    places = "".join(f'XDG_{kind}_DIR="{quoted}"\n' for kind in ("DOCUMENTS", "DOWNLOAD", "PICTURES"))
    (config / "user-dirs.dirs").write_bytes(os.fsencode(places))
    office = config / "libreoffice/4/user/registrymodifications.xcu"
    office.write_text(office.read_text().format(documents=documents.as_uri()))


def saved_in(home: Path) -> set[str]:
    """The names of the files that were saved straight into the home, less the hidden ones that hold settings."""
    try:
        with os.scandir(home) as entries:
            return {each.name for each in entries if each.name[0] != "." and each.is_file(follow_symlinks=False)}
    except OSError:
        return set()
