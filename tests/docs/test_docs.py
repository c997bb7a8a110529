import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from handrail.cli.commands import app
from handrail.rpa.script.file import load_script

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
    ]


def run(*words, folder):
    done = subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("code", blocks("python"))
def test_python_snippets_run(code, tmp_path):
    run("-c", code, folder=tmp_path)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_examples_complete(example, tmp_path):
    assert re.search("^completed", run(example, folder=tmp_path), re.MULTILINE)


@pytest.mark.parametrize("text", blocks("yaml"))
def test_scripts_load(text, tmp_path):
    (tmp_path / "script.yaml").write_text(text)
    assert load_script(tmp_path / "script.yaml").commits()


@pytest.mark.parametrize("text", blocks("sh"))
def test_commands_use_flags_that_exist(text):
    commands = typer.main.get_command(app).commands
    for words in (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines()):
        if words and words[0].endswith("handrail"):
            known = {name for option in commands[words[1]].params for name in (*option.opts, *option.secondary_opts)}
            assert {word for word in words if word.startswith("-")} <= known


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_pages_that_come_from_the_code_are_current():
    for path, text in runpy.run_path(ROOT / "scripts/write_docs.py")["pages"]().items():
        assert path.read_text() == text, "Run `make docs`."


def test_the_architecture_page_names_only_paths_that_exist():
    named = re.findall(r"`([\w/]+(?:/|\.pyi?|\.json))`", (ROOT / "docs/architecture.md").read_text())
    folders = [ROOT, *(ROOT / "agent/handrail" / name for name in ("", "rpa", "rpa/rows", "models"))]
    assert named
    assert [name for name in named if not any((folder / name).exists() for folder in folders)] == []
