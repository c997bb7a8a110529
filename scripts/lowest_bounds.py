"""Prints the dependencies that every install has, each pinned to the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    for requirement in project["dependencies"]:
        print(re.sub(r">=([\w.]+)[^;]*", r"==\1", requirement, count=1))
